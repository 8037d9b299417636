//! Files that stand for one module: code and its declarations, and the variants of an entry point.

use std::{
    collections::{BTreeSet, HashMap},
    sync::OnceLock,
};

use super::{JsMemo, JsProject};
use crate::{
    semantic::modules::{ResolvedTarget, manifest::PackageJson},
    syntax::is_source,
};
use regraft_plan::RelPath;

/// The extensions of code, each with that of the declarations that may describe it.
const DECLARED: [(&str, &str); 4] = [(".js", ".d.ts"), (".jsx", ".d.ts"), (".mjs", ".d.mts"), (".cjs", ".d.cts")];

/// The entry points of packages, each with its package's folder, by the stems of the files that they could name.
/// A package may have hundreds, and resolving them all would take longer than a rename.
type PackageEntries = HashMap<String, Vec<(RelPath, Vec<String>)>>;

#[derive(Default)]
pub(crate) struct Twins {
    entries: OnceLock<PackageEntries>,
    known: JsMemo<RelPath, Vec<RelPath>>,
}

impl JsProject {
    /// `path`, then the files that stand for the same module: its declarations, and its variants in `package.json`.
    pub fn with_twins(&self, path: &RelPath) -> Vec<RelPath> {
        self.twins.known.get_or(path, || self.find_twins(path))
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
        let entries = self.twins.entries.get_or_init(|| entries_by_stem(&self.resolver.manifests));
        let groups =
            entries.get(stem(path.as_str())).into_iter().flatten().filter(|(folder, _)| path.starts_with(folder));
        let files = groups.map(|(folder, group)| -> Vec<RelPath> {
            let file = |entry: &String| match self.resolve(&folder.join("package.json").ok()?, &format!("./{entry}")) {
                ResolvedTarget::File(path) if is_source(&path) && self.snapshot.lists(&path) => Some(path),
                _ => None,
            };
            group.iter().filter_map(file).collect()
        });
        files.filter(|files| files.contains(path)).flatten().collect()
    }
}

fn entries_by_stem(manifests: &[PackageJson]) -> PackageEntries {
    let mut by_stem = PackageEntries::new();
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
pub(super) fn stem(path: &str) -> &str {
    path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default()
}
