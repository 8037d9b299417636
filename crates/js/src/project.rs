//! One snapshot's modules, each read and resolved once.

use std::{
    collections::{BTreeSet, HashMap},
    hash::Hash,
    sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError},
};

use rayon::prelude::*;
use regex::Regex;
use regraft_plan::{File, RelPath, Result, Snapshot, Text};

use crate::{
    modules::{Lookup, Module, Resolver, Target, manifest::Manifest},
    pattern,
    syntax::{self, Parsed, is_source, is_typed},
};

/// Matches every specifier and some other strings, at a fraction of the cost of parsing.
static SPECIFIER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?:from|import|module|(?:import|quire|wire|[mM]ock|Actual|Import|[mM]odule|resolve)(?:<[^\n]*>)?\s*\()",
        r#"(?:\s|/\*[^*]*\*/|//[^\n]*\n)*["'`][^"'`\n]+"#
    ))
});

/// The extensions of code, each with that of the declarations that may describe it.
const DECLARED: [(&str, &str); 4] = [(".js", ".d.ts"), (".jsx", ".d.ts"), (".mjs", ".d.mts"), (".cjs", ".d.cts")];

/// The entry points of packages, each with its package's folder, by the stems of the files that they could name.
/// A package may have hundreds, and resolving them all would take longer than a rename.
type Entries = HashMap<String, Vec<(RelPath, Vec<String>)>>;

pub(crate) struct Project {
    pub snapshot: Snapshot,
    pub resolver: Resolver,
    /// The tables of files that no overlay changes, shared by all views of one disk.
    unchanged: Arc<Memo<RelPath, Arc<Module>>>,
    changed: Memo<RelPath, Arc<Module>>,
    targets: Memo<(RelPath, String), Target>,
    relative_targets: Memo<(RelPath, bool, String), Target>,
    pub lookups: Memo<(RelPath, String), Lookup>,
    entries: OnceLock<Entries>,
    twins: Memo<RelPath, Vec<RelPath>>,
    importers: OnceLock<HashMap<RelPath, Vec<RelPath>>>,
}

impl Project {
    /// `sibling` is a project on the same disk, whose work is reused.
    pub fn new(snapshot: &Snapshot, sibling: Option<&Self>) -> Self {
        Self {
            snapshot: snapshot.clone(),
            resolver: Resolver::new(snapshot),
            unchanged: sibling.map(|sibling| sibling.unchanged.clone()).unwrap_or_default(),
            changed: Memo::default(),
            targets: Memo::default(),
            relative_targets: Memo::default(),
            lookups: Memo::default(),
            entries: OnceLock::new(),
            twins: Memo::default(),
            importers: OnceLock::new(),
        }
    }

    /// Parses `path` and lets `read` look at it. Nothing is kept, so ask everything in one call.
    pub fn parse<T>(&self, path: &RelPath, read: impl for<'a> FnOnce(&Parsed<'a>) -> T) -> Result<T> {
        self.snapshot.monitor().check()?;
        Ok(syntax::parse(path, &self.snapshot.text(path)?, read))
    }

    /// The imports and exports of `path`. A file that is not text has none, and is open.
    pub fn module(&self, path: &RelPath) -> Result<Arc<Module>> {
        match self.tables(path).get(path) {
            Some(known) => Ok(known),
            None if self.snapshot.try_text(path)?.is_none() => {
                Ok(Arc::new(Module { is_open: true, ..Module::default() }))
            }
            None => self.parse(path, |parsed| self.module_of(parsed)),
        }
    }

    /// As [`Project::module`], for a file that is parsed already.
    pub fn module_of(&self, parsed: &Parsed) -> Arc<Module> {
        self.tables(parsed.path).get_or(parsed.path, || Arc::new(Module::read(parsed)))
    }

    /// The table that `path` had when it held `file`, which is mostly how it is on disk.
    pub fn former_module(&self, path: &RelPath, file: &File) -> Result<Arc<Module>> {
        let read = || {
            Arc::new(Text::decode(&file.bytes).map(|text| syntax::parse(path, &text, Module::read)).unwrap_or_default())
        };
        let is_on_disk = self.snapshot.on_disk().file(path)?.as_ref() == Some(file);
        Ok(if is_on_disk { self.unchanged.get_or(path, read) } else { read() })
    }

    fn tables(&self, path: &RelPath) -> &Memo<RelPath, Arc<Module>> {
        if self.snapshot.overlay().changes().contains_key(path) { &self.changed } else { &self.unchanged }
    }

    pub fn resolve(&self, from: &RelPath, specifier: &str) -> Target {
        self.targets.get_or(&(from.clone(), specifier.into()), || {
            // Files of one folder and kind resolve a relative specifier alike; others depend on the file's tsconfig.
            let like = specifier.starts_with('.').then(|| (from.parent(), is_typed(from), specifier.to_string()));
            let resolve = || self.resolver.resolve(from, specifier);
            like.map_or_else(resolve, |like| self.relative_targets.get_or(&like, resolve))
        })
    }

    /// `path`, then the files that stand for the same module: its declarations, and its variants in `package.json`.
    pub fn with_twins(&self, path: &RelPath) -> Vec<RelPath> {
        self.twins.get_or(path, || self.find_twins(path))
    }

    fn find_twins(&self, path: &RelPath) -> Vec<RelPath> {
        let mut twins = [vec![path.clone()], self.entry_twins(path)].concat();
        let swap = |path: &RelPath, from: &str, to: &str| {
            RelPath::new(&format!("{}{to}", path.as_str().strip_suffix(from)?)).ok()
        };
        for twin in twins.clone() {
            let others = DECLARED.iter().flat_map(|(code, types)| [swap(&twin, code, types), swap(&twin, types, code)]);
            twins.extend(others.flatten().filter(|other| self.snapshot.lists(other)));
        }
        let mut seen = BTreeSet::new();
        twins.retain(|twin| seen.insert(twin.clone()));
        twins
    }

    /// The files that a `package.json` offers for the same entry point as `path`.
    fn entry_twins(&self, path: &RelPath) -> Vec<RelPath> {
        let candidates =
            self.entries.get_or_init(|| entries_by_stem(&self.resolver.manifests)).get(stem(path.as_str()));
        let groups = candidates.into_iter().flatten().filter(|(folder, _)| path.starts_with(folder));
        let files = groups.map(|(folder, group)| -> Vec<RelPath> {
            let file = |entry: &String| match self.resolve(&folder.join("package.json").ok()?, &format!("./{entry}")) {
                Target::File(path) if is_source(&path) && self.snapshot.lists(&path) => Some(path),
                _ => None,
            };
            group.iter().filter_map(file).collect()
        });
        files.filter(|files| files.contains(path)).flatten().collect()
    }

    /// The files that may import `path` or a twin of it, sorted. A few that only quote its name can be among them.
    pub fn importers(&self, path: &RelPath) -> Result<Vec<RelPath>> {
        let index = match self.importers.get() {
            Some(index) => index,
            None => {
                let index = self.index_importers()?;
                self.importers.get_or_init(|| index)
            }
        };
        let found: BTreeSet<_> = self.with_twins(path).iter().filter_map(|twin| index.get(twin)).flatten().collect();
        Ok(found.into_iter().cloned().collect())
    }

    fn index_importers(&self) -> Result<HashMap<RelPath, Vec<RelPath>>> {
        let imported = |path: &RelPath| -> Result<Vec<(RelPath, RelPath)>> {
            self.snapshot.monitor().check()?;
            let Some(text) = self.snapshot.try_text(path)? else { return Ok(Vec::new()) };
            let specifiers: BTreeSet<&str> =
                SPECIFIER.find_iter(&text).filter_map(|found| found.as_str().rsplit(['"', '\'', '`']).next()).collect();
            let files = specifiers.into_iter().filter_map(|specifier| match self.resolve(path, specifier) {
                Target::File(target) => Some((target, path.clone())),
                _ => None,
            });
            Ok(files.collect())
        };
        let sources = self.snapshot.files().par_iter().filter(|path| is_source(path));
        let mut index: HashMap<RelPath, Vec<RelPath>> = HashMap::new();
        for (target, importer) in sources.map(imported).collect::<Result<Vec<_>>>()?.into_iter().flatten() {
            index.entry(target).or_default().push(importer);
        }
        Ok(index)
    }
}

fn entries_by_stem(manifests: &[Manifest]) -> Entries {
    let mut by_stem = Entries::new();
    for manifest in manifests {
        for group in manifest.entries() {
            let is_folder = |entry: &&str| !RelPath::new(entry).is_ok_and(|path| is_source(&path));
            let index = group.iter().any(is_folder).then_some("index");
            for stem in group.iter().map(|entry| stem(entry)).chain(index).collect::<BTreeSet<_>>() {
                let entries = group.iter().map(|entry| entry.to_string()).collect();
                by_stem.entry(stem.into()).or_default().push((manifest.folder.clone(), entries));
            }
        }
    }
    by_stem
}

/// The file's name up to its first dot, which a build keeps.
fn stem(path: &str) -> &str {
    path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default()
}

pub(crate) struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Memo<K, V> {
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
