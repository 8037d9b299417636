//! What runners tell of their tests, in one form.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    Passed,
    Failed,
    Skipped,
}

/// One test, or one file that did not load, as its runner tells of it.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Reported {
    pub file: Option<PathBuf>,
    pub name: String,
    pub status: Status,
    #[serde(default)]
    pub message: String,
    #[serde(default)]
    pub trace: String,
    #[serde(default)]
    pub doctest: bool,
}

impl Reported {
    pub(super) fn new(name: impl Into<String>, status: Status) -> Self {
        Self { file: None, name: name.into(), status, message: String::new(), trace: String::new(), doctest: false }
    }
}

/// All that the runners of one run told.
#[derive(Default)]
pub(crate) struct Account {
    /// A runner that reports each test has started, so no tests means that there were none.
    pub itemised: bool,
    pub tests: Vec<Reported>,
    pub deselected: usize,
}
