//! What Regraft asks of a language.

use std::{path::PathBuf, sync::Arc};

use rayon::prelude::*;
use regraft_plan::{Draft, Error, Fault, Note, Plan, RelPath, Result, Snapshot, Span};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Binding, Census, Definition, Observation, Probe, Scope, Site, Workbench, graph::Graphing, relocate::Relocating,
    signature::Signatures, transform::Transforming,
};

/// What a name refers to, as far as the rebind check needs to know.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Referent {
    /// A binding in the project, by the name token of its first definition. Every site of one binding gives the same.
    Project(Span),
    /// A built-in, a global or a library's name; the text only has to be the same before and after.
    Outside(String),
    /// Not a name that can be judged, such as prose or a member of an untyped value.
    Unknown,
}

/// A part of the project that has tests and an environment of its own.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Package {
    pub folder: RelPath,
    pub name: Option<String>,
    /// The folders of the project's other packages that it uses directly.
    pub depends_on: Vec<RelPath>,
    /// The interpreter of its environment, where the language has one. Links are not resolved.
    pub interpreter: Option<PathBuf>,
    /// The folders that its top-level modules are imported from.
    pub import_roots: Vec<RelPath>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct EngineStatus {
    pub name: String,
    /// `None` when it is missing.
    pub version: Option<String>,
    /// Where it is, or how to get it.
    pub detail: String,
}

/// One value serves many snapshots of one project, from any thread, and may keep its engine warm between them.
/// It never writes to the project. An engine that is missing, crashes or hangs is an error, never a partial answer.
pub trait Language: Graphing + Relocating + Signatures + Transforming + Send + Sync {
    /// `python`, `typescript` or `rust`.
    fn name(&self) -> &'static str;

    fn owns(&self, path: &RelPath) -> bool;

    /// Whether `c` can be part of a name, which decides what a whole word is.
    fn continues_name(&self, c: char) -> bool {
        unicode_ident::is_xid_continue(c)
    }

    /// Everything that the file binds, locals and parameters too, in order, from syntax alone.
    /// Entries with the same `names` are one target unless [`Language::bind`] puts them in different families.
    fn definitions(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Vec<Definition>>;

    /// The project's definition of the name at `span`, through imports.
    fn definition_of(&self, snapshot: &Snapshot, span: &Span) -> Result<Option<Definition>>;

    /// Finds the family of `symbols`, which share a name, and classifies that name's sites in all text files.
    /// Sites arrive sorted, as [`Class::Mention`](crate::Class::Mention) with [`Role::Prose`](crate::Role::Prose).
    fn bind(&self, snapshot: &Snapshot, symbols: &[Definition], sites: &mut [Site]) -> Result<Binding>;

    /// Fails as `invalid` if `symbol` cannot have this name, or as `refused` if it cannot be renamed at all.
    fn check_name(&self, snapshot: &Snapshot, symbol: &Definition, name: &str) -> Result<()>;

    /// Existing definitions of `name` that the family would collide with although no reference changes its meaning:
    /// in the same scope, or a member of a base class or a subclass, a library's too.
    fn collisions(&self, snapshot: &Snapshot, census: &Census, name: &str) -> Result<Vec<Note>>;

    /// What each whole word refers to, for the rebind check. It is asked before a change and with the plan laid over.
    fn resolve(&self, snapshot: &Snapshot, spans: &[Span]) -> Result<Vec<Referent>>;

    /// Adds what a rename needs besides its sites: a module's file, a kept outside name, warnings.
    fn complete_rename(&self, census: &Census, name: &str, draft: &mut Draft) -> Result<()>;

    /// Adds to a checked rename the edits that only tidy it, and that would mislead the rebind check.
    fn tidy_rename(&self, _snapshot: &Snapshot, _census: &Census, _name: &str, plan: Plan) -> Result<Plan> {
        Ok(plan)
    }

    /// A probe for the sites of `census` at the indices `watched`, or `None` if none of them can be watched.
    fn probe(&self, _snapshot: &Snapshot, _census: &Census, _watched: &[usize]) -> Result<Option<Probe>> {
        Ok(None)
    }

    /// Reads the distinct lines that a probe logged, giving indices into the census's sites.
    fn read_probe(&self, _snapshot: &Snapshot, _census: &Census, _log: &[String]) -> Result<Vec<(usize, Observation)>> {
        Ok(Vec::new())
    }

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

    /// Gate 2, the compiler's part. `bench` holds the same tree as `snapshot`.
    fn compile(&self, snapshot: &Snapshot, scope: Scope, bench: &dyn Workbench) -> Result<Vec<Fault>>;

    /// Whether a change to `path` can break this language's code: its sources, manifests and compiler settings.
    fn is_affected_by(&self, path: &RelPath) -> bool {
        self.owns(path)
    }

    /// Empty if the project has no code in this language. A file belongs to the deepest package that holds it.
    fn packages(&self, snapshot: &Snapshot) -> Result<Vec<Package>>;

    fn engines(&self, snapshot: &Snapshot) -> Vec<EngineStatus>;

    /// Puts the pinned engine into the cache, if this language has one that is not built in.
    fn install_engine(&self, _snapshot: &Snapshot) -> Result<()> {
        Ok(())
    }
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
        self.of(path).ok_or_else(|| {
            let known = self.iter().map(|language| language.name()).collect::<Vec<_>>().join(", ");
            Error::invalid(
                "unknown-language",
                format!("{path} is in no language that Regraft knows"),
                format!("it knows {known}"),
            )
        })
    }
}
