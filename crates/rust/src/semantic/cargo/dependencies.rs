//! The libraries of a workspace, as far as they are on this machine.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use cargo_metadata::Metadata;
use regraft_plan::{Error, Monitor, RealPath, RelPath, Result};

use super::{Mirror, process::metadata};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Features {
    Default,
    All,
}

#[derive(PartialEq)]
pub(crate) struct Dependencies {
    /// The most that could be resolved, up to what was wanted.
    pub resolved: Features,
    /// The features that are then on, by package name.
    pub enabled: BTreeMap<String, BTreeSet<String>>,
    /// The folders of their sources.
    pub sources: Vec<PathBuf>,
    /// The real folders of the packages that are used by their path and lie outside the root.
    pub beside: Vec<PathBuf>,
}

impl Dependencies {
    /// Fails if even the default features need a download, since rust-analyzer would then see no library at all.
    pub fn find(mirror: &Mirror, workspace: &RelPath, wanted: Features, host: &str, monitor: &Monitor) -> Result<Self> {
        let mut complaint = String::new();
        for features in [Features::All, Features::Default].into_iter().filter(|features| *features <= wanted) {
            let mut flags = vec!["--filter-platform", host];
            flags.extend((features == Features::All).then_some("--all-features"));
            match metadata(&mirror.root, workspace, &mirror.target, &flags, monitor)? {
                Ok(metadata) => return Ok(Self::read(&metadata, features, mirror)),
                Err(cause) => complaint = cause,
            }
        }
        Err(Self::missing(workspace, &complaint))
    }

    fn read(metadata: &Metadata, resolved: Features, mirror: &Mirror) -> Self {
        let libraries = metadata.packages.iter().filter(|it| !metadata.workspace_members.contains(&it.id));
        let roots = libraries.filter_map(|library| library.targets.first()?.src_path.parent());
        let nodes = metadata.resolve.iter().flat_map(|resolve| &resolve.nodes);
        let enabled = nodes
            .filter(|node| metadata.workspace_members.contains(&node.id))
            .map(|node| (metadata[&node.id].name.to_string(), node.features.iter().map(ToString::to_string).collect()));
        let by_path = metadata.packages.iter().filter(|it| it.source.is_none()).map(|it| &it.manifest_path);
        let outside = by_path.filter(|manifest| !manifest.starts_with(&mirror.root));
        let beside =
            outside.filter_map(|manifest| Some(manifest.as_std_path().real().ok()?.parent()?.into())).collect();
        Self { resolved, enabled: enabled.collect(), sources: roots.map(PathBuf::from).collect(), beside }
    }

    pub fn missing(workspace: &RelPath, complaint: &str) -> Error {
        let message = format!("cargo cannot resolve the dependencies in {workspace} offline: {}", complaint.trim());
        Error::unproven("dependencies-missing", message, format!("run `cargo fetch` in {workspace}"))
    }
}
