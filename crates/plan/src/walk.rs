//! Which files on disk belong to the project.

use std::{
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use ignore::{DirEntry, WalkBuilder, WalkState};
use rayon::prelude::*;

use crate::{RelPath, git_folders};

/// Folders of tools and installed packages, which are no source even where nothing ignores them.
const TOOL_FOLDERS: &[&str] =
    &[".git", ".hg", ".svn", ".jj", ".regraft", "node_modules", "__pycache__", ".tox", ".nox"];
/// A folder that holds one of these is an environment or a build cache, whatever its name.
pub const TOOL_MARKS: &[&str] = &["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];

#[derive(Default)]
pub(crate) struct Walked {
    /// The regular files that `.gitignore` does not ignore, sorted. Links are neither listed nor followed.
    pub files: Vec<RelPath>,
    /// Those that were entered, and those that a mark kept out.
    folders: Vec<PathBuf>,
}

impl Walked {
    /// The paths, there or not, of which one must change for another walk to give other files.
    pub fn grounds(&self) -> impl ParallelIterator<Item = PathBuf> {
        self.folders.par_iter().flat_map_iter(|folder| {
            let entry = |name: &str| Some(folder.join(name)).filter(|path| path.symlink_metadata().is_ok());
            let excludes = entry(".git").map(|git| git_folders(&git).1.join("info/exclude"));
            [Some(folder.clone()), entry(".gitignore"), excludes].into_iter().flatten()
        })
    }
}

pub(crate) fn project(root: &Path) -> Walked {
    let walked = Mutex::new(Walked::default());
    let found = || walked.lock().unwrap_or_else(PoisonError::into_inner);
    let visit = |entry: DirEntry| {
        if entry.file_type().is_some_and(|kind| kind.is_dir()) {
            let is_tools = entry.depth() > 0 && TOOL_MARKS.iter().any(|mark| entry.path().join(mark).exists());
            found().folders.push(entry.into_path());
            return if is_tools { WalkState::Skip } else { WalkState::Continue };
        }
        if entry.file_type().is_some_and(|kind| kind.is_file()) {
            let path = RelPath::within(root, entry.path());
            found().files.extend(path);
        }
        WalkState::Continue
    };
    WalkBuilder::new(root)
        .standard_filters(false)
        // Rules from above the root are left out: a home folder's `*` would hide the whole project.
        .git_ignore(true)
        .git_exclude(true)
        .require_git(false)
        .filter_entry(|entry| entry.depth() == 0 || TOOL_FOLDERS.iter().all(|name| entry.file_name() != *name))
        .build_parallel()
        .run(|| Box::new(|entry| entry.map_or(WalkState::Continue, visit)));
    let mut walked = walked.into_inner().unwrap_or_else(PoisonError::into_inner);
    walked.files.par_sort_unstable();
    walked
}

/// Every file and link below `folder`, ignored or not.
pub(crate) fn everything_under(root: &Path, folder: &RelPath) -> Vec<RelPath> {
    let entries = WalkBuilder::new(folder.under(root)).standard_filters(false).build().flatten();
    entries
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file() || kind.is_symlink()))
        .filter_map(|entry| RelPath::within(root, entry.path()))
        .collect()
}
