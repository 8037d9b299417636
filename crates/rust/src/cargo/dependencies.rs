//! The libraries of a workspace, as far as they are on this machine.

use std::path::PathBuf;

use cargo_metadata::MetadataCommand;
use regraft_plan::{Error, Monitor, RelPath, Result};

use super::{Mirror, offline, run};

pub(crate) struct Dependencies {
    /// Whether those of every feature are there, and not only those of the default ones.
    pub all_features: bool,
    /// The folders of their sources.
    pub sources: Vec<PathBuf>,
}

impl Dependencies {
    /// Fails if even the default features need a download, since rust-analyzer would then see no library at all.
    pub fn find(mirror: &Mirror, workspace: &RelPath, host: &str, monitor: &Monitor) -> Result<Self> {
        let mut complaint = String::new();
        for all_features in [true, false] {
            let mut command = offline("cargo", &workspace.under(&mirror.root));
            command.args(["metadata", "--format-version=1", "--filter-platform", host]);
            command.args(all_features.then_some("--all-features")).env("CARGO_TARGET_DIR", &mirror.target);
            let parse = |json: String| MetadataCommand::parse(json).map_err(|cause| cause.to_string());
            match run(&mut command, monitor)?.and_then(parse) {
                Ok(metadata) => {
                    let libraries = metadata.packages.iter().filter(|it| !metadata.workspace_members.contains(&it.id));
                    let roots = libraries.filter_map(|library| library.targets.first()?.src_path.parent());
                    return Ok(Self { all_features, sources: roots.map(PathBuf::from).collect() });
                }
                Err(cause) => complaint = cause,
            }
        }
        Err(Self::missing(workspace, &complaint.replace(&format!("{}/", mirror.root.display()), "")))
    }

    pub fn missing(workspace: &RelPath, complaint: &str) -> Error {
        let message = format!("cargo cannot resolve the dependencies in {workspace} offline: {}", complaint.trim());
        Error::unproven("dependencies-missing", message, format!("run `cargo fetch` in {workspace}"))
    }
}
