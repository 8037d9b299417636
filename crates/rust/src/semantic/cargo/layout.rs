//! The project's packages and their crates.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use cargo_metadata::{DependencyKind, Metadata, TargetKind};
use ra_ap_syntax::Edition;
use regraft_lsp::engine_missing;
use regraft_plan::{Error, Hash, RelPath, Result, Snapshot};

use super::process::metadata;

/// One target of a package.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Crate {
    /// As code spells it, with `_` for `-`.
    pub name: String,
    pub kind: TargetKind,
    pub root: RelPath,
    /// The folder of its package.
    pub package: RelPath,
    pub required_features: Vec<String>,
    pub has_doctests: bool,
}

#[derive(Debug)]
pub(crate) struct CargoPackage {
    pub name: String,
    pub folder: RelPath,
    /// The folder to run cargo in: its workspace's, or its own if that lies above the root.
    pub workspace: RelPath,
    pub edition: Edition,
    pub features: BTreeMap<String, Vec<String>>,
    pub crates: Vec<Arc<Crate>>,
    /// The folders of the project's packages that it uses, each with the name that its code knows it by.
    pub uses: Vec<(RelPath, String)>,
    /// The folders of those that its build script uses.
    pub build_uses: Vec<RelPath>,
}

#[derive(Debug, Default)]
pub(crate) struct CargoLayout {
    pub packages: Vec<CargoPackage>,
    /// The folders whose manifest cargo cannot read, and why.
    pub broken: Vec<(RelPath, String)>,
    /// How many folders above the root the manifests reach, by a path dependency or a workspace.
    pub reach: usize,
}

impl Crate {
    /// Whether other crates can use it.
    pub fn is_library(&self) -> bool {
        use TargetKind::{Bench, Bin, CustomBuild, Example, Test};
        !matches!(self.kind, Bin | Test | Example | Bench | CustomBuild)
    }
}

impl CargoPackage {
    pub fn library(&self) -> Option<&Arc<Crate>> {
        self.crates.iter().find(|krate| krate.is_library())
    }

    /// The features that are on once `requested` are.
    pub fn enabled<'a>(&'a self, requested: impl IntoIterator<Item = &'a str>) -> BTreeSet<&'a str> {
        let (mut enabled, mut queue) = (BTreeSet::new(), Vec::from_iter(requested));
        while let Some(feature) = queue.pop() {
            let feature = feature.split('/').next().unwrap_or(feature);
            if let Some(implied) = self.features.get(feature).filter(|_| !enabled.contains(feature)) {
                enabled.insert(feature);
                queue.extend(implied.iter().map(String::as_str));
            }
        }
        enabled
    }
}

impl CargoLayout {
    /// Names all in the snapshot that the layout depends on.
    pub fn key(snapshot: &Snapshot) -> Result<Hash> {
        let mut parts = Vec::new();
        for path in snapshot.files().iter().filter(|path| is_manifest(path) || could_be_crate_root(path)) {
            parts.push(path.to_string());
            if is_manifest(path) {
                parts.extend(snapshot.file(path)?.map(|file| file.hash().to_string()));
            }
        }
        Ok(Hash::of_parts(parts))
    }

    /// Asks cargo in `root`, which holds the manifests and crate roots of `snapshot`. That writes nothing there.
    pub fn read(snapshot: &Snapshot, root: &Path, target: &Path) -> Result<Self> {
        let mut folders: Vec<RelPath> =
            snapshot.files().iter().filter(|path| is_manifest(path)).map(RelPath::parent).collect();
        folders.sort_by_key(|folder| folder.parts().count());
        let mut layout = Self::default();
        for folder in folders {
            if layout.packages.iter().any(|package| package.folder == folder) {
                continue;
            }
            match metadata(root, &folder, target, &["--no-deps"], snapshot.monitor())? {
                Ok(metadata) => layout.add(&metadata, root),
                Err(cause) => layout.broken.push((folder, cause)),
            }
        }
        layout.packages.sort_by(|a, b| a.folder.cmp(&b.folder));
        layout.packages.dedup_by(|a, b| a.folder == b.folder);
        Ok(layout)
    }

    pub fn crates(&self) -> impl Iterator<Item = &Arc<Crate>> {
        self.packages.iter().flat_map(|package| &package.crates)
    }

    /// The deepest package whose folder holds `path`.
    pub fn package_of(&self, path: &RelPath) -> Option<&CargoPackage> {
        self.packages.iter().rfind(|package| path.starts_with(&package.folder))
    }

    /// The folder of the nearest manifest above `path` with cargo's complaint, if cargo cannot read it.
    pub fn breakage(&self, path: &RelPath) -> Option<&(RelPath, String)> {
        let nearest = self.broken.iter().rfind(|(folder, _)| path.starts_with(folder));
        nearest.filter(|(folder, _)| self.package_of(path).is_none_or(|package| !package.folder.starts_with(folder)))
    }

    /// Why no package builds `path`.
    pub fn unbuilt(&self, path: &RelPath) -> Error {
        match self.breakage(path) {
            Some((_, cause)) if cause.starts_with("cannot start") => {
                engine_missing(cause, "install Rust, and put cargo on PATH")
            }
            Some((folder, cause)) => {
                let message = format!("cargo cannot read the package in {folder}: {cause}");
                Error::unproven("bad-manifest", message, "make `cargo metadata` work there")
            }
            None => {
                let message = format!("{path} is in no Cargo package");
                Error::unproven("no-manifest", message, "run Regraft on the folder that holds its Cargo.toml")
            }
        }
    }

    fn add(&mut self, metadata: &Metadata, root: &Path) {
        let dependencies = metadata.packages.iter().flat_map(|package| &package.dependencies);
        let reached = dependencies.filter_map(|dependency| dependency.path.as_ref()).chain([&metadata.workspace_root]);
        let above = |path: PathBuf| root.ancestors().position(|folder| path.starts_with(folder)).unwrap_or(0);
        self.reach = reached.map(|path| above(path.into())).fold(self.reach, usize::max);
        let workspace = RelPath::within(root, metadata.workspace_root.as_std_path());
        self.packages.extend(metadata.packages.iter().filter_map(|found| package(found, workspace.clone(), root)));
    }
}

fn package(found: &cargo_metadata::Package, workspace: Option<RelPath>, root: &Path) -> Option<CargoPackage> {
    let folder = RelPath::within(root, found.manifest_path.as_std_path())?.parent();
    let krate = |target: &cargo_metadata::Target| {
        Some(Arc::new(Crate {
            name: target.name.replace('-', "_"),
            kind: target.kind.first()?.clone(),
            root: RelPath::within(root, target.src_path.as_std_path())?,
            package: folder.clone(),
            required_features: target.required_features.clone(),
            has_doctests: target.doctest,
        }))
    };
    let used = |dependency: &cargo_metadata::Dependency| {
        let name = dependency.rename.as_ref().unwrap_or(&dependency.name).replace('-', "_");
        Some((RelPath::within(root, dependency.path.as_ref()?.as_std_path())?, name))
    };
    let for_script = found.dependencies.iter().filter(|dependency| dependency.kind == DependencyKind::Build);
    Some(CargoPackage {
        name: found.name.to_string(),
        workspace: workspace.unwrap_or_else(|| folder.clone()),
        edition: found.edition.as_str().parse().unwrap_or(Edition::LATEST),
        features: found.features.clone(),
        crates: found.targets.iter().filter_map(krate).collect(),
        uses: found.dependencies.iter().filter_map(used).collect::<BTreeSet<_>>().into_iter().collect(),
        build_uses: for_script.filter_map(used).map(|(folder, _)| folder).collect(),
        folder,
    })
}

pub(crate) fn is_manifest(path: &RelPath) -> bool {
    path.file_name() == "Cargo.toml"
}

/// Whether cargo would find a target here by convention.
fn could_be_crate_root(path: &RelPath) -> bool {
    path.extension() == "rs"
        && (matches!(path.stem(), "lib" | "main" | "build")
            || matches!(path.parent().file_name(), "bin" | "tests" | "examples" | "benches"))
}
