//! What the gates found.

use regraft_plan::{Error, FailureKind, Fault, RelPath, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Changed;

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
    /// How much of the change ran. Only the tests gate has it, once the tests pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changed: Option<Changed>,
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
    /// The changed code that the tests were not seen to run.
    pub untested: Vec<Span>,
    /// Why the plan may not be written: `rejected` or `unproven`.
    pub blocked: Option<Error>,
}

/// What one gate adds to the report.
pub(crate) struct GateFinding {
    pub result: GateResult,
    pub summary: String,
    pub problems: Vec<Problem>,
    pub pointers: Vec<Vec<Pointer>>,
    pub failing: Vec<String>,
    pub warnings: Vec<String>,
    pub changed: Option<Changed>,
    pub untested: Vec<Span>,
    pub blocked: Option<Error>,
}

impl GateFinding {
    pub fn pass(summary: impl Into<String>) -> Self {
        Self {
            result: GateResult::Pass,
            summary: summary.into(),
            problems: Vec::new(),
            pointers: Vec::new(),
            failing: Vec::new(),
            warnings: Vec::new(),
            changed: None,
            untested: Vec::new(),
            blocked: None,
        }
    }

    pub fn skipped(summary: impl Into<String>) -> Self {
        Self { result: GateResult::Skipped, ..Self::pass(summary) }
    }

    pub fn blocked(summary: impl Into<String>, error: Error, problems: Vec<Problem>) -> Self {
        let result = if error.outcome == FailureKind::Rejected { GateResult::Fail } else { GateResult::Unproven };
        Self { result, problems, blocked: Some(error), ..Self::pass(summary) }
    }

    pub fn faults(code: &'static str, faults: Vec<Fault>, hint: &str) -> Self {
        let described = faults.iter().map(|fault| format!("{}: {}", fault.place, first_line(&fault.message)));
        let error = Error::new(FailureKind::Rejected, code, some_of(described, 1), hint);
        let problem = |Fault { place, message, .. }: &Fault| Problem {
            message: message.clone(),
            path: Some(place.path.clone()),
            line: Some(place.line),
            column: Some(place.column),
            test: None,
        };
        let pointer = |Fault { place, message, .. }: &Fault| {
            let (path, message) = (place.path.clone(), message.clone());
            vec![Pointer { path, line: place.line, column: Some(place.column), message }]
        };
        let finding = Self::blocked(count(faults.len(), "new fault"), error, faults.iter().map(problem).collect());
        Self { pointers: faults.iter().map(pointer).collect(), ..finding }
    }
}

impl Report {
    pub(crate) fn add(&mut self, gate: Gate, finding: GateFinding) {
        let GateFinding { result, summary, problems, pointers, failing, warnings, changed, untested, blocked } =
            finding;
        self.gates.push(GateReport { gate, result, summary, problems, changed });
        self.untested.extend(untested);
        self.pointers.extend(pointers);
        self.failing.extend(failing);
        self.warnings.extend(warnings);
        self.blocked = self.blocked.take().or(blocked);
    }
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first `shown` items, and how many more there are.
pub(crate) fn some_of(items: impl IntoIterator<Item = impl ToString>, shown: usize) -> String {
    let mut items = items.into_iter();
    let head = items.by_ref().take(shown).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => head,
        more => format!("{head} (and {more} more)"),
    }
}

pub(crate) fn first_line(text: &str) -> &str {
    text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or("")
}
