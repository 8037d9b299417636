//! What rust-analyzer reads once, when it starts.

use std::{collections::BTreeSet, sync::Arc};

use cargo_metadata::TargetKind;
use regraft_lsp::{Inputs, Unlisted};
use regraft_plan::{Hash, RelPath, Result};

use crate::semantic::{
    Analysis, CargoLayout, CompilerHost, Crate, Dependencies, Features, Mirror, RustModule, is_rust,
};

/// What an analyzer is asked to load.
pub(crate) struct Load {
    /// The key of the layout.
    pub layout: Hash,
    pub workspaces: BTreeSet<RelPath>,
    /// All of them bring in more libraries, which take time to read.
    pub features: Features,
    /// The one crate that is enough, without any library.
    pub alone: Option<Arc<Crate>>,
}

impl Load {
    /// The workspaces of `paths`.
    pub fn of<'a>(
        analysis: &Analysis,
        paths: impl IntoIterator<Item = &'a RelPath>,
        features: Features,
    ) -> Result<Self> {
        let (paths, mut workspaces) = (BTreeSet::from_iter(paths), BTreeSet::new());
        for path in &paths {
            workspaces.extend(analysis.package_of(path)?.map(|package| package.workspace.clone()));
        }
        if workspaces.is_empty() {
            return Err(analysis.layout.unbuilt(paths.first().copied().unwrap_or(&RelPath::root())));
        }
        Ok(Self { layout: analysis.layout_key, workspaces, features, alone: None })
    }
}

/// All that it depends on besides the project's listed files.
#[derive(PartialEq)]
pub(super) struct EngineSurroundings {
    host: CompilerHost,
    /// The most that every workspace could resolve.
    pub features: Features,
    pub dependencies: Vec<Dependencies>,
    unlisted: Unlisted,
}

impl EngineSurroundings {
    /// A workspace whose dependencies are missing, such as a fuzzer's, is left out, unless that goes for all.
    pub fn find(analysis: &Analysis, mirror: &Mirror, load: &Load) -> Result<Self> {
        let (host, snapshot) = (analysis.host()?.clone(), &analysis.snapshot);
        let resolve = |features| -> Result<Vec<Dependencies>> {
            let find = |workspace| Dependencies::find(mirror, workspace, features, &host.triple, snapshot.monitor());
            let (found, missing): (Vec<_>, Vec<_>) = load.workspaces.iter().map(find).partition(Result::is_ok);
            if found.is_empty() { missing } else { found }.into_iter().collect()
        };
        let mut dependencies = resolve(load.features)?;
        let features = dependencies.iter().map(|it| it.resolved).min().unwrap_or(Features::Default);
        if dependencies.iter().any(|it| it.resolved != features) {
            dependencies = resolve(features)?;
        }
        let beside = dependencies.iter().flat_map(|it| it.beside.clone()).collect();
        let unlisted = Unlisted::take(snapshot, &Inputs { extensions: &["rs"], manifest: "Cargo.toml", beside });
        Ok(Self { host, features, dependencies, unlisted })
    }

    /// The features that are on in a package.
    pub fn enabled(&self, package: &str) -> Option<&BTreeSet<String>> {
        self.dependencies.iter().find_map(|it| it.enabled.get(package))
    }
}

/// Whether `path` may go into what a build script or a procedural macro makes.
pub(super) fn feeds_build(analysis: &Analysis, path: &RelPath) -> Result<bool> {
    let layout = &analysis.layout;
    let is_script = |krate: &Crate| krate.kind == TargetKind::CustomBuild;
    let is_in_script = |module: &RustModule| is_script(&module.krate);
    // A script can read any file, but hardly reads prose or what is compiled anyway.
    let mut modules = analysis.modules()?.of_file(path).peekable();
    let is_uncompiled = modules.peek().is_none() && path.extension() != "md";
    Ok(path.parent().file_name() == ".cargo"
        || modules.any(is_in_script)
        || is_uncompiled && layout.crates().any(|krate| is_script(krate))
        || is_rust(path) && layout.package_of(path).is_some_and(|it| run_by_compiler(layout).contains(&it.folder)))
}

/// The folders of procedural macros and build dependencies, and of the packages that those use.
fn run_by_compiler(layout: &CargoLayout) -> BTreeSet<&RelPath> {
    let macros = layout.crates().filter(|krate| krate.kind == TargetKind::ProcMacro).map(|krate| &krate.package);
    let mut waiting: Vec<&RelPath> = macros.chain(layout.packages.iter().flat_map(|it| &it.build_uses)).collect();
    let mut found = BTreeSet::new();
    while let Some(folder) = waiting.pop() {
        if let Some(package) = layout.package_of(folder).filter(|_| found.insert(folder)) {
            waiting.extend(package.uses.iter().map(|(used, _)| used));
        }
    }
    found
}
