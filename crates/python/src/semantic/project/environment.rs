//! Finding a package's environment, without starting Python.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use regraft_plan::{Error, Hash, RealPath, RelPath, Result};
use ruff_db::system::{OsSystem, SystemPath, SystemPathBuf};
use ruff_python_ast::PythonVersion;
use ty_site_packages::{PythonEnvironment, SysPrefixPathOrigin};

use super::PythonSettings;

/// Empty where no Python is installed; the standard library is then known from ty's own stubs.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct VirtualEnvironment {
    pub interpreter: Option<PathBuf>,
    pub version: Option<PythonVersion>,
    pub site_packages: Vec<SystemPathBuf>,
    /// The folders that `.pth` files put on the import path.
    pub editable_roots: Vec<PathBuf>,
}

impl VirtualEnvironment {
    pub(super) fn find(root: &Path, folder: &RelPath, settings: &PythonSettings) -> Result<Self> {
        let own = settings.package_environments.iter().filter(|(package, _)| folder.starts_with(package));
        let own = own.max_by_key(|(package, _)| package.as_str().len()).map(|(_, path)| path);
        if let Some(path) = own.or(settings.environment.as_ref()) {
            return Self::at(path).ok_or_else(|| {
                let message = format!("there is no Python environment at {}", path.display());
                Error::invalid("bad-environment", message, "create it, or correct `python.environment` in regraft.toml")
            });
        }
        let variable = |name: &str| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        // Conda's base environment is active in every shell, so it says nothing of this project.
        let in_base = env::var_os("CONDA_DEFAULT_ENV").is_some_and(|name| name == "base");
        let active = variable("VIRTUAL_ENV").into_iter().chain(variable("CONDA_PREFIX").filter(|_| !in_base));
        let names = [".venv".into(), "venv".into()].into_iter().chain(variable("UV_PROJECT_ENVIRONMENT"));
        let names: Vec<PathBuf> = names.collect();
        let folders = [folder.clone()].into_iter().chain(folder.ancestors());
        let local = folders.flat_map(|folder| names.iter().map(move |name| folder.under(root).join(name)));
        let projects = [folder.clone()].into_iter().chain(folder.ancestors()).map(|folder| folder.under(root));
        let poetry = projects.filter(|it| it.join("pyproject.toml").is_file()).filter_map(|it| poetry_environment(&it));
        let on_path = ["python3", "python"].into_iter().filter_map(|name| which::which(name).ok());
        Ok(active.chain(local).chain(poetry).chain(on_path).find_map(|path| Self::at(&path)).unwrap_or_default())
    }

    /// `path` is an environment's folder or its interpreter.
    fn at(path: &Path) -> Option<Self> {
        let candidates = ["bin/python", "bin/python3", "Scripts/python.exe", "python.exe"].map(|name| path.join(name));
        let interpreter = [path.to_path_buf()].into_iter().chain(candidates).find(|path| path.is_file())?;
        let Some(path) = SystemPath::from_std_path(path).filter(|path| path.is_absolute()) else {
            return Some(Self { interpreter: Some(interpreter), ..Self::default() });
        };
        let system = OsSystem::new(path);
        let found = PythonEnvironment::new(path, SysPrefixPathOrigin::PythonCliFlag, &system).ok();
        let site_packages = found.as_ref().and_then(|found| found.site_packages_paths(&system).ok());
        let recorded = found.as_ref().and_then(|found| found.python_version_from_metadata().cloned());
        let version = recorded.or_else(|| site_packages.as_ref()?.python_version_from_layout());
        let site_packages = site_packages.map(|paths| paths.into_vec()).unwrap_or_default();
        Some(Self {
            interpreter: Some(interpreter),
            version: version.map(|found| found.version),
            editable_roots: site_packages.iter().flat_map(|folder| editable_roots(folder.as_std_path())).collect(),
            site_packages,
        })
    }
}

fn editable_roots(site_packages: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(site_packages).into_iter().flatten().flatten().map(|entry| entry.path());
    let lists = entries.filter(|path| path.extension().is_some_and(|extension| extension == "pth"));
    let lists: Vec<String> = lists.filter_map(|path| fs::read_to_string(path).ok()).collect();
    let lines = lists.iter().flat_map(|list| list.lines());
    let mut roots: Vec<PathBuf> = lines.filter_map(|line| site_packages.join(line.trim()).real().ok()).collect();
    roots.sort();
    roots
}

/// Poetry names an environment `NAME-HASH-pyX.Y`, where the hash is of the project's folder. The name is not needed
/// to find it, and a project that is no package has none.
fn poetry_environment(folder: &Path) -> Option<PathBuf> {
    const BASE64: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    let hash = Hash::of(folder.to_str()?);
    let bits = hash.as_ref().iter().take(6).fold(0, |bits, byte| bits << 8 | u64::from(*byte));
    let digits: String = (0..8).rev().map(|digit| char::from(BASE64[(bits >> (6 * digit) & 63) as usize])).collect();
    let mark = format!("-{digits}-py");

    let under = |variable: &str, tail: &str| env::var_os(variable).map(|folder| Path::new(&folder).join(tail));
    let homes = [
        under("POETRY_VIRTUALENVS_PATH", ""),
        configured_poetry_home(&folder.join("poetry.toml")),
        under("POETRY_CONFIG_DIR", "config.toml").and_then(|file| configured_poetry_home(&file)),
        under("XDG_CONFIG_HOME", "pypoetry/config.toml").and_then(|file| configured_poetry_home(&file)),
        under("HOME", ".config/pypoetry/config.toml").and_then(|file| configured_poetry_home(&file)),
        under("POETRY_CACHE_DIR", "virtualenvs"),
        under("XDG_CACHE_HOME", "pypoetry/virtualenvs"),
        under("HOME", ".cache/pypoetry/virtualenvs"),
        under("HOME", "Library/Caches/pypoetry/virtualenvs"),
        under("LOCALAPPDATA", "pypoetry/Cache/virtualenvs"),
    ];
    let entries = homes.into_iter().flatten().filter_map(|home| fs::read_dir(home).ok()).flatten().flatten();
    entries.filter(|entry| entry.file_name().to_string_lossy().contains(&mark)).map(|entry| entry.path()).max()
}

/// Where one of Poetry's files of settings has the environments kept.
fn configured_poetry_home(file: &Path) -> Option<PathBuf> {
    let settings: toml::Table = fs::read_to_string(file).ok()?.parse().ok()?;
    let in_cache = || Some(Path::new(settings.get("cache-dir")?.as_str()?).join("virtualenvs"));
    let named = settings.get("virtualenvs").and_then(|table| table.get("path")?.as_str());
    named.map(PathBuf::from).or_else(in_cache)
}
