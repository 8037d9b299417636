//! What a run loaded and read, and from where, as its injected code logged it.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use regraft_plan::{RealPath, RelPath};
use serde::{Deserialize, Serialize};

use crate::shadow::{LedgerStamp, Shadow};

/// A file's time may lag the clock by one tick of the kernel's.
const TICK: Duration = Duration::from_millis(10);
/// What lies here is no file that anybody saves.
const SYSTEM_VIEWS: &[&str] = &["/dev", "/proc", "/sys"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Origins {
    /// The code that was loaded from the shadow.
    pub loaded: BTreeSet<RelPath>,
    /// Files that were taken from the user's tree, or from an installed copy of it.
    pub strays: BTreeSet<RelPath>,
    /// The commands of child processes that would load the installed project, and could not be followed.
    pub escapes: BTreeSet<String>,
    /// The files outside the shadow that were read or looked for, as they were then.
    outside: BTreeMap<PathBuf, Option<LedgerStamp>>,
    /// Somebody else changed one of those during the run, so there is no telling what the tests saw.
    is_unsettled: bool,
}

impl Origins {
    pub fn read(lines: &BTreeSet<String>, shadow: &Shadow, started: SystemTime) -> Self {
        let mut origins = Self::default();
        for (kind, rest) in lines.iter().filter_map(|line| line.split_once(' ')) {
            let path = Path::new(rest);
            match kind {
                "loaded" => origins.loaded.extend(RelPath::within(shadow.root(), path)),
                "stray" => origins.strays.extend(RelPath::within(shadow.real_root(), path)),
                "escaped" => drop(origins.escapes.insert(rest.into())),
                _ => {}
            }
            if kind != "escaped" && path.is_absolute() {
                origins.note_if_outside(path, shadow, started);
            }
        }
        origins
    }

    fn note_if_outside(&mut self, path: &Path, shadow: &Shadow, started: SystemTime) {
        // The shadow's links lead out of it, to installed packages and to the folders beside the project.
        let resolved = path.real().ok().or_else(|| Some(path.parent()?.real().ok()?.join(path.file_name()?)));
        let Some(path) = resolved else { return };
        if shadow.owns(&path) || SYSTEM_VIEWS.iter().any(|view| path.starts_with(view)) || path.is_dir() {
            return;
        }
        let stamp = LedgerStamp::at(&path);
        let is_fresh = stamp.is_some_and(|stamp| stamp.changed() + TICK >= started);
        let is_own_product = shadow.allows_writing(&path) && (is_fresh || stamp.is_none());
        if !is_own_product {
            self.is_unsettled |= is_fresh;
            self.outside.insert(path, stamp);
        }
    }

    /// Whether a run would now find outside the shadow what this one found.
    pub fn still_hold(&self) -> bool {
        !self.is_unsettled && self.outside.iter().all(|(path, stamp)| LedgerStamp::at(path) == *stamp)
    }

    pub fn extend(&mut self, other: &Self) {
        self.loaded.extend(other.loaded.iter().cloned());
        self.strays.extend(other.strays.iter().cloned());
        self.escapes.extend(other.escapes.iter().cloned());
    }
}
