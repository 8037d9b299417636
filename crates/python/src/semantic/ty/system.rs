//! The file system as ty sees it: the snapshot inside the project, the disk elsewhere.

use std::{
    any::Any,
    collections::BTreeMap,
    fmt, io,
    sync::{Arc, PoisonError, RwLock},
};

use regraft_plan::{Hash, RelPath, Snapshot};
use ruff_db::{
    file_revision::FileRevision,
    system::{
        DirectoryEntry, FileType, Metadata, OsSystem, System, SystemPath, SystemPathBuf, SystemVirtualPath,
        WhichResult, WritableSystem, walk_directory::WalkDirectoryBuilder,
    },
};
use ruff_notebook::{Notebook, NotebookError};

#[derive(Clone)]
pub(super) struct SnapshotSystem {
    disk: OsSystem,
    snapshot: Arc<RwLock<Snapshot>>,
    excerpts: Arc<RwLock<BTreeMap<SystemPathBuf, String>>>,
}

impl SnapshotSystem {
    pub fn new(root: SystemPathBuf, snapshot: &Snapshot) -> Self {
        Self { disk: OsSystem::new(root), snapshot: Arc::new(RwLock::new(snapshot.clone())), excerpts: Arc::default() }
    }

    pub fn snapshot(&self) -> Snapshot {
        self.snapshot.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn show(&self, snapshot: &Snapshot) {
        *self.snapshot.write().unwrap_or_else(PoisonError::into_inner) = snapshot.clone();
    }

    pub fn add_excerpt(&self, path: &SystemPath, code: String) {
        self.excerpts.write().unwrap_or_else(PoisonError::into_inner).insert(path.to_path_buf(), code);
    }

    pub fn excerpt_bytes(&self) -> usize {
        self.excerpts.read().unwrap_or_else(PoisonError::into_inner).values().map(String::len).sum()
    }

    fn excerpt(&self, path: &SystemPath) -> Option<String> {
        self.excerpts.read().unwrap_or_else(PoisonError::into_inner).get(path).cloned()
    }

    pub fn absolute(&self, path: &RelPath) -> SystemPathBuf {
        let root = self.current_directory();
        if path.is_root() { root.to_path_buf() } else { root.join(path.as_str()) }
    }

    /// An environment is no part of the project, even when it lies inside the root.
    pub fn relative(&self, path: &SystemPath) -> Option<RelPath> {
        let path = RelPath::within(self.current_directory().as_std_path(), path.as_std_path())?;
        let installed = path.parts().any(|part| matches!(part, "site-packages" | "dist-packages"));
        (!installed).then_some(path)
    }

    fn entries(&self, folder: &RelPath) -> BTreeMap<String, FileType> {
        let on_disk = self.disk.read_directory(&self.absolute(folder)).into_iter().flatten().flatten();
        let mut entries: BTreeMap<String, FileType> =
            on_disk.filter_map(|entry| Some((entry.path().file_name()?.into(), entry.file_type()))).collect();
        let snapshot = self.snapshot();
        for below in snapshot.overlay().changes_under(folder).filter_map(|(path, _)| path.below(folder)) {
            let name = below.split('/').next().unwrap_or(below);
            match folder.join(name) {
                Ok(path) if snapshot.is_file(&path) => entries.insert(name.into(), FileType::File),
                Ok(path) if snapshot.is_folder(&path) => entries.insert(name.into(), FileType::Directory),
                _ => entries.remove(name),
            };
        }
        entries
    }
}

/// Revisions come from content: a snapshot has no times, and an edit can keep both the size and the second.
fn revision(hash: Hash) -> FileRevision {
    FileRevision::new(hash.as_ref().iter().take(16).fold(0, |sum, byte| sum << 8 | u128::from(*byte)))
}

impl System for SnapshotSystem {
    fn path_metadata(&self, path: &SystemPath) -> io::Result<Metadata> {
        let Some(own) = self.relative(path) else { return self.disk.path_metadata(path) };
        let snapshot = self.snapshot();
        if snapshot.lists(&own) || snapshot.is_file(&own) || self.excerpt(path).is_some() {
            // An excerpt has no text here, and its name follows from its content.
            let hash = snapshot.try_text(&own).ok().flatten().map_or(Hash::of("no text"), |text| {
                let file = snapshot.file(&own).ok().flatten().filter(|file| !file.mode.is_link());
                file.map_or_else(|| Hash::of(text.as_str()), |file| file.hash())
            });
            Ok(Metadata::new(revision(hash), None, FileType::File))
        } else if snapshot.is_folder(&own) {
            Ok(Metadata::new(revision(Hash::of_parts(self.entries(&own).keys())), None, FileType::Directory))
        } else {
            Err(io::ErrorKind::NotFound.into())
        }
    }

    fn canonicalize_path(&self, path: &SystemPath) -> io::Result<SystemPathBuf> {
        let planned = |cause| if self.path_exists(path) { Ok(path.to_path_buf()) } else { Err(cause) };
        self.disk.canonicalize_path(path).or_else(planned)
    }

    fn is_same_file(&self, first: &SystemPath, second: &SystemPath) -> io::Result<bool> {
        Ok(self.canonicalize_path(first)? == self.canonicalize_path(second)?)
    }

    fn which(&self, binary_name: &str) -> WhichResult {
        self.disk.which(binary_name)
    }

    fn read_to_string(&self, path: &SystemPath) -> io::Result<String> {
        let Some(own) = self.relative(path) else { return self.disk.read_to_string(path) };
        match self.snapshot().try_text(&own).map_err(io::Error::other)? {
            Some(text) => Ok(text.as_str().into()),
            None => self.excerpt(path).ok_or(io::ErrorKind::InvalidData.into()),
        }
    }

    fn read_to_notebook(&self, path: &SystemPath) -> Result<Notebook, NotebookError> {
        Notebook::from_source_code(&self.read_to_string(path)?)
    }

    fn read_virtual_path_to_string(&self, path: &SystemVirtualPath) -> io::Result<String> {
        self.disk.read_virtual_path_to_string(path)
    }

    fn read_virtual_path_to_notebook(&self, path: &SystemVirtualPath) -> Result<Notebook, NotebookError> {
        self.disk.read_virtual_path_to_notebook(path)
    }

    fn current_directory(&self) -> &SystemPath {
        self.disk.current_directory()
    }

    fn user_config_directory(&self) -> Option<SystemPathBuf> {
        None
    }

    fn cache_dir(&self) -> Option<SystemPathBuf> {
        None
    }

    fn read_directory<'a>(
        &'a self,
        path: &SystemPath,
    ) -> io::Result<Box<dyn Iterator<Item = io::Result<DirectoryEntry>> + 'a>> {
        let Some(own) = self.relative(path) else { return self.disk.read_directory(path) };
        let folder = path.to_path_buf();
        let entries = self.entries(&own).into_iter();
        Ok(Box::new(entries.map(move |(name, kind)| Ok(DirectoryEntry::new(folder.join(name), kind)))))
    }

    fn walk_directory(&self, path: &SystemPath) -> WalkDirectoryBuilder {
        self.disk.walk_directory(path)
    }

    fn as_writable(&self) -> Option<&dyn WritableSystem> {
        None
    }

    fn as_any(&self) -> &dyn Any {
        self
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        self
    }

    fn dyn_clone(&self) -> Box<dyn System> {
        Box::new(self.clone())
    }
}

impl fmt::Debug for SnapshotSystem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "SnapshotSystem({})", self.current_directory())
    }
}
