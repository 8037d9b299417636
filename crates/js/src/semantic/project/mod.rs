//! One snapshot's modules, each read and resolved once.

mod escape;
mod exports;
mod importers;
mod meaning;
mod members;
mod outline;
mod saved;
mod twins;

use std::{
    collections::HashMap,
    hash::Hash,
    path::PathBuf,
    sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError},
};

pub(crate) use escape::escapes;
use exports::Offer;
pub(crate) use exports::Reached;
pub(crate) use meaning::factories_of;
use members::JsMemberIndex;
use outline::JsOutline;
use rayon::prelude::*;
use regex::Regex;
use regraft_model::effects::Effects;
use regraft_plan::{File, RelPath, Result, Snapshot, Span, Text, pattern};
pub(crate) use saved::SavedTables;
use twins::Twins;

use crate::{
    semantic::{
        components::{ComponentNames, angular::Directives},
        modules::{GlobLoad, ModuleTable, ResolvedTarget, Resolver},
    },
    syntax::{self, Parsed, is_source},
};

/// Spares parsing the files whose every `import(..)` and `require(..)` has a plain string.
static LOADS_BY_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"import\.meta\.glob|require\.context|(?:import|require)\(\s*(?:[^"'\s]|["'][^"'\n]*["']\s*\+)"#)
});

pub(crate) struct JsProject {
    pub snapshot: Snapshot,
    pub resolver: Resolver,
    saved: Arc<SavedTables>,
    tables: JsMemo<RelPath, Arc<ModuleTable>>,
    targets: JsMemo<(RelPath, String), ResolvedTarget>,
    shared_targets: JsMemo<ResolveRequest, ResolvedTarget>,
    lookups: JsMemo<(RelPath, String), Offer>,
    twins: Twins,
    /// The files that import each file.
    import_index: OnceLock<HashMap<RelPath, Vec<RelPath>>>,
    with_escapes: OnceLock<Vec<RelPath>>,
    glob_loads: OnceLock<Vec<GlobLoad>>,
    members: OnceLock<JsMemberIndex>,
    outlines: JsMemo<RelPath, Arc<JsOutline>>,
    pub applications: JsMemo<Application, Effects>,
    /// For each module that was asked about, a place where a test replaces it.
    pub mocks: JsMemo<RelPath, Option<Span>>,
    pub(super) component_names: OnceLock<ComponentNames>,
    pub(super) directives: OnceLock<Directives>,
}

/// All that the target of a specifier depends on, so that the files which agree in it share one answer.
#[derive(Clone, PartialEq, Eq, Hash)]
struct ResolveRequest {
    folder: RelPath,
    extension: String,
    /// The file's tsconfig, unless the specifier is relative.
    config: Option<PathBuf>,
    specifier: String,
}

/// One use of a function, a class or another value of the project, by which its effects are kept.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Application {
    /// The value, or the name token of its definition.
    pub place: Span,
    pub way: Way,
    /// Its own module uses it while that loads.
    pub is_loading: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Way {
    Call,
    Construct,
    /// Calling what a search of the text found, which may be no function at all.
    Access,
    Iterate,
    Method(String),
    /// Calling a method on an instance of the class.
    InstanceMethod(String),
}

impl JsProject {
    pub fn new(snapshot: &Snapshot, saved: Arc<SavedTables>) -> Self {
        Self {
            snapshot: snapshot.clone(),
            resolver: Resolver::new(snapshot),
            saved,
            tables: JsMemo::default(),
            targets: JsMemo::default(),
            shared_targets: JsMemo::default(),
            lookups: JsMemo::default(),
            twins: Twins::default(),
            import_index: OnceLock::new(),
            with_escapes: OnceLock::new(),
            glob_loads: OnceLock::new(),
            members: OnceLock::new(),
            outlines: JsMemo::default(),
            applications: JsMemo::default(),
            mocks: JsMemo::default(),
            component_names: OnceLock::new(),
            directives: OnceLock::new(),
        }
    }

    /// Parses `path` and lets `read` look at it. Nothing is kept, so ask everything in one call.
    pub fn parse<T>(&self, path: &RelPath, read: impl for<'a> FnOnce(&Parsed<'a>) -> T) -> Result<T> {
        self.snapshot.monitor().check()?;
        Ok(syntax::parse(path, &self.snapshot.text(path)?, read))
    }

    /// The same, with the templates that a script holds in strings.
    pub fn parse_with_templates<T>(&self, path: &RelPath, read: impl for<'a> FnOnce(&Parsed<'a>) -> T) -> Result<T> {
        self.snapshot.monitor().check()?;
        Ok(syntax::parse_with_templates(path, &self.snapshot.text(path)?, read))
    }

    /// Whether the file is a script, a component, or the template of a class of Angular.
    pub fn holds_code(&self, path: &RelPath) -> Result<bool> {
        Ok(is_source(path) || path.extension() == "html" && self.directives()?.of_template(path).next().is_some())
    }

    /// One answer for each of `spans`, which are in source files, with one parse of each file.
    pub fn each_span<T: Send>(&self, spans: &[Span], read: impl Fn(&Parsed, &Span) -> T + Sync) -> Result<Vec<T>> {
        let mut order = Vec::from_iter(0..spans.len());
        order.sort_by_key(|index| &spans[*index].path);
        let in_file = |indices: &[usize]| {
            let answers = |parsed: &Parsed| indices.iter().map(|&index| (index, read(parsed, &spans[index]))).collect();
            self.parse::<Vec<(usize, T)>>(&spans[indices[0]].path, answers)
        };
        let files = order.par_chunk_by(|a, b| spans[*a].path == spans[*b].path).map(in_file);
        let mut answers: Vec<(usize, T)> = files.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        answers.sort_by_key(|(index, _)| *index);
        Ok(answers.into_iter().map(|(_, answer)| answer).collect())
    }

    pub fn outline(&self, path: &RelPath) -> Result<Arc<JsOutline>> {
        match self.outlines.get(path) {
            Some(known) => Ok(known),
            None => self.parse(path, |parsed| self.outlines.get_or(path, || Arc::new(JsOutline::read(parsed)))),
        }
    }

    pub fn members(&self) -> &JsMemberIndex {
        self.members.get_or_init(|| JsMemberIndex::read(&self.snapshot))
    }

    /// All the code that loads files by a pattern.
    pub fn glob_loads(&self) -> Result<&[GlobLoad]> {
        let read = || {
            let paths = self
                .snapshot
                .containing_any(&["import.meta.glob", "require.context", "import(", "require("], is_source)?;
            let is_likely =
                |path: &&RelPath| self.snapshot.text(path).is_ok_and(|text| LOADS_BY_PATTERN.is_match(&text));
            Ok(paths
                .iter()
                .filter(is_likely)
                .map(|path| Ok(self.module(path)?.globs.clone()))
                .collect::<Result<Vec<_>>>()?
                .concat())
        };
        once(&self.glob_loads, read).map(Vec::as_slice)
    }

    /// The imports and exports of `path`. A file that is not text has none, and is open.
    pub fn module(&self, path: &RelPath) -> Result<Arc<ModuleTable>> {
        if let Some(known) = self.tables.get(path) {
            return Ok(known);
        }
        self.snapshot.monitor().check()?;
        self.snapshot.try_text(path)?;
        Ok(self.table(path, |text| syntax::parse(path, text, ModuleTable::read)))
    }

    /// As [`JsProject::module`], for a file that is parsed already.
    pub fn module_of(&self, parsed: &Parsed) -> Arc<ModuleTable> {
        self.table(parsed.path, |_| ModuleTable::read(parsed))
    }

    /// The table that `path` had when it held `file`, which is mostly how it is on disk.
    pub fn former_module(&self, path: &RelPath, file: &File) -> Result<Arc<ModuleTable>> {
        let read = |text: &Text| syntax::parse(path, text, ModuleTable::read);
        let disk = self.snapshot.saved();
        Ok(match disk.try_text(path)?.filter(|_| disk.file(path).is_ok_and(|it| it.as_ref() == Some(file))) {
            Some(text) => self.saved.get_or(path, text, read),
            None => Arc::new(Text::decode(&file.bytes).as_ref().map(read).unwrap_or_default()),
        })
    }

    fn table(&self, path: &RelPath, read: impl FnOnce(&Text) -> ModuleTable) -> Arc<ModuleTable> {
        self.tables.get_or(path, || match self.snapshot.try_text(path).ok().flatten() {
            None => Arc::new(ModuleTable { is_open: true, ..ModuleTable::default() }),
            Some(text) if self.snapshot.overlay().changes().contains_key(path) => Arc::new(read(&text)),
            Some(text) => self.saved.get_or(path, text, read),
        })
    }

    pub fn resolve(&self, from: &RelPath, specifier: &str) -> ResolvedTarget {
        self.targets.get_or(&(from.clone(), specifier.into()), || {
            let config = if specifier.starts_with('.') { None } else { self.resolver.config(from) };
            let request = ResolveRequest {
                folder: from.parent(),
                extension: from.extension().into(),
                config: config.map(|config| config.path().into()),
                specifier: specifier.into(),
            };
            self.shared_targets.get_or(&request, || self.resolver.resolve(from, specifier))
        })
    }

    /// The source files that hold an escape by which a name could be spelled.
    pub fn with_escapes(&self) -> Result<&[RelPath]> {
        once(&self.with_escapes, || self.snapshot.containing_any(&["\\u", "\\x"], is_source)).map(Vec::as_slice)
    }
}

/// Not within `get_or_init`: a pool thread that waits there could be handed a task that asks again.
pub(crate) fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(known) => Ok(known),
        None => make().map(|made| cell.get_or_init(|| made)),
    }
}

pub(crate) struct JsMemo<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for JsMemo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Clone + Eq + Hash, V: Clone> JsMemo<K, V> {
    pub fn get(&self, key: &K) -> Option<V> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(key).cloned()
    }

    pub fn get_or(&self, key: &K, make: impl FnOnce() -> V) -> V {
        self.get(key).unwrap_or_else(|| {
            let made = make();
            self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key.clone()).or_insert(made).clone()
        })
    }
}
