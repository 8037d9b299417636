//! From the range that the user gave to the code that it selects.

use std::ops::Range;

use regraft_model::extract::{Flow, FlowForm, FlowId, Selection};
use regraft_plan::{Error, RelPath, Result, Snapshot, Span, Text, lines};

use super::ExtractAs;
use crate::{Planner, target};

const FORMS: &str = "write PATH:LINE-LINE, or PATH:LINE:COLUMN-LINE:COLUMN with the end column excluded";

/// The stretch of a file that `range` names, or the one place within it that holds `text`.
pub(super) fn locate(planner: &Planner, range: &str, text: Option<&str>) -> Result<Span> {
    let whole = match (split(range), text) {
        (Some((path, from, to)), _) => {
            let path = target::file(planner.snapshot, planner.languages, path)?;
            let text = planner.snapshot.text(&path)?;
            let within = offsets(&text, from, to).ok_or_else(|| {
                let message = format!("`{range}` is not within {path}, which has {} lines", text.lines().count());
                Error::invalid("bad-range", message, "lines and columns count from 1, and the end follows the start")
            })?;
            Span::new(&path, within)
        }
        (None, Some(_)) if range.contains("::") => planner.definition(range)?.extent,
        (None, Some(_)) => {
            let path = target::file(planner.snapshot, planner.languages, range)?;
            Span::new(&path, 0..planner.snapshot.text(&path)?.len())
        }
        (None, None) => return Err(Error::invalid("bad-range", format!("`{range}` is not a range"), FORMS)),
    };
    text.map_or(Ok(whole.clone()), |text| holding(planner.snapshot, &whole, text))
}

/// A line, and maybe a column.
type Position = (usize, Option<usize>);

fn split(range: &str) -> Option<(&str, Position, Position)> {
    let position = |text: &str| match text.split_once(':') {
        Some((line, column)) => Some((line.parse().ok()?, Some(column.parse().ok()?))),
        None => Some((text.parse().ok()?, None)),
    };
    let path = range.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, ':' | '-'));
    let (rest_of_path, positions) = range[path.len()..].split_once(':')?;
    let (from, to) = positions.split_once('-').unwrap_or((positions, positions));
    Some((&range[..path.len() + rest_of_path.len()], position(from)?, position(to)?))
}

fn offsets(text: &Text, (first, from): Position, (last, to): Position) -> Option<Range<usize>> {
    let start = text.offset(first, from.unwrap_or(1))?;
    let end = to.map_or_else(|| Some(text.line_start(last)? + text.line(last).len()), |to| text.offset(last, to))?;
    (start < end).then_some(start..end)
}

/// The one place in `within` that holds `wanted`. Any run of white space matches any other.
fn holding(snapshot: &Snapshot, within: &Span, wanted: &str) -> Result<Span> {
    let is_word = |c: char| unicode_ident::is_xid_continue(c);
    let words: Vec<String> = wanted.split_whitespace().map(regex::escape).collect();
    let hint = "copy the code exactly as the file has it";
    let search = regex::Regex::new(&words.join(r"\s+")).ok().filter(|_| !words.is_empty());
    let search = search.ok_or_else(|| Error::invalid("bad-range", "the text is empty or too long", hint))?;
    let text = snapshot.text(&within.path)?;
    let cuts_word = |at: usize| text[..at].ends_with(is_word) && text[at..].starts_with(is_word);
    let found = search.find_iter(&text[within.range()]).map(|it| within.start + it.start()..within.start + it.end());
    let found: Vec<Range<usize>> = found.filter(|it| !cuts_word(it.start) && !cuts_word(it.end)).collect();
    match &found[..] {
        [only] => Ok(Span::new(&within.path, only.clone())),
        [] => Err(Error::invalid("unknown-target", format!("that part of {} has no such text", within.path), hint)),
        [first, ..] => {
            let message = format!("{} has that text {} times", within.path, found.len());
            let hint = format!("give the range of one, such as {}", spelled(&within.path, &text, first));
            let note = |error: Error, at: &Range<usize>| {
                error.note(snapshot.disk_place(&Span::new(&within.path, at.clone())), spelled(&within.path, &text, at))
            };
            Err(found.iter().take(25).fold(Error::invalid("ambiguous-target", message, hint), note))
        }
    }
}

/// `range` in the form that users paste.
pub(crate) fn spelled(path: &RelPath, text: &Text, range: &Range<usize>) -> String {
    let ((first, from), (last, to)) = (text.position(range.start), text.position(range.end));
    match lines::whole(text, range) {
        Some(_) if first != last => format!("{path}:{first}-{last}"),
        _ => format!("{path}:{first}:{from}-{last}:{to}"),
    }
}

/// What a range can be read as.
pub(super) struct Readings<'a> {
    pub statements: Option<Selection<'a>>,
    pub expression: Option<Selection<'a>>,
}

impl<'a> Readings<'a> {
    pub fn of(flow: &'a Flow, range: Range<usize>) -> Self {
        let (given, code) = (trimmed(flow, range.clone(), false), trimmed(flow, range, true));
        let statements = statements_at(flow, &code).map(|found| with_comments(found, &given));
        let unended = code.start..code.start + flow.text[code.clone()].trim_end_matches([';', ',']).trim_end().len();
        Self { statements, expression: expression_at(flow, &unended) }
    }

    /// The selection, and what to make of it.
    pub fn choose(self, wanted: Option<ExtractAs>) -> Option<(Selection<'a>, ExtractAs)> {
        // The value of a block that shares its line is no statement to a reader.
        let is_value = |it: &Selection| it.first == it.last && it.has_value() && !it.flow.starts_line(it.extent.start);
        match (wanted, self.statements, self.expression) {
            (Some(ExtractAs::Function), Some(statements), _) => Some((statements, ExtractAs::Function)),
            (None, Some(statements), _) if !is_value(&statements) => Some((statements, ExtractAs::Function)),
            (_, _, Some(expression)) => Some((expression, wanted.unwrap_or(ExtractAs::Variable))),
            (_, statements, None) => statements.map(|it| (it, wanted.unwrap_or(ExtractAs::Function))),
        }
    }
}

/// `range` without the white space at its ends, and maybe without the comments.
fn trimmed(flow: &Flow, mut range: Range<usize>, skips_comments: bool) -> Range<usize> {
    loop {
        let text = &flow.text[range.clone()];
        range = range.end - text.trim_start().len()..range.end;
        range.end = range.start + text.trim().len();
        let comment_at = |at: usize| flow.comments.iter().find(|comment| skips_comments && comment.contains(&at));
        match (comment_at(range.start), comment_at(range.end.saturating_sub(1))) {
            _ if range.is_empty() => return range,
            (Some(first), _) => range.start = first.end.min(range.end),
            (_, Some(last)) => range.end = last.start.max(range.start),
            _ => return range,
        }
    }
}

fn expression_at<'a>(flow: &'a Flow, range: &Range<usize>) -> Option<Selection<'a>> {
    let is_at = |node: &FlowId| {
        let node = &flow.nodes[*node];
        let count = |between: Range<usize>, bracket: char| flow.text[between].matches(bracket).count();
        node.form == FlowForm::Expression
            && holds(&node.enclosed, range)
            && holds(range, &node.range)
            && count(range.start..node.range.start, '(') == count(node.range.end..range.end, ')')
    };
    (0..flow.nodes.len()).find(is_at).map(|node| Selection::of(flow, node, node))
}

fn statements_at<'a>(flow: &'a Flow, range: &Range<usize>) -> Option<Selection<'a>> {
    let ends_there = |node: &FlowId| {
        let own = &flow.nodes[*node].range;
        own.end == range.end || own.end == range.end + 1 && flow.text[range.end..].starts_with(';')
    };
    let mut starts = statements(flow).filter(|node| flow.nodes[*node].range.start == range.start);
    starts.find_map(|first| run_from(flow, first).find(ends_there).map(|last| Selection::of(flow, first, last)))
}

/// Comments that the range holds go with its statements, as do those that speak to a tool and one that ends the line.
fn with_comments<'a>(selection: Selection<'a>, given: &Range<usize>) -> Selection<'a> {
    let (flow, code) = (selection.flow, selection.range());
    let is_inside = |comment: &&Range<usize>| holds(given, comment);
    let leading = flow.comments.iter().filter(is_inside).find(|it| it.end <= code.start && flow.starts_line(it.start));
    let ends_line = |it: &Range<usize>| {
        flow.starts_line(code.start) && flow.text[code.end..it.start].trim_matches([' ', '\t']).is_empty()
    };
    let trailing = flow.comments.iter().rfind(|it| code.end <= it.start && (is_inside(it) || ends_line(it)));
    let start = flow.above_directives(leading.map_or(code.start, |comment| comment.start));
    Selection { extent: start..trailing.map_or(code.end, |comment| comment.end), ..selection }
}

fn statements(flow: &Flow) -> impl DoubleEndedIterator<Item = FlowId> {
    (0..flow.nodes.len()).filter(|node| flow.nodes[*node].form.is_statement())
}

/// `first`, and the statements after it in its block.
pub(super) fn run_from(flow: &Flow, first: FlowId) -> impl Iterator<Item = FlowId> {
    let count = if flow.stands_alone(first) { 1 } else { usize::MAX };
    let block_end = flow.nodes[flow.nodes[first].parent].end;
    let next = move |node: &FlowId| Some(flow.nodes[*node].end).filter(|next| *next < block_end);
    std::iter::successors(Some(first), next).take(count)
}

fn holds(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// The answer to a range that cuts code: the least that holds it, and the most that it holds.
pub(super) fn nearest(snapshot: &Snapshot, flow: &Flow, range: Range<usize>) -> Error {
    let range = trimmed(flow, range, true);
    let of = |node: FlowId| flow.nodes[node].enclosed.clone();
    let mut candidates: Vec<Range<usize>> =
        (0..flow.nodes.len()).filter(|node| flow.nodes[*node].form == FlowForm::Expression).map(of).collect();
    for first in statements(flow).filter(|node| of(*node).start < range.end && range.start < of(*node).end) {
        let run: Vec<FlowId> = run_from(flow, first).take_while(|node| of(*node).start < range.end).collect();
        candidates.extend(run.iter().rev().take(2).map(|last| of(first).start..of(*last).end));
    }
    let around = candidates.iter().filter(|it| holds(it, &range)).min_by_key(|it| it.len());
    let within = candidates.iter().filter(|it| holds(&range, it)).max_by_key(|it| it.len());
    let found: Vec<_> = [(around, "holds it"), (within, "lies within it")]
        .into_iter()
        .filter_map(|(range, role)| range.map(|range| (range, spelled(&flow.path, &flow.text, range), role)))
        .collect();
    let hint = match &found[..] {
        [] => "select code inside a function".into(),
        _ => format!("try {}", found.iter().map(|(_, form, _)| form.as_str()).collect::<Vec<_>>().join(" or ")),
    };
    let error = Error::invalid("bad-range", "the range is neither one expression nor whole statements", hint);
    found.into_iter().fold(error, |error, (range, form, role)| {
        error.note(snapshot.disk_place(&Span::new(&flow.path, range.clone())), format!("{form} {role}"))
    })
}
