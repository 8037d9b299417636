//! The files outside the root that the project reaches by a relative path, such as `../shared/prices.json`.
//!
//! The shadow only links to them, so its content says nothing of theirs. Injected code sees what some runners open,
//! but a compiled test or a shell script shows nothing, and so the project's text is searched as well.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use regex::Regex;
use regraft_plan::{RealPath, RelPath, Result, Snapshot, pattern};

use super::{
    layout::ShadowLayout,
    ledger::LedgerStamp,
    survey::{children, is_tools_own},
};

static UPWARD: LazyLock<Regex> = LazyLock::new(|| pattern(r"((?:\.\./)+)([\w@+-][\w@.+/-]*)"));
const DOCUMENTS: &[&str] = &["md", "rst", "html"];
/// Past this, following them would cost more than it saves.
const MOST_FILES: usize = 50_000;

/// What the files of `tree` name outside the root.
pub(super) fn named_in_tree(layout: &ShadowLayout, tree: &Snapshot) -> Result<BTreeSet<PathBuf>> {
    let mut ways = BTreeSet::new();
    for path in tree.containing_any(&["../"], |path| !DOCUMENTS.contains(&path.extension()))? {
        ways.extend(ways_out(&path, &tree.text(&path)?));
    }
    Ok(existing(layout, &layout.real, ways))
}

/// What one text, which is that of the project's file `path`, names outside the root.
pub(super) fn named_in(layout: &ShadowLayout, path: &RelPath, text: &str) -> BTreeSet<PathBuf> {
    let text = if DOCUMENTS.contains(&path.extension()) { "" } else { text };
    existing(layout, &layout.real, ways_out(path, text))
}

/// Each is a number of folders up from the root, and the way down from there. A path may be meant from the file's
/// folder or from any above it, since the tests may run in those.
fn ways_out(path: &RelPath, text: &str) -> BTreeSet<(usize, String)> {
    let depth = path.parent().parts().count();
    let ways = UPWARD.captures_iter(text).flat_map(|found| {
        let (ups, down) = (found[1].len() / "../".len(), found[2].to_owned());
        (ups.saturating_sub(depth).max(1)..=ups).map(move |up| (up, down.clone()))
    });
    ways.collect()
}

/// A name may be completed at run time, so each way counts as far as it exists.
fn existing(layout: &ShadowLayout, base: &Path, ways: BTreeSet<(usize, String)>) -> BTreeSet<PathBuf> {
    let reached = ways.into_iter().filter_map(|(up, down)| {
        let full = base.ancestors().nth(up)?.join(down);
        full.ancestors().find_map(|path| path.real().ok())
    });
    let own = [base, &layout.real, &layout.cache];
    reached.filter(|path| !own.iter().any(|own| own.starts_with(path) || path.starts_with(own))).collect()
}

/// The stamps of the `named` files and of all in the named folders, or `None` if there are too many.
pub(super) fn stamps(layout: &ShadowLayout, named: BTreeSet<PathBuf>) -> Option<BTreeMap<PathBuf, LedgerStamp>> {
    let (mut stamps, mut seen) = (BTreeMap::new(), named.clone());
    let mut waiting = Vec::from_iter(named);
    while let Some(path) = waiting.pop() {
        if !path.is_dir() {
            stamps.extend(LedgerStamp::at(&path).map(|stamp| (path, stamp)));
            continue;
        }
        for (entry, metadata) in children(&path) {
            if metadata.is_dir() {
                waiting.extend((!is_tools_own(layout, &entry)).then_some(entry));
                continue;
            }
            // A package's manifest may name further packages by their paths.
            if layout.habitats.lists(|it| it.inherited_config, entry.file_name().unwrap_or_default()) {
                let ways = ways_out(&RelPath::root(), &fs::read_to_string(&entry).unwrap_or_default());
                waiting.extend(existing(layout, &path, ways).into_iter().filter(|next| seen.insert(next.clone())));
            }
            stamps.insert(entry, LedgerStamp::of(&metadata));
        }
        if stamps.len() > MOST_FILES {
            return None;
        }
    }
    Some(stamps)
}
