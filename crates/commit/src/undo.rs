//! Taking back the last write, or giving up on that.

use std::{collections::BTreeSet, path::Path};

use regraft_plan::{Change, Draft, Error, Monitor, Plan, Result, Snapshot};

use crate::{
    history::{append, header, journal_path, numbers},
    journal::{Journal, JournalHeader, Trace},
    preconditions,
    state::{StateFolder, WriteLock},
};

/// The way back from the last write that still stands.
pub struct Reversal {
    number: u64,
    plan: Plan,
    trace: Trace,
}

impl Reversal {
    /// It only reads, and refuses if a file was edited since that write.
    pub fn of_last(root: &Path) -> Result<Self> {
        let state = StateFolder::of(root);
        let number = last_standing(&state)?;
        let Journal { header: done, old } = Journal::load(&journal_path(&state, number))?;
        let mut changes = Vec::new();
        for (record, old) in done.files.iter().zip(old) {
            let now = preconditions::read_apart(root, &record.path, |other| done.covers(other))?;
            let hash = now.as_ref().map(|file| file.hash());
            if hash != record.after.map(|version| version.sha256) && now != old {
                let message =
                    format!("{} was changed after \"{}\", and undoing would lose that", record.path, done.summary);
                let hint = "take back that edit first, or let the change stand with --drop, to reach older ones";
                return Err(Error::refused("edited-since", message, hint));
            }
            changes.push((record.path.clone(), Change { before: now, after: old }));
        }
        let mut plan = Plan::from_changes(changes);
        plan.title = format!("Undo \"{}\"", done.summary);
        Ok(Self { number, plan, trace: done.trace })
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The same changes with an account of what moves back, by which the gates tell an old fault from a new one.
    pub fn traced(&self, snapshot: &Snapshot) -> Result<Plan> {
        let (mut draft, mut changes) = (Draft::new(snapshot, &self.plan.title), self.plan.changes().clone());
        for (now, then) in &self.trace.moves {
            let is_gone = changes.get(now).is_some_and(|change| change.after.is_none());
            let back = changes.get(then).filter(|it| is_gone && it.before.is_none()).and_then(|it| it.after.clone());
            let Some(file) = back else { continue };
            draft.move_file(now, then);
            draft.write_file(now, file);
            changes.remove(now);
            changes.remove(then);
        }
        for (path, change) in changes {
            match change.after {
                Some(file) => draft.write_file(&path, file),
                None => draft.delete_file(&path),
            }
        }
        self.trace.renames.iter().rev().for_each(|(old, new)| draft.renames(new, old));
        self.trace.relocations.iter().rev().for_each(|(name, from, to)| draft.relocates(name, to, from));
        draft.finish()
    }

    /// Writes it, all or nothing, unless the history or one of its files has changed meanwhile.
    pub fn write(&self, root: &Path, monitor: &Monitor) -> Result<()> {
        let lock = locked(root)?;
        if last_standing(&lock.state)? != self.number {
            return Err(preconditions::stale("another Regraft wrote to the project meanwhile".into()));
        }
        preconditions::require_all(root, &self.plan)?;
        let header = JournalHeader { undoes: Some(self.number), ..header(self.plan.title.clone(), &self.plan) };
        append(&lock, &self.plan, header, monitor).map(drop)
    }
}

/// Lets the last write stand for good, so that undo goes on to the one before. Gives the summary of that step.
pub fn drop_last(root: &Path, monitor: &Monitor) -> Result<String> {
    // Asked before the lock too, so that a refusal leaves no `.regraft` behind.
    last_standing(&StateFolder::of(root))?;
    let lock = locked(root)?;
    let number = last_standing(&lock.state)?;
    let summary = match JournalHeader::load(&journal_path(&lock.state, number)) {
        Ok(done) => format!("Drop \"{}\" from the changes to undo", done.summary),
        Err(_) => format!("Drop entry {number} from the changes to undo"),
    };
    let nothing = Plan::default();
    append(
        &lock,
        &nothing,
        JournalHeader { undoes: Some(number), drops: true, ..header(summary.clone(), &nothing) },
        monitor,
    )?;
    Ok(summary)
}

fn locked(root: &Path) -> Result<WriteLock> {
    let lock = StateFolder::of(root).lock()?;
    lock.recover()?;
    Ok(lock)
}

/// A journal that cannot be read counts as standing: undoing it then says why, and it can be dropped.
fn last_standing(state: &StateFolder) -> Result<u64> {
    let mut settled = BTreeSet::new();
    for number in numbers(state)?.into_iter().rev() {
        if !settled.contains(&number) {
            match JournalHeader::load(&journal_path(state, number)).ok().and_then(|header| header.undoes) {
                Some(undone) => settled.insert(undone),
                None => return Ok(number),
            };
        }
    }
    Err(Error::refused("nothing-to-undo", "there is no change to undo", "`regraft history` lists the changes"))
}
