//! Putting files into place under a journal, and taking them back.

use std::{
    collections::BTreeSet,
    fs, io,
    path::{Path, PathBuf},
};

use rayon::{ThreadPoolBuilder, prelude::*};
use regraft_plan::{Error, File, Monitor, Plan, RelPath, Result};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    journal::{Journal, JournalHeader, JournalRecord, Version},
    platform, preconditions,
    state::{StateFolder, WriteLock},
};

const STAGING_PREFIX: &str = ".regraft-staged-";

/// What rolling back an unfinished write did.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Recovery {
    /// The write that was cut short.
    pub summary: String,
    pub restored: Vec<RelPath>,
    /// Files that someone has edited since, which are left as they are.
    pub kept: Vec<RelPath>,
    /// The folder that holds what the kept files were before the write.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rescued: Option<PathBuf>,
}

/// Rolls back a write that a kill or a power loss cut short. With none, it touches nothing.
pub fn recover(root: &Path) -> Result<Option<Recovery>> {
    let state = StateFolder::of(root);
    if state.pending().exists() { state.lock()?.recover() } else { Ok(None) }
}

pub(crate) fn is_staging_name(path: &RelPath) -> bool {
    path.file_name().starts_with(STAGING_PREFIX)
}

impl WriteLock {
    pub fn recover(&self) -> Result<Option<Recovery>> {
        if !self.state.pending().exists() {
            return Ok(None);
        }
        self.roll_back(&Journal::load(&self.state.pending())?).map(Some)
    }

    /// Writes `plan` and files its journal as `done`. The header's files and folders are filled in here.
    pub fn write(&self, plan: &Plan, header: JournalHeader, done: &Path, monitor: &Monitor) -> Result<JournalHeader> {
        let journal = self.journal(plan, header)?;
        let pending = self.state.pending();
        monitor.check()?;
        journal.save(&pending).map_err(|cause| Error::io("write", &pending, &cause))?;
        let written = sync(&self.state.folder())
            .and_then(|()| self.put_in_place(plan, &journal.header, monitor))
            .and_then(|()| self.mark_done(done));
        match written.map_err(|error| (error, self.roll_back(&journal))) {
            Ok(()) => Ok(journal.header),
            Err((error, Ok(_))) => Err(error),
            Err((error, Err(second))) => {
                let message = format!("{error}; rolling back failed too: {second}");
                Err(Error::failed("rollback-failed", message, "fix the cause, then run `regraft recover`"))
            }
        }
    }

    fn journal(&self, plan: &Plan, mut header: JournalHeader) -> Result<Journal> {
        let is_missing = |folder: &RelPath| !self.path(folder).is_dir();
        let new_folders: BTreeSet<RelPath> = plan.written().flat_map(RelPath::ancestors).filter(is_missing).collect();
        for (index, (path, change)) in plan.changes().iter().enumerate() {
            // Beside its target, so that the rename stays on one file system.
            let folder = path.ancestors().find(|folder| !new_folders.contains(folder)).unwrap_or_default();
            header.files.push(JournalRecord {
                path: path.clone(),
                before: change.before.as_ref().map(Version::of),
                after: change.after.as_ref().map(Version::of),
                staged: folder.join(&format!("{STAGING_PREFIX}{}-{index}", std::process::id()))?,
            });
        }
        header.new_folders = new_folders.into_iter().collect();
        Ok(Journal { header, old: plan.changes().values().map(|change| change.before.clone()).collect() })
    }

    fn put_in_place(&self, plan: &Plan, header: &JournalHeader, monitor: &Monitor) -> Result<()> {
        let (written, deleted): (Vec<_>, Vec<_>) =
            header.files.iter().zip(plan.changes().values()).partition(|(_, change)| change.after.is_some());
        waiting_together(&written, |(record, change)| {
            monitor.check()?;
            let model = plan.old_path(&record.path).unwrap_or_else(|| record.path.clone());
            change.after.iter().try_for_each(|file| self.stage(record, file, &model))
        })?;
        // Staging takes time, and a save during it must not be lost.
        let recheck = |record: &JournalRecord, before| {
            monitor.check().and_then(|()| preconditions::require(&self.state.root, &record.path, before))
        };
        // Deletions go first, since a folder may take a deleted file's name, and a file an emptied folder's.
        for (record, change) in &deleted {
            recheck(record, change.before.as_ref())?;
            self.remove(&record.path)?;
            // Removing a folder fails unless it is empty.
            let folders = record.path.ancestors().filter(|folder| !folder.is_root());
            folders.map_while(|folder| fs::remove_dir(self.path(&folder)).ok()).for_each(drop);
        }
        for (record, change) in &written {
            recheck(record, change.before.as_ref())?;
            self.install(record)?;
        }
        self.sync_folders(header)?;
        monitor.check()
    }

    fn stage(&self, record: &JournalRecord, file: &File, owner_of: &RelPath) -> Result<()> {
        let staged = self.path(&record.staged);
        preconditions::read(&self.state.root, &record.staged)?;
        let created = file.create(&staged).and_then(|handle| {
            handle.iter().for_each(|handle| platform::keep_owner(handle, &self.path(owner_of)));
            handle.iter().try_for_each(fs::File::sync_all)?;
            match File::read(&staged)? {
                Some(stored) if stored.hash() == file.hash() => Ok(()),
                _ => Err(io::Error::other("the disk gave back other bytes")),
            }
        });
        created.map_err(|cause| Error::io("write", record.path.as_str(), &cause))
    }

    fn install(&self, record: &JournalRecord) -> Result<()> {
        fs::create_dir_all(self.path(&record.path.parent()))
            .and_then(|()| fs::rename(self.path(&record.staged), self.path(&record.path)))
            .map_err(|cause| Error::io("replace", record.path.as_str(), &cause))
    }

    fn remove(&self, path: &RelPath) -> Result<()> {
        fs::remove_file(self.path(path)).map_err(|cause| Error::io("delete", path.as_str(), &cause))
    }

    fn sync_folders(&self, header: &JournalHeader) -> Result<()> {
        let folders: BTreeSet<RelPath> = header.files.iter().flat_map(|record| record.path.ancestors()).collect();
        let folders: Vec<PathBuf> = folders.iter().map(|it| self.path(it)).filter(|folder| folder.is_dir()).collect();
        waiting_together(&folders, |folder| sync(folder))
    }

    fn mark_done(&self, done: &Path) -> Result<()> {
        let pending = self.state.pending();
        fs::rename(&pending, done).map_err(|cause| Error::io("write", done, &cause))?;
        match sync(&self.state.history()).and_then(|()| sync(&self.state.folder())) {
            // If the journal cannot be taken back, the write stands, whole.
            Err(error) if fs::rename(done, &pending).is_ok() => Err(error),
            _ => Ok(()),
        }
    }

    /// Safe to cut short and to repeat.
    fn roll_back(&self, journal: &Journal) -> Result<Recovery> {
        let Journal { header, old } = journal;
        let mut recovery = Recovery { summary: header.summary.clone(), ..Recovery::default() };
        let (created, replaced): (Vec<_>, Vec<_>) = header.files.iter().zip(old).partition(|(_, old)| old.is_none());
        for record in &header.files {
            if let Ok(Some(_)) = preconditions::read(&self.state.root, &record.staged) {
                self.remove(&record.staged)?;
            }
        }
        for (record, old) in created {
            self.restore(header, record, old.as_ref(), &mut recovery)?;
        }
        header.new_folders.iter().rev().for_each(|folder| _ = fs::remove_dir(self.path(folder)));
        for (record, old) in replaced {
            self.restore(header, record, old.as_ref(), &mut recovery)?;
        }
        self.sync_folders(header)?;
        let pending = self.state.pending();
        fs::remove_file(&pending).map_err(|cause| Error::io("delete", &pending, &cause))?;
        sync(&self.state.folder())?;
        Ok(recovery)
    }

    fn restore(
        &self,
        header: &JournalHeader,
        record: &JournalRecord,
        old: Option<&File>,
        recovery: &mut Recovery,
    ) -> Result<()> {
        let now = match preconditions::read_apart(&self.state.root, &record.path, |other| header.covers(other)) {
            Err(error) if error.code == "outside-root" => return self.rescue(record, old, recovery),
            now => now?.as_ref().map(Version::of),
        };
        // Modes are left out: a file system that lacks them reports its own.
        let same = |version: Option<Version>| version.map(|version| version.sha256) == now.map(|now| now.sha256);
        if now == record.before || same(record.before) && !same(record.after) {
            return Ok(());
        }
        if !same(record.after) {
            return self.rescue(record, old, recovery);
        }
        match old {
            Some(file) => {
                let folder = self.path(&record.staged.parent());
                fs::create_dir_all(&folder).map_err(|cause| Error::io("create", &folder, &cause))?;
                self.stage(record, file, &record.path)?;
                self.install(record)?;
            }
            None => self.remove(&record.path)?,
        }
        recovery.restored.push(record.path.clone());
        Ok(())
    }

    /// Leaves a file that was edited since the write, and keeps its old content where the user can find it.
    fn rescue(&self, record: &JournalRecord, old: Option<&File>, recovery: &mut Recovery) -> Result<()> {
        recovery.kept.push(record.path.clone());
        let Some(old) = old else { return Ok(()) };
        let folder = RelPath::new(".regraft/rescued")?;
        let copy = folder.join(&format!("{}.{}", record.path, old.hash().short(8)))?;
        if preconditions::read(&self.state.root, &copy)?.is_none_or(|there| there.bytes != old.bytes) {
            _ = fs::remove_file(self.path(&copy));
            let saved = fs::create_dir_all(self.path(&copy.parent())).and_then(|()| old.create(&self.path(&copy)));
            saved
                .and_then(|handle| handle.iter().try_for_each(fs::File::sync_all))
                .map_err(|cause| Error::io("write", copy.as_str(), &cause))?;
        }
        recovery.rescued = Some(folder.as_str().into());
        Ok(())
    }

    fn path(&self, path: &RelPath) -> PathBuf {
        path.under(&self.state.root)
    }
}

/// Does `work` for each item. A sync mostly waits for the disk, which serves many at once as quickly as one, so many
/// items get more threads than there are cores.
fn waiting_together<T: Sync>(items: &[T], work: impl Fn(&T) -> Result<()> + Sync) -> Result<()> {
    const ITEMS_PER_THREAD: usize = 32;
    const MOST_THREADS: usize = 32;
    let threads = (items.len() / ITEMS_PER_THREAD).min(MOST_THREADS);
    match (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).build()) {
        Some(Ok(pool)) => pool.install(|| items.par_iter().try_for_each(&work)),
        _ => items.iter().try_for_each(work),
    }
}

fn sync(folder: &Path) -> Result<()> {
    platform::sync_folder(folder).map_err(|cause| Error::io("sync", folder, &cause))
}
