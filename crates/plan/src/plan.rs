//! A change as a plain value.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Bound,
    sync::Arc,
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{File, Hash, OutsideNameFate, Place, RelPath, Span, shift::Shift};

/// Why a site is edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// The engine binds it to the family.
    Resolved,
    /// A stated convention binds it.
    Rule,
    /// Running the tests or the compiler showed that it reaches the family.
    Observed,
    /// The user said so.
    Chosen,
}

/// One replacement, at its place in the tree as it is on disk.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Edit {
    pub path: RelPath,
    pub line: usize,
    pub column: usize,
    pub old: String,
    pub new: String,
    pub basis: Basis,
    /// The rule or the evidence behind the basis.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
}

/// Code that might reach the family. It blocks the write.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Undecided {
    pub site: Place,
    pub text: String,
    pub reason: String,
    /// A short phrase that like sites share; reports group by it.
    pub cause: String,
}

/// Prose, a comment or a string that spells the name but is not evaluated as it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Mention {
    pub site: Place,
    pub text: String,
}

/// A site that a transform left alone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Skipped {
    pub site: Place,
    pub transform: String,
    pub reason: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blocked_by: Option<Place>,
}

/// Files that a change needs and that only the project's framework can write, such as a migration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Errand {
    /// The file whose change needs them. Its language runs the errand.
    pub path: RelPath,
    /// What is written, for a preview to announce: "a migration that renames `Order.total`".
    pub summary: String,
    /// What the language needs to know, in a form of its own choosing.
    pub request: String,
}

/// What one path holds before and after. The two always differ, except in an overlay of unsaved text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub before: Option<File>,
    pub after: Option<File>,
}

/// One operation's account of where text went: by the new path of each file that it wrote.
#[derive(Debug, Default)]
pub(crate) struct PlanStep {
    pub shifts: BTreeMap<RelPath, Shift>,
    /// Old path to new path, or to nothing when the file was deleted.
    pub departures: BTreeMap<RelPath, Option<RelPath>>,
    pub created: BTreeSet<RelPath>,
}

#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub(crate) changes: BTreeMap<RelPath, Change>,
    pub(crate) steps: Vec<Arc<PlanStep>>,
    /// What the plan does, such as "Rename total to amount". Reports add the counts.
    pub title: String,
    pub edits: Vec<Edit>,
    pub undecided: Vec<Undecided>,
    pub mentions: Vec<Mention>,
    pub skipped: Vec<Skipped>,
    pub warnings: Vec<String>,
    pub outside_names: Vec<OutsideNameFate>,
    pub errands: Vec<Errand>,
    /// Old and new names, by which test ids and old faults are matched up.
    pub renames: Vec<(String, String)>,
    /// Top-level items that change file, as name, old file and new file; test ids follow them.
    pub relocations: Vec<(String, RelPath, RelPath)>,
    /// Where, afterwards, it has written something that is meant to be one expression.
    pub expressions: Vec<Span>,
    /// Files that hold one of the plan's sites, with the hash that they had on disk.
    pub reads: BTreeMap<RelPath, Hash>,
}

impl Plan {
    /// A plan that gives each path the content `after`, with no account of edits or moves.
    pub fn from_changes(changes: impl IntoIterator<Item = (RelPath, Change)>) -> Self {
        let changes = changes.into_iter().filter(|(_, change)| change.before != change.after).collect();
        Self { changes, ..Self::default() }
    }

    /// A plan that takes these changes back, with no account of edits or moves.
    pub fn reversed(&self) -> Self {
        let back = |change: &Change| Change { before: change.after.clone(), after: change.before.clone() };
        Self::from_changes(self.changes.iter().map(|(path, change)| (path.clone(), back(change))))
    }

    /// Every path that differs. A move is a deletion and a creation.
    pub fn changes(&self) -> &BTreeMap<RelPath, Change> {
        &self.changes
    }

    /// The changes of the paths below `folder`.
    pub fn changes_under(&self, folder: &RelPath) -> impl Iterator<Item = (&RelPath, &Change)> + Clone + use<'_> {
        let prefix = if folder.is_root() { String::new() } else { format!("{folder}/") };
        let from = self.changes.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
        from.take_while(move |(path, _)| path.as_str().starts_with(&prefix))
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// The paths that hold a new or changed file afterwards.
    pub fn written(&self) -> impl Iterator<Item = &RelPath> {
        self.changes.iter().filter(|(_, change)| change.after.is_some()).map(|(path, _)| path)
    }

    /// This plan followed by `next`, which was made with this one laid over the snapshot.
    pub fn then(mut self, next: Self) -> Self {
        let kept = self.expressions.iter().filter_map(|span| next.image(span));
        self.expressions = kept.chain(next.expressions.iter().cloned()).collect();
        for (path, change) in next.changes {
            let before = self.changes.remove(&path).map_or(change.before, |first| first.before);
            if before != change.after {
                self.changes.insert(path, Change { before, after: change.after });
            }
        }
        self.title =
            [self.title, next.title].into_iter().filter(|title| !title.is_empty()).collect::<Vec<_>>().join("; ");
        self.steps.extend(next.steps);
        self.edits.extend(next.edits);
        self.undecided.extend(next.undecided);
        self.mentions.extend(next.mentions);
        self.skipped.extend(next.skipped);
        self.warnings.extend(next.warnings);
        self.outside_names.extend(next.outside_names);
        self.errands.extend(next.errands);
        self.renames.extend(next.renames);
        self.relocations.extend(next.relocations);
        self.reads.extend(next.reads);
        self
    }

    /// The changes alone, without what is said of them.
    pub(crate) fn effect(&self) -> Self {
        Self { changes: self.changes.clone(), steps: self.steps.clone(), ..Self::default() }
    }

    /// Where the file at `path` is afterwards; `None` if it is deleted.
    pub fn new_path(&self, path: &RelPath) -> Option<RelPath> {
        self.steps.iter().try_fold(path.clone(), |path, step| step.departures.get(&path).cloned().unwrap_or(Some(path)))
    }

    /// Where the file at `path` was before; `None` if it is new.
    pub fn old_path(&self, path: &RelPath) -> Option<RelPath> {
        self.steps.iter().rev().try_fold(path.clone(), |path, step| match step.shifts.get(&path) {
            Some(shift) => Some(shift.from.clone()),
            None => (!step.created.contains(&path)).then_some(path),
        })
    }

    /// Where text at `offset` is afterwards: for replaced text the start of its replacement, for deleted text nowhere.
    pub fn forward(&self, path: &RelPath, offset: usize) -> Option<(RelPath, usize)> {
        self.steps.iter().try_fold((path.clone(), offset), |(path, offset), step| {
            let path = step.departures.get(&path).cloned().unwrap_or(Some(path))?;
            let offset = step.shifts.get(&path).map_or(Some(offset), |shift| shift.forward(offset))?;
            Some((path, offset))
        })
    }

    /// Where `span` is afterwards, if its first and its last byte are both still there.
    pub fn image(&self, span: &Span) -> Option<Span> {
        let ((path, start), (_, last)) =
            (self.forward(&span.path, span.start)?, self.forward(&span.path, span.end.checked_sub(1)?)?);
        Some(Span::new(&path, start..last + 1))
    }

    /// Where text at `offset` was before: for a replacement the start of what it replaced, for inserted text nowhere.
    pub fn backward(&self, path: &RelPath, offset: usize) -> Option<(RelPath, usize)> {
        self.steps.iter().rev().try_fold((path.clone(), offset), |(path, offset), step| match step.shifts.get(&path) {
            Some(shift) => Some((shift.from.clone(), shift.backward(offset)?)),
            None => (!step.created.contains(&path)).then_some((path, offset)),
        })
    }

    /// Names exactly what would be replaced and what would be written.
    pub fn fingerprint(&self) -> Hash {
        let side =
            |file: &Option<File>| file.as_ref().map(|f| format!("{:o} {}", f.mode.0, f.hash())).unwrap_or_default();
        let rows = self
            .changes
            .iter()
            .flat_map(|(path, change)| [path.to_string(), side(&change.before), side(&change.after)]);
        Hash::of_parts(rows)
    }
}
