//! What the gates found.

use regraft_plan::{Error, RelPath};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Gate {
    Syntax,
    Imports,
    Tests,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum GateResult {
    Pass,
    Fail,
    Unproven,
    Skipped,
}

impl Gate {
    pub fn name(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::Imports => "imports",
            Self::Tests => "tests",
        }
    }
}

impl GateResult {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Unproven => "unproven",
            Self::Skipped => "skipped",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<RelPath>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct GateReport {
    pub gate: Gate,
    pub result: GateResult,
    /// What follows the result on the gate's line, such as "2 failing (was 0)".
    pub summary: String,
    pub problems: Vec<Problem>,
}

/// A place in the changed tree that a failure points at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pointer {
    pub path: RelPath,
    pub line: usize,
    /// Known for a compiler's diagnostic, not for a traceback.
    pub column: Option<usize>,
    /// The diagnostic or the exception, which often spells the missing name.
    pub message: String,
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Always all three, in order; those after one that blocks are skipped.
    pub gates: Vec<GateReport>,
    /// One list for each new fault or newly failing test: the project's frames, innermost first.
    pub pointers: Vec<Vec<Pointer>>,
    /// The tests and test files that fail anew, as [`Gates::retest`](crate::Gates::retest) takes them.
    pub failing: Vec<String>,
    pub warnings: Vec<String>,
    /// Why the plan may not be written: `rejected` or `unproven`.
    pub blocked: Option<Error>,
}
