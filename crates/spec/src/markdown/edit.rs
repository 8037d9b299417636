//! Taking a unit out of a Markdown document, and putting one in.

use std::ops::Range;

use super::{Line, LineRole, lines};
use crate::{
    format::{SpecSplice, UnitExcerpt},
    outline::{SpecAnchor, UnitShape},
};

pub fn cut(text: &str, anchor: &SpecAnchor) -> (UnitExcerpt, Range<usize>) {
    let all = lines(text);
    let first = all.partition_point(|line| line.start < anchor.range.start);
    let (before, rest) = all.split_at(first);
    let (own, after) = rest.split_at(rest.partition_point(|line| line.start < anchor.range.end));
    let indent = own.first().map_or(0, Line::indent);
    let dedented = own.iter().map(|line| line.text.get(indent.min(line.indent())..).unwrap_or(line.text));
    let markdown = dedented.collect::<Vec<_>>().join("\n").trim_end_matches('\n').into();

    let is_set = |line: &&Line| line.role != LineRole::Blank;
    let opens_block = before.last().is_none_or(|line| line.role == LineRole::Blank);
    let range = match after.iter().find(is_set) {
        None => before.iter().rfind(is_set).map_or(0, |line| line.end)..text.len(),
        Some(next) if opens_block => anchor.range.start..next.start,
        Some(_) => anchor.range.clone(),
    };
    (UnitExcerpt { markdown, xml: None }, range)
}

/// `None` if a heading would be deeper than six levels.
pub fn paste(text: &str, parent: Option<&SpecAnchor>, markdown: &str) -> Option<SpecSplice> {
    let all = lines(text);
    let (level, start, end) = match parent {
        Some(SpecAnchor { shape: UnitShape::Section(level), range, .. }) => (*level, range.start + 1, range.end),
        _ => match all.iter().find(|line| line.level().is_some()) {
            Some(title) if title.level() == Some(1) => (1, title.end, text.len()),
            _ => (1, 0, text.len()),
        },
    };
    let pasted = lines(markdown);
    let (markdown, limit) = match pasted.first()?.level() {
        Some(top) => (relevelled(&pasted, top, level + 1)?, end),
        // A fact after a subsection would become part of that subsection.
        None => {
            let subsection = all.iter().find(|line| (start..end).contains(&line.start) && line.level().is_some());
            (markdown.into(), subsection.map_or(end, |line| line.start))
        }
    };
    let Some(last) = all.iter().rfind(|line| line.start < limit && line.role != LineRole::Blank) else {
        return Some((0..0, markdown + if text.is_empty() { "\n" } else { "\n\n" }));
    };
    let at = last.start + last.text.len();
    let gap = if last.end == limit && limit < text.len() { "\n" } else { "" };
    Some((at..at, format!("\n\n{markdown}{gap}")))
}

fn relevelled(lines: &[Line], from: usize, to: usize) -> Option<String> {
    let line = |line: &Line| match line.level() {
        Some(level) => {
            let new = Some(level.saturating_sub(from) + to).filter(|&level| level <= 6)?;
            Some("#".repeat(new) + &line.text[level..])
        }
        None => Some(line.text.into()),
    };
    Some(lines.iter().map(line).collect::<Option<Vec<_>>>()?.join("\n"))
}
