//! The definitions that are nodes: what a module binds at its top level, and the methods of those classes.

use std::{collections::HashMap, sync::LazyLock};

use regex::Regex;
use regraft_model::{
    Kind,
    graph::{GraphItem, GraphReach, Standing, Unit},
    lists,
};
use regraft_plan::{Span, pattern};
use ruff_python_ast::{
    self as ast, Expr, Stmt,
    statement_visitor::{StatementVisitor, walk_stmt},
};
use ruff_text_size::{Ranged, TextRange};

use super::{Context, classes, public::is_private_module};
use crate::{
    knowledge::{DUCK_METHODS, FOUND_BY_NAME, LOADED_NAMES, STREAM_METHODS},
    semantic::{entities::Class, program::Program},
    syntax::{Binder, BinderForm, Module, ScopeId, last_name, span_of},
};

/// How a library says that it keeps a definition for its users alone.
static KEPT_FOR_USERS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)deprecat|backwards?[ -]?compat|back-?compat"));

pub(super) fn read<'a>(program: &Program<'a>, context: &Context, module: &'a Module, unit: &mut Unit) {
    // `__all__` only says what a star brings, and a package's own definitions are the first that its users meet.
    let is_unlisted = module.exports().is_none_or(|all| all.is_computed) || unit.path.stem() == "__init__";
    let is_open = is_unlisted && context.api.is_open(program, &unit.path);
    let in_library = context.api.is_library(program, &unit.path);
    let has_users = context.api.has_users(program, module, &unit.path);
    let starts = |statement: &Stmt| match statement {
        Stmt::If(branch) => module.text()[branch.test.range()].contains("__name__"),
        Stmt::Expr(statement) => statement.value.is_call_expr(),
        other => other.is_assert_stmt(),
    };
    unit.is_program = module.body().iter().any(starts);
    if context.api.is_read_by_a_tool(&unit.path) {
        unit.roots.push((GraphReach::Exports(unit.path.clone()), Standing::Entry));
    }
    let simple =
        module.body().iter().filter_map(|it| Some((it.range(), is_inert_assignment(program, module, it)?))).collect();
    let mut collector =
        PythonItemCollector { program, context, module, unit, is_open, has_users, in_library, simple, owner: None };
    collector.visit_body(module.body());
}

struct PythonItemCollector<'c, 'a> {
    program: &'c Program<'a>,
    context: &'c Context,
    module: &'a Module,
    unit: &'c mut Unit,
    is_open: bool,
    has_users: bool,
    in_library: bool,
    /// The assignments that stand directly in the module, and whether each can go without any effect going too.
    simple: HashMap<TextRange, bool>,
    owner: Option<Span>,
}

impl<'a> StatementVisitor<'a> for PythonItemCollector<'_, 'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(function) => self.add(function.name.range, self.function(function)),
            Stmt::ClassDef(class) => {
                self.add(class.name.range, self.class(class));
                let outer = self.owner.replace(span_of(&self.unit.path, class.name.range));
                self.visit_body(&class.body);
                self.owner = outer;
            }
            Stmt::Assign(ast::StmtAssign { targets, .. }) if self.owner.is_none() => {
                targets.iter().for_each(|target| self.variable(target, statement));
            }
            Stmt::AnnAssign(ast::StmtAnnAssign { target, .. })
            | Stmt::TypeAlias(ast::StmtTypeAlias { name: target, .. })
                if self.owner.is_none() =>
            {
                self.variable(target, statement);
            }
            _ => walk_stmt(self, statement),
        }
    }
}

impl<'a> PythonItemCollector<'_, 'a> {
    fn kept(&self) -> Standing {
        if self.owner.is_some() { Standing::Hook } else { Standing::Entry }
    }

    fn add(&mut self, token: TextRange, standing: Standing) {
        let Some(binder) = self.module.outline.binder_at(token) else { return };
        let name = binder.name.as_str();
        let is_special = name.len() > 2 && name.starts_with('_') && name.ends_with('_');
        let is_private = name.starts_with('_') && !is_special;
        let is_public = !is_private && if self.owner.is_some() { self.has_users } else { self.is_open }
            || self.in_library && self.owner.is_none() && self.is_kept_for_users(binder);
        let is_outer = !is_private && self.owner.is_none();
        let is_found_by_name = is_special || name.starts_with("pytest_") || lists(FOUND_BY_NAME, name);
        let least = match () {
            () if is_found_by_name || self.unit.path.extension() == "pyi" || self.is_bound_otherwise(binder) => {
                self.kept()
            }
            () if is_public => Standing::Public,
            () if is_outer && self.in_library && !is_private_module(&self.unit.path) => Standing::Importable,
            () => Standing::Ordinary,
        };
        let definition = self.module.outline.definition(&self.unit.path, binder);
        if is_public && self.owner.is_none() && standing.max(least) != Standing::Public {
            self.unit.roots.push((GraphReach::Definition(definition.span.clone()), Standing::Public));
        }
        let is_setting = definition.kind == Kind::Variable && !self.unit.is_program;
        if is_outer && (is_setting || lists(LOADED_NAMES, name)) {
            self.unit.if_unimported.push(GraphReach::Definition(definition.span.clone()));
        }
        self.unit.items.push(GraphItem {
            definition,
            owner: self.owner.clone(),
            standing: standing.max(least),
            is_private,
        });
    }

    /// Goes by the comments directly above and after it and, unless it has an underscore, by its own text.
    fn is_kept_for_users(&self, binder: &Binder) -> bool {
        let (text, extent) = (self.module.text(), binder.extent);
        let own = (!binder.name.starts_with('_')).then(|| &text[extent]);
        let above = text[..extent.start().into()].lines().rev().take_while(|line| line.starts_with('#'));
        let beside = text[extent.end().into()..].lines().take(1);
        above.chain(beside).chain(own).any(|part| KEPT_FOR_USERS.is_match(part))
    }

    /// Whether an import, a loop or some such binds the name too, so that removing the item would not remove the name.
    fn is_bound_otherwise(&self, binder: &Binder) -> bool {
        self.module.outline.binders_of(binder.scope, &binder.name).any(|other| match other.form {
            BinderForm::Function | BinderForm::Class => false,
            _ => binder.scope != ScopeId::MODULE || self.simple.get(&other.extent) != Some(&true),
        })
    }

    fn variable(&mut self, target: &Expr, statement: &Stmt) {
        let is_inert = self.simple.get(&statement.range()) == Some(&true);
        if target.is_name_expr() && last_name(target) != Some("__all__") {
            self.add(target.range(), if is_inert { Standing::Ordinary } else { Standing::Entry });
        }
    }

    fn function(&self, function: &ast::StmtFunctionDef) -> Standing {
        let parameters: Vec<&str> = function.parameters.iter().map(|it| it.name().as_str()).collect();
        match () {
            () if self.module.is_test() && function.name.starts_with("test") => Standing::Test,
            () if !self.program.only_wrap(self.module, &function.decorator_list)
                || parameters == ["event", "context"] =>
            {
                self.kept()
            }
            () if self.owner.is_some() && [STREAM_METHODS, DUCK_METHODS].iter().any(|it| lists(it, &function.name)) => {
                Standing::Hook
            }
            () => Standing::Ordinary,
        }
    }

    fn class(&self, node: &'a ast::StmtClassDef) -> Standing {
        let is_registered = || {
            let class = Class::at(self.module, node.name.range);
            class.is_none_or(|class| classes::registers_itself(self.program, self.context, class))
        };
        let is_type = self.module.outline.binder_at(node.name.range).is_some_and(|it| it.kind != Kind::Class);
        match () {
            () if self.module.is_test() && node.name.contains("Test") => Standing::Test,
            // `Meta`, `Config` and their like are read by whatever makes the outer class.
            () if self.module.is_test() || self.owner.is_some() => self.kept(),
            () if !self.program.only_wrap(self.module, &node.decorator_list)
                || !is_type && node.arguments.is_some() && is_registered() =>
            {
                Standing::Entry
            }
            () => Standing::Ordinary,
        }
    }
}

/// `None` unless the statement gives plain names a value.
fn is_inert_assignment<'a>(program: &Program<'a>, module: &'a Module, statement: &'a Stmt) -> Option<bool> {
    match statement {
        Stmt::Assign(assign) if !matches!(assign.targets[..], [Expr::Name(_)]) => Some(false),
        Stmt::Assign(_) | Stmt::AnnAssign(_) | Stmt::TypeAlias(_) => {
            Some(!program.does_more_than_define(module, statement))
        }
        _ => None,
    }
}
