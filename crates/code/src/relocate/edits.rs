//! The edits of a move. Unlike those of a draft they may nest: text that is cut takes its own edits along.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    sync::Arc,
};

use regraft_plan::{Basis, Draft, Plan, RelPath, Result, Snapshot, Span, Text};

use super::splices::{Splice, settle, spliced};
use crate::Decisions;

pub struct Edits<'a> {
    /// For all but edits of text.
    pub draft: Draft<'a>,
    decisions: &'a Decisions,
    splices: BTreeMap<RelPath, Vec<Splice>>,
    claimed: BTreeMap<RelPath, Vec<Range<usize>>>,
    created: BTreeSet<RelPath>,
    refilled: Vec<RelPath>,
    appended: Vec<(RelPath, String)>,
    /// The line end of new files.
    newline: &'static str,
}

impl<'a> Edits<'a> {
    pub(crate) fn new(snapshot: &'a Snapshot, decisions: &'a Decisions, title: impl Into<String>) -> Self {
        Self {
            draft: Draft::new(snapshot, title),
            decisions,
            splices: BTreeMap::new(),
            claimed: BTreeMap::new(),
            created: BTreeSet::new(),
            refilled: Vec::new(),
            appended: Vec::new(),
            newline: "\n",
        }
    }

    pub fn snapshot(&self) -> &'a Snapshot {
        self.draft.snapshot()
    }

    /// Makes an empty file, which insertions at offset 0 fill.
    pub fn create(&mut self, path: &RelPath) {
        self.created.insert(path.clone());
    }

    /// Leaves an empty file in the place of one that moves away.
    pub fn refill(&mut self, path: &RelPath) {
        self.refilled.push(path.clone());
    }

    /// New files get the line ends of `text`.
    pub(super) fn imitate(&mut self, text: &Text) {
        self.newline = text.newline();
    }

    pub fn replace(&mut self, path: &RelPath, range: Range<usize>, text: impl Into<String>) {
        self.push(path, Splice::new(range, text));
    }

    /// Insertions at one offset keep their order, and outlive a removal around them.
    pub fn insert(&mut self, path: &RelPath, offset: usize, text: impl Into<String>) {
        self.replace(path, offset..offset, text);
    }

    /// Inserts whole lines, after a line end if the text before `offset` lacks one.
    pub fn insert_lines(&mut self, path: &RelPath, offset: usize, lines: impl AsRef<str>) {
        let is_unended = offset > 0 && self.text(path).is_ok_and(|text| !text[..offset].ends_with('\n'));
        self.insert(path, offset, format!("{}{}", if is_unended { "\n" } else { "" }, lines.as_ref()));
    }

    /// Inserts what belongs to the text at `offset`, such as a keyword, and goes wherever that text goes.
    pub fn prefix(&mut self, path: &RelPath, offset: usize, text: impl Into<String>) {
        self.push(path, Splice { is_prefix: true, ..Splice::new(offset..offset, text) });
    }

    /// Adds text to the end of a file, after all that is inserted there.
    pub fn append(&mut self, path: &RelPath, text: impl Into<String>) {
        self.appended.push((path.clone(), text.into()));
    }

    /// Removals may overlap, and swallow replacements. Whole lines leave no doubled blank lines behind.
    pub fn remove(&mut self, path: &RelPath, range: Range<usize>) {
        self.replace(path, range, "");
    }

    /// An edit that a convention calls for. The user may exclude it, and in an excluded file it is only listed.
    pub fn by_rule(&mut self, span: &Span, text: impl Into<String>, rule: &str) {
        if self.choice(span) == Some(false) || self.snapshot().is_excluded(&span.path) {
            return self.mention(span);
        }
        let splice = Splice { basis: Basis::Rule, why: Some(rule.into()), ..Splice::new(span.range(), text) };
        self.push(&span.path, splice);
    }

    /// Whether the user included a site that nothing else decides. If they said nothing, it blocks the write.
    pub fn ask(&mut self, span: &Span, cause: &str, reason: impl Into<String>) -> bool {
        self.claim(span);
        let choice = self.choice(span);
        if choice.is_none() {
            self.draft.undecided(span, cause, reason);
        }
        choice == Some(true)
    }

    pub fn mention(&mut self, span: &Span) {
        self.claim(span);
        self.draft.mention(span);
    }

    /// Says that `span` is accounted for although it does not change.
    pub fn claim(&mut self, span: &Span) {
        self.claimed.entry(span.path.clone()).or_default().push(span.range());
    }

    pub fn is_claimed(&self, span: &Span) -> bool {
        let mut claimed = self.claimed.get(&span.path).into_iter().flatten();
        claimed.any(|range| range.start < span.end && span.start < range.end)
    }

    pub fn choice(&self, span: &Span) -> Option<bool> {
        self.decisions.choice(&self.snapshot().disk_place(span))
    }

    fn push(&mut self, path: &RelPath, splice: Splice) {
        if !splice.is_removal() && !splice.range.is_empty() {
            self.claim(&Span::new(path, splice.range.clone()));
        }
        let splices = self.splices.entry(path.clone()).or_default();
        if !(splice.is_removal() && splice.range.is_empty() || splices.contains(&splice)) {
            splices.push(splice);
        }
    }

    /// The text of `path` before any edit.
    pub fn text(&self, path: &RelPath) -> Result<Arc<Text>> {
        if self.created.contains(path) { Ok(Arc::new(Text::new(""))) } else { self.snapshot().text(path) }
    }

    /// Removes `range`, and returns its text with the edits inside it made.
    pub(super) fn cut(&mut self, path: &RelPath, range: Range<usize>) -> Result<String> {
        let is_inside = |splice: &mut Splice| {
            let Range { start, end } = splice.range;
            range.start <= start
                && end <= range.end
                && (start < end || (range.start < start || splice.is_prefix) && end < range.end)
        };
        let inside = self.splices.entry(path.clone()).or_default().extract_if(.., is_inside).collect();
        let text = self.text(path)?;
        let cut = render(&text, range.clone(), &settle(&text, inside));
        self.remove(path, range);
        Ok(cut)
    }

    /// The edited text up to `offset`, with what is inserted there.
    pub(super) fn text_before(&self, path: &RelPath, offset: usize) -> Result<String> {
        let text = self.text(path)?;
        let mut splices = self.splices.get(path).cloned().unwrap_or_default();
        splices.retain(|splice| splice.range.end <= offset && !(splice.is_prefix && splice.range.start == offset));
        splices.push(Splice::new(offset..offset, " "));
        let mut before = render(&text, 0..offset, &settle(&text, splices));
        before.pop();
        Ok(before)
    }

    pub(crate) fn finish(mut self) -> Result<Plan> {
        for (path, text) in std::mem::take(&mut self.appended) {
            let end = self.text(&path)?.len();
            let before = self.text_before(&path, end)?;
            let lead = if before.is_empty() || before.ends_with('\n') { "" } else { "\n" };
            self.insert(&path, end, format!("{lead}{text}"));
        }
        for path in self.created.clone() {
            let text = render("", 0..0, &self.splices.remove(&path).unwrap_or_default());
            self.draft.write_text(&path, &text.replace("\r\n", "\n").replace('\n', self.newline))?;
        }
        for (path, splices) in std::mem::take(&mut self.splices) {
            for Splice { range, text, basis, why, .. } in settle(&self.text(&path)?, splices) {
                self.draft.replace_because(&Span::new(&path, range), text, basis, why);
            }
        }
        let before = self.snapshot();
        let plan = self.draft.finish()?;
        if self.refilled.is_empty() {
            return Ok(plan);
        }
        let after = before.with(&plan);
        let mut draft = Draft::new(&after, "");
        self.refilled.iter().try_for_each(|path| draft.write_text(path, ""))?;
        Ok(plan.then(draft.finish()?))
    }
}

fn render(text: &str, range: Range<usize>, splices: &[Splice]) -> String {
    spliced(text, range, splices.iter().map(|splice| (&splice.range, splice.text.as_str())))
}
