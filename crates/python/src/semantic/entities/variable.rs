//! Variables and modules, which are what names lead to.

use regraft_plan::Span;
use ruff_python_ast::name::Name;

use crate::syntax::{Binder, Module, ScopeId};

/// One name in one scope, however many statements bind it. A member is a variable of its class's scope.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Variable<'a> {
    pub module: &'a Module,
    pub scope: ScopeId,
    pub name: Name,
}

/// What an import, or an attribute of a module, leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Target<'a> {
    Variable(Variable<'a>),
    Module(Namespace<'a>),
}

/// What a module's name leads to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Namespace<'a> {
    /// Its source and its stub. A package with no `__init__.py` has neither.
    pub modules: Vec<&'a Module>,
    /// How it was reached, which is also the way to its submodules.
    pub from: &'a Module,
    pub level: u32,
    pub name: String,
}

impl<'a> Variable<'a> {
    pub fn of(module: &'a Module, binder: &Binder) -> Self {
        Self { module, scope: binder.scope, name: binder.name.clone() }
    }

    pub fn bound_in(module: &'a Module, scope: ScopeId, name: &str) -> Option<Self> {
        module.outline.binds(scope, name).then(|| Self { module, scope, name: name.into() })
    }

    pub fn binders(&self) -> impl Iterator<Item = &'a Binder> + use<'a> {
        self.module.outline.binders_of(self.scope, &self.name)
    }

    pub fn is_member(&self) -> bool {
        self.module.outline.scope(self.scope).kind.is_class()
    }

    /// As a target where it is the project's, else by its name and its file.
    pub fn describe(&self) -> String {
        let name = [self.module.outline.names_of(self.scope), vec![&self.name]].concat().join(".");
        match &self.module.path {
            Some(path) => format!("{path}::{name}"),
            None => format!("`{name}` in {}", self.module.describe()),
        }
    }

    pub fn span(&self) -> Option<Span> {
        self.module.span(self.binders().next()?.range)
    }
}

impl<'a> Target<'a> {
    pub fn into_variable(self) -> Option<Variable<'a>> {
        if let Self::Variable(variable) = self { Some(variable) } else { None }
    }
}
