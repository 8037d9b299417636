//! The libraries of a workspace, as far as they are on this machine.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use cargo_metadata::{Metadata, MetadataCommand};
use regraft_plan::{Error, Monitor, RelPath, Result};

use super::{Mirror, offline, run};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Features {
    Default,
    All,
}

pub(crate) struct Dependencies {
    /// The most that could be resolved, up to what was wanted.
    pub resolved: Features,
    /// The features that are then on, by package name.
    pub enabled: BTreeMap<String, BTreeSet<String>>,
    /// The folders of their sources.
    pub sources: Vec<PathBuf>,
}

impl Dependencies {
    /// Fails if even the default features need a download, since rust-analyzer would then see no library at all.
    pub fn find(mirror: &Mirror, workspace: &RelPath, wanted: Features, host: &str, monitor: &Monitor) -> Result<Self> {
        let mut complaint = String::new();
        for features in [Features::All, Features::Default].into_iter().filter(|features| *features <= wanted) {
            let mut command = offline("cargo", &workspace.under(&mirror.root));
            command.args(["metadata", "--format-version=1", "--filter-platform", host]);
            command
                .args((features == Features::All).then_some("--all-features"))
                .env("CARGO_TARGET_DIR", &mirror.target);
            let parse = |json: String| MetadataCommand::parse(json).map_err(|cause| cause.to_string());
            match run(&mut command, monitor)?.and_then(parse) {
                Ok(metadata) => return Ok(Self::read(&metadata, features)),
                Err(cause) => complaint = cause,
            }
        }
        Err(Self::missing(workspace, &complaint.replace(&format!("{}/", mirror.root.display()), "")))
    }

    fn read(metadata: &Metadata, resolved: Features) -> Self {
        let libraries = metadata.packages.iter().filter(|it| !metadata.workspace_members.contains(&it.id));
        let roots = libraries.filter_map(|library| library.targets.first()?.src_path.parent());
        let nodes = metadata.resolve.iter().flat_map(|resolve| &resolve.nodes);
        let enabled = nodes
            .filter(|node| metadata.workspace_members.contains(&node.id))
            .map(|node| (metadata[&node.id].name.to_string(), node.features.iter().map(ToString::to_string).collect()));
        Self { resolved, enabled: enabled.collect(), sources: roots.map(PathBuf::from).collect() }
    }

    pub fn missing(workspace: &RelPath, complaint: &str) -> Error {
        let message = format!("cargo cannot resolve the dependencies in {workspace} offline: {}", complaint.trim());
        Error::unproven("dependencies-missing", message, format!("run `cargo fetch` in {workspace}"))
    }
}
