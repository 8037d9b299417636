//! What stays warm between the snapshots of one project.

use std::{
    collections::{BTreeSet, HashMap, VecDeque},
    path::PathBuf,
    sync::{Arc, Mutex, OnceLock},
};

use cargo_metadata::TargetKind;
use regraft_plan::{Hash, RelPath, Result, Snapshot};

use crate::{
    analysis::{Analysis, is_rust, locked},
    cargo::{Crate, Dependencies, Features, Layout, Mirror},
    engine::{Analyzer, Engine, Host, Load},
    relocate::Traits,
};

/// A command looks at the tree before, after, and between the steps of a recipe.
const KEPT_ANALYSES: usize = 4;

/// The Rust [`Language`](regraft_code::Language), for one project.
pub struct Rust {
    pub(crate) engines: PathBuf,
    cache: PathBuf,
    host: OnceLock<Host>,
    analyses: Mutex<VecDeque<Arc<Analysis>>>,
    warm: Mutex<Warm>,
    /// The traits of each library that a move has asked about, by the key of the layout and the library's name.
    pub(crate) traits: Mutex<HashMap<(Hash, String), Arc<Traits>>>,
}

/// The analyzer is declared first, so that it has ended when the mirror is free for another process.
#[derive(Default)]
struct Warm {
    analyzer: Option<Analyzer>,
    mirror: Option<Mirror>,
}

impl Rust {
    /// `engines` is the cache's folder for engines, and `cache` this project's own. Nothing starts until it is needed.
    pub fn new(engines: PathBuf, cache: PathBuf) -> Self {
        let (host, analyses, warm, traits) = Default::default();
        Self { engines, cache: cache.join("rust"), host, analyses, warm, traits }
    }

    /// The trees, packages and modules of `snapshot`.
    pub(crate) fn analysis(&self, snapshot: &Snapshot) -> Result<Arc<Analysis>> {
        let mut analyses = locked(&self.analyses);
        let (overlay, known) = (snapshot.overlay(), || analyses.iter().filter(|it| it.snapshot.shares_disk(snapshot)));
        let identical = known().find(|known| std::ptr::eq(known.snapshot.overlay(), overlay));
        if let Some(same) =
            identical.or_else(|| known().find(|it| it.snapshot.overlay().changes() == overlay.changes()))
        {
            return Ok(Arc::clone(same));
        }
        let key = Layout::key(snapshot)?;
        let is_current = |it: &&Arc<Analysis>| {
            it.layout_key == key && (it.layout.broken.is_empty() || it.snapshot.shares_disk(snapshot))
        };
        let layout = match analyses.iter().find(is_current) {
            Some(known) => Arc::clone(&known.layout),
            None => Arc::new(self.layout(snapshot)?),
        };
        analyses.truncate(KEPT_ANALYSES - 1);
        analyses.push_front(Arc::new(Analysis::new(snapshot, layout, key)));
        Ok(Arc::clone(&analyses[0]))
    }

    pub(crate) fn host(&self, snapshot: &Snapshot) -> Result<&Host> {
        match self.host.get() {
            Some(known) => Ok(known),
            None => Host::ask(snapshot).map(|host| self.host.get_or_init(|| host)),
        }
    }

    pub(crate) fn engine(&self, snapshot: &Snapshot) -> Result<Engine> {
        Engine::find(snapshot, self.host(snapshot)?, &self.engines)
    }

    /// Runs `ask` on a rust-analyzer that has loaded the workspaces of `paths` and sees the analysed snapshot.
    /// Callers take turns, so this is not to be called from a thread pool.
    pub(crate) fn with_analyzer<'a, T>(
        &self,
        analysis: &Analysis,
        paths: impl IntoIterator<Item = &'a RelPath>,
        ask: impl FnOnce(&mut Analyzer) -> Result<T>,
    ) -> Result<T> {
        self.with_features(analysis, paths, Features::Default, ask)
    }

    /// Like [`Rust::with_analyzer`], with at least these features on if their dependencies are at hand.
    pub(crate) fn with_features<'a, T>(
        &self,
        analysis: &Analysis,
        paths: impl IntoIterator<Item = &'a RelPath>,
        features: Features,
        ask: impl FnOnce(&mut Analyzer) -> Result<T>,
    ) -> Result<T> {
        let (snapshot, paths) = (&analysis.snapshot, BTreeSet::from_iter(paths));
        let mut workspaces = BTreeSet::new();
        for path in &paths {
            workspaces.extend(analysis.package_of(path)?.map(|package| package.workspace.clone()));
        }
        if workspaces.is_empty() {
            return Err(analysis.layout.unbuilt(paths.first().copied().unwrap_or(&RelPath::root())));
        }
        let mut load = Load { layout: analysis.layout_key, workspaces, features };
        let warm = &mut *locked(&self.warm);
        // It is put back only after a success, so one that failed is ended.
        let running = warm.analyzer.take();
        let mirror = self.mirror(&mut warm.mirror, snapshot)?;
        mirror.sync(snapshot, analysis.layout.reach)?;
        let mut analyzer = match running.map(|it| kept(it, analysis, &mut load)).transpose()?.flatten() {
            Some(analyzer) => analyzer,
            None => Analyzer::start(&self.engine(snapshot)?, self.host(snapshot)?, mirror, snapshot, load)?,
        };
        let answer = ask(&mut analyzer)?;
        warm.analyzer = Some(analyzer);
        Ok(answer)
    }

    /// The source folders of the libraries that `workspace` uses.
    pub(crate) fn library_folders(&self, analysis: &Analysis, workspace: &RelPath) -> Result<Vec<PathBuf>> {
        let (snapshot, warm) = (&analysis.snapshot, &mut *locked(&self.warm));
        let mirror = self.mirror(&mut warm.mirror, snapshot)?;
        mirror.sync(snapshot, analysis.layout.reach)?;
        let triple = &self.host(snapshot)?.triple;
        Ok(Dependencies::find(mirror, workspace, Features::All, triple, snapshot.monitor())?.sources)
    }

    fn layout(&self, snapshot: &Snapshot) -> Result<Layout> {
        let (disk, target) = (snapshot.on_disk(), self.cache.join("metadata"));
        if snapshot.overlay().is_empty() || Layout::key(snapshot)? == Layout::key(&disk)? {
            return Layout::read(&disk, disk.root(), &target);
        }
        let reach = Layout::read(&disk, disk.root(), &target)?.reach;
        let warm = &mut *locked(&self.warm);
        let mirror = self.mirror(&mut warm.mirror, snapshot)?;
        mirror.sync(snapshot, reach)?;
        Layout::read(snapshot, &mirror.root, &target)
    }

    fn mirror<'a>(&self, slot: &'a mut Option<Mirror>, snapshot: &Snapshot) -> Result<&'a mut Mirror> {
        // The cache may be deleted at any time.
        let mirror = slot.take().filter(|mirror| mirror.root.is_dir());
        Ok(slot.insert(mirror.map_or_else(|| Mirror::claim(&self.cache, snapshot.root()), Ok)?))
    }
}

/// The running analyzer brought in step, unless what it loaded is out of date. Its successor then also loads
/// all that it had, so that two questions cannot make each other restart it.
fn kept(mut analyzer: Analyzer, analysis: &Analysis, load: &mut Load) -> Result<Option<Analyzer>> {
    if analyzer.load.layout != load.layout {
        return Ok(None);
    }
    if !load.workspaces.is_subset(&analyzer.load.workspaces) || load.features > analyzer.load.features {
        load.workspaces.append(&mut analyzer.load.workspaces);
        load.features = load.features.max(analyzer.load.features);
        return Ok(None);
    }
    for path in analyzer.server.sync(&analysis.snapshot)? {
        let is_macro = |krate: &Arc<Crate>| krate.kind == TargetKind::ProcMacro;
        let was_built = matches!(path.file_name(), "Cargo.lock" | "build.rs" | "config.toml")
            || analysis.layout.package_of(&path).is_some_and(|package| package.crates.iter().any(is_macro));
        if was_built || is_rust(&path) && analysis.snapshot.try_text(&path)?.is_none() {
            return Ok(None);
        }
        // It would read the file by itself too, but might answer first.
        if is_rust(&path) {
            analyzer.server.open(&path)?;
        }
    }
    analyzer.settle()?;
    Ok(Some(analyzer))
}
