//! Putting the pinned rust-analyzer into the cache, with the user's own package tools.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use regraft_lsp::{EngineFolder, run};
use regraft_plan::{Error, Monitor, Result};

use super::pins::{self, CONDA_PACKAGES, VERSION};

pub(super) const LIBRARY: &str = "lib/rustlib/src/rust/library";

/// Written last, so that an install that was cut short is never used. It holds the toolchain's folder.
const RECEIPT: &str = "installed";
/// rustup's downloads are pinned for every system, and conda-forge's for one.
const INSTALLERS: &[&str] = match cfg!(all(target_os = "linux", target_arch = "x86_64")) {
    true => &["micromamba", "mamba", "conda", "rustup"],
    false => &["rustup"],
};

/// The folder of the pinned toolchain, if it is there.
pub(super) fn installed(engines: &Path) -> Option<PathBuf> {
    let home = home(engines);
    Some(home.join(fs::read_to_string(home.join(RECEIPT)).ok()?)).filter(|folder| folder.join(LIBRARY).is_dir())
}

pub(crate) fn install(engines: &Path, monitor: &Monitor) -> Result<()> {
    let installation = EngineFolder::begin(&home(engines))?;
    let home = &installation.home;
    if installed(engines).is_some() {
        return Ok(());
    }
    let mut complaints = Vec::new();
    for installer in INSTALLERS {
        if run(Command::new(installer).arg("--version"), monitor)?.is_err() {
            continue;
        }
        monitor.step(format!("Installing rust-analyzer {VERSION} with {installer}"));
        match attempt(installer, home, monitor)? {
            Ok(folder) => {
                let folder = folder.strip_prefix(home).unwrap_or(&folder).as_os_str().as_encoded_bytes();
                return fs::write(home.join(RECEIPT), folder).map_err(|cause| Error::io("write", home, &cause));
            }
            Err(cause) => complaints.push(format!("\n  {installer}: {}", cause.lines().last().unwrap_or_default())),
        }
    }
    let hint = "or set REGRAFT_RUST_ANALYZER and RUST_SRC_PATH to a rust-analyzer and rust-src that you have";
    Err(if complaints.is_empty() {
        let message = "no tool that could install rust-analyzer is on PATH";
        Error::unproven("no-installer", message, format!("install one of {}, {hint}", INSTALLERS.join(", ")))
    } else {
        let message = format!("rust-analyzer {VERSION} could not be installed:{}", complaints.concat());
        Error::failed("install-failed", message, format!("check the network, {hint}"))
    })
}

/// The toolchain's folder, or what the installer complained of.
fn attempt(installer: &str, home: &Path, monitor: &Monitor) -> Result<Result<PathBuf, String>> {
    let (prefix, downloads) = (home.join("toolchain"), home.join("downloads"));
    let _ = fs::remove_dir_all(&prefix);
    let (mut command, is_rustup) = (Command::new(installer), installer == "rustup");
    if is_rustup {
        command.args(["toolchain", "install", VERSION, "--profile=minimal", "--no-self-update"]);
        command.args(["--component=rust-analyzer", "--component=rust-src"]).env("RUSTUP_HOME", &prefix);
    } else {
        command.args(["create", "--yes", "--no-deps", "--override-channels", "--channel=conda-forge", "--prefix"]);
        command.arg(&prefix).args(CONDA_PACKAGES.map(|(name, build, _)| format!("{name}={VERSION}={build}")));
        // They would otherwise keep the downloads, their own files and a list of environments in the home folder.
        command.envs([
            ("CONDA_PKGS_DIRS", &downloads),
            ("MAMBA_ROOT_PREFIX", &downloads),
            ("XDG_CACHE_HOME", &downloads),
        ]);
        command.envs([("CONDA_REGISTER_ENVS", "false"), ("MAMBA_REGISTER_ENVS", "false")]);
    }
    let outcome = run(command.current_dir(home), monitor)?.and_then(|_| {
        let by_rustup = fs::read_dir(prefix.join("toolchains")).into_iter().flatten().flatten();
        let mut folders = by_rustup.map(|entry| entry.path()).chain([prefix.clone()]);
        let folder = folders.find(|folder| folder.join(LIBRARY).is_dir()).ok_or("it installed no rust-src")?;
        let is_pinned = if is_rustup { pins::hold_for_rustup(&folder) } else { pins::hold_for_conda(&folder) };
        if is_pinned { Ok(folder) } else { Err("what it downloaded does not have the pinned hashes".into()) }
    });
    let _ = fs::remove_dir_all(downloads);
    if outcome.is_err() {
        let _ = fs::remove_dir_all(prefix);
    }
    Ok(outcome)
}

fn home(engines: &Path) -> PathBuf {
    engines.join(format!("rust-{VERSION}"))
}
