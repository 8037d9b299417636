//! Where a process in the shadow may write.
//!
//! The system can only allow a folder with all that is below it. So when the project itself lies in the temporary
//! folder or in a cache, that folder is not allowed whole: its other entries are, and the run gets a temporary folder
//! of its own.

use std::{
    env,
    path::{Path, PathBuf},
};

use regraft_plan::{Hash, RealPath};

use super::{layout::ShadowLayout, survey::children};
use crate::Settings;

const SYSTEM_FOLDERS: &[&str] = &["/dev", "/proc", "/run/lock", "/tmp", "/var/tmp"];
const SYSTEM_VARIABLES: &[&str] = &["XDG_CACHE_HOME", "XDG_RUNTIME_DIR"];
/// The common cache, and those of build tools that a command of the user's may start.
const HOME_CACHES: &[&str] = &[".cache", "Library/Caches", ".ccache", ".gradle", ".m2", ".nuget", "go/pkg"];

pub(super) struct Confinement {
    pub writable: Vec<PathBuf>,
    /// Stands in for the temporary folder, if that holds the project.
    pub own_temp: Option<PathBuf>,
}

impl Confinement {
    pub fn new(layout: &ShadowLayout, settings: &Settings) -> Self {
        let (habitats, temp) = (&layout.habitats, env::temp_dir());
        let in_home = HOME_CACHES.iter().copied().chain(habitats.all(|it| it.caches));
        let in_home = in_home.filter_map(|name| Some(env::home_dir()?.join(name)));
        let moved = SYSTEM_VARIABLES.iter().copied().chain(habitats.all(|it| it.cache_variables));
        let moved = moved.filter_map(env::var_os).map(PathBuf::from);
        let shared = SYSTEM_FOLDERS.iter().map(PathBuf::from).chain([temp.clone()]).chain(in_home).chain(moved);
        let shared = shared.filter_map(|folder| folder.real().ok());
        let mut writable: Vec<PathBuf> = shared.flat_map(|folder| sparing(&layout.repository, folder)).collect();

        let own_temp = temp.real().ok().filter(|temp| layout.repository.starts_with(temp)).map(|temp| {
            let name = format!("regraft-tmp-{}", Hash::of(layout.cache.as_os_str().as_encoded_bytes()).short(12));
            if temp == layout.repository { layout.scratch().join("tmp") } else { temp.join(name) }
        });
        writable.extend([layout.cache.clone(), layout.home.clone()].into_iter().chain(own_temp.clone()));
        writable.extend(settings.writable.iter().filter_map(|path| configured(&layout.real, path)));
        writable.sort();
        writable.dedup();
        Self { writable, own_temp }
    }

    pub fn allows(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.writable.binary_search_by(|known| known.as_path().cmp(above)).is_ok())
    }
}

/// As much of `folder` as holds neither the repository nor the folders beside it.
fn sparing(repository: &Path, folder: PathBuf) -> Vec<PathBuf> {
    if !repository.starts_with(&folder) {
        return vec![folder];
    }
    if repository == folder || repository.parent() == Some(&folder) {
        return Vec::new();
    }
    // Allowing a link would allow what it leads to, which may be the project.
    let entries = children(&folder).into_iter().filter(|(_, metadata)| !metadata.is_symlink());
    entries.map(|(path, _)| path).filter(|path| !repository.starts_with(path)).collect()
}

fn configured(root: &Path, path: &str) -> Option<PathBuf> {
    let full = match Path::new(path).strip_prefix("~") {
        Ok(rest) => env::home_dir()?.join(rest),
        Err(_) => root.join(path),
    };
    full.real().ok()
}
