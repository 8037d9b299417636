//! Tests that run together, in one folder and one environment.

use regraft_plan::{RelPath, Snapshot};

use super::ground::SIDELINE_FOLDERS;

/// A shell command that runs ahead of the tests, and whose time does not count against them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuildStep {
    pub folder: RelPath,
    pub command: String,
}

#[derive(Clone, Debug)]
pub struct Suite {
    pub folder: RelPath,
    /// The runner, as reports name it.
    pub name: &'static str,
    /// `None` for a command of the user's, which may start the runners of any language.
    pub language: Option<&'static str>,
    pub builds: Vec<BuildStep>,
    /// Shell commands, all of which run.
    pub commands: Vec<String>,
    /// Changes when the tools or the installed packages do.
    pub tools: String,
    /// What the language and its injected code need to know for a run. A name may come many times.
    pub settings: Vec<(&'static str, String)>,
    /// Whether the tests, left to themselves, would load the project from outside the shadow.
    pub is_installed: bool,
    /// It tests a way to build the project that is not the usual one, and that may never have worked here.
    pub is_extra: bool,
    /// Set if a run of some of its tests is quicker than a run of all.
    pub selects: bool,
    /// Set if its runner can collect all tests and report some as passed without running them. It gets their ids as
    /// the setting `presume`.
    pub presumes: bool,
    /// Whether its runner can find tests in this file.
    pub reads: fn(&RelPath) -> bool,
}

impl Suite {
    pub fn new(folder: &RelPath, name: &'static str, language: Option<&'static str>, commands: Vec<String>) -> Self {
        Self {
            folder: folder.clone(),
            name,
            language,
            builds: Vec::new(),
            commands,
            tools: String::new(),
            settings: Vec::new(),
            is_installed: false,
            is_extra: false,
            selects: false,
            presumes: false,
            reads: |_| true,
        }
    }

    pub fn may_start(&self, language: &str) -> bool {
        self.language.is_none_or(|own| own == language)
    }

    /// Whether a checkout is often not set up to run it, as with the tests of an example.
    pub fn is_sideline(&self) -> bool {
        self.is_extra || self.folder.parts().any(|part| SIDELINE_FOLDERS.contains(&part))
    }

    /// Whether the test with this id can be one of its own.
    pub fn may_hold(&self, test: &str, tree: &Snapshot) -> bool {
        let file = test.split("::").next().and_then(|file| RelPath::new(file).ok()).filter(|file| tree.is_file(file));
        self.language.is_none() || file.is_none_or(|file| file.starts_with(&self.folder) && (self.reads)(&file))
    }

    pub fn can_select(&self) -> bool {
        self.selects
    }

    pub fn setting(&self, name: &str) -> Option<&str> {
        self.settings.iter().find(|(known, _)| *known == name).map(|(_, value)| value.as_str())
    }
}
