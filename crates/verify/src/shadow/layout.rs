//! Where the shadow lies, and how much of the project's surroundings it mirrors.

use std::{
    env, fs,
    path::{Component, Path, PathBuf},
};

use regraft_plan::Hash;

/// What tools look for in the folders above the one that they run in.
pub(super) const INHERITED_CONFIG: &[&str] = &[
    ".cargo",
    ".npmrc",
    ".python-version",
    ".tool-versions",
    "Cargo.lock",
    "Cargo.toml",
    "babel.config.js",
    "conftest.py",
    "jest.config.js",
    "node_modules",
    "package.json",
    "pyproject.toml",
    ".pytest.ini",
    "pytest.ini",
    "pytest.toml",
    "rust-toolchain",
    "rust-toolchain.toml",
    "setup.cfg",
    "tox.ini",
    "tsconfig.json",
    "vite.config.js",
    "vite.config.ts",
    "vitest.config.js",
    "vitest.config.ts",
];

pub(super) struct Layout {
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

impl Layout {
    pub fn new(real: &Path, cache: PathBuf) -> Self {
        let elsewhere = env::temp_dir().canonicalize().ok().filter(|temp| !would_leak(temp, real));
        let home = match elsewhere {
            Some(temp) if would_leak(&cache, real) => {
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
        Self { cache, real: real.into(), repository: repository.into(), top: top.into(), home, root }
    }

    /// Whether the shadow had to leave the cache, and so must not be left behind.
    pub fn is_temporary(&self) -> bool {
        !self.home.starts_with(&self.cache)
    }

    /// A mirrored real path, from `top`; the same path leads from `home` to its counterpart.
    pub fn key<'a>(&self, real: &'a Path) -> &'a Path {
        real.strip_prefix(&self.top).unwrap_or(real)
    }

    pub fn scratch(&self, name: &str) -> PathBuf {
        self.cache.join("scratch").join(name)
    }

    /// Where Python keeps bytecode when it would otherwise write into an environment inside the project.
    pub fn bytecode(&self) -> PathBuf {
        self.scratch("bytecode")
    }

    /// What the counterpart of the link at `link` must point at, so that it never leads back into the project.
    pub fn retarget(&self, link: &Path, target: &Path) -> PathBuf {
        let written = normalised(&link.with_file_name(target));
        if target.is_relative() && written.starts_with(&self.real) {
            return target.into();
        }
        let reached = fs::canonicalize(link.with_file_name(target)).unwrap_or(written);
        let mirrored = reached.starts_with(&self.real) || self.real.starts_with(&reached);
        match reached.strip_prefix(&self.top) {
            Ok(key) if mirrored => self.home.join(key),
            _ => reached,
        }
    }
}

/// Whether a shadow below `base` would see configuration that the project itself does not.
fn would_leak(base: &Path, real: &Path) -> bool {
    let mut foreign = base.ancestors().take_while(|folder| !real.starts_with(folder));
    let leaks = |folder: &Path| {
        // A home folder's cargo settings and tool versions apply wherever the project is.
        INHERITED_CONFIG
            .iter()
            .any(|name| !(name.starts_with('.') && is_personal(folder)) && folder.join(name).exists())
    };
    base.starts_with(real) || foreign.any(leaks)
}

fn holds_config(folder: &Path) -> bool {
    INHERITED_CONFIG.iter().any(|name| folder.join(name).exists())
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
