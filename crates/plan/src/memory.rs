//! What a process that serves many commands keeps of one project's disk between snapshots.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard},
    time::SystemTime,
};

use rayon::prelude::*;

use crate::{RelPath, content::Content, stamp::Stamp, walk};

const MOST_BYTES: u64 = 256 << 20;

/// Files and their listing, each believed for as long as its stamps stay the same. Clones share them.
#[derive(Clone, Default)]
pub struct Memory(Arc<RwLock<Kept>>);

#[derive(Default)]
struct Kept {
    listing: Option<Arc<Listing>>,
    files: HashMap<RelPath, (Stamp, Arc<Content>)>,
    bytes: u64,
}

struct Listing {
    files: Arc<[RelPath]>,
    /// The folders and ignore rules from which `files` follow.
    grounds: Vec<(PathBuf, Stamp)>,
}

impl Memory {
    /// A stamp can miss a save, as on a network drive or through a memory map. After this, all is read again.
    pub fn clear(&self) {
        *self.write() = Kept::default();
    }

    pub(crate) fn listing(&self, root: &Path) -> Arc<[RelPath]> {
        let holds = |known: &Arc<Listing>| known.grounds.par_iter().all(|(path, was)| Stamp::at(path) == Some(*was));
        let known = self.read().listing.clone();
        if let Some(known) = known.filter(holds) {
            return known.files.clone();
        }
        let began = SystemTime::now();
        let walked = walk::project(root);
        let grounds: Vec<(PathBuf, Stamp)> =
            walked.grounds().filter_map(|path| Stamp::at(&path).map(|stamp| (path, stamp))).collect();
        let files: Arc<[RelPath]> = walked.files.into();
        let has_settled = !grounds.is_empty() && grounds.iter().all(|(_, stamp)| stamp.had_settled_by(began));
        let mut kept = self.write();
        kept.listing = has_settled.then(|| Arc::new(Listing { files: files.clone(), grounds }));
        kept.files.retain(|path, _| files.binary_search(path).is_ok());
        kept.bytes = kept.files.values().map(|(stamp, _)| stamp.size).sum();
        files
    }

    /// The file at `path`, which has `stamp` now: as it was kept, or else from `read`.
    pub(crate) fn file<E>(
        &self,
        path: &RelPath,
        stamp: Stamp,
        read: impl FnOnce() -> Result<Option<Arc<Content>>, E>,
    ) -> Result<Option<Arc<Content>>, E> {
        if let Some((_, content)) = self.read().files.get(path).filter(|(was, _)| *was == stamp) {
            return Ok(Some(content.clone()));
        }
        let has_settled = stamp.had_settled_by(SystemTime::now());
        let content = read()?;
        let mut kept = self.write();
        kept.bytes -= kept.files.remove(path).map_or(0, |(was, _)| was.size);
        if let Some(content) = content.as_ref().filter(|_| has_settled && kept.bytes + stamp.size <= MOST_BYTES) {
            kept.bytes += stamp.size;
            kept.files.insert(path.clone(), (stamp, content.clone()));
        }
        Ok(content)
    }

    fn read(&self) -> RwLockReadGuard<'_, Kept> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Kept> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}
