//! The way into this crate.

use regraft_model::{Languages, Probe, Workbench};
use regraft_plan::{Event, FailureKind, Fault, Plan, RelPath, Result, Snapshot};

use crate::{
    Gate, Report, Settings,
    bench::Bench,
    faults::Sides,
    imports,
    report::GateFinding,
    runners,
    shadow::{LazyShadow, ShadowState},
    syntax, testing,
};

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
    pub fn preview(&self, plan: &Plan, snapshot: &Snapshot) -> Result<Report> {
        let sides = Sides::new(plan, snapshot);
        in_order(snapshot, |gate| match gate {
            Gate::Syntax => syntax::check(self.languages, &sides),
            Gate::Imports => imports::check(self, &sides, None),
            Gate::Tests => Ok(GateFinding::skipped("not run for a preview")),
        })
    }

    /// All three gates. Results are cached by the tree's content, so verifying a plan again runs no test.
    pub fn verify(&self, plan: &Plan, snapshot: &Snapshot) -> Result<Verdict> {
        let sides = Sides::new(plan, snapshot);
        let shadow = LazyShadow::new(self, snapshot);
        let report = in_order(snapshot, |gate| match gate {
            Gate::Syntax => syntax::check(self.languages, &sides),
            Gate::Imports => imports::check(self, &sides, Some(&shadow)),
            Gate::Tests if self.settings.skip_tests => Ok(GateFinding::skipped("--skip-tests was given")),
            Gate::Tests => testing::check(self, &sides, &shadow),
        })?;
        let verified = report.blocked.is_none().then(|| Verified { plan: plan.clone() });
        Ok(Verdict { report, verified })
    }

    /// Runs the tests once, to the end, with the probe's plan laid over the tree. Gives the distinct lines logged.
    /// The packages that hold the probe's files are tested, and those that depend on them.
    pub fn observe(&self, probe: &Probe, snapshot: &Snapshot) -> Result<Vec<String>> {
        testing::observe(self, probe, &LazyShadow::new(self, snapshot))
    }

    /// Runs only `tests` (all, where the runner cannot select) on the changed tree, and gives those that still fail.
    /// It proves nothing of the plan.
    pub fn retest(&self, plan: &Plan, snapshot: &Snapshot, tests: &[String]) -> Result<Vec<String>> {
        testing::retest(self, &Sides::new(plan, snapshot), &LazyShadow::new(self, snapshot), tests)
    }

    /// Lends `work` the shadow with `plan` laid over it. Whatever it writes there is undone before the next use.
    /// The shadow stays locked meanwhile, so `work` must not call back into the gates.
    pub fn workbench<T>(
        &self,
        plan: &Plan,
        snapshot: &Snapshot,
        work: impl FnOnce(&dyn Workbench) -> Result<T>,
    ) -> Result<T> {
        work(&Bench::new(&LazyShadow::new(self, snapshot), ShadowState::After(plan)))
    }

    pub fn runners(&self, snapshot: &Snapshot) -> Result<Vec<Runner>> {
        let describe = |suite: runners::Suite| Runner {
            package: suite.folder,
            name: suite.name.into(),
            command: suite.commands.join("; "),
        };
        Ok(runners::all(self, snapshot)?.into_iter().map(describe).collect())
    }
}

/// Runs the gates up to the first that blocks.
fn in_order(snapshot: &Snapshot, check: impl Fn(Gate) -> Result<GateFinding>) -> Result<Report> {
    let monitor = snapshot.monitor();
    let mut report = Report::default();
    for gate in [Gate::Syntax, Gate::Imports, Gate::Tests] {
        if report.blocked.is_some() {
            report.add(gate, GateFinding::skipped("an earlier gate blocked"));
            continue;
        }
        monitor.report(Event::GateStarted { gate: gate.name() });
        let finding = match check(gate) {
            Err(error) if error.outcome == FailureKind::Unproven => {
                GateFinding::blocked(error.to_string(), error, Vec::new())
            }
            checked => checked?,
        };
        let (result, summary) = (finding.result.name(), finding.summary.clone());
        monitor.report(Event::GateEnded { gate: gate.name(), result, summary });
        report.add(gate, finding);
    }
    Ok(report)
}
