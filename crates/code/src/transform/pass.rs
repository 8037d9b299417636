//! One look at the files of one language, and which files may be changed at all.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, LazyLock, Mutex, PoisonError},
};

use regex::Regex;
use regraft_plan::{Error, PathSet, Place, RelPath, Result, Snapshot, Span};

use super::{About, Findings, Obstacle, catalogue::Chosen};
use crate::{Decisions, Language};

/// How far into a file its generator says so.
const HEADER_BYTES: usize = 600;
/// The mean length of a line above which a file is taken to be minified.
const MINIFIED_LINE_BYTES: usize = 400;

const VENDORED: [&str; 4] = ["vendor", "_vendor", "vendored", "third_party"];

static GENERATED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^\s*(?:#|//|/?\*).*(?:@generated|DO NOT EDIT)").expect("the pattern is valid"));

pub struct Pass<'a> {
    pub snapshot: &'a Snapshot,
    /// The files to examine. Each spells the trigger of a chosen transform.
    pub files: Vec<RelPath>,
    pub(super) language: &'a dyn Language,
    pub(super) chosen: Vec<&'a Chosen>,
    pub(super) selection: &'a Selection,
    pub(super) searches: Mutex<HashMap<String, Arc<[Span]>>>,
}

impl Pass<'_> {
    /// Runs the chosen transforms on `path` in order, through `run`, up to the first that makes edits.
    /// The rest see its result in the next pass.
    pub fn examine(
        &self,
        path: &RelPath,
        mut run: impl FnMut(&'static About, &mut Findings) -> Result<()>,
    ) -> Result<Findings> {
        let text = self.snapshot.text(path)?;
        let mut findings = Findings::new(path, self.snapshot, self.selection);
        let is_vendored = !self.selection.0.has_paths && path.parent().parts().any(|part| VENDORED.contains(&part));
        let foreign = (is_generated(path, &text).then_some("the file is generated or minified"))
            .or(is_vendored.then_some("the file is vendored; --path selects it all the same"));
        for chosen in &self.chosen {
            let Some(trigger) = chosen.trigger.find(&text) else { continue };
            findings.transform = Some(chosen.about);
            if let Some(reason) = foreign {
                findings.site(Span::new(path, trigger.range()), Err(Obstacle::new(reason)));
                break;
            }
            run(chosen.about, &mut findings)?;
            if !findings.edits.is_empty() {
                break;
            }
        }
        Ok(findings)
    }

    /// Whether the request lets transforms change `path`.
    pub fn is_open(&self, path: &RelPath) -> bool {
        self.selection.holds(self.snapshot, path)
    }

    /// The first match of `pattern` in each of the language's files, those that are left out included.
    pub fn search(&self, pattern: &str) -> Arc<[Span]> {
        // Held throughout, so that threads that ask the same share one search. The search starts no parallel work.
        let mut searches = self.searches.lock().unwrap_or_else(PoisonError::into_inner);
        let search = || {
            let pattern = Regex::new(pattern).expect("the pattern is written in the source, with names escaped");
            let first = |path| Some(Span::new(path, pattern.find(&self.snapshot.try_text(path).ok()??)?.range()));
            self.snapshot.files().iter().filter(|path| self.language.owns(path)).filter_map(first).collect()
        };
        searches.entry(pattern.into()).or_insert_with(search).clone()
    }
}

fn is_generated(path: &RelPath, text: &str) -> bool {
    let lines = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).count() + 1;
    path.stem().ends_with(".min")
        || text.len() > (lines + 4) * MINIFIED_LINE_BYTES
        || GENERATED.is_match(&text[..text.floor_char_boundary(HEADER_BYTES)])
}

/// The files and sites that the request lets transforms change.
#[derive(Clone)]
pub(super) struct Selection(Arc<Limits>);

struct Limits {
    only: PathSet,
    has_paths: bool,
    decisions: Decisions,
    excluded_sites: BTreeSet<Place>,
}

impl Selection {
    pub fn new(snapshot: &Snapshot, decisions: &Decisions, paths: &[String]) -> Result<Self> {
        let only = PathSet::new(paths.iter().map(|given| pattern_of(snapshot, given)).collect::<Result<Vec<_>>>()?)?;
        let excluded = decisions.named_sites().filter(|place| decisions.choice(place) == Some(false));
        Ok(Self(Arc::new(Limits {
            only,
            has_paths: !paths.is_empty(),
            decisions: decisions.clone(),
            excluded_sites: excluded.cloned().collect(),
        })))
    }

    pub fn holds(&self, snapshot: &Snapshot, path: &RelPath) -> bool {
        let Limits { only, decisions, .. } = &*self.0;
        only.admits(path) && !snapshot.is_excluded(path) && decisions.choice_in(path) != Some(false)
    }

    /// The column is not compared, as a user sees the place of an edit, which need not be where its site starts.
    pub fn excludes_site(&self, snapshot: &Snapshot, site: &Span) -> bool {
        let mut excluded = self.0.excluded_sites.iter();
        excluded.any(|place| place.path == site.path && place.line == snapshot.disk_place(site).line)
    }
}

/// What `--path` names, from the root and with links resolved.
fn pattern_of(snapshot: &Snapshot, given: &str) -> Result<String> {
    let path = if given.trim_end_matches('/') == "." {
        RelPath::root()
    } else {
        snapshot.resolve(&snapshot.user_path(given)?)?
    };
    let named = PathSet::new([path.as_str()])?;
    if path.is_root() || snapshot.files().iter().any(|file| named.contains(file)) {
        return Ok(path.as_str().into());
    }
    let message = format!("`{given}` names no file of the project");
    Err(Error::invalid("no-such-file", message, "give a file, folder or glob from the project root"))
}
