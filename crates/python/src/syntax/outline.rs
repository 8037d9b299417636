//! The scopes of a file and every token that binds a name in them.

use std::cmp::Reverse;

use regraft_model::{Definition, Kind};
use regraft_plan::RelPath;
use ruff_python_ast::{Expr, NodeIndex, name::Name};
use ruff_text_size::{TextRange, TextSize};
use rustc_hash::FxHashMap;
use ty_python_core::scope::ScopeKind;

use super::{last_name, span_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ScopeId(pub(super) usize);

impl ScopeId {
    pub const MODULE: Self = Self(0);
}

#[derive(Debug)]
pub(crate) struct PythonScope {
    pub kind: ScopeKind,
    /// The whole statement or expression that opens it.
    pub range: TextRange,
    /// The part of it in which its names are in view. A function's decorators and defaults are not.
    pub body: TextRange,
    /// The first iterable of a comprehension, which is evaluated outside it.
    pub(super) outside: TextRange,
    pub parent: Option<ScopeId>,
    /// Of a function or a class.
    pub name: Option<Name>,
    /// Of a `class` or a `def`, by which its module finds it again.
    pub(super) node: Option<NodeIndex>,
    /// The binders of each name, as indices into the outline's.
    pub(super) names: FxHashMap<Name, Vec<usize>>,
}

/// What an import statement asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Import {
    /// The number of leading dots.
    pub level: u32,
    /// Dotted, and empty in `from . import a`.
    pub module: String,
    /// `a` in `from m import a as b`, and `*` in a star import.
    pub member: Option<Name>,
    /// The token of the member, or else of the module.
    pub range: TextRange,
    pub has_alias: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum BinderForm {
    Function,
    Class,
    TypeAlias,
    Parameter,
    TypeParameter,
    /// Any target: of `=`, `for`, `with`, `except`, `:=` or a pattern.
    Assignment,
    /// An annotation with no value.
    Declaration,
    /// `self.name = ...`, filed under the class.
    Attribute,
    Import(Import),
}

#[derive(Clone, Debug)]
pub(crate) struct Binder {
    pub name: Name,
    /// The name's own token.
    pub range: TextRange,
    /// The whole statement, or the whole parameter.
    pub extent: TextRange,
    /// Where the name lives, after `global` and `nonlocal`.
    pub scope: ScopeId,
    pub form: BinderForm,
    pub kind: Kind,
}

impl Binder {
    /// Whether it is a field that a call of `namedtuple` spells in a string.
    pub fn is_tuple_field(&self) -> bool {
        self.form == BinderForm::Declaration && self.extent == self.range
    }

    pub fn import(&self) -> Option<&Import> {
        if let BinderForm::Import(import) = &self.form { Some(import) } else { None }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Outline {
    pub(super) scopes: Vec<PythonScope>,
    /// In source order.
    pub binders: Vec<Binder>,
    pub star_imports: Vec<Import>,
    /// The scopes by where they start, each with the position here of the one whose text holds it.
    pub(super) nesting: Vec<(ScopeId, Option<usize>)>,
    /// The positions among the binders of the imports under another name.
    pub(super) aliases: Vec<usize>,
}

impl Outline {
    /// Makes the tables that spare each question a walk over the whole file. The scopes and binders must be complete.
    pub(super) fn indexed(mut self) -> Self {
        let mut ids: Vec<ScopeId> = self.scopes().skip(1).map(|(id, _)| id).collect();
        ids.sort_by_key(|id| (self.scope(*id).range.start(), Reverse(self.scope(*id).range.end())));
        let mut open: Vec<(usize, TextSize)> = Vec::new();
        for id in ids {
            let range = self.scope(id).range;
            while open.pop_if(|(_, end)| *end <= range.start()).is_some() {}
            self.nesting.push((id, open.last().map(|(outer, _)| *outer)));
            open.push((self.nesting.len() - 1, range.end()));
        }
        self.aliases = (0..self.binders.len()).filter(|at| self.binders[*at].kind == Kind::Alias).collect();
        self
    }

    /// The scopes whose statement or expression holds `offset`, innermost first, without the module's.
    pub fn scopes_around(&self, offset: TextSize) -> impl Iterator<Item = (ScopeId, &PythonScope)> {
        let last = self.nesting.partition_point(|(id, _)| self.scope(*id).range.start() <= offset).checked_sub(1);
        let outward = std::iter::successors(last, |at| self.nesting[*at].1).map(|at| self.nesting[at].0);
        outward.map(|id| (id, self.scope(id))).filter(move |(_, scope)| scope.range.contains(offset))
    }

    pub fn scope(&self, id: ScopeId) -> &PythonScope {
        &self.scopes[id.0]
    }

    pub fn scopes(&self) -> impl DoubleEndedIterator<Item = (ScopeId, &PythonScope)> {
        self.scopes.iter().enumerate().map(|(index, scope)| (ScopeId(index), scope))
    }

    /// `id` and the scopes around it, innermost first.
    pub fn outward(&self, id: ScopeId) -> impl Iterator<Item = ScopeId> + Clone {
        std::iter::successors(Some(id), |id| self.scope(*id).parent)
    }

    /// The scope that the node at exactly `range` opens.
    pub fn scope_opened_by(&self, kind: ScopeKind, range: TextRange) -> Option<ScopeId> {
        let mut scopes = self.scopes_around(range.start()).chain(self.scopes().take(1));
        scopes.find(|(_, scope)| scope.range == range && scope.kind == kind).map(|(id, _)| id)
    }

    /// The scope of the fields, if the assignment around `offset` makes a named tuple.
    pub fn named_tuple_at(&self, offset: TextSize) -> Option<ScopeId> {
        let (id, scope) = self.scopes_around(offset).next()?;
        (scope.kind.is_class() && scope.body.is_empty()).then_some(id)
    }

    /// The tokens that bind `name` in `scope`, in source order.
    pub fn binders_of(&self, scope: ScopeId, name: &str) -> impl Iterator<Item = &Binder> + use<'_> {
        self.scope(scope).names.get(name).into_iter().flatten().map(|index| &self.binders[*index])
    }

    pub fn binds(&self, scope: ScopeId, name: &str) -> bool {
        self.scope(scope).names.contains_key(name)
    }

    pub fn binder_at(&self, token: TextRange) -> Option<&Binder> {
        let index = self.binders.binary_search_by_key(&token.start(), |binder| binder.range.start()).ok()?;
        Some(&self.binders[index])
    }

    pub fn binders_within(&self, range: TextRange) -> &[Binder] {
        let index = |offset| self.binders.partition_point(|binder| binder.range.start() < offset);
        &self.binders[index(range.start())..index(range.end())]
    }

    /// The innermost scope in which code at `offset` runs.
    pub fn scope_at(&self, offset: TextSize) -> ScopeId {
        let holds = |scope: &PythonScope| scope.body.contains(offset) && !scope.outside.contains(offset);
        self.scopes_around(offset).find(|(_, scope)| holds(scope)).map_or(ScopeId::MODULE, |(id, _)| id)
    }

    /// The function or the lambda whose call runs the code at `offset`, or else the module.
    pub fn function_at(&self, offset: TextSize) -> ScopeId {
        let is_function = |id: &ScopeId| matches!(self.scope(*id).kind, ScopeKind::Function | ScopeKind::Lambda);
        self.outward(self.scope_at(offset)).find(is_function).unwrap_or(ScopeId::MODULE)
    }

    /// The scope whose `name` code at `offset` would see. It needs no expression there, and no index of the file.
    pub fn visible(&self, offset: TextSize, name: &str) -> Option<ScopeId> {
        let innermost = self.scope_at(offset);
        let is_bound_by_now = |binder: &Binder| binder.form != BinderForm::Attribute && binder.extent.end() <= offset;
        self.outward(innermost).find(|id| match self.scope(*id).kind {
            ScopeKind::Class => *id == innermost && self.binders_of(*id, name).any(is_bound_by_now),
            _ => self.binds(*id, name),
        })
    }

    /// The imports under another name, in source order.
    pub fn aliases(&self) -> impl Iterator<Item = &Binder> {
        self.aliases.iter().map(|at| &self.binders[*at])
    }

    /// The last word of `expression`, or for a name that is imported under an alias, the word that it stands for.
    pub fn original_name<'a>(&'a self, expression: &'a Expr) -> Option<&'a str> {
        let Expr::Name(name) = expression else { return last_name(expression) };
        let mut aliases = self.aliases().take_while(|it| it.range.start() < name.range.start());
        let member = aliases.find(|it| it.name == name.id).and_then(|alias| alias.import()?.member.as_deref());
        member.or(Some(&name.id))
    }

    /// Whether `id` is a function's scope, or lies inside one.
    pub fn is_in_function(&self, id: ScopeId) -> bool {
        self.outward(id)
            .any(|id| matches!(self.scope(id).kind, ScopeKind::Function | ScopeKind::Lambda | ScopeKind::Comprehension))
    }

    /// The names of the classes and functions from the top level down to `id`.
    pub fn names_of(&self, id: ScopeId) -> Vec<&str> {
        let mut names: Vec<&str> = self.outward(id).filter_map(|id| self.scope(id).name.as_deref()).collect();
        names.reverse();
        names
    }

    pub fn definition(&self, path: &RelPath, binder: &Binder) -> Definition {
        // A lambda or a comprehension has no name, and only needs one where its variable hides another.
        let is_unnamed = |id: &ScopeId| matches!(self.scope(*id).kind, ScopeKind::Lambda | ScopeKind::Comprehension);
        let named = self.outward(binder.scope).find(|id| !is_unnamed(id));
        let hides = named.is_some_and(|named| named != binder.scope && self.binds(named, &binder.name));
        let own = hides.then_some("<inner>").into_iter().chain([binder.name.as_str()]);
        let names = self.names_of(binder.scope).into_iter().chain(own).map(String::from).collect();
        Definition { names, kind: binder.kind, span: span_of(path, binder.range), extent: span_of(path, binder.extent) }
    }
}
