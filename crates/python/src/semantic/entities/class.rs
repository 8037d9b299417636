//! A `class` statement, and what it says by itself.

use std::{
    collections::HashSet,
    hash::{Hash, Hasher},
};

use regraft_model::Kind;
use ruff_python_ast::{self as ast, Expr, helpers::map_subscript};
use ruff_text_size::TextRange;

use super::Variable;
use crate::syntax::{BinderForm, Module, ScopeId, root};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Class<'a> {
    pub module: &'a Module,
    pub scope: ScopeId,
    pub node: &'a ast::StmtClassDef,
}

#[derive(Debug, Default)]
pub(crate) struct Ancestry<'a> {
    /// The class itself, then its bases, each before its own bases.
    pub classes: Vec<Class<'a>>,
    /// The text of the bases that lead to no known class.
    pub unknown: Vec<&'a str>,
}

impl<'a> Class<'a> {
    /// The class whose name is the token at `name`.
    pub fn at(module: &'a Module, name: TextRange) -> Option<Self> {
        Self::around(module, name).filter(|class| class.node.name.range == name)
    }

    /// The innermost class statement that holds `range`.
    pub fn around(module: &'a Module, range: TextRange) -> Option<Self> {
        let mut around = module.definitions_around(range);
        around.find_map(|(scope, statement)| Some(Self { module, scope, node: statement.as_class_def_stmt()? }))
    }

    pub fn owning(member: &Variable<'a>) -> Option<Self> {
        let scope = member.module.outline.scope(member.scope);
        member
            .is_member()
            .then(|| Self::around(member.module, scope.range))
            .flatten()
            .filter(|it| it.scope == member.scope)
    }

    pub fn all_in(module: &'a Module) -> impl Iterator<Item = Self> {
        let scopes = module.outline.scopes().filter(|(_, scope)| scope.kind.is_class());
        scopes.filter_map(move |(id, _)| {
            Some(Self { module, scope: id, node: module.definition(id)?.as_class_def_stmt()? })
        })
    }

    pub fn name(&self) -> &'a str {
        &self.node.name
    }

    /// With the classes and functions around it, as in `Outer.Inner`.
    pub fn qualified_name(&self) -> String {
        self.module.outline.names_of(self.scope).join(".")
    }

    pub fn own_member(&self, name: &str) -> Option<Variable<'a>> {
        Variable::bound_in(self.module, self.scope, name)
    }

    pub fn member_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let scope = self.scope;
        self.module
            .outline
            .binders
            .iter()
            .filter(move |binder| binder.scope == scope)
            .map(|binder| binder.name.as_str())
    }

    pub fn has_base_named(&self, name: &str) -> bool {
        self.node.bases().iter().any(|base| self.module.outline.original_name(map_subscript(base)) == Some(name))
    }

    /// Whether a base is spelled as one of `names`, or is computed, so that only its value would tell.
    pub fn may_have_base(&self, names: &HashSet<&str>) -> bool {
        let outline = &self.module.outline;
        let is_computed = |base: &Expr| match root(base) {
            Some(name) => outline.visible(name.range.start(), &name.id).is_some_and(|scope| {
                outline.binders_of(scope, &name.id).any(|it| it.form != BinderForm::Class && it.import().is_none())
            }),
            None => true,
        };
        let mut bases = self.node.bases().iter().map(map_subscript);
        bases.any(|base| outline.original_name(base).is_some_and(|name| names.contains(name)) || is_computed(base))
    }

    pub fn is_protocol(&self) -> bool {
        self.module.outline.binder_at(self.node.name.range).is_some_and(|binder| binder.kind == Kind::Interface)
    }
}

impl PartialEq for Class<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.module == other.module && self.scope == other.scope
    }
}

impl Eq for Class<'_> {}

impl Hash for Class<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.module, self.scope).hash(state);
    }
}
