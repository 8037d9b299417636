//! The part that each line of a Markdown document plays.

use std::ops::Range;

use crate::address::id_length;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineRole {
    Blank,
    Heading(usize),
    FenceMark,
    Fenced,
    Item,
    Text,
}

#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// Without the line end.
    pub text: &'a str,
    pub start: usize,
    /// Where the next line starts.
    pub end: usize,
    pub role: LineRole,
}

impl Line<'_> {
    pub fn indent(&self) -> usize {
        self.text.len() - self.text.trim_start().len()
    }

    pub fn level(&self) -> Option<usize> {
        if let LineRole::Heading(level) = self.role { Some(level) } else { None }
    }
}

pub fn lines(text: &str) -> Vec<Line<'_>> {
    let separator = if text.contains('\n') { '\n' } else { '\r' };
    let (mut start, mut fenced, mut lines) = (0, false, Vec::new());
    for whole in text.split_inclusive(separator) {
        let text = whole.strip_suffix("\r\n").or_else(|| whole.strip_suffix(separator)).unwrap_or(whole);
        let role = role(text, fenced);
        fenced ^= role == LineRole::FenceMark;
        lines.push(Line { text, start, end: start + whole.len(), role });
        start += whole.len();
    }
    lines
}

fn role(line: &str, fenced: bool) -> LineRole {
    let trimmed = line.trim_start();
    let hashes = line.bytes().take_while(|&byte| byte == b'#').count();
    if trimmed.starts_with("```") || trimmed.starts_with("~~~") {
        LineRole::FenceMark
    } else if fenced {
        LineRole::Fenced
    } else if trimmed.is_empty() {
        LineRole::Blank
    } else if (1..=6).contains(&hashes) && line[hashes..].starts_with(' ') {
        LineRole::Heading(hashes)
    } else if list_marker(line).is_some() {
        LineRole::Item
    } else {
        LineRole::Text
    }
}

/// The length of a list item's indentation, marker and space.
pub fn list_marker(line: &str) -> Option<usize> {
    let rest = line.trim_start();
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    let marks: &[&str] = match digits {
        0 => &["- ", "* ", "+ "],
        1..=9 => &[". ", ") "],
        _ => &[],
    };
    marks.iter().any(|mark| rest[digits..].starts_with(mark)).then_some(line.len() - rest.len() + digits + 2)
}

/// The task box that `text` starts with, and its space; empty if it has none.
pub fn task_box(text: &str) -> &'static str {
    ["[ ] ", "[x] ", "[X] "].into_iter().find(|task| text.starts_with(task)).unwrap_or("")
}

/// Where the id is, if the first token of `text` marks a fact, and whether it binds the next fence.
pub fn fact_marker(text: &str) -> Option<(Range<usize>, bool)> {
    let token = text.trim_start();
    let prefix = ["@fact:", "##", "@fact/code:"].into_iter().find(|prefix| token.starts_with(prefix))?;
    let start = text.len() - token.len() + prefix.len();
    let end = start + id_length(&text[start..]);
    let ends = text[end..].chars().next().is_none_or(char::is_whitespace);
    (end > start && ends).then_some((start..end, prefix == "@fact/code:"))
}

/// A heading line's title, and where what stands in its `{#...}` is.
pub fn title_and_anchor(line: &str) -> (&str, Option<Range<usize>>) {
    let line = line.trim_end();
    match line.strip_suffix('}').and_then(|rest| rest.rsplit_once("{#")) {
        Some((before, _)) => (before.trim_start_matches('#').trim(), Some(before.len() + 2..line.len() - 1)),
        None => (line.trim_start_matches('#').trim(), None),
    }
}
