//! `history`, `undo` and `recover`. Only undo's gates need the configuration, so a broken one cannot bar the way back.

use std::path::Path;

use regraft_commit::{HistoryEntry, Recovery, Reversal};
use regraft_plan::{Error, FailureKind, Monitor, Result};
use regraft_verify::{Report, count};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Nothing, Options, Project, Reply, Status};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct History {
    /// Newest first.
    pub history: Vec<HistoryEntry>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Recovered {
    /// Absent when no write was cut short.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recovered: Option<Recovery>,
}

impl History {
    pub fn read(root: &Path) -> Result<Reply<Self>> {
        let history = regraft_commit::history(root)?;
        Ok(Reply::ok(count(history.len(), "change"), Self { history }))
    }

    /// The number of the newest entry, or 0.
    pub fn newest_number(root: &Path) -> u64 {
        regraft_commit::newest_number(root).unwrap_or(0)
    }

    /// Takes back the last change without a gate.
    pub fn undo(root: &Path, monitor: &Monitor) -> Result<Reply> {
        let reversal = Reversal::of_last(root)?;
        reversal.write(root, monitor)?;
        Ok(undone(&reversal))
    }

    /// Takes back the last change if gates 1 and 2 pass, since newer code may rely on it.
    /// `open` gives the project at `root`.
    pub fn undo_checked(root: &Path, open: impl FnOnce() -> Result<Project>) -> Result<Reply> {
        let reversal = Reversal::of_last(root)?;
        let with_way_on = |error: Error| match error.outcome {
            FailureKind::Interrupted => error,
            FailureKind::Rejected => {
                Error { hint: "mend these places first, or undo all the same with --skip-checks".into(), ..error }
            }
            _ => Error { hint: format!("{}; or undo without the gates, with --skip-checks", error.hint), ..error },
        };
        let project = open().map_err(with_way_on)?;
        let Report { mut gates, blocked, .. } = project.check_reversal(&reversal).map_err(with_way_on)?;
        if let Some(tests) = gates.last_mut() {
            tests.summary = "undo runs no test".into();
        }
        if blocked.is_none() {
            reversal.write(root, project.monitor())?;
        }
        Ok(Reply { gates, ..undone(&reversal) }.failing_if(blocked.map(with_way_on)))
    }

    /// Lets the last change stand, so that the next undo takes back the one before.
    pub fn drop_last(root: &Path, monitor: &Monitor) -> Result<Reply> {
        Ok(Reply::ok(regraft_commit::drop_last(root, monitor)?, Nothing {}))
    }

    /// Rolls back a write that was cut short. Every command does this first.
    pub fn recover(root: &Path) -> Result<Reply<Recovered>> {
        let recovered = regraft_commit::recover(root)?;
        let summary = match &recovered {
            None => "No write was cut short".into(),
            Some(Recovery { summary, kept, .. }) if kept.is_empty() => {
                format!("Rolled back the unfinished \"{summary}\"")
            }
            Some(Recovery { summary, kept, .. }) => {
                let kept = kept.iter().map(|path| path.as_str()).collect::<Vec<_>>().join(", ");
                format!(
                    "Rolled back the unfinished \"{summary}\", but kept what was edited since: {kept}. \
                     Their older content is in .regraft/rescued"
                )
            }
        };
        Ok(Reply::ok(summary, Recovered { recovered }))
    }
}

impl Project {
    fn check_reversal(&self, reversal: &Reversal) -> Result<Report> {
        self.cache.enter(self.root())?;
        self.memory.iter().for_each(regraft_plan::Memory::clear);
        let (snapshot, gates) = (self.snapshot()?, self.gates(&Options { skip_tests: true, ..Options::default() }));
        Ok(gates.verify(&reversal.traced(&snapshot)?, &snapshot)?.report)
    }
}

fn undone(reversal: &Reversal) -> Reply {
    Reply::of_plan(Status::Applied, reversal.plan().fingerprint().short(8), &[], reversal.plan())
}
