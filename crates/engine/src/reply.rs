//! What every command answers, as `--json` and MCP give it.

use regraft_model::Radius;
use regraft_plan::{Edit, Error, FailureKind, FileDiff, Mention, Note, OutsideNameFate, Plan, Skipped, Undecided};
use regraft_verify::{GateReport, count};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Operation;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Applied,
    Previewed,
    Verified,
    Unchanged,
    Ok,
    Rejected,
    Invalid,
    Refused,
    Unproven,
    Failed,
    Interrupted,
}

impl Status {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Applied | Self::Previewed | Self::Verified | Self::Unchanged | Self::Ok => 0,
            Self::Rejected => 1,
            Self::Invalid => 2,
            Self::Refused => 3,
            Self::Unproven => 4,
            Self::Failed => 5,
            Self::Interrupted => 130,
        }
    }
}

impl From<FailureKind> for Status {
    fn from(outcome: FailureKind) -> Self {
        match outcome {
            FailureKind::Rejected => Self::Rejected,
            FailureKind::Invalid => Self::Invalid,
            FailureKind::Refused => Self::Refused,
            FailureKind::Unproven => Self::Unproven,
            FailureKind::Failed => Self::Failed,
            FailureKind::Interrupted => Self::Interrupted,
        }
    }
}

/// For replies and requests that have no fields of their own.
#[derive(Clone, Copy, Debug, Default, Serialize, serde::Deserialize, JsonSchema)]
pub struct Nothing {}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Reply<T = Nothing> {
    /// The version of this format: 1.
    pub schema: u32,
    pub status: Status,
    pub summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<PlanView>,
    pub gates: Vec<GateReport>,
    #[serde(flatten)]
    pub data: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<ErrorView>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PlanView {
    /// What `apply` takes.
    pub id: String,
    pub operations: Vec<Operation>,
    pub radius: Radius,
    pub files: Vec<FileDiff>,
    pub edits: Vec<Edit>,
    /// The edits that evidence added since the preview that `apply` was given.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub added: Vec<Edit>,
    pub undecided: Vec<Undecided>,
    pub mentions: Vec<Mention>,
    pub skipped: Vec<Skipped>,
    /// The columns, JSON keys and the like that the plan keeps or changes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outside_names: Vec<OutsideNameFate>,
    pub warnings: Vec<String>,
    /// The plan itself, for an editor to make.
    #[serde(skip)]
    pub whole: Plan,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ErrorView {
    pub code: &'static str,
    /// What blocked, followed by one line for each of `notes`.
    pub message: String,
    /// The next thing to try.
    pub hint: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
}

impl<T> Reply<T> {
    /// The reply of a command that only reads.
    pub fn ok(summary: impl Into<String>, data: T) -> Self {
        Self {
            schema: 1,
            status: Status::Ok,
            summary: summary.into(),
            plan: None,
            gates: Vec::new(),
            data,
            error: None,
        }
    }

    /// The same reply, ending as `error` does if there is one.
    pub fn failing_if(self, error: Option<Error>) -> Self {
        let Some(error) = error else { return self };
        let view = ErrorView { code: error.code, message: error.explanation(), hint: error.hint, notes: error.notes };
        Self { status: error.outcome.into(), error: Some(view), ..self }
    }
}

impl Reply {
    pub(crate) fn of_plan(status: Status, id: String, operations: &[Operation], plan: &Plan) -> Self {
        let view = PlanView {
            id,
            operations: operations.into(),
            radius: radius(plan),
            files: plan.diffs(),
            edits: plan.edits.clone(),
            added: Vec::new(),
            undecided: plan.undecided.clone(),
            mentions: plan.mentions.clone(),
            skipped: plan.skipped.clone(),
            outside_names: plan.outside_names.clone(),
            warnings: plan.warnings.clone(),
            whole: plan.clone(),
        };
        Self { status, plan: Some(view), ..Self::ok(summary(plan), Nothing {}) }
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self::ok(error.message.lines().next().unwrap_or_default(), Nothing {}).failing_if(Some(error))
    }
}

/// Worked out from the plan's own sites, so that a preview needs no graph.
pub(crate) fn radius(plan: &Plan) -> Radius {
    Radius::of(plan.changes().keys().chain(plan.undecided.iter().map(|undecided| &undecided.site.path)))
}

pub(crate) fn summary(plan: &Plan) -> String {
    let files = count(plan.changes().len() - plan.moves().len(), "file");
    match plan.edits.len() {
        _ if plan.is_empty() => format!("{}: nothing to change", plan.title),
        0 => format!("{}: {files}", plan.title),
        edits => format!("{}: {} in {files}", plan.title, count(edits, "edit")),
    }
}
