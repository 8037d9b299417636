//! All that is known of one snapshot without rust-analyzer, computed on first use.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};

use ra_ap_syntax::Edition;
use regraft_plan::{Hash, RelPath, Result, Snapshot, Span};

use crate::{
    semantic::{CargoLayout, CargoPackage, CompilerHost, Modules, RustModule, replies::Replies},
    syntax::{Cfg, Source},
};

pub(crate) struct Analysis {
    pub snapshot: Snapshot,
    pub layout: Arc<CargoLayout>,
    pub layout_key: Hash,
    /// Shared by the analyses of one disk.
    host: Arc<OnceLock<CompilerHost>>,
    sources: Mutex<HashMap<RelPath, Arc<Source>>>,
    modules: OnceLock<Modules>,
    pub replies: Replies,
}

impl Analysis {
    /// `sibling` is an analysis of the same disk.
    pub fn new(snapshot: &Snapshot, layout: Arc<CargoLayout>, layout_key: Hash, sibling: Option<&Self>) -> Self {
        let host = sibling.map(|sibling| Arc::clone(&sibling.host)).unwrap_or_default();
        let (sources, modules, replies) = Default::default();
        Self { snapshot: snapshot.clone(), layout, layout_key, host, sources, modules, replies }
    }

    pub fn host(&self) -> Result<&CompilerHost> {
        match self.host.get() {
            Some(known) => Ok(known),
            None => CompilerHost::ask(&self.snapshot).map(|host| self.host.get_or_init(|| host)),
        }
    }

    /// The parsed file.
    pub fn source(&self, path: &RelPath) -> Result<Arc<Source>> {
        if let Some(known) = locked(&self.sources).get(path) {
            return Ok(Arc::clone(known));
        }
        let source = Arc::new(Source::parse(path, self.snapshot.text(path)?, self.edition(path)));
        Ok(Arc::clone(locked(&self.sources).entry(path.clone()).or_insert(source)))
    }

    pub fn edition(&self, path: &RelPath) -> Edition {
        self.layout.package_of(path).map_or(Edition::Edition2021, |package| package.edition)
    }

    /// The module tree of every crate.
    pub fn modules(&self) -> Result<&Modules> {
        if let Some(known) = self.modules.get() {
            return Ok(known);
        }
        // Not within `get_or_init`: a pool thread that waits there could be handed a task that asks again.
        let modules = Modules::collect(&self.snapshot, &self.layout, &|path| self.source(path))?;
        Ok(self.modules.get_or_init(|| modules))
    }

    /// The innermost module around `span`. Of several crates that share the file, a library comes first.
    pub fn module_at(&self, span: &Span) -> Result<Option<&RustModule>> {
        Ok(self.modules()?.around(span))
    }

    /// The package that compiles the file, or else the one whose folder holds it.
    pub fn package_of(&self, path: &RelPath) -> Result<Option<&CargoPackage>> {
        let compiled = self.modules()?.of_file(path).next().map(|module| &module.krate.package);
        Ok(self.layout.package_of(compiled.unwrap_or(path)))
    }

    /// The condition under which the code at `span` is compiled.
    pub fn guard(&self, span: &Span) -> Result<Cfg> {
        let loaded: Vec<Cfg> = self.modules()?.of_file(&span.path).map(|module| module.guard.clone()).collect();
        let outer = if loaded.is_empty() { Cfg::ALWAYS } else { Cfg::any(loaded) };
        Ok(if is_rust(&span.path) { outer.and(self.source(&span.path)?.guard_at(span.start)) } else { outer })
    }

    /// The text of `span`.
    pub fn word(&self, span: &Span) -> Result<String> {
        Ok(self.snapshot.text(&span.path)?.get(span.range()).unwrap_or_default().into())
    }
}

pub(crate) fn is_rust(path: &RelPath) -> bool {
    path.extension() == "rs"
}

/// What these locks hold stays whole if a holder panics.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
