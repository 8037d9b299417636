//! Finding an engine, and making room for one in the cache.

use std::{
    env, fs,
    path::{self, Path, PathBuf},
};

use regraft_plan::{Error, Result};

/// An engine's folder in the cache, which no other process installs into while this lives.
pub struct EngineFolder {
    /// Absolute.
    pub home: PathBuf,
    _lock: fs::File,
}

impl EngineFolder {
    /// Creates `home`, and waits for any installation that is under way there.
    pub fn begin(home: &Path) -> Result<Self> {
        let lock = || {
            fs::create_dir_all(home)?;
            let file = fs::File::create(home.join("lock"))?;
            file.lock()?;
            Ok(Self { home: path::absolute(home)?, _lock: file })
        };
        lock().map_err(|cause| Error::io("create", home, &cause))
    }
}

/// The path that an environment variable holds. Engines start in other folders, so it is made absolute, unless it is
/// a bare name for `PATH` to find.
pub fn path_from_variable(name: &str) -> Option<PathBuf> {
    let given = PathBuf::from(env::var_os(name).filter(|value| !value.is_empty())?);
    if given.components().count() > 1 { path::absolute(given).ok() } else { Some(given) }
}

pub fn engine_missing(message: impl Into<String>, hint: impl Into<String>) -> Error {
    Error::unproven("engine-missing", message, hint)
}

pub fn engine_failed(message: impl Into<String>) -> Error {
    Error::failed("engine-failed", message, "run the command again; `regraft doctor` shows which engine is in use")
}
