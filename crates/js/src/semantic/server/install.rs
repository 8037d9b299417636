//! Finding TypeScript's native binary, and installing the pinned one.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use regraft_lsp::{EngineFolder, engine_missing, path_from_variable, run};
use regraft_model::EngineStatus;
use regraft_plan::{Error, Monitor, RealPath, Result, Snapshot};

use super::NativeEngine;

const PINNED: &str = "7.1.2";
/// npm checks each download against the hash in the lock file, and fails on another.
const PINS: [(&str, &str); 2] = [
    ("package.json", include_str!("../../../engine/package.json")),
    ("package-lock.json", include_str!("../../../engine/package-lock.json")),
];
const VARIABLE: &str = "REGRAFT_TYPESCRIPT";
const HINT: &str = "regraft engines install typescript";

impl NativeEngine {
    /// The binary: the one that the variable names, else the cache's, else the project's own.
    pub fn require(&self, snapshot: &Snapshot) -> Result<PathBuf> {
        if let Some(given) = path_from_variable(VARIABLE) {
            let found = given.real().ok().and_then(|real| if real.is_dir() { binary_of(&real) } else { native(real) });
            return found.ok_or_else(|| {
                let message = format!("{VARIABLE} names {}, which is not TypeScript 7", given.display());
                engine_missing(message, format!("correct or unset {VARIABLE}, or run `{HINT}`"))
            });
        }
        let folders = std::iter::once(self.home()).chain(snapshot.root().ancestors().map(Path::to_path_buf));
        let mut packages = folders.filter_map(|folder| folder.join("node_modules/typescript").real().ok());
        let found = packages.find_map(|package| binary_of(&package));
        found.ok_or_else(|| engine_missing("this needs TypeScript 7, which is not installed", HINT))
    }

    /// The declarations of JavaScript's built-ins, which lie beside the binary.
    pub fn standard_library(&self, snapshot: &Snapshot) -> Vec<PathBuf> {
        let folder = self.require(snapshot).ok().and_then(|binary| fs::read_dir(binary.parent()?).ok());
        folder.into_iter().flatten().flatten().map(|entry| entry.path()).collect()
    }

    pub fn status(&self, snapshot: &Snapshot) -> EngineStatus {
        let (version, detail) = match self.require(snapshot) {
            Ok(binary) => (version_of(&binary, snapshot.monitor()), binary.display().to_string()),
            Err(error) => (None, error.hint),
        };
        EngineStatus { name: "typescript".into(), version, detail }
    }

    pub fn install(&self, monitor: &Monitor) -> Result<()> {
        let installation = EngineFolder::begin(&self.home())?;
        let (home, modules) = (&installation.home, installation.home.join("node_modules"));
        let works = || binary_of(&modules.join("typescript")).and_then(|binary| version_of(&binary, monitor)).is_some();
        if works() {
            return Ok(());
        }
        monitor.step(format!("Installing TypeScript {PINNED} with npm"));
        let mut npm = Command::new(which::which("npm").map_err(|_| {
            let hint = format!("install Node.js, or set {VARIABLE} to TypeScript 7's binary");
            engine_missing("TypeScript is installed with npm, which is not on the PATH", hint)
        })?);
        for (name, text) in PINS {
            fs::write(home.join(name), text).map_err(|cause| Error::io("write", home.join(name), &cause))?;
        }
        let downloads = home.join("downloads");
        npm.args(["ci", "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--include=optional"]);
        npm.arg("--prefix").arg(home).arg("--cache").arg(&downloads).current_dir(home);
        let outcome = run(&mut npm, monitor);
        let _ = fs::remove_dir_all(downloads);
        if matches!(outcome, Ok(Ok(_))) && works() {
            return Ok(());
        }
        // The binary may be there without the declarations that it needs.
        let _ = fs::remove_dir_all(&modules);
        let (Ok(said) | Err(said)) = outcome?;
        let message = format!("npm did not install typescript@{PINNED}: {said}");
        Err(Error::failed("install-failed", message, "check that npm can reach its registry, then try again"))
    }

    fn home(&self) -> PathBuf {
        self.cache.join(format!("typescript-{PINNED}"))
    }
}

/// A file that was named is the binary itself, or the script in the package's `bin` that starts it.
fn native(file: PathBuf) -> Option<PathBuf> {
    let package = file.parent().filter(|folder| folder.ends_with("bin")).and_then(Path::parent);
    package.and_then(binary_of).or(Some(file))
}

/// The binary that belongs to the npm package at `package`. Versions before 7 have none.
fn binary_of(package: &Path) -> Option<PathBuf> {
    let os = match env::consts::OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    let arch = match env::consts::ARCH {
        "x86_64" => "x64",
        "aarch64" => "arm64",
        other => other,
    };
    let platform = format!("@typescript/typescript-{os}-{arch}");
    let folders = [package.join("node_modules").join(&platform), package.parent()?.join(&platform), package.into()];
    folders
        .into_iter()
        .map(|folder| folder.join(format!("lib/tsc{}", env::consts::EXE_SUFFIX)))
        .find(|binary| binary.is_file())
}

fn version_of(binary: &Path, monitor: &Monitor) -> Option<String> {
    Some(run(Command::new(binary).arg("--version"), monitor).ok()?.ok()?.strip_prefix("Version ")?.into())
}
