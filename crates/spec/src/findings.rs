//! What a check reports.

use std::collections::BTreeMap;

use regraft_plan::{Fault, Place, RelPath};
use schemars::JsonSchema;
use serde::Serialize;

/// The reply of a check.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct SpecFindings {
    /// What makes the check fail.
    pub faults: Vec<SpecFinding>,
    pub warnings: Vec<SpecFinding>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct SpecFinding {
    pub path: RelPath,
    pub line: usize,
    pub column: usize,
    /// The kind, such as `dangling-edge` or `stale-index`.
    pub code: String,
    pub message: String,
}

impl SpecFinding {
    /// About a file as a whole.
    pub fn of_file(path: &RelPath, code: &str, message: impl Into<String>) -> Self {
        Self::at(Place { path: path.clone(), line: 1, column: 1 }, code, message)
    }

    /// About the first line in which the text that `path` has differs from the one that it should have.
    pub fn of_difference(path: &RelPath, saved: &str, wanted: &str, code: &str, message: &str) -> Self {
        let line = saved.lines().zip(wanted.lines()).take_while(|(saved, wanted)| saved == wanted).count() + 1;
        Self { line, ..Self::of_file(path, code, message) }
    }

    pub fn at(Place { path, line, column }: Place, code: &str, message: impl Into<String>) -> Self {
        Self { path, line, column, code: code.into(), message: message.into() }
    }

    pub fn place(&self) -> Place {
        Place { path: self.path.clone(), line: self.line, column: self.column }
    }
}

impl From<Fault> for SpecFinding {
    fn from(fault: Fault) -> Self {
        Self::at(fault.place, &fault.code, fault.message)
    }
}

impl SpecFindings {
    pub fn sorted(mut self) -> Self {
        for list in [&mut self.faults, &mut self.warnings] {
            list.sort();
            list.dedup();
        }
        self
    }

    /// Only the findings that `old` does not have. One that has moved, or whose item was renamed, is not new.
    pub fn since(self, old: &Self) -> Self {
        Self { faults: without(self.faults, &old.faults), warnings: without(self.warnings, &old.warnings) }
    }
}

fn without(mut new: Vec<SpecFinding>, old: &[SpecFinding]) -> Vec<SpecFinding> {
    let likenesses: [FindingLikeness; 3] = [
        |it| (it.path.as_str(), it.message.clone()),
        |it| ("", it.message.clone()),
        // The first name that a message about an edge quotes is that of the tagged item.
        |it| (it.path.as_str(), it.message.split_once("` points at ").map_or(&*it.message, |(_, rest)| rest).into()),
    ];
    let mut old: Vec<&SpecFinding> = old.iter().collect();
    for likeness in likenesses {
        let key = |finding: &SpecFinding| {
            let (place, text) = likeness(finding);
            (finding.code.clone(), place.to_owned(), text)
        };
        let mut unmatched: BTreeMap<_, Vec<&SpecFinding>> = BTreeMap::new();
        old.into_iter().for_each(|finding| unmatched.entry(key(finding)).or_default().push(finding));
        new.retain(|finding| unmatched.get_mut(&key(finding)).and_then(Vec::pop).is_none());
        old = unmatched.into_values().flatten().collect();
    }
    new
}

/// What two findings must share to count as the same one.
type FindingLikeness = fn(&SpecFinding) -> (&str, String);
