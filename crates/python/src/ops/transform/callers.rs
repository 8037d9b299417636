//! What the project's calls pass for a parameter.

use ruff_python_ast::{Expr, Stmt};

use super::PythonFile;
use crate::{
    semantic::entities::{Function, Variable},
    syntax::{Module, ScopeId},
};

impl<'a> PythonFile<'_, 'a> {
    /// Each value that `parameter` is given, with its module, if all that the project does with the function is call it.
    pub fn passed(&self, parameter: &Variable<'a>) -> Option<Vec<(&'a Module, &'a Expr)>> {
        let function = Function::taking(parameter)?;
        let declared = function.node.parameters.find(&parameter.name)?;
        let uses = self.program.uses(function);
        if uses.escapes || uses.calls.is_empty() || !uses.doubtful.is_empty() {
            return None;
        }
        let mut given = function.positional().skip(usize::from(function.receiver().is_some()));
        let position = given.position(|it| it.range == declared.range).unwrap_or(usize::MAX);
        let values = uses.calls.iter().map(|&(module, call)| {
            let is_unbound = |owner: &'a Expr| self.program.values(module, owner).classes().next().is_some();
            let is_shifted = call.arguments.iter_source_order().any(|it| it.is_variadic())
                || function.receiver().is_some()
                    && call.func.as_attribute_expr().is_some_and(|it| is_unbound(&it.value));
            match call.arguments.find_argument_value(&parameter.name, position) {
                _ if is_shifted => None,
                Some(argument) => Some((module, argument)),
                None => Some((function.module, declared.default()?)),
            }
        });
        values.collect()
    }

    /// Whether nothing outside the project can call the function that takes `parameter`: it is a function of a script.
    pub fn has_only_own_callers(&self, parameter: &Variable<'a>) -> bool {
        parameter.module == self.module
            && self.module.outline.scope(parameter.scope).parent == Some(ScopeId::MODULE)
            && self.is_script()
    }

    /// Whether the file is in no package, runs something, and reaches its own names only by spelling them.
    pub fn is_script(&self) -> bool {
        let outline = &self.module.outline;
        let is_in_package = || self.path.parent().join("__init__.py").is_ok_and(|it| self.pass.snapshot.lists(&it));
        let runs = |statement: &Stmt| statement.as_expr_stmt().is_some_and(|it| it.value.is_call_expr());
        !is_in_package()
            && !outline.binds(ScopeId::MODULE, "__all__")
            && self.module.body().iter().any(runs)
            && !["globals(", "locals(", "eval(", "exec(", "sys.modules"]
                .iter()
                .any(|it| self.module.text().contains(it))
    }
}
