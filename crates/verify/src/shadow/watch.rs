//! Comparing the user's files before and after a run, where the run cannot be confined.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use regraft_plan::Error;

use super::{
    layout::ShadowLayout,
    ledger::{Ledger, LedgerStamp},
    survey::{Survey, children, is_tools_own},
};
use crate::report::some_of;

pub(super) type WatchedStamps = BTreeMap<PathBuf, LedgerStamp>;

/// The stamps of the project's files, ignored ones too.
pub(super) fn project(layout: &ShadowLayout) -> WatchedStamps {
    let (mut stamps, mut folders) = (WatchedStamps::new(), vec![layout.real.clone()]);
    while let Some(folder) = folders.pop() {
        for (path, metadata) in children(&folder) {
            if !metadata.is_dir() {
                stamps.insert(path, LedgerStamp::of(&metadata));
            } else if !is_tools_own(layout, &path) {
                folders.push(path);
            }
        }
    }
    stamps
}

pub(super) fn differing<'a>(before: &'a WatchedStamps, after: &'a WatchedStamps) -> BTreeSet<&'a Path> {
    let paths = before.keys().chain(after.keys());
    paths.filter(|path| before.get(*path) != after.get(*path)).map(PathBuf::as_path).collect()
}

/// Nothing tells a test's write from the user's own save, so nothing is put back. The earlier contents are set aside.
pub(super) fn alarm(layout: &ShadowLayout, survey: &Survey, ledger: &Ledger, changed: &BTreeSet<&Path>) -> Error {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
    let folder = layout.cache.join("rescued").join(now.to_string());
    let rescued = changed.iter().filter(|path| rescue(layout, survey, ledger, path, &folder).is_some()).count();

    let names = changed.iter().map(|path| path.strip_prefix(&layout.real).unwrap_or(path).display());
    let message =
        format!("your own files changed while the checks ran, and a test may have done it: {}", some_of(names, 5));
    let mut hint =
        "if you saved them yourself, run the command again; else have the tests use relative paths".to_owned();
    if rescued > 0 {
        hint += &format!("; earlier contents are in {}", folder.display());
    }
    Error::unproven("project-changed", message, hint)
}

/// Saves the shadow's copy of `path`, if that is still what the project held.
fn rescue(layout: &ShadowLayout, survey: &Survey, ledger: &Ledger, path: &Path, folder: &Path) -> Option<u64> {
    let (key, saved) = (layout.key(path), folder.join(path.strip_prefix(&layout.real).ok()?));
    let copy = layout.home.join(key);
    let placed = ledger.placed.identity(key, LedgerStamp::at(&copy)?)?;
    if survey.entries.get(key)?.identity != placed {
        return None;
    }
    fs::create_dir_all(saved.parent()?).and_then(|()| fs::copy(copy, &saved)).ok()
}
