//! A snapshot as the file system that `oxc_resolver` reads.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use oxc_resolver::{FileMetadata, FileSystem, ResolveError};
use regraft_plan::{RealPath, RelPath, Snapshot};

/// Without a snapshot it is the disk: the resolver's trait demands a constructor that takes nothing.
#[derive(Clone)]
pub(crate) struct View(pub Option<Snapshot>);

impl View {
    /// The snapshot and the path in it, where the overlay could make a difference. A workspace link may lead there.
    fn overlaid(&self, path: &Path) -> Option<(&Snapshot, RelPath)> {
        let snapshot = self.0.as_ref().filter(|snapshot| !snapshot.overlay().is_empty())?;
        let path = RelPath::within(snapshot.root(), path)?;
        if !path.parts().any(|part| part == "node_modules") {
            return Some((snapshot, path));
        }
        Some((snapshot, snapshot.resolve(&path).ok()?))
    }
}

impl FileSystem for View {
    fn new() -> Self {
        Self(None)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.overlaid(path).and_then(|(snapshot, path)| snapshot.overlay().changes().get(&path)) {
            Some(change) => Ok(change.after.as_ref().ok_or(io::ErrorKind::NotFound)?.bytes.to_vec()),
            None => fs::read(path),
        }
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        String::from_utf8(self.read(path)?).map_err(io::Error::other)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        match self.overlaid(path) {
            Some((snapshot, path)) if snapshot.is_file(&path) => Ok(FileMetadata::new(true, false, false)),
            Some((snapshot, path)) if snapshot.is_folder(&path) => Ok(FileMetadata::new(false, true, false)),
            Some(_) => Err(io::ErrorKind::NotFound.into()),
            None => fs::metadata(path).map(FileMetadata::from),
        }
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        match fs::symlink_metadata(path) {
            Ok(link) if link.is_symlink() => Ok(link.into()),
            _ => self.metadata(path),
        }
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        Ok(fs::read_link(path)?)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        path.real()
            .or_else(|cause| self.overlaid(path).map(|(snapshot, path)| path.under(snapshot.root())).ok_or(cause))
    }
}
