//! What surrounds a language's code: its packages, its compiler and its engines.

use std::path::PathBuf;

use regraft_plan::{Fault, RelPath, Result, Snapshot};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Language, Scope, Workbench};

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
    /// The folders that its libraries are installed into, absolute or from the root.
    pub library_folders: Vec<PathBuf>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct EngineStatus {
    pub name: String,
    /// `None` when it is missing.
    pub version: Option<String>,
    /// Where it is, or how to get it.
    pub detail: String,
}

pub trait Toolchain: Language {
    /// Gate 2, the compiler's part. `bench` holds the same tree as `snapshot`.
    fn compile(&self, snapshot: &Snapshot, scope: Scope, bench: &dyn Workbench) -> Result<Vec<Fault>>;

    /// Empty if the project has no code in this language. A file belongs to the deepest package that holds it.
    fn packages(&self, snapshot: &Snapshot) -> Result<Vec<Package>>;

    fn engines(&self, snapshot: &Snapshot) -> Vec<EngineStatus>;

    /// Puts the pinned engine into the cache, if this language has one that is not built in.
    fn install_engine(&self, _snapshot: &Snapshot) -> Result<()> {
        Ok(())
    }
}
