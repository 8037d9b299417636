//! Finding the files to blame when the gates reject a transform.

use std::collections::BTreeSet;

use regraft_plan::{FailureKind, Plan, RelPath, Result, Snapshot};
use regraft_verify::{Gates, Report, count};

use crate::{CodeOperation, Operation};

/// How often the failing tests may be run again. A file among a thousand takes eleven runs to find.
const BUDGET: usize = 24;

/// Adds to a rejected plan's `report` the files that cause the failure, and how to leave them out.
pub(crate) fn blame(
    operations: &[Operation],
    plan: &Plan,
    snapshot: &Snapshot,
    gates: &Gates,
    report: &mut Report,
) -> Result<()> {
    let only_transforms = operations.iter().all(|it| matches!(it, Operation::Code(CodeOperation::Transform(_))));
    let blocked = report.blocked.as_mut().filter(|error| error.outcome == FailureKind::Rejected);
    let Some(error) = blocked.filter(|_| only_transforms && plan.changes().len() > 1) else { return Ok(()) };
    let (blamed, account) = if report.failing.is_empty() {
        let faulty = report.gates.iter().flat_map(|gate| &gate.problems).filter_map(|problem| problem.path.as_ref());
        let changed: BTreeSet<&RelPath> = faulty.filter(|path| plan.changes().contains_key(*path)).collect();
        (changed.into_iter().collect(), "the faults are in".into())
    } else {
        let mut search = Bisection { plan, snapshot, gates, tests: &report.failing, runs: 0, blamed: Vec::new() };
        let is_complete = match search.run() {
            Err(cause) if cause.outcome == FailureKind::Interrupted => return Err(cause),
            // The rejection stands, whatever became of the search for its cause.
            outcome => outcome.unwrap_or(false),
        };
        let unfinished = if is_complete { "" } else { ", which did not clear the other files," };
        (search.blamed, format!("bisection ({} of at most {BUDGET} runs){unfinished} blames", search.runs))
    };
    if !blamed.is_empty() {
        let names: Vec<&str> = blamed.iter().map(|path| path.as_str()).collect();
        error.message += &format!("; {account} {}", names.join(", "));
        error.hint = format!("verify the rest without {}: {}", count(names.len(), "file"), command(operations, &names));
    }
    Ok(())
}

struct Bisection<'a> {
    plan: &'a Plan,
    snapshot: &'a Snapshot,
    gates: &'a Gates<'a>,
    tests: &'a [String],
    runs: usize,
    blamed: Vec<&'a RelPath>,
}

impl Bisection<'_> {
    /// Blames the last file of the shortest failing run of files, again and again, which also finds a file that fails
    /// only together with another. Tells whether the tests pass with the rest.
    fn run(&mut self) -> Result<bool> {
        let mut files: Vec<&RelPath> = self.plan.changes().keys().collect();
        let mut passing = 0;
        while passing < files.len() {
            let mut failing = files.len();
            while failing - passing > 1 {
                let middle = passing.midpoint(failing);
                match self.fails(&files[..middle])? {
                    Some(true) => failing = middle,
                    Some(false) => passing = middle,
                    None => return Ok(false),
                }
            }
            self.blamed.push(files.remove(passing));
            if passing < files.len() {
                match self.fails(&files)? {
                    Some(true) => {}
                    outcome => return Ok(outcome.is_some()),
                }
            }
        }
        Ok(true)
    }

    /// `None` once the budget is spent.
    fn fails(&mut self, files: &[&RelPath]) -> Result<Option<bool>> {
        if self.runs == BUDGET {
            return Ok(None);
        }
        self.runs += 1;
        self.snapshot.monitor().step(format!("Finding the files to blame (run {} of at most {BUDGET})", self.runs));
        let part = Plan::from_changes(files.iter().map(|&path| (path.clone(), self.plan.changes()[path].clone())));
        Ok(Some(!self.gates.retest(&part, self.snapshot, self.tests)?.is_empty()))
    }
}

fn command(operations: &[Operation], blamed: &[&str]) -> String {
    let flag = |name: &str, value: &str| format!(" --{name} {}", shlex::try_quote(value).unwrap_or(value.into()));
    let excluded: String = blamed.iter().map(|path| flag("exclude", path)).collect();
    match operations {
        [Operation::Code(CodeOperation::Transform(transform))] => {
            let ids: String = transform.ids.iter().map(|id| format!(" {id}")).collect();
            let paths: String = transform.paths.iter().map(|path| flag("path", path)).collect();
            format!("`regraft transform{ids}{paths}{excluded}`, with any other flags that you gave")
        }
        _ => format!("run the recipe again with{excluded}"),
    }
}
