//! The files and sites that a request lets a transform or a rewrite change.

use std::{
    collections::BTreeSet,
    sync::{Arc, LazyLock},
};

use regex::Regex;
use regraft_plan::{PathSet, Place, RelPath, Result, Snapshot, Span};

use crate::Decisions;

/// How far into a file its generator says so.
const HEADER_BYTES: usize = 600;
/// The mean length of a line above which a file is taken to be minified.
const MINIFIED_LINE_BYTES: usize = 400;

const VENDORED: [&str; 4] = ["vendor", "_vendor", "vendored", "third_party"];

static GENERATED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^\s*(?:#|//|/?\*).*(?:@generated|DO NOT EDIT)").expect("the pattern is valid"));

#[derive(Clone)]
pub struct TransformSelection(Arc<Limits>);

struct Limits {
    only: PathSet,
    has_paths: bool,
    /// The paths that name no file.
    idle: Vec<String>,
    decisions: Decisions,
    excluded_sites: BTreeSet<Place>,
}

impl TransformSelection {
    pub fn new(snapshot: &Snapshot, decisions: &Decisions, paths: &[String]) -> Result<Self> {
        let (mut patterns, mut idle) = (Vec::new(), Vec::new());
        for given in paths {
            let pattern = pattern_of(snapshot, given)?;
            let named = PathSet::new([pattern.as_str()])?;
            if !pattern.is_root() && !snapshot.files().iter().any(|file| named.contains(file)) {
                idle.push(given.clone());
            }
            patterns.push(pattern);
        }
        let excluded = decisions.choices.named_sites().filter(|place| decisions.choices.choice(place) == Some(false));
        Ok(Self(Arc::new(Limits {
            only: PathSet::new(patterns.iter().map(RelPath::as_str))?,
            has_paths: !paths.is_empty(),
            idle,
            decisions: decisions.clone(),
            excluded_sites: excluded.cloned().collect(),
        })))
    }

    /// A sentence for each of its paths that names no file.
    pub fn complaints(&self) -> impl Iterator<Item = String> {
        self.0.idle.iter().map(|given| format!("`{given}` names no file of the project"))
    }

    pub fn holds(&self, snapshot: &Snapshot, path: &RelPath) -> bool {
        let Limits { only, decisions, .. } = &*self.0;
        only.admits(path) && !snapshot.is_excluded(path) && decisions.choices.choice_in(path) != Some(false)
    }

    /// Why a file that it holds is not the project's to modernise, if so.
    pub(super) fn objection(&self, path: &RelPath, text: &str) -> Option<&'static str> {
        if is_generated(path, text) {
            return Some("the file is generated or minified");
        }
        let is_vendored = !self.0.has_paths && path.parent().parts().any(|part| VENDORED.contains(&part));
        is_vendored.then_some("the file is vendored; --path selects it all the same")
    }

    /// The column is not compared, as a user sees the place of an edit, which need not be where its site starts.
    pub fn excludes_site(&self, snapshot: &Snapshot, site: &Span) -> bool {
        let mut excluded = self.0.excluded_sites.iter();
        excluded.any(|place| place.path == site.path && place.line == snapshot.disk_place(site).line)
    }
}

/// What `--path` names, from the root and with links resolved.
fn pattern_of(snapshot: &Snapshot, given: &str) -> Result<RelPath> {
    if given.trim_end_matches('/') == "." { Ok(RelPath::root()) } else { snapshot.resolve(&snapshot.user_path(given)?) }
}

fn is_generated(path: &RelPath, text: &str) -> bool {
    let lines = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).count() + 1;
    path.stem().ends_with(".min")
        || text.len() > (lines + 4) * MINIFIED_LINE_BYTES
        || GENERATED.is_match(&text[..text.floor_char_boundary(HEADER_BYTES)])
}
