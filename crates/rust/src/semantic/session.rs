//! What stays warm between the snapshots of one project.

use std::{
    collections::VecDeque,
    path::PathBuf,
    sync::{Arc, Mutex},
};

use ra_ap_syntax::Edition;
use regraft_lsp::is_sound_after;
use regraft_plan::{RelPath, Result, Snapshot};

use super::{Analysis, Analyzer, AnalyzerEngine, CargoLayout, Crate, Features, Load, Mirror, locked};
use crate::syntax::Source;

/// A command looks at the tree before, after, and between the steps of a recipe.
const KEPT_ANALYSES: usize = 4;

/// The Rust [`Language`](regraft_model::Language), for one project.
pub struct Rust {
    pub(crate) engines: PathBuf,
    cache: PathBuf,
    analyses: Mutex<VecDeque<Arc<Analysis>>>,
    warm: Mutex<WarmAnalyzer>,
    /// The file that was last parsed without an analysis.
    parsed: Mutex<Option<Arc<Source>>>,
}

/// The analyzer is declared first, so that it has ended when the mirror is free for another process.
#[derive(Default)]
struct WarmAnalyzer {
    analyzer: Option<Analyzer>,
    mirror: Option<Mirror>,
}

impl Rust {
    /// `engines` is the cache's folder for engines, and `cache` this project's own. Nothing starts until it is needed.
    pub fn new(engines: PathBuf, cache: PathBuf) -> Self {
        let (analyses, warm, parsed) = Default::default();
        Self { engines, cache: cache.join("rust"), analyses, warm, parsed }
    }

    /// One file's tree, for work that needs no cargo. Between editions only keywords differ, and an old edition's
    /// names stay names in the tree of 2021 unless they are `async`, `await` or `try`.
    pub(crate) fn parsed(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Arc<Source>> {
        let (text, mut last) = (snapshot.text(path)?, locked(&self.parsed));
        let known = last.take().filter(|it| it.path == *path && it.text.as_str() == text.as_str());
        let source = known.unwrap_or_else(|| Arc::new(Source::parse(path, text, Edition::Edition2021)));
        Ok(Arc::clone(last.insert(source)))
    }

    /// The trees, packages and modules of `snapshot`.
    pub(crate) fn analysis(&self, snapshot: &Snapshot) -> Result<Arc<Analysis>> {
        let mut analyses = locked(&self.analyses);
        // The toolchain, the libraries and manifests above the root may change between two looks at the disk.
        let siblings: Vec<_> = analyses.iter().filter(|it| it.snapshot.shares_disk(snapshot)).cloned().collect();
        let overlay = snapshot.overlay();
        let identical = siblings.iter().find(|it| std::ptr::eq(it.snapshot.overlay(), overlay));
        let equal = || siblings.iter().find(|it| it.snapshot.overlay().changes() == overlay.changes());
        if let Some(same) = identical.or_else(equal) {
            return Ok(Arc::clone(same));
        }
        let key = CargoLayout::key(snapshot)?;
        let layout = match siblings.iter().find(|it| it.layout_key == key) {
            Some(known) => Arc::clone(&known.layout),
            None => Arc::new(self.layout(snapshot)?),
        };
        analyses.truncate(KEPT_ANALYSES - 1);
        analyses.push_front(Arc::new(Analysis::new(snapshot, layout, key, siblings.first().map(Arc::as_ref))));
        Ok(Arc::clone(&analyses[0]))
    }

    /// Runs `ask` on a rust-analyzer that has loaded the workspaces of `paths` and sees the analysed snapshot, with
    /// at least `features` on if their dependencies are at hand.
    /// Callers take turns, so this is not to be called from a thread pool.
    pub(crate) fn with_analyzer<'a, T>(
        &self,
        analysis: &Analysis,
        paths: impl IntoIterator<Item = &'a RelPath>,
        features: Features,
        ask: impl FnOnce(&mut Analyzer) -> Result<T>,
    ) -> Result<T> {
        self.with_load(analysis, Load::of(analysis, paths, features)?, ask)
    }

    /// The same on one that may have loaded nothing but `krate`, and so knows no library.
    pub(crate) fn with_crate<T>(
        &self,
        analysis: &Analysis,
        krate: &Arc<Crate>,
        ask: impl FnOnce(&mut Analyzer) -> Result<T>,
    ) -> Result<T> {
        let load = Load { alone: Some(Arc::clone(krate)), ..Load::of(analysis, [&krate.root], Features::Default)? };
        self.with_load(analysis, load, ask)
    }

    /// Whether the running rust-analyzer has loaded a whole workspace.
    pub(crate) fn has_workspace(&self) -> bool {
        locked(&self.warm).analyzer.as_ref().is_some_and(Analyzer::has_workspace)
    }

    fn with_load<T>(
        &self,
        analysis: &Analysis,
        mut load: Load,
        ask: impl FnOnce(&mut Analyzer) -> Result<T>,
    ) -> Result<T> {
        let snapshot = &analysis.snapshot;
        let warm = &mut *locked(&self.warm);
        let mut running = warm.analyzer.take().filter(|_| warm.mirror.as_ref().is_some_and(Mirror::exists));
        let answer = self.mirror(&mut warm.mirror, snapshot, analysis.layout.reach).and_then(|mirror| {
            let is_in_step =
                running.as_mut().map_or(Ok(false), |analyzer| analyzer.update(mirror, analysis, &mut load))?;
            ask(match running.take().filter(|_| is_in_step) {
                Some(analyzer) => running.insert(analyzer),
                None => {
                    let engine = AnalyzerEngine::find(snapshot, analysis.host()?, &self.engines)?;
                    running.insert(Analyzer::start(engine, mirror, analysis, load)?)
                }
            })
        });
        warm.analyzer = running.filter(|_| is_sound_after(&answer));
        answer
    }

    fn layout(&self, snapshot: &Snapshot) -> Result<CargoLayout> {
        let (disk, target) = (snapshot.saved(), self.cache.join("metadata"));
        if snapshot.overlay().is_empty() || CargoLayout::key(snapshot)? == CargoLayout::key(&disk)? {
            return CargoLayout::read(&disk, disk.root(), &target);
        }
        let reach = CargoLayout::read(&disk, disk.root(), &target)?.reach;
        let warm = &mut *locked(&self.warm);
        CargoLayout::read(snapshot, &self.mirror(&mut warm.mirror, snapshot, reach)?.root, &target)
    }

    /// The mirror, holding `snapshot`.
    fn mirror<'a>(&self, slot: &'a mut Option<Mirror>, snapshot: &Snapshot, reach: usize) -> Result<&'a Mirror> {
        let kept = slot.take().filter(Mirror::exists);
        let mirror = slot.insert(kept.map_or_else(|| Mirror::claim(&self.cache, snapshot.root()), Ok)?);
        mirror.sync(snapshot, reach)?;
        Ok(mirror)
    }
}
