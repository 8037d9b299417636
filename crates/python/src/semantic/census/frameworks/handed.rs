//! Functions and classes that a library is given, and of which no row says what it does with their names.
//!
//! A queue files a task under its function's name, a bot takes it for a command, and a command line makes options of
//! the parameters. A decorator whose function the project goes on calling is far more likely a wrapper.

use regraft_model::{Role, Site};
use ruff_python_ast::{self as ast, AnyNodeRef, Expr, helpers::map_callable};
use ruff_text_size::{Ranged, TextRange};

use super::super::CensusSurvey;
use crate::{
    knowledge::{self, Fact, names_with},
    semantic::entities::{Function, Variable},
    syntax::{Module, ScopeId, expressions},
};

impl<'a> CensusSurvey<'_, 'a> {
    /// Why a library may know a function by its name: it decorates it, is given no other name for it, and the project
    /// never calls the function itself. A use such as `mail.send()` goes through the library.
    pub(in super::super) fn only_called_by_library(&self, variable: &Variable<'a>, sites: &[Site]) -> Option<String> {
        let function = Function::bound_to(variable).next().filter(|it| !it.module.is_test())?;
        let gives_name = |call: &ast::ExprCall| {
            call.arguments.args.first().is_some_and(Expr::is_string_literal_expr)
                || call.arguments.find_keyword("name").is_some()
        };
        let decorators = function.node.decorator_list.iter().map(|it| &it.expression);
        let unnamed = decorators.filter(|it| !it.as_call_expr().is_some_and(gives_name));
        let callee = unnamed.map(map_callable).find(|callee| self.is_of_unknown_library(function.module, callee))?;
        let is_own_use = |site: &Site| {
            let text = self.program.snapshot.text(&site.span.path);
            let takes_member = !variable.is_member() && text.is_ok_and(|text| text[site.span.end..].starts_with('.'));
            site.class.reaches_family() && site.role == Role::Use && !takes_member
        };
        let decorator = &function.module.text()[callee.range()];
        (!sites.iter().any(is_own_use)).then(|| format!("only `@{decorator}` calls it, and may know it by its name"))
    }

    /// Why a library may read the name of a parameter, or make a command of a function: it is handed the function or
    /// its class.
    pub(in super::super) fn handed_to_library(&self, variable: &Variable<'a>) -> Option<String> {
        let taker = Function::taking(variable);
        let function = match taker {
            Some(function) => function.keyword(&variable.name).map(|_| function)?,
            None => Function::bound_to(variable).next().filter(|it| !it.name().starts_with('_'))?,
        };
        let is_receiver = function.receiver().is_some_and(|it| it.name().id == variable.name);
        let (module, own) = (function.module, function.variable()?);
        if module.is_test() || is_receiver {
            return None;
        }
        let holder = function.class().and_then(|class| module.outline.binder_at(class.node.name.range));
        let given = holder.map_or(own, |binder| Variable::of(module, binder));
        let is_command_line = |call: &ast::ExprCall| self.program.is(module, &call.func, Fact::MakesCommands);
        let offers_all = || {
            let callees: Vec<&str> = names_with(Fact::MakesCommands).collect();
            let mut calls = expressions(module).into_iter().filter_map(Expr::as_call_expr);
            callees.iter().any(|it| module.text().contains(it))
                && calls.any(|call| call.arguments.args.is_empty() && is_command_line(call))
        };
        if given.scope == ScopeId::MODULE && offers_all() {
            return Some("a library makes a command line of the names in its module".into());
        }
        let (user, call) = self.library_call_given(&given)?;
        let is_read = match self.program.is(user, &call.func, Fact::MakesCommands) {
            true => taker.is_some() || variable.is_member(),
            false => taker.is_some() && (function.class().is_none() || function.is_constructor()),
        };
        let callee = &user.text()[call.func.range()];
        is_read.then(|| format!("`{callee}` is given `{}`, and may use the names in it", given.name))
    }

    /// A call of a library's function that has no row, or makes commands, with `definition` among its arguments. It is
    /// looked for in the definition's own module and in scripts.
    fn library_call_given(&self, definition: &Variable<'a>) -> Option<(&'a Module, &'a ast::ExprCall)> {
        let (program, name) = (self.program, definition.name.as_str());
        let scripts = program.paths_spelling(&["__main__"]);
        let scripts = program.paths_spelling(&[name]).into_iter().filter(|path| scripts.contains(path));
        let modules = scripts.filter_map(|path| program.module(&path).ok()).chain([definition.module]);
        modules.filter(|module| !module.is_test()).find_map(|module| {
            let mut given = module.occurrences(name, module.range()).filter_map(|at| call_given(module, at));
            let found = given.find(|(argument, call)| {
                let is_library = || {
                    program.is(module, &call.func, Fact::MakesCommands)
                        || self.unknown_library(module, &call.func).is_some()
                };
                program.named_variable_of(module, argument).as_ref() == Some(definition) && is_library()
            });
            found.map(|(_, call)| (module, call))
        })
    }

    /// Whether `callee` is a function of a library that has no rows, or a method of an object that one has made.
    fn is_of_unknown_library(&self, module: &'a Module, callee: &'a Expr) -> bool {
        let maker = callee.as_attribute_expr().and_then(|member| self.program.maker(module, &member.value));
        self.unknown_library(module, callee).is_some()
            || maker.is_some_and(|it| !knowledge::covers(&it) && self.program.member_facts(module, callee).is_empty())
    }
}

/// The name that ends at `at`, and the call that it is given to: as it is, in a literal, or as the class of an object.
fn call_given(module: &Module, at: TextRange) -> Option<(&Expr, &ast::ExprCall)> {
    let around = module.ancestors(at);
    let whole = around.iter().take(2).filter_map(|node| node.expr_attribute()).find(|it| it.attr.range == at);
    let name = module.expression_at(whole.map_or(at, Ranged::range))?;
    let is_made = |node: &AnyNodeRef| {
        node.expr_call().is_some_and(|call| call.func.range() == name.range())
            && module.text()[at].starts_with(char::is_uppercase)
    };
    let holds = |node: &AnyNodeRef| {
        use AnyNodeRef::{Arguments, ExprDict, ExprList, ExprTuple, Keyword};
        name.range().contains_range(node.range())
            || is_made(node)
            || matches!(node, Arguments(_) | Keyword(_) | ExprDict(_) | ExprList(_) | ExprTuple(_))
    };
    let call = around.iter().find(|node| !holds(node))?.expr_call()?;
    call.arguments.range().contains_range(at).then_some((name, call))
}
