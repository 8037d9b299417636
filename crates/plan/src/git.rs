//! Where git keeps what belongs to a work tree.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// The work tree's own folder, and the one that it shares with its siblings. Both are `dot_git`, unless that is a
/// file which points elsewhere.
pub fn git_folders(dot_git: &Path) -> (PathBuf, PathBuf) {
    let pointed = |file: &Path, prefix: &str| {
        Some(file.with_file_name(fs::read_to_string(file).ok()?.trim().strip_prefix(prefix)?))
    };
    let own = pointed(dot_git, "gitdir: ").unwrap_or_else(|| dot_git.into());
    let common = pointed(&own.join("commondir"), "").unwrap_or_else(|| own.clone());
    (own, common)
}
