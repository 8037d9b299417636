//! Which files on disk belong to the project.

use std::{
    collections::BTreeMap,
    fs,
    path::Path,
    sync::{Mutex, PoisonError},
};

use ignore::{DirEntry, WalkBuilder, WalkState};
use rayon::prelude::*;

use crate::{RelPath, platform};

/// Folders of tools and installed packages, which are no source even where nothing ignores them.
const TOOL_FOLDERS: &[&str] =
    &[".git", ".hg", ".svn", ".jj", ".regraft", "node_modules", "__pycache__", ".tox", ".nox"];
/// A folder that holds one of these is an environment or a build cache, whatever its name.
const TOOL_MARKS: &[&str] = &["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];

/// The regular files that `.gitignore` does not ignore, sorted. Links are neither listed nor followed.
pub(crate) fn project_files(root: &Path) -> Vec<RelPath> {
    let found = Mutex::new(Vec::new());
    WalkBuilder::new(root)
        .standard_filters(false)
        // Rules from above the root are left out: a home folder's `*` would hide the whole project.
        .git_ignore(true)
        .git_exclude(true)
        .require_git(false)
        .filter_entry(|entry| !is_tool_folder(entry))
        .build_parallel()
        .run(|| {
            Box::new(|entry| {
                let file = entry.ok().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
                let path = file.and_then(|file| RelPath::within(root, file.path()));
                found.lock().unwrap_or_else(PoisonError::into_inner).extend(path);
                WalkState::Continue
            })
        });
    let mut files = found.into_inner().unwrap_or_else(PoisonError::into_inner);
    files.sort_unstable();
    files
}

/// Every file and link below `folder`, ignored or not.
pub(crate) fn everything_under(root: &Path, folder: &RelPath) -> Vec<RelPath> {
    let entries = WalkBuilder::new(folder.under(root)).standard_filters(false).build().flatten();
    entries
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file() || kind.is_symlink()))
        .filter_map(|entry| RelPath::within(root, entry.path()))
        .collect()
}

fn is_tool_folder(entry: &DirEntry) -> bool {
    let named = || TOOL_FOLDERS.iter().any(|name| entry.file_name() == *name);
    let marked = || TOOL_MARKS.iter().any(|mark| entry.path().join(mark).exists());
    entry.depth() > 0 && (named() || entry.file_type().is_some_and(|kind| kind.is_dir()) && marked())
}

/// The size and change time of each project file: a cheap way to see later what was saved meanwhile.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stamps(BTreeMap<RelPath, (u64, i128)>);

impl Stamps {
    pub(crate) fn take(root: &Path, files: &[RelPath]) -> Self {
        let stamp = |path: &RelPath| {
            let metadata = fs::symlink_metadata(path.under(root)).ok()?;
            Some((path.clone(), (metadata.len(), platform::changed_at(&metadata))))
        };
        Self(files.par_iter().filter_map(stamp).collect())
    }

    /// The files that were saved, added or removed between `self` and `later`.
    pub fn changed(&self, later: &Self) -> Vec<RelPath> {
        let saved = later.0.iter().filter(|(path, stamp)| self.0.get(*path) != Some(stamp)).map(|(path, _)| path);
        saved.chain(self.0.keys().filter(|path| !later.0.contains_key(*path))).cloned().collect()
    }
}
