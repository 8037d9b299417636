//! Finished writes: adding one, listing them, undoing the last.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use regraft_plan::{Change, Edit, Error, Monitor, Plan, RelPath, Result};
use regraft_verify::Verified;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    journal::{Header, Journal},
    preconditions,
    state::{Lock, State},
};

/// One finished write.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Entry {
    pub number: u64,
    /// RFC 3339, in UTC.
    pub time: String,
    pub summary: String,
    pub operations: serde_json::Value,
    pub files: Vec<RelPath>,
    /// Each edit, with why it was made.
    pub edits: Vec<Edit>,
    /// The entry that this one undoes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undoes: Option<u64>,
    pub undone: bool,
}

/// Writes the plan, all or nothing. `summary` and `operations` are for the history.
pub fn commit(
    verified: &Verified,
    root: &Path,
    summary: &str,
    operations: serde_json::Value,
    monitor: &Monitor,
) -> Result<Entry> {
    let plan = verified.plan();
    // Checked before the lock too, so that a refusal leaves no `.regraft` behind.
    if !State::of(root).folder().exists() {
        preconditions::check(root, plan)?;
    }
    let lock = State::of(root).lock()?;
    lock.recover()?;
    preconditions::check(root, plan)?;
    append(&lock, plan, Header { operations, ..header(summary.into(), plan) }, monitor)
}

/// Takes back the last write that is not undone yet, and gives the plan that did so.
pub fn undo(root: &Path, monitor: &Monitor) -> Result<Plan> {
    let nothing =
        || Error::refused("nothing-to-undo", "there is no change to undo", "`regraft history` lists the changes");
    let state = State::of(root);
    if !state.history().is_dir() {
        return Err(nothing());
    }
    let lock = state.lock()?;
    lock.recover()?;
    let number = last_standing(&lock.state)?.ok_or_else(nothing)?;
    let Journal { header: done, old } = Journal::load(&journal_path(&lock.state, number))?;
    let mut changes = Vec::new();
    for (record, old) in done.files.into_iter().zip(old) {
        let now = preconditions::read(root, &record.path)?;
        let hash = now.as_ref().map(|file| file.hash());
        if hash != record.after.map(|version| version.sha256) && now != old {
            let message =
                format!("{} was changed after \"{}\", and undoing would lose that", record.path, done.summary);
            let hint = "take back that edit first, or reverse the change with a new command";
            return Err(Error::refused("edited-since", message, hint));
        }
        changes.push((record.path, Change { before: now, after: old }));
    }
    let mut plan = Plan::from_changes(changes);
    plan.title = format!("Undo \"{}\"", done.summary);
    append(&lock, &plan, Header { undoes: Some(number), ..header(plan.title.clone(), &plan) }, monitor)?;
    Ok(plan)
}

/// All finished writes, newest first.
pub fn history(root: &Path) -> Result<Vec<Entry>> {
    let state = State::of(root);
    let mut undone = BTreeSet::new();
    let entries = numbers(&state)?.into_iter().rev().map(|number| {
        let header = Header::load(&journal_path(&state, number))?;
        undone.extend(header.undoes);
        Ok(Entry { undone: undone.contains(&number), ..entry(number, header) })
    });
    entries.collect()
}

fn last_standing(state: &State) -> Result<Option<u64>> {
    let mut undone = BTreeSet::new();
    for number in numbers(state)?.into_iter().rev() {
        match Header::load(&journal_path(state, number))?.undoes {
            None if !undone.contains(&number) => return Ok(Some(number)),
            undoes => undone.extend(undoes),
        }
    }
    Ok(None)
}

fn append(lock: &Lock, plan: &Plan, header: Header, monitor: &Monitor) -> Result<Entry> {
    let number = numbers(&lock.state)?.last().map_or(1, |last| last.saturating_add(1));
    Ok(entry(number, lock.write(plan, header, &journal_path(&lock.state, number), monitor)?))
}

fn header(summary: String, plan: &Plan) -> Header {
    Header {
        time: jiff::Timestamp::now().as_second(),
        summary,
        undoes: None,
        operations: serde_json::Value::Array(Vec::new()),
        edits: plan.edits.clone(),
        files: Vec::new(),
        new_folders: Vec::new(),
    }
}

fn entry(number: u64, header: Header) -> Entry {
    Entry {
        number,
        time: jiff::Timestamp::from_second(header.time).unwrap_or_default().to_string(),
        summary: header.summary,
        operations: header.operations,
        files: header.files.into_iter().map(|record| record.path).collect(),
        edits: header.edits,
        undoes: header.undoes,
        undone: false,
    }
}

fn journal_path(state: &State, number: u64) -> PathBuf {
    state.history().join(format!("{number:06}.journal"))
}

fn numbers(state: &State) -> Result<BTreeSet<u64>> {
    let entries = match fs::read_dir(state.history()) {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return Ok(BTreeSet::new()),
        entries => entries.map_err(|cause| Error::io("read", state.history(), &cause))?,
    };
    Ok(entries
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.strip_suffix(".journal")?.parse().ok())
        .collect())
}
