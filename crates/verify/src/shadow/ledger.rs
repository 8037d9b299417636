//! What is known of files from earlier runs, so that they need not be read or copied again.

use std::{
    collections::HashMap,
    fs,
    path::Path,
    time::{Duration, SystemTime},
};

use regraft_plan::Hash;
use serde::{Deserialize, Serialize};

use crate::platform;

const FILE: &str = "shadow.json";

/// Size, inode and change time: while they stay the same, so does the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct LedgerStamp(u64, u64, i64);

impl LedgerStamp {
    pub fn of(metadata: &fs::Metadata) -> Self {
        let (inode, changed) = platform::identity(metadata);
        Self(metadata.len(), inode, changed)
    }

    pub fn at(path: &Path) -> Option<Self> {
        fs::symlink_metadata(path).ok().map(|metadata| Self::of(&metadata))
    }

    pub fn hash(self) -> Hash {
        Hash::of(format!("{self:?}"))
    }

    /// File times are coarse, so a file that has just changed can change again under the same stamp.
    pub fn is_settled(self) -> bool {
        self.changed().elapsed().is_ok_and(|age| age > Duration::from_secs(2))
    }

    pub fn changed(self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_nanos(self.2.unsigned_abs())
    }
}

/// The identity that each file had when it bore a stamp. A record that is out of date only fails to match.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Records(HashMap<String, (LedgerStamp, Hash)>);

impl Records {
    pub fn get(&self, key: &Path) -> Option<(LedgerStamp, Hash)> {
        self.0.get(key.to_string_lossy().as_ref()).copied()
    }

    pub fn identity(&self, key: &Path, now: LedgerStamp) -> Option<Hash> {
        self.get(key).filter(|(stamp, _)| *stamp == now).map(|(_, identity)| identity)
    }

    pub fn insert(&mut self, key: &Path, stamp: LedgerStamp, identity: Hash) {
        self.0.insert(key.to_string_lossy().into_owned(), (stamp, identity));
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Ledger {
    /// The project's files.
    pub real: Records,
    /// The shadow's files, as the last sync left them.
    pub placed: Records,
    /// A file was saved between the survey and its copy.
    #[serde(skip)]
    pub drifted: bool,
}

impl Ledger {
    pub fn load(cache: &Path) -> Self {
        fs::read(cache.join(FILE)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    /// A ledger that is lost or cut short costs one full copy.
    pub fn save(&self, cache: &Path) {
        let saved = serde_json::to_vec(self).map_err(Into::into).and_then(|it| fs::write(cache.join(FILE), it));
        if let Err(cause) = saved {
            tracing::warn!("cannot save the shadow's ledger: {cause}");
        }
    }
}
