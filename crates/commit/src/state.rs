//! The `.regraft` folder and its lock.

use std::{
    fs,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use regraft_plan::{Error, Result};

use crate::platform::sync_folder;

/// A write holds the lock for moments, so a second one waits this long before it gives up.
const PATIENCE: Duration = Duration::from_secs(5);

pub(crate) struct StateFolder {
    pub root: PathBuf,
}

/// The right to write. The operating system takes it back if the process dies.
pub(crate) struct WriteLock {
    pub state: StateFolder,
    _file: fs::File,
}

impl StateFolder {
    pub fn of(root: &Path) -> Self {
        Self { root: root.into() }
    }

    pub fn folder(&self) -> PathBuf {
        self.root.join(".regraft")
    }

    /// The journal of a write that is under way, or was cut short.
    pub fn pending(&self) -> PathBuf {
        self.folder().join("pending.journal")
    }

    /// The journals of finished writes.
    pub fn history(&self) -> PathBuf {
        self.folder().join("history")
    }

    pub fn lock(self) -> Result<WriteLock> {
        self.create()?;
        let path = self.folder().join("lock");
        let file = fs::File::options()
            .append(true)
            .create(true)
            .open(&path)
            .map_err(|cause| Error::io("open", &path, &cause))?;
        let start = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(WriteLock { state: self, _file: file }),
                Err(fs::TryLockError::Error(cause)) => return Err(Error::io("lock", &path, &cause)),
                Err(fs::TryLockError::WouldBlock) if start.elapsed() < PATIENCE => {
                    thread::sleep(Duration::from_millis(20))
                }
                Err(fs::TryLockError::WouldBlock) => {
                    let message = "another Regraft is writing to this project and holds .regraft/lock";
                    return Err(Error::refused("locked", message, "try again when it has ended"));
                }
            }
        }
    }

    fn create(&self) -> Result<()> {
        let ignore = self.folder().join(".gitignore");
        for path in [self.folder(), self.history(), self.folder().join("lock"), ignore.clone()] {
            if path.is_symlink() {
                let message =
                    format!("{} is a symbolic link, and Regraft keeps its state inside the project", path.display());
                return Err(Error::refused("outside-root", message, "remove the link"));
            }
        }
        if !self.history().is_dir() {
            let made = fs::create_dir_all(self.history()).and_then(|()| sync_folder(&self.root));
            made.map_err(|cause| Error::io("create", self.history(), &cause))?;
        }
        if !fs::metadata(&ignore).is_ok_and(|metadata| metadata.len() > 0) {
            fs::write(&ignore, "*\n").map_err(|cause| Error::io("write", &ignore, &cause))?;
        }
        Ok(())
    }
}
