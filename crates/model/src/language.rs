//! The core of a language: it parses, binds and checks. All else is a capability.

use std::sync::Arc;

use rayon::prelude::*;
use regraft_plan::{Error, Fault, RelPath, Result, Snapshot, Span};

use crate::{Binding, Capabilities, Definition, Scope, Site};

/// What a name refers to, as far as the rebind check needs to know.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Referent {
    /// A binding in the project, by the name token of its first definition. Every site of one binding gives the same.
    Project(Span),
    /// A built-in, a global or a library's name; the text only has to be the same before and after.
    Outside(String),
    /// A name that is looked up in scope, and that nothing there binds.
    Missing,
    /// Not a name that can be judged, such as prose or a member of an untyped value.
    Unknown,
}

/// One value serves many snapshots of one project, from any thread, and may keep its engine warm between them.
/// It never writes to the project. An engine that is missing, crashes or hangs is an error, never a partial answer.
pub trait Language: Send + Sync {
    /// `python`, `typescript` or `rust`.
    fn name(&self) -> &'static str;

    fn owns(&self, path: &RelPath) -> bool;

    /// Whether a file that it does not own defines names for its code, as a CSS module does. They can be targets.
    fn reads(&self, _path: &RelPath) -> bool {
        false
    }

    /// Whether `c` can be part of a name, which decides what a whole word is.
    fn continues_name(&self, c: char) -> bool {
        unicode_ident::is_xid_continue(c)
    }

    /// Everything that the file binds, locals and parameters too, in order, from syntax alone.
    /// Entries with the same `names` are one target unless [`Language::bind`] puts them in different families.
    fn definitions(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Vec<Definition>>;

    /// The same without a look at any other file, for an editor that asks at every move of the cursor.
    fn outline(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Vec<Definition>> {
        self.definitions(snapshot, path)
    }

    /// The strings of the file that are types, as the members of a union are. They are targets where nothing else is.
    fn literals(&self, _snapshot: &Snapshot, _path: &RelPath) -> Result<Vec<Definition>> {
        Ok(Vec::new())
    }

    /// The project's definition of the name at `span`, through imports.
    fn definition_of(&self, snapshot: &Snapshot, span: &Span) -> Result<Option<Definition>>;

    /// Finds the family of `symbols`, which share a name, and classifies that name's sites in all text files.
    /// Sites arrive sorted, as [`Class::Mention`](crate::Class::Mention) with [`Role::Prose`](crate::Role::Prose).
    fn bind(&self, snapshot: &Snapshot, symbols: &[Definition], sites: &mut [Site]) -> Result<Binding>;

    /// The tokens of the file that are looked up in scope, in order: reads of variables, functions and types, and the
    /// first segment of a path. Members, labels, names that are being bound, import statements and prose are not.
    fn scoped_names(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Vec<Span>>;

    /// What each whole word refers to, past all imports, for the rebind check. It is asked before a change and with
    /// the plan laid over.
    fn resolve(&self, snapshot: &Snapshot, spans: &[Span]) -> Result<Vec<Referent>>;

    /// Gate 1: syntax and compile-stage errors of one file.
    fn check_syntax(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Vec<Fault>>;

    /// The same for many files, on all cores.
    fn check_syntax_of_all(&self, snapshot: &Snapshot, paths: &[&RelPath]) -> Result<Vec<Fault>> {
        let check = |path: &&RelPath| snapshot.monitor().check().and_then(|()| self.check_syntax(snapshot, path));
        Ok(paths.par_iter().map(check).collect::<Result<Vec<_>>>()?.concat())
    }

    /// Gate 2, without starting anything: imports and imported names that do not resolve,
    /// in the plan's files and in those that import them. Previews run it, so it must be quick.
    fn check_imports(&self, snapshot: &Snapshot, scope: Scope) -> Result<Vec<Fault>>;

    /// Whether a change to `path` can break this language's code: its sources, manifests and compiler settings.
    fn is_affected_by(&self, path: &RelPath) -> bool {
        self.owns(path)
    }

    /// What it can do besides. An operation that needs a missing capability is refused.
    fn capabilities(&self) -> Capabilities<'_>;
}

#[derive(Clone, Default)]
pub struct Languages(Vec<Arc<dyn Language>>);

impl Languages {
    pub fn new(languages: Vec<Arc<dyn Language>>) -> Self {
        Self(languages)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<dyn Language>> {
        self.0.iter()
    }

    pub fn of(&self, path: &RelPath) -> Option<&Arc<dyn Language>> {
        self.iter().find(|language| language.owns(path))
    }

    /// The language of a file that the user named.
    pub fn require(&self, path: &RelPath) -> Result<&Arc<dyn Language>> {
        self.of(path).or_else(|| self.iter().find(|language| language.reads(path))).ok_or_else(|| {
            let known = self.iter().map(|language| language.name()).collect::<Vec<_>>().join(", ");
            Error::invalid(
                "unknown-language",
                format!("{path} is in no language that Regraft knows"),
                format!("it knows {known}"),
            )
        })
    }
}
