//! A repository of the shadow's own, which borrows the user's objects and can change nothing of theirs.

use std::{
    fs,
    path::{Path, PathBuf},
};

use regraft_plan::git_folders;
use walkdir::WalkDir;

use super::{
    ledger::LedgerStamp,
    survey::{SurveyEntry, children, plain},
};

/// What the counterpart of `dot_git`, a folder or a worktree's pointer file, holds.
pub(super) fn entries(dot_git: &Path) -> Vec<(PathBuf, SurveyEntry)> {
    let (own, common) = git_folders(dot_git);

    let mut entries =
        Vec::from(["", "info", "objects", "objects/info"].map(|name| (dot_git.join(name), SurveyEntry::folder())));
    let objects = common.join("objects").into_os_string().into_encoded_bytes();
    entries.push((dot_git.join("objects/info/alternates"), plain(objects)));
    entries.push((dot_git.join("config"), plain(config(&own, &common))));

    let shared = ["refs", "reftable", "info", "packed-refs", "shallow"].map(|name| (&common, common.join(name)));
    let split_index = children(&own).into_iter().map(|(path, _)| path);
    let split_index = split_index.filter(|path| path.file_stem().is_some_and(|stem| stem == "sharedindex"));
    let private = [own.join("HEAD"), own.join("index"), own.join("info/sparse-checkout")]
        .into_iter()
        .chain(split_index)
        .map(|path| (&own, path));
    for (base, start) in shared.into_iter().chain(private) {
        entries.extend(WalkDir::new(start).into_iter().flatten().filter_map(|found| {
            let is_folder = found.file_type().is_dir();
            let entry = if is_folder {
                SurveyEntry::folder()
            } else {
                SurveyEntry::copy(found.path(), LedgerStamp::at(found.path())?)
            };
            Some((dot_git.join(found.path().strip_prefix(base).ok()?), entry))
        }));
    }
    entries
}

/// The repository's settings and then the work tree's own, as those of an ordinary clone.
fn config(own: &Path, common: &Path) -> String {
    let read = |file: PathBuf| fs::read_to_string(file).unwrap_or_default();
    let both = [read(common.join("config")), read(own.join("config.worktree"))].join("\n");
    // `core.worktree` would lead git back to the user's files.
    let kept = both.lines().filter(|line| !line.trim_start().to_lowercase().starts_with("worktree"));
    // The last value counts. A bare repository can have work trees, and its copy is one.
    kept.chain(["[core]", "\tbare = false", ""]).collect::<Vec<_>>().join("\n")
}
