//! Which suites there are, how each is started, and how its results are read.

mod account;
mod cargo;
mod files;
mod ground;
mod harness;
mod junit;
mod libtest;
mod node;
mod python;
mod records;
mod select;

use regraft_plan::{RelPath, Snapshot};

use self::{account::Account, ground::Ground};
pub(crate) use self::{
    account::{Reported, Status},
    harness::{Harness, SUPPORT},
    select::{Selection, affected, all},
};

const SIDELINE_FOLDERS: &[&str] = &["bench", "benchmarks", "demo", "demos", "docs", "example", "examples", "samples"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Python,
    Node,
    Cargo,
    /// The user's own command, which may start any of the others.
    Command,
}

/// Tests that run together, in one folder and one environment.
#[derive(Clone, Debug)]
pub(crate) struct Suite {
    pub folder: RelPath,
    pub name: &'static str,
    pub kind: Kind,
    /// A shell command that runs first, and whose time does not count against the tests.
    pub build: Option<String>,
    /// Shell commands, all of which run.
    pub commands: Vec<String>,
    pub python: Option<python::Setup>,
    /// Changes when the tools or the installed packages do.
    pub tools: String,
}

impl Suite {
    fn new(folder: &RelPath, name: &'static str, kind: Kind, command: String) -> Self {
        let (folder, commands) = (folder.clone(), vec![command]);
        Self { folder, name, kind, build: None, commands, python: None, tools: String::new() }
    }

    fn may_start(&self, kind: Kind) -> bool {
        self.kind == kind || self.kind == Kind::Command
    }

    /// Whether Python, left to itself, would load the project from outside the shadow.
    pub fn has_installed_project(&self) -> bool {
        self.python.as_ref().is_some_and(|python| python.is_installed)
    }

    /// Whether it belongs to an example or the like, which a checkout is often not set up to run.
    pub fn is_sideline(&self) -> bool {
        self.folder.parts().any(|part| SIDELINE_FOLDERS.contains(&part))
    }

    /// Whether the test with this id can be one of its own.
    pub fn may_hold(&self, test: &str, tree: &Snapshot) -> bool {
        let file = test.split("::").next().and_then(|file| RelPath::new(file).ok()).filter(|file| tree.is_file(file));
        match (self.kind, file) {
            (Kind::Command, _) | (Kind::Cargo | Kind::Python, None) => true,
            (Kind::Cargo, Some(_)) | (Kind::Node, None) => false,
            (kind, Some(file)) => file.starts_with(&self.folder) && node::is_script(&file) == (kind == Kind::Node),
        }
    }

    /// Whether a run of some of its tests is quicker than a run of all.
    pub fn can_select(&self) -> bool {
        matches!(self.name, "pytest" | "vitest" | "jest" | "cargo test")
    }
}
