//! What a name stands for, through all imports.

use std::rc::Rc;

use ruff_python_ast as ast;
use ruff_python_stdlib::builtins::is_python_builtin;

use super::{
    names::{Bound, Meaning},
    uses::PythonUseReader,
};
use crate::{
    semantic::entities::{Target, Variable},
    syntax::Module,
};

impl<'a> PythonUseReader<'_, 'a> {
    pub fn name(&mut self, name: &'a ast::ExprName) -> Rc<Meaning<'a>> {
        let is_builtin = || is_python_builtin(&name.id, ast::PythonVersion::latest_ty().minor, false);
        let variable = match self.names.bindings.get(name.id.as_str()) {
            Some(Bound::Locally) => return Rc::default(),
            Some(Bound::Globally) => self.program.global(self.module, &name.id),
            None if self.module.outline.star_imports.is_empty() => None,
            _ => self.program.variable(self.module, name),
        };
        match variable {
            Some(it) if it.binders().all(|it| it.import().is_none()) && it.module.outline.is_in_function(it.scope) => {
                Rc::default()
            }
            Some(variable) => self.meaning(Target::Variable(variable)),
            None => Rc::new(Meaning { doubt: (!is_builtin()).then(|| name.id.to_string()), ..Meaning::default() }),
        }
    }

    pub fn meaning(&mut self, target: Target<'a>) -> Rc<Meaning<'a>> {
        let variable = match target {
            Target::Module(namespace) => return Rc::new(Meaning { modules: vec![namespace], ..Meaning::default() }),
            Target::Variable(variable) => variable,
        };
        if let Some(known) = self.names.meanings.get(&variable) {
            return known.clone();
        }
        let mut meaning = Meaning { doubt: self.doubt(&variable, 0), ..Meaning::default() };
        for origin in self.program.origins(Target::Variable(variable.clone())) {
            match origin {
                Target::Variable(variable) => meaning.variables.push(variable),
                Target::Module(namespace) => meaning.modules.push(namespace),
            }
        }
        self.names.meanings.entry(variable).or_insert(Rc::new(meaning)).clone()
    }

    /// The name under which an import on the way from `variable` may reach the project unseen: one that does not
    /// resolve, as after a change to `sys.path`, or one that a file beside a script would take over.
    fn doubt(&self, variable: &Variable<'a>, depth: usize) -> Option<String> {
        const MOST_STEPS: usize = 8;
        let path = variable.module.path.as_ref().filter(|_| depth < MOST_STEPS)?;
        let is_beside =
            |name: &str| path.parent().join(&format!("{name}.py")).is_ok_and(|it| self.program.snapshot.lists(&it));
        variable.binders().filter_map(|binder| binder.import()).find_map(|import| {
            let stem = import.module.rsplit('.').next().unwrap_or_default();
            let name = import.member.as_ref().map_or(stem, |member| member.as_str()).to_owned();
            let is_rivalled = || {
                let found = self.program.import(variable.module, 0, &import.module);
                let is_that_file = |it: &&Module| it.path.as_ref().is_some_and(|it| it.parent() == path.parent());
                !found.is_some_and(|it| it.modules.iter().any(is_that_file))
            };
            match self.program.imported(variable.module, import) {
                None => (import.level > 0 || self.context.stems.contains(stem)).then_some(name),
                Some(_)
                    if import.level == 0 && is_beside(&import.module) && !is_beside("__init__") && is_rivalled() =>
                {
                    Some(name)
                }
                Some(Target::Variable(next)) => self.doubt(&next, depth + 1),
                Some(Target::Module(_)) => None,
            }
        })
    }
}
