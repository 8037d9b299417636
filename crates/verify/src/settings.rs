//! What the user can say about the gates.

use std::{collections::BTreeSet, path::PathBuf, time::Duration};

use regraft_plan::RelPath;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// This project's own folder in the user's cache.
    pub cache: PathBuf,
    /// A shell command that replaces the detected runners.
    pub command: Option<String>,
    /// Shell commands for single packages, by folder.
    pub package_commands: Vec<(RelPath, String)>,
    /// Replaces the time limit of the changed tree's run.
    pub timeout: Option<Duration>,
    pub baseline_timeout: Option<Duration>,
    pub skip_tests: bool,
    pub allow_failing_baseline: bool,
    /// The files in which all changed code must run, or be excused. Elsewhere it is only counted.
    pub must_run: BTreeSet<RelPath>,
    /// Such code is listed, and does not block.
    pub allow_untested: bool,
    /// A name that the application's surface loses is listed, and does not block.
    pub change_outside_names: bool,
    /// How many changed units to break, to see whether a test notices.
    pub mutants: usize,
    /// The blast radius is critical, which raises the time limit.
    pub critical: bool,
    /// The plan touches only documents and manifests: a configured command runs, but no runner is needed.
    pub runner_optional: bool,
    /// Variables that the tests get although they look like secrets.
    pub pass_env: Vec<String>,
    /// Further files and folders that a run may write to: from the root, from `~`, or absolute.
    pub writable: Vec<String>,
    /// Runs are not confined even where the system could do it. The project is compared around each instead.
    pub unconfined: bool,
}

impl Settings {
    /// Whether no analysis stands behind the change, as with a diff, so that the tests are all the evidence.
    pub(crate) fn is_free_form(&self) -> bool {
        !self.must_run.is_empty()
    }

    /// Whether a doubt that some tests ran blocks the change.
    pub(crate) fn needs_every_test(&self) -> bool {
        self.is_free_form() && !self.allow_untested
    }

    /// The time limit of a baseline, a build or a compiler.
    pub(crate) fn generous_limit(&self) -> Duration {
        self.baseline_timeout.unwrap_or(Duration::from_secs(30 * 60).max(self.timeout.unwrap_or_default()))
    }

    /// The time limit of the changed tree's tests, given how long they took before.
    pub(crate) fn limit(&self, baseline: Duration) -> Duration {
        let floor = Duration::from_secs(if self.critical { 120 } else { 45 });
        self.timeout.unwrap_or(floor.max(baseline * 5))
    }
}
