//! What a caller says of a change besides its operations.

use regraft_model::Decisions;
use regraft_plan::{RelPath, Result};
use serde::{Deserialize, Serialize};

/// How far a change is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Plan, and run only the checks that start no compiler or test.
    Preview,
    /// Seek evidence and run every gate.
    Check,
    Write,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Options {
    pub test_cmd: Option<String>,
    /// In seconds.
    pub timeout: Option<u64>,
    pub allow_failing_baseline: bool,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub leave_undecided: bool,
    /// Let a column, a JSON key or the like change with the code.
    #[serde(default)]
    pub change_outside_names: bool,
    /// Accept changed code that the tests did not run.
    #[serde(default)]
    pub allow_untested: bool,
    /// How many changed places to break, to see whether a test notices.
    #[serde(default)]
    pub mutants: Option<usize>,
    /// The recipe's own file, if it is in the project. The names and paths in it are no references.
    pub recipe: Option<RelPath>,
    /// Not kept with a preview: whoever writes without the tests must say so then.
    #[serde(skip)]
    pub skip_tests: bool,
    /// Refuse a plan that changes Regraft's own configuration, through which a caller could set the test command.
    #[serde(skip)]
    pub protect_config: bool,
}

impl Options {
    pub(crate) fn decisions(&self) -> Result<Decisions> {
        let mut decisions = Decisions::new(&self.include, &self.exclude)?;
        decisions.choices.changes_outside_names = self.change_outside_names;
        Ok(decisions)
    }

    /// These options on top of those that a preview was made with.
    pub(crate) fn over(&self, earlier: &Self) -> Self {
        let joined = |earlier: &[String], now: &[String], reversed: &[String]| {
            earlier.iter().filter(|site| !reversed.contains(site) && !now.contains(site)).chain(now).cloned().collect()
        };
        Self {
            test_cmd: self.test_cmd.clone().or_else(|| earlier.test_cmd.clone()),
            timeout: self.timeout.or(earlier.timeout),
            allow_failing_baseline: self.allow_failing_baseline || earlier.allow_failing_baseline,
            include: joined(&earlier.include, &self.include, &self.exclude),
            exclude: joined(&earlier.exclude, &self.exclude, &self.include),
            leave_undecided: self.leave_undecided || earlier.leave_undecided,
            change_outside_names: self.change_outside_names || earlier.change_outside_names,
            allow_untested: self.allow_untested || earlier.allow_untested,
            mutants: self.mutants.or(earlier.mutants),
            recipe: earlier.recipe.clone(),
            ..self.clone()
        }
    }
}
