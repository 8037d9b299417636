//! Gathering one operation's edits into a plan. This is the only collector of edits.
//!
//! The methods here record exact replacements, file operations and what the report says. `editing` adds the edits
//! that nest and tidy up after themselves, `asking` those that the user may decide, and `finish` makes the plan.

mod asking;
mod editing;
mod finish;

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    Basis, Choices, Errand, File, Mention, Mode, OutsideNameFate, Plan, RelPath, Result, Skipped, Snapshot, Span,
    Undecided,
    splices::{Splice, SpliceKind, Splices},
};

/// A plan under construction. Every span and source path refers to the snapshot, whatever else the draft holds,
/// so edits may come in any order and a file may be both edited and moved.
pub struct Draft<'a> {
    snapshot: &'a Snapshot,
    choices: Option<&'a Choices>,
    splices: Splices,
    contents: BTreeMap<RelPath, File>,
    departures: BTreeMap<RelPath, Option<RelPath>>,
    reads: BTreeSet<RelPath>,
    /// The text that is accounted for, as the end of each range by its start. No two ranges overlap.
    claimed: BTreeMap<RelPath, BTreeMap<usize, usize>>,
    /// New files, which insertions fill.
    created: BTreeSet<RelPath>,
    refilled: Vec<RelPath>,
    appended: Vec<(RelPath, String)>,
    /// The line end of new files.
    newline: &'static str,
    plan: Plan,
}

impl<'a> Draft<'a> {
    pub fn new(snapshot: &'a Snapshot, title: impl Into<String>) -> Self {
        Self {
            snapshot,
            choices: None,
            splices: Splices::default(),
            contents: BTreeMap::new(),
            departures: BTreeMap::new(),
            reads: BTreeSet::new(),
            claimed: BTreeMap::new(),
            created: BTreeSet::new(),
            refilled: Vec::new(),
            appended: Vec::new(),
            newline: "\n",
            plan: Plan { title: title.into(), ..Plan::default() },
        }
    }

    pub fn snapshot(&self) -> &'a Snapshot {
        self.snapshot
    }

    /// Replaces `span`. Line ends in `text` become the file's own. The same edit may be given twice;
    /// insertions at one offset keep their order; any other overlap fails in [`Draft::finish`].
    pub fn replace(&mut self, span: &Span, text: impl Into<String>) {
        self.replace_because(span, text, Basis::Resolved, None);
    }

    pub fn replace_because(&mut self, span: &Span, text: impl Into<String>, basis: Basis, why: Option<String>) {
        self.push(&span.path, Splice { basis, why, ..Splice::new(span.range(), text, SpliceKind::Exact) });
    }

    /// The same, where `text` is meant to be one expression. The rebind check parses it there again.
    pub fn replace_expression(&mut self, span: &Span, text: impl Into<String>, basis: Basis, why: Option<String>) {
        self.push(&span.path, Splice { basis, why, ..Splice::new(span.range(), text, SpliceKind::Expression) });
    }

    /// Takes in edits that were gathered apart, giving `why` as their reason. An edit of a file that is not there makes it.
    pub fn absorb(&mut self, splices: Splices, why: &str) {
        for (path, splice) in splices.into_all() {
            if !self.snapshot.is_file(&path) {
                self.create(&path);
            }
            self.splices.push_again(&path, Splice { why: Some(why.into()), ..splice });
        }
    }

    /// Its edits of text, for another draft to absorb.
    pub fn into_splices(self) -> Splices {
        self.splices
    }

    fn push(&mut self, path: &RelPath, splice: Splice) {
        if splice.range.is_empty() && splice.text.is_empty() {
            return;
        }
        if splice.kind != SpliceKind::Removal && !splice.range.is_empty() {
            self.claim(&Span::new(path, splice.range.clone()));
        }
        self.splices.push(path, splice);
    }

    /// Insertions at one offset keep their order, and outlive a removal around them.
    pub fn insert(&mut self, path: &RelPath, offset: usize, text: impl Into<String>) {
        self.replace(&Span::new(path, offset..offset), text);
    }

    /// Gives `path` this whole text: a new UTF-8 file as it is, an existing one in its own encoding and mode.
    /// Line ends are written as given.
    pub fn write_text(&mut self, path: &RelPath, text: &str) -> Result<()> {
        let file = match self.snapshot.file(path)? {
            Some(old) if !old.mode.is_link() => File::new(self.snapshot.text(path)?.encode(path, text)?, old.mode),
            _ => File::new(text.as_bytes(), Mode::PLAIN),
        };
        self.write_file(path, file);
        Ok(())
    }

    /// Gives `path` exactly this content, whether it is new or not. If `path` is also moved, the content goes along.
    pub fn write_file(&mut self, path: &RelPath, file: File) {
        self.contents.insert(path.clone(), file);
    }

    pub fn move_file(&mut self, from: &RelPath, to: &RelPath) {
        self.departures.insert(from.clone(), Some(to.clone()));
    }

    pub fn delete_file(&mut self, path: &RelPath) {
        self.departures.insert(path.clone(), None);
    }

    /// Makes the plan stale if `path` changes before the write, although the plan does not edit it.
    pub fn depend_on(&mut self, path: &RelPath) {
        self.reads.insert(path.clone());
    }

    pub fn undecided(&mut self, span: &Span, cause: impl Into<String>, reason: impl Into<String>) {
        let (site, text) = (self.snapshot.disk_place(span), self.snapshot.excerpt(span));
        self.plan.undecided.push(Undecided { site, text, reason: reason.into(), cause: cause.into() });
        self.depend_on(&span.path);
    }

    pub fn mention(&mut self, span: &Span) {
        self.claim(span);
        self.plan.mentions.push(Mention { site: self.snapshot.disk_place(span), text: self.snapshot.excerpt(span) });
    }

    pub fn skip(&mut self, span: &Span, transform: &str, reason: impl Into<String>, blocked_by: Option<&Span>) {
        self.plan.skipped.push(Skipped {
            site: self.snapshot.disk_place(span),
            transform: transform.into(),
            reason: reason.into(),
            blocked_by: blocked_by.map(|span| self.snapshot.disk_place(span)),
        });
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if !self.plan.warnings.contains(&warning) {
            self.plan.warnings.push(warning);
        }
    }

    pub(crate) fn report_outside_name(&mut self, fate: OutsideNameFate) {
        if !self.plan.outside_names.contains(&fate) {
            self.plan.outside_names.push(fate);
        }
    }

    /// Asks for files that the project's framework is to write, once the change is checked.
    pub fn send_errand(&mut self, errand: Errand) {
        self.plan.errands.push(errand);
    }

    /// Records that a name changes, so that the gates can match tests and old faults that spell it.
    pub fn renames(&mut self, old: impl Into<String>, new: impl Into<String>) {
        self.plan.renames.push((old.into(), new.into()));
    }

    /// Records that a top-level item changes file, so that the gates can match the tests that move with it.
    pub fn relocates(&mut self, name: impl Into<String>, from: &RelPath, to: &RelPath) {
        self.plan.relocations.push((name.into(), from.clone(), to.clone()));
    }
}
