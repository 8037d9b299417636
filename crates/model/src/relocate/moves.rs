//! Which files and folders go where.

use std::collections::{BTreeMap, BTreeSet};

use regraft_plan::{Error, RelPath, Result, Snapshot};

/// Folders that a tool fills, and marks of such folders. What they hold names its own place, so it cannot move.
const GENERATED: [&str; 3] = ["node_modules", "pyvenv.cfg", "CACHEDIR.TAG"];

/// Whether an import that changes may take its sorted place, which changes the order in which modules load.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ImportOrder {
    #[default]
    Sorted,
    Kept,
}

#[derive(Clone, Debug, Default)]
pub struct Moves {
    pub files: BTreeMap<RelPath, RelPath>,
    /// The folders that move whole.
    pub folders: BTreeMap<RelPath, RelPath>,
    /// Caches that would keep an old name alive.
    pub deleted: BTreeSet<RelPath>,
    /// Installed or built folders that stay behind.
    pub abandoned: BTreeSet<RelPath>,
    pub order: ImportOrder,
}

impl Moves {
    /// Adds a file, or a folder with all that it holds.
    pub fn add(&mut self, snapshot: &Snapshot, from: &RelPath, to: &RelPath) -> Result<()> {
        if snapshot.file(from)?.is_some() {
            self.files.insert(from.clone(), to.clone());
            return Ok(());
        }
        if to.starts_with(from) && snapshot.is_folder(to) {
            let message = format!("{from} cannot move into {to}, which is part of it");
            return Err(Error::invalid("bad-destination", message, "name a folder outside it, or a new one"));
        }
        self.folders.insert(from.clone(), to.clone());
        let everything = snapshot.everything_under(from);
        let marked = everything.iter().filter(|path| GENERATED.contains(&path.file_name())).map(RelPath::parent);
        let named = everything.iter().flat_map(RelPath::ancestors).filter(|up| GENERATED.contains(&up.file_name()));
        let generated: BTreeSet<RelPath> =
            marked.chain(named).filter(|up| up != from && up.starts_with(from)).collect();
        for path in everything {
            match path.ancestors().filter(|folder| generated.contains(folder)).last() {
                Some(folder) => drop(self.abandoned.insert(folder)),
                None => drop(self.files.insert(path.clone(), to.join(path.below(from).unwrap_or_default())?)),
            }
        }
        Ok(())
    }

    /// Where a file or a folder is afterwards.
    pub fn place_of(&self, path: &RelPath) -> RelPath {
        let in_folder = || self.folders.iter().find_map(|(from, to)| to.join(path.below(from)?).ok());
        self.files.get(path).cloned().or_else(in_folder).unwrap_or_else(|| path.clone())
    }

    /// What was asked for and what came along, without the contents of folders.
    pub fn tops(&self) -> impl Iterator<Item = (&RelPath, &RelPath)> {
        let alone = |(path, _): &(&RelPath, &RelPath)| !self.folders.keys().any(|folder| path.starts_with(folder));
        self.folders.iter().chain(self.files.iter().filter(alone))
    }
}
