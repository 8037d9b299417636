//! Making overlapping edits of one text disjoint, with no doubled blank lines left behind.

use std::ops::Range;

use regraft_plan::Basis;

use super::lines;

#[derive(Clone, PartialEq)]
pub(super) struct Splice {
    pub range: Range<usize>,
    pub text: String,
    pub basis: Basis,
    pub why: Option<String>,
    /// An insertion that is part of the text after it.
    pub is_prefix: bool,
}

impl Splice {
    pub fn new(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into(), basis: Basis::Resolved, why: None, is_prefix: false }
    }

    pub fn is_removal(&self) -> bool {
        self.text.is_empty()
    }
}

/// The text of `range` with `edits` made, which are sorted and lie inside it.
pub(crate) fn spliced<'a>(
    text: &str,
    range: Range<usize>,
    edits: impl Iterator<Item = (&'a Range<usize>, &'a str)>,
) -> String {
    let (mut result, mut copied) = (String::new(), range.start);
    for (old, new) in edits {
        result.push_str(text.get(copied..old.start).unwrap_or_default());
        result.push_str(new);
        copied = copied.max(old.end);
    }
    result + text.get(copied..range.end).unwrap_or_default()
}

/// Sorts the splices and makes the removals disjoint from each other and from the rest.
pub(super) fn settle(text: &str, splices: Vec<Splice>) -> Vec<Splice> {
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
    let closes = text[below.end..].trim_start().starts_with('}');
    if below.end == text.len() {
        above.start..below.end
    } else if !closes && (opens || height(&above) >= height(&below)) {
        range.start..below.end
    } else {
        above.start..range.end
    }
}
