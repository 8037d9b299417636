//! `history`, `undo` and `recover`. They need no configuration, so a broken one cannot stand in their way.

use std::path::Path;

use regraft_commit::{Entry, Recovery};
use regraft_plan::{Monitor, Result};
use regraft_verify::count;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Reply, Status};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct History {
    /// Newest first.
    pub history: Vec<Entry>,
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

    /// Takes back the last change. It runs no gate.
    pub fn undo(root: &Path, monitor: &Monitor) -> Result<Reply> {
        let plan = regraft_commit::undo(root, monitor)?;
        Ok(Reply::of_plan(Status::Applied, plan.fingerprint().short(8), &[], &plan))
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
