//! Where the shadow lies, and how much of the project's surroundings it mirrors.

use std::{
    env,
    path::{Component, Path, PathBuf},
};

use regraft_plan::{Hash, RealPath};

use crate::habitats::Habitats;

/// What a version manager of any language looks for above the folder that it runs in.
const TOOL_VERSIONS: &str = ".tool-versions";

pub(super) struct ShadowLayout {
    pub habitats: Habitats,
    pub cache: PathBuf,
    /// The project root.
    pub real: PathBuf,
    /// The top of the repository that holds the root, or the root itself.
    pub repository: PathBuf,
    /// The highest real folder that is mirrored.
    pub top: PathBuf,
    /// The counterpart of `top`.
    pub home: PathBuf,
    /// The counterpart of `real`.
    pub root: PathBuf,
}

impl ShadowLayout {
    pub fn new(real: &Path, cache: PathBuf, habitats: Habitats) -> Self {
        let holds_config = |folder: &Path| inherited_config(&habitats).any(|name| folder.join(name).exists());
        let elsewhere = env::temp_dir().real().ok().filter(|temp| !would_leak(&habitats, temp, real));
        let home = match elsewhere {
            Some(temp) if would_leak(&habitats, &cache, real) => {
                temp.join(format!("regraft-{}", Hash::of(cache.as_os_str().as_encoded_bytes()).short(16)))
            }
            _ => cache.join("shadow"),
        };
        let mut own = real.ancestors().take_while(|folder| !is_personal(folder));
        let repository = own.find(|folder| folder.join(".git").exists()).unwrap_or(real);
        let unshared = real.ancestors().skip(1).take_while(|folder| !home.starts_with(folder) && !is_personal(folder));
        let configured = unshared.filter(|folder| holds_config(folder)).last();
        let candidates = [real.parent(), Some(repository), configured].into_iter().flatten();
        let top = candidates.min_by_key(|folder| folder.as_os_str().len()).unwrap_or(real);
        let root = home.join(real.strip_prefix(top).unwrap_or(real));
        Self { habitats, cache, real: real.into(), repository: repository.into(), top: top.into(), home, root }
    }

    /// Whether the shadow had to leave the cache, and so must not be left behind.
    pub fn is_temporary(&self) -> bool {
        !self.home.starts_with(&self.cache)
    }

    /// A mirrored real path, from `top`; the same path leads from `home` to its counterpart.
    pub fn key<'a>(&self, real: &'a Path) -> &'a Path {
        real.strip_prefix(&self.top).unwrap_or(real)
    }

    /// Holds the folders that stay warm between runs.
    pub fn scratch(&self) -> PathBuf {
        self.cache.join("scratch")
    }

    /// What the counterpart of the link at `link` must point at, so that it never leads back into the project.
    pub fn retarget(&self, link: &Path, target: &Path) -> PathBuf {
        let written = normalised(&link.with_file_name(target));
        if target.is_relative() && written.starts_with(&self.real) {
            return target.into();
        }
        let reached = link.with_file_name(target).real().unwrap_or(written);
        let mirrored = reached.starts_with(&self.real) || self.real.starts_with(&reached);
        match reached.strip_prefix(&self.top) {
            Ok(key) if mirrored => self.home.join(key),
            _ => reached,
        }
    }
}

/// Whether a shadow below `base` would see configuration that the project itself does not.
fn would_leak(habitats: &Habitats, base: &Path, real: &Path) -> bool {
    let mut foreign = base.ancestors().take_while(|folder| !real.starts_with(folder));
    let leaks = |folder: &Path| {
        // A home folder's hidden settings apply wherever the project is.
        inherited_config(habitats)
            .any(|name| !(name.starts_with('.') && is_personal(folder)) && folder.join(name).exists())
    };
    base.starts_with(real) || foreign.any(leaks)
}

/// What tools look for in the folders above the one that they run in.
pub(super) fn inherited_config(habitats: &Habitats) -> impl Iterator<Item = &'static str> {
    habitats.all(|it| it.inherited_config).chain([TOOL_VERSIONS])
}

/// The user's home folder, or one above it.
fn is_personal(folder: &Path) -> bool {
    env::home_dir().is_some_and(|home| home.starts_with(folder))
}

fn normalised(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut path, part| {
        match part {
            Component::ParentDir => drop(path.pop()),
            part => path.push(part),
        }
        path
    })
}
