//! What a language gets from the gates when it checks a tree.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use regraft_plan::{Plan, RelPath, Result, Snapshot};

/// What a check must cover. A gate checks the changed tree first and, only if that has faults, the tree before.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// The same for both trees, so that both are checked alike.
    pub plan: &'a Plan,
    /// The trees on the two sides of the plan. Either may be the one on disk: under `verify` it is the second.
    pub before: &'a Snapshot,
    pub after: &'a Snapshot,
    /// Set for the tree before: only faults in these files matter, and a language may skip the rest.
    pub only: Option<&'a [RelPath]>,
}

/// A program to start, with no shell between.
#[derive(Clone, Debug, Default)]
pub struct Process {
    pub program: PathBuf,
    pub args: Vec<OsString>,
    /// The working folder, inside the shadow.
    pub folder: RelPath,
    pub env: Vec<(OsString, OsString)>,
    pub input: Option<Vec<u8>>,
}

#[derive(Clone, Debug)]
pub struct Output {
    /// `None` when a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// The shadow, holding the tree that is being checked.
pub trait Workbench {
    /// The shadow's counterpart of the project root. The first call syncs it, so a check that starts nothing costs nothing.
    fn root(&self) -> Result<&Path>;

    /// A folder that stays warm between runs. The `cargo-target` one is shared with the tests.
    fn scratch(&self, name: &str) -> Result<PathBuf>;

    /// Adds `remark` to what the gate says when it passes, such as which checker ran.
    fn remark(&self, _remark: String) {}

    /// Runs to the end. It fails if the program cannot start, hangs or is cancelled.
    fn run(&self, process: &Process) -> Result<Output>;
}
