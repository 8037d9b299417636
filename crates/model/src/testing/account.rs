//! What runners tell of their tests, in one form.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TestStatus {
    Passed,
    Failed,
    Skipped,
}

/// One test, or one file that did not load, as its runner tells of it.
#[derive(Clone, Debug, Deserialize)]
pub struct Reported {
    pub file: Option<PathBuf>,
    pub name: String,
    pub status: TestStatus,
    /// Why it failed or was skipped.
    #[serde(default)]
    pub message: String,
    #[serde(default)]
    pub trace: String,
    #[serde(default)]
    pub doctest: bool,
}

impl Reported {
    pub fn new(name: impl Into<String>, status: TestStatus) -> Self {
        Self { file: None, name: name.into(), status, message: String::new(), trace: String::new(), doctest: false }
    }
}

/// All that the runners of one run told.
#[derive(Default)]
pub struct Account {
    /// A runner that reports each test has started, so no tests means that there were none.
    pub itemised: bool,
    pub tests: Vec<Reported>,
    pub deselected: usize,
    /// A runner ended before it had run all the tests that it found.
    pub stopped_early: bool,
}

/// Reads a run's output as it is printed, since the whole of it can be larger than memory.
pub trait OutputReader {
    /// `line` has no line end.
    fn line(&mut self, line: &str);

    fn finish(self: Box<Self>, account: &mut Account);
}
