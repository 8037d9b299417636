//! The way into this crate.

use regraft_code::{Languages, Probe};
use regraft_plan::{Error, Fault, Plan, RelPath, Result, Snapshot};

use crate::{Report, Settings};

/// A part of gate 2 that is no language's, such as spec addresses.
pub trait ReferenceCheck: Sync {
    /// The faults of `after` that `before` does not have.
    fn new_faults(&self, before: &Snapshot, after: &Snapshot, plan: &Plan) -> Result<Vec<Fault>>;
}

/// A plan that passed the gates. Only [`Gates::verify`] makes one.
pub struct Verified {
    plan: Plan,
}

impl Verified {
    pub fn plan(&self) -> &Plan {
        &self.plan
    }
}

pub struct Verdict {
    pub report: Report,
    /// Present exactly when the report is not blocked.
    pub verified: Option<Verified>,
}

/// How a package's tests would be run.
#[derive(Clone, Debug, serde::Serialize, schemars::JsonSchema)]
pub struct Runner {
    pub package: RelPath,
    pub name: String,
    pub command: String,
}

/// Every `snapshot` given here is the tree on disk, with no overlay.
pub struct Gates<'a> {
    pub languages: &'a Languages,
    pub references: &'a [&'a dyn ReferenceCheck],
    pub settings: Settings,
}

impl Gates<'_> {
    /// The checks that start no compiler and no test.
    pub fn preview(&self, _plan: &Plan, _snapshot: &Snapshot) -> Result<Report> {
        Err(Error::bug("the gates are not built yet"))
    }

    /// All three gates. Results are cached by the tree's content, so verifying a plan again runs no test.
    pub fn verify(&self, _plan: &Plan, _snapshot: &Snapshot) -> Result<Verdict> {
        Err(Error::bug("the gates are not built yet"))
    }

    /// Runs the tests once, to the end, with the probe's plan laid over the tree. Gives the distinct lines logged.
    /// The packages that hold the probe's files are tested, and those that depend on them.
    pub fn observe(&self, _probe: &Probe, _snapshot: &Snapshot) -> Result<Vec<String>> {
        Err(Error::bug("the gates are not built yet"))
    }

    /// Runs only `tests` (all, where the runner cannot select) on the changed tree, and gives those that still fail.
    /// It proves nothing of the plan.
    pub fn retest(&self, _plan: &Plan, _snapshot: &Snapshot, _tests: &[String]) -> Result<Vec<String>> {
        Err(Error::bug("the gates are not built yet"))
    }

    pub fn runners(&self, _snapshot: &Snapshot) -> Result<Vec<Runner>> {
        Err(Error::bug("the gates are not built yet"))
    }
}
