//! One look at the files of one language.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use regex::Regex;
use regraft_plan::{RelPath, Result, Snapshot, Span};

use super::{About, ChosenTransform, Findings, Obstacle, selection::TransformSelection};
use crate::Language;

/// The code that blocked a site in the last pass, by transform and site, where that pass left the site's text alone.
pub type EarlierBlockers = HashMap<(&'static str, Span), Span>;

pub struct Pass<'a> {
    pub snapshot: &'a Snapshot,
    /// The files to examine. Each spells the trigger of a chosen transform.
    pub files: Vec<RelPath>,
    language: &'a dyn Language,
    chosen: Vec<&'a ChosenTransform>,
    selection: &'a TransformSelection,
    earlier: &'a EarlierBlockers,
    searches: Mutex<HashMap<String, Arc<[Span]>>>,
}

impl<'a> Pass<'a> {
    pub fn new(
        snapshot: &'a Snapshot,
        files: Vec<RelPath>,
        language: &'a dyn Language,
        chosen: Vec<&'a ChosenTransform>,
        selection: &'a TransformSelection,
        earlier: &'a EarlierBlockers,
    ) -> Self {
        Self { snapshot, files, language, chosen, selection, earlier, searches: Mutex::default() }
    }

    /// Runs the chosen transforms on `path` in order, through `run`, up to the first that makes edits.
    /// The rest see its result in the next pass. With a `syntax_error`, each only says that it is in the way.
    pub fn examine(
        &self,
        path: &RelPath,
        syntax_error: Option<Span>,
        mut run: impl FnMut(&'static About, &mut Findings),
    ) -> Result<Findings> {
        let text = self.snapshot.text(path)?;
        let mut findings = Findings::new(path, self.snapshot, self.selection);
        let objection = self.selection.objection(path, &text);
        for chosen in &self.chosen {
            let Some(trigger) = chosen.trigger.find(&text) else { continue };
            findings.transform = Some(chosen.about);
            if let Some(reason) = objection {
                findings.site(Span::new(path, trigger.range()), Err(Obstacle::new(reason)));
                break;
            }
            match syntax_error.clone() {
                Some(error) => _ = findings.site(error, Err(Obstacle::new("the file does not parse"))),
                None => run(chosen.about, &mut findings),
            }
            if !findings.edits.is_empty() {
                break;
            }
        }
        Ok(findings)
    }

    /// The code that blocked `site` in the last pass. It does what it did, so its effects need not be worked out again.
    pub fn earlier_blocker(&self, about: &About, site: &Span) -> Option<&Span> {
        self.earlier.get(&(about.id, site.clone()))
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
