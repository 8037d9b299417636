//! Edits, diffs and text, on generated and awkward input.

#![allow(clippy::unwrap_used, reason = "a set-up step that fails should fail the test")]

mod memory;
mod patches;
mod round_trips;

use std::fs;

use regraft_plan::{Plan, RelPath, Snapshot};
use tempfile::TempDir;

fn project(files: &[(&str, &[u8])]) -> (TempDir, Snapshot) {
    let folder = TempDir::new().unwrap();
    for (name, bytes) in files {
        let file = folder.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, bytes).unwrap();
    }
    let snapshot = Snapshot::open(folder.path(), &[]).unwrap();
    (folder, snapshot)
}

fn path(name: &str) -> RelPath {
    RelPath::new(name).unwrap()
}

fn after(plan: &Plan, name: &str) -> Option<Vec<u8>> {
    plan.changes()[name].after.as_ref().map(|file| file.bytes.to_vec())
}
