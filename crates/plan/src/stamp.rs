//! Seeing that a file was saved, without reading it.

use std::{
    collections::BTreeMap,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use rayon::prelude::*;

use crate::{RelPath, platform::Folder};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub size: u64,
    pub inode: u64,
    /// Since 1970.
    pub changed: Duration,
}

impl Stamp {
    /// Whether a save after `time` is sure to give another stamp. A file system's clock moves in ticks:
    /// of some milliseconds, or of up to two seconds where it keeps no fractions.
    pub fn had_settled_by(self, time: SystemTime) -> bool {
        let tick = Duration::from_millis(if self.changed.subsec_nanos() == 0 { 2100 } else { 50 });
        time.duration_since(UNIX_EPOCH).is_ok_and(|time| self.changed + tick < time)
    }
}

/// The stamp of each project file: a cheap way to see later what was saved meanwhile.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stamps(BTreeMap<RelPath, Stamp>);

impl Stamps {
    pub(crate) fn take(root: &Folder, files: &[RelPath]) -> Self {
        Self(files.par_iter().filter_map(|path| Some((path.clone(), root.stamp(path.as_str())?))).collect())
    }

    /// The files that were saved, added or removed between `self` and `later`.
    pub fn changed(&self, later: &Self) -> Vec<RelPath> {
        let saved = later.0.iter().filter(|(path, stamp)| self.0.get(*path) != Some(stamp)).map(|(path, _)| path);
        saved.chain(self.0.keys().filter(|path| !later.0.contains_key(*path))).cloned().collect()
    }
}
