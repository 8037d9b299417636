//! What the transforms found in one file: edits to make, and sites to leave alone.

use std::collections::BTreeMap;

use regraft_plan::{Draft, RelPath, Snapshot, Span, Splices};

use super::{About, selection::TransformSelection};

/// All of a site's edits, or why it is left alone.
pub type Outcome<T = Vec<(Span, String)>> = Result<T, Obstacle>;

/// `Ok` if `holds`, and otherwise the reason to leave the site alone.
pub fn require(holds: bool, reason: &str) -> Outcome<()> {
    if holds { Ok(()) } else { Err(Obstacle::new(reason)) }
}

/// Why a site is left alone.
#[derive(Clone, Debug)]
pub struct Obstacle {
    pub reason: String,
    /// What blocks it, where that is not the site itself.
    pub place: Option<Span>,
}

impl Obstacle {
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), place: None }
    }

    pub fn at(place: impl Into<Option<Span>>, reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), place: place.into() }
    }
}

pub struct Findings {
    pub path: RelPath,
    /// The transform at work. Once it has made edits, no other follows in this pass.
    pub transform: Option<&'static About>,
    pub edits: Splices,
    pub skipped: Vec<(&'static About, Span, Obstacle)>,
    snapshot: Snapshot,
    selection: TransformSelection,
}

impl Findings {
    pub(super) fn new(path: &RelPath, snapshot: &Snapshot, selection: &TransformSelection) -> Self {
        let (path, snapshot, selection) = (path.clone(), snapshot.clone(), selection.clone());
        Self { path, transform: None, edits: Splices::default(), skipped: Vec::new(), snapshot, selection }
    }

    /// Records all of a site's edits, which may reach into other files, or none. Tells whether it did.
    /// A site that overlaps an earlier one waits for the next pass. An edit of a file that is not there makes it.
    pub fn site(&mut self, site: Span, outcome: Outcome) -> bool {
        match outcome.and_then(|edits| self.allow(&site, edits)) {
            Ok(edits) if edits.iter().any(|(span, _)| self.edits.overlaps(span)) => false,
            Ok(edits) => {
                // Of two edits of one span, the later counts.
                let edits = BTreeMap::from_iter(edits);
                edits.into_iter().for_each(|(span, text)| self.edits.add(&span, text));
                true
            }
            Err(obstacle) => {
                self.skipped.extend(self.transform.map(|about| (about, site, obstacle)));
                false
            }
        }
    }

    /// Adds an edit that the recorded sites need, such as an import. Insertions at one offset keep their order.
    pub fn support(&mut self, span: Span, text: &str) {
        self.edits.add(&span, text);
    }

    /// The same for edits that the language's editing layer makes, as its importer and `place()` do.
    pub fn support_with<T>(&mut self, edit: impl FnOnce(&mut Draft) -> T) -> T {
        let mut draft = Draft::new(&self.snapshot, "");
        let result = edit(&mut draft);
        self.edits.extend(draft.into_splices());
        result
    }

    /// Whether recorded edits remove or replace all of `span`.
    pub fn replaces(&self, span: &Span) -> bool {
        self.edits.covers(span)
    }

    fn allow(&self, site: &Span, edits: Vec<(Span, String)>) -> Outcome {
        require(!self.selection.excludes_site(&self.snapshot, site), "--exclude names it")?;
        let is_closed = |span: &&Span| span.path != self.path && !self.selection.holds(&self.snapshot, &span.path);
        match edits.iter().map(|(span, _)| span).find(is_closed) {
            Some(span) => Err(Obstacle::at(span.clone(), "a file that is left out would have to change with it")),
            None => Ok(edits),
        }
    }
}
