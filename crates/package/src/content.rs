//! The files of a package or slot, and the hashes over them.

use regraft_plan::{RelPath, Result, Snapshot};
use regraft_spec::{BOOT_FOLDERS, BOOT_OUTPUTS};
use sha2::{Digest, Sha256};

pub const DERIVED: &str = ".vibe-derived.toml";
const PRUNED: [&str; 5] = [".git", ".vibe", "target", "node_modules", ".vibeignore"];
/// The label of the hash that sorts whole paths, not their components.
const TREE_RECIPE: &str = "sha256-tree/1:";

/// The regular files that belong to the package in `folder`, from that folder, sorted.
pub fn files(snapshot: &Snapshot, folder: &RelPath) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for file in snapshot.everything_under(folder) {
        let Some(name) = file.below(folder).filter(|name| !is_pruned(name)) else { continue };
        names.extend(snapshot.file(&file)?.filter(|file| !file.mode.is_link()).map(|_| name.to_owned()));
    }
    Ok(names)
}

/// The files that go along when `folder` moves: all but what was built or installed there and is ignored.
pub fn movable(snapshot: &Snapshot, folder: &RelPath) -> Vec<RelPath> {
    let is_output = |file: &RelPath| {
        let mut parts = file.below(folder).unwrap_or("").split('/');
        parts.any(|part| [".git", "target", "node_modules"].contains(&part)) && !snapshot.lists(file)
    };
    snapshot.everything_under(folder).into_iter().filter(|file| !is_output(file)).collect()
}

pub fn is_pruned(name: &str) -> bool {
    name.split('/').any(|part| PRUNED.contains(&part))
}

/// Whether `name`, from a package's root, is a generated boot file.
pub fn is_boot_output(name: &str) -> bool {
    name.rsplit_once('/').is_some_and(|(folder, name)| BOOT_FOLDERS.contains(&folder) && BOOT_OUTPUTS.contains(&name))
}

/// A package's content hash, by the recipe that the recorded hash `like` was made with.
pub fn source_hash(snapshot: &Snapshot, folder: &RelPath, like: &str) -> Result<String> {
    hash(snapshot, folder, files(snapshot, folder)?, like)
}

pub fn slot_hash(snapshot: &Snapshot, folder: &RelPath, like: &str) -> Result<String> {
    let mut names = files(snapshot, folder)?;
    names.retain(|name| name != DERIVED && !is_boot_output(name));
    hash(snapshot, folder, names, like)
}

fn hash(snapshot: &Snapshot, folder: &RelPath, mut names: Vec<String>, like: &str) -> Result<String> {
    let label = if like.starts_with(TREE_RECIPE) { TREE_RECIPE } else { "sha256:" };
    if label != TREE_RECIPE {
        names.sort_by(|a, b| a.split('/').cmp(b.split('/')));
    }
    let mut hasher = Sha256::new();
    for name in names {
        let Some(file) = snapshot.file(&folder.join(&name)?)? else { continue };
        [name.as_bytes(), b"\0", &file.bytes, b"\0"].into_iter().for_each(|part| hasher.update(part));
    }
    Ok(hasher.finalize().iter().fold(label.to_owned(), |hex, byte| hex + &format!("{byte:02x}")))
}
