//! Finished writes: adding one, and listing them.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use regraft_plan::{Edit, Error, Monitor, Plan, RelPath, Result};
use regraft_verify::Verified;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    journal::{JournalHeader, Trace},
    preconditions,
    state::{StateFolder, WriteLock},
};

/// One finished write.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct HistoryEntry {
    pub number: u64,
    /// RFC 3339, in UTC.
    pub time: String,
    pub summary: String,
    pub operations: serde_json::Value,
    pub files: Vec<RelPath>,
    /// Each edit, with why it was made.
    pub edits: Vec<Edit>,
    /// The entry that this one undoes or drops.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undoes: Option<u64>,
    pub undone: bool,
    /// It stands, and `undo` passes over it.
    pub dropped: bool,
}

/// Writes the plan, all or nothing. `summary` and `operations` are for the history.
pub fn commit(
    verified: &Verified,
    root: &Path,
    summary: &str,
    operations: serde_json::Value,
    monitor: &Monitor,
) -> Result<HistoryEntry> {
    let plan = verified.plan();
    // Checked before the lock too, so that a refusal leaves no `.regraft` behind.
    if !StateFolder::of(root).folder().exists() {
        preconditions::check(root, plan)?;
    }
    let lock = StateFolder::of(root).lock()?;
    lock.recover()?;
    preconditions::check(root, plan)?;
    append(&lock, plan, JournalHeader { operations, ..header(summary.into(), plan) }, monitor)
}

/// All finished writes, newest first.
pub fn history(root: &Path) -> Result<Vec<HistoryEntry>> {
    let state = StateFolder::of(root);
    let (mut undone, mut dropped, mut entries) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for number in numbers(&state)?.into_iter().rev() {
        let header = match JournalHeader::load(&journal_path(&state, number)) {
            Err(_) if dropped.contains(&number) => continue,
            header => header?,
        };
        (if header.drops { &mut dropped } else { &mut undone }).extend(header.undoes);
        entries.push(HistoryEntry {
            undone: undone.contains(&number),
            dropped: dropped.contains(&number),
            ..entry(number, header)
        });
    }
    Ok(entries)
}

/// Without reading any entry.
pub fn newest_number(root: &Path) -> Option<u64> {
    numbers(&StateFolder::of(root)).ok()?.last().copied()
}

pub(crate) fn append(lock: &WriteLock, plan: &Plan, header: JournalHeader, monitor: &Monitor) -> Result<HistoryEntry> {
    let number = numbers(&lock.state)?.last().map_or(1, |last| last.saturating_add(1));
    Ok(entry(number, lock.write(plan, header, &journal_path(&lock.state, number), monitor)?))
}

pub(crate) fn header(summary: String, plan: &Plan) -> JournalHeader {
    JournalHeader {
        time: jiff::Timestamp::now().as_second(),
        summary,
        undoes: None,
        drops: false,
        trace: Trace { moves: plan.moves(), renames: plan.renames.clone(), relocations: plan.relocations.clone() },
        operations: serde_json::Value::Array(Vec::new()),
        edits: plan.edits.clone(),
        files: Vec::new(),
        new_folders: Vec::new(),
    }
}

fn entry(number: u64, header: JournalHeader) -> HistoryEntry {
    HistoryEntry {
        number,
        time: jiff::Timestamp::from_second(header.time).unwrap_or_default().to_string(),
        summary: header.summary,
        operations: header.operations,
        files: header.files.into_iter().map(|record| record.path).collect(),
        edits: header.edits,
        undoes: header.undoes,
        undone: false,
        dropped: false,
    }
}

pub(crate) fn journal_path(state: &StateFolder, number: u64) -> PathBuf {
    state.history().join(format!("{number:06}.journal"))
}

pub(crate) fn numbers(state: &StateFolder) -> Result<BTreeSet<u64>> {
    let entries = match fs::read_dir(state.history()) {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return Ok(BTreeSet::new()),
        entries => entries.map_err(|cause| Error::io("read", state.history(), &cause))?,
    };
    Ok(entries
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.strip_suffix(".journal")?.parse().ok())
        .collect())
}
