//! What must hold on disk for a plan to be written.

use std::{fs, path::Path};

use regraft_plan::{Error, File, Plan, RelPath, Result};

/// Fails if the plan is stale, leaves the root, or would replace a read-only file.
/// The write checks this under its lock; call it earlier to save a run of the tests.
pub fn check(root: &Path, plan: &Plan) -> Result<()> {
    require_all(root, plan)?;
    for (path, change) in plan.changes() {
        if change.after.is_some() && change.before.as_ref().is_some_and(|file| file.mode.is_read_only()) {
            let message = format!("{path} would have to change, but it is read-only");
            return Err(Error::refused("read-only", message, "make it writable, as with `chmod u+w`"));
        }
    }
    for (path, hash) in plan.reads.iter().filter(|(path, _)| !plan.changes().contains_key(*path)) {
        if read(root, path)?.map(|file| file.hash()) != Some(*hash) {
            return Err(changed(path));
        }
    }
    Ok(())
}

/// Fails unless each path of `plan` holds what the plan found there.
pub(crate) fn require_all(root: &Path, plan: &Plan) -> Result<()> {
    for (path, change) in plan.changes() {
        let is_deleted = |other: &RelPath| plan.changes().get(other).is_some_and(|it| it.after.is_none());
        if read_apart(root, path, is_deleted)? != change.before {
            return Err(changed(path));
        }
    }
    Ok(())
}

/// As [`read`], for a write that may move `a.py` to `A.py`. A disk that ignores case finds the one file under both
/// names. It counts under the name that it has, as long as that `is_in_write`.
pub(crate) fn read_apart(root: &Path, path: &RelPath, is_in_write: impl Fn(&RelPath) -> bool) -> Result<Option<File>> {
    if path.other_spelling(root).is_some_and(|other| is_in_write(&other)) { Ok(None) } else { read(root, path) }
}

/// Fails unless `path` holds exactly `expected`.
pub(crate) fn require(root: &Path, path: &RelPath, expected: Option<&File>) -> Result<()> {
    if read(root, path)?.as_ref() == expected { Ok(()) } else { Err(changed(path)) }
}

/// What `path` holds now. It fails if a link lies on the way, since that could lead anywhere.
pub(crate) fn read(root: &Path, path: &RelPath) -> Result<Option<File>> {
    let is_link =
        |folder: &RelPath| fs::symlink_metadata(folder.under(root)).is_ok_and(|metadata| metadata.is_symlink());
    if let Some(link) = path.ancestors().filter(|folder| !folder.is_root()).find(is_link) {
        let message = format!("{path} is behind the symbolic link {link}");
        return Err(Error::refused("outside-root", message, "put the folder back, or run the command again"));
    }
    File::read(&path.under(root)).map_err(|cause| Error::io("read", path.as_str(), &cause))
}

fn changed(path: &RelPath) -> Error {
    stale(format!("{path} changed after the plan was made"))
}

/// The refusal of a plan that no longer fits the tree.
pub fn stale(message: String) -> Error {
    Error::refused("stale", message, "run the command again to plan afresh")
}
