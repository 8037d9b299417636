//! What is known of one file's names while the graph reads it.

use std::{collections::HashMap, rc::Rc};

use regraft_model::graph::GraphReach;

use crate::{
    semantic::entities::{Namespace, Variable},
    syntax::{Binder, Module, ScopeId},
};

#[derive(Default)]
pub(super) struct Meaning<'a> {
    pub variables: Vec<Variable<'a>>,
    pub modules: Vec<Namespace<'a>>,
    /// It may be a definition of the project under this name, by an import that cannot be followed for certain.
    pub doubt: Option<String>,
}

impl Meaning<'_> {
    pub fn definitions(&self) -> impl Iterator<Item = GraphReach> {
        let binders =
            self.variables.iter().filter_map(|it| it.module.span(it.binders().find(|it| it.import().is_none())?.range));
        binders.map(GraphReach::Definition).chain(self.doubt.clone().map(GraphReach::Name))
    }

    /// For a module that is held as a value.
    pub fn whole_modules(&self) -> impl Iterator<Item = GraphReach> {
        self.modules.iter().flat_map(|it| &it.modules).filter_map(|module| module.path.clone()).map(GraphReach::Exports)
    }
}

/// Where a file binds a name. Only one that is bound variously needs its scopes searched.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bound {
    Globally,
    Locally,
    Variously,
}

/// What is known of the names of one file.
#[derive(Default)]
pub(super) struct FileNames<'a> {
    pub bindings: HashMap<&'a str, Bound>,
    /// `None` for a name that the file binds more than once.
    sole_binders: HashMap<&'a str, Option<&'a Binder>>,
    pub meanings: HashMap<Variable<'a>, Rc<Meaning<'a>>>,
}

impl<'a> FileNames<'a> {
    pub fn of(module: &'a Module) -> Self {
        let mut names = Self::default();
        for binder in &module.outline.binders {
            names.sole_binders.entry(binder.name.as_str()).and_modify(|sole| *sole = None).or_insert(Some(binder));
            let is_local = binder.import().is_none() && module.outline.scope(binder.scope).kind.is_function_like();
            let bound = match () {
                () if binder.scope == ScopeId::MODULE => Bound::Globally,
                () if is_local && module.outline.star_imports.is_empty() => Bound::Locally,
                () => Bound::Variously,
            };
            let known = names.bindings.entry(binder.name.as_str()).or_insert(bound);
            if *known != bound {
                *known = Bound::Variously;
            }
        }
        names
    }

    pub fn sole_binder(&self, name: &str) -> Option<&'a Binder> {
        *self.sole_binders.get(name)?
    }
}
