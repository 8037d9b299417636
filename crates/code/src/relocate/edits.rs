//! The edits of a move. Unlike those of a draft they may nest: text that is cut takes its own edits along.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    sync::Arc,
};

use regraft_plan::{Basis, Draft, Plan, RelPath, Result, Snapshot, Span, Text};

use super::lines;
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

#[derive(Clone, PartialEq)]
struct Splice {
    range: Range<usize>,
    text: String,
    basis: Basis,
    why: Option<String>,
    /// An insertion that is part of the text after it.
    is_prefix: bool,
}

impl Splice {
    fn new(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into(), basis: Basis::Resolved, why: None, is_prefix: false }
    }

    fn is_removal(&self) -> bool {
        self.text.is_empty()
    }
}

impl<'a> Edits<'a> {
    pub fn new(snapshot: &'a Snapshot, decisions: &'a Decisions, title: impl Into<String>) -> Self {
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
    pub fn imitate(&mut self, text: &Text) {
        self.newline = text.newline();
    }

    pub fn replace(&mut self, path: &RelPath, range: Range<usize>, text: impl Into<String>) {
        self.push(path, Splice::new(range, text));
    }

    /// Insertions at one offset keep their order, and outlive a removal around them.
    pub fn insert(&mut self, path: &RelPath, offset: usize, text: impl Into<String>) {
        self.replace(path, offset..offset, text);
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
    pub fn cut(&mut self, path: &RelPath, range: Range<usize>) -> Result<String> {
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

    pub fn finish(mut self) -> Result<Plan> {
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
        let after = self.snapshot().clone();
        let plan = self.draft.finish()?;
        if self.refilled.is_empty() {
            return Ok(plan);
        }
        let after = after.with(&plan);
        let mut draft = Draft::new(&after, "");
        self.refilled.iter().try_for_each(|path| draft.write_text(path, ""))?;
        Ok(plan.then(draft.finish()?))
    }
}

fn render(text: &str, range: Range<usize>, splices: &[Splice]) -> String {
    let (mut rendered, mut copied) = (String::new(), range.start);
    for splice in splices {
        rendered.push_str(text.get(copied..splice.range.start).unwrap_or_default());
        rendered.push_str(&splice.text);
        copied = copied.max(splice.range.end);
    }
    rendered + text.get(copied..range.end).unwrap_or_default()
}

/// Sorts the splices and makes the removals disjoint from each other and from the rest.
fn settle(text: &str, splices: Vec<Splice>) -> Vec<Splice> {
    let (mut removals, mut others): (Vec<_>, Vec<_>) = splices.into_iter().partition(Splice::is_removal);
    let swallowed = |it: &Splice| {
        let holds = |gone: &Splice| gone.range.start <= it.range.start && it.range.end <= gone.range.end;
        !it.range.is_empty() && removals.iter().any(holds)
    };
    others.retain(|splice| !swallowed(splice));
    let mut insertions: Vec<usize> =
        others.iter().filter(|it| it.range.is_empty() && !it.is_prefix).map(|it| it.range.start).collect();
    insertions.sort_unstable();
    let is_touched = |range: Range<usize>| insertions.iter().any(|at| (range.start..=range.end).contains(at));
    removals.sort_by_key(|splice| splice.range.start);
    removals.dedup_by(|next, run| {
        let between = run.range.end..next.range.start.max(run.range.end);
        let is_blank = is_lines(text, &run.range) && is_lines(text, &next.range) && text[between.clone()].trim() == "";
        let joins = next.range.start < run.range.end
            || (between.is_empty() || is_blank) && !is_touched(run.range.start..next.range.end);
        if joins {
            run.range.end = run.range.end.max(next.range.end);
        }
        joins
    });
    let mut settled = 0;
    for removal in removals {
        let range = removal.range.clone();
        let range = if is_touched(range.clone()) { range } else { with_spare_lines(text, range) };
        let mut start = range.start.max(settled);
        for end in insertions.iter().copied().filter(|at| range.contains(at)).chain([range.end]) {
            others.extend((start < end).then(|| Splice { range: start..end, ..removal.clone() }));
            start = start.max(end);
        }
        settled = start;
    }
    others.sort_by_key(|splice| (splice.range.start, splice.range.end, splice.is_prefix));
    others
}

fn is_lines(text: &str, range: &Range<usize>) -> bool {
    lines::start(text, range.start) == range.start && (range.end == text.len() || text[..range.end].ends_with('\n'))
}

/// Removed lines take the smaller of the gaps around them along, and at the edge of a file or a block the inner one.
fn with_spare_lines(text: &str, range: Range<usize>) -> Range<usize> {
    if !is_lines(text, &range) {
        return range;
    }
    let (above, below) = (lines::blank_before(text, range.start), lines::blank_after(text, range.end));
    let height = |gap: &Range<usize>| text[gap.clone()].matches('\n').count();
    let opens = above.start == 0 || text[..above.start].trim_end().ends_with(['{', ':']);
    let closes = below.end == text.len() || text[below.end..].trim_start().starts_with('}');
    match () {
        () if below.end == text.len() => above.start..below.end,
        () if closes => above.start..range.end,
        () if opens || height(&above) >= height(&below) => range.start..below.end,
        () => above.start..range.end,
    }
}
