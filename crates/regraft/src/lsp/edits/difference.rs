//! The small edits that turn one text into another, so that cursors and marks stay where they are.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

#[derive(Clone, Debug, PartialEq)]
pub struct TextReplacement {
    pub range: Range<usize>,
    pub text: String,
}

/// In order. Lines that are replaced one for one are compared word by word.
pub fn between(old: &str, new: &str) -> Vec<TextReplacement> {
    // Editors disagree on the position after the last line end, so no edit reaches it without need.
    let last_end = ["\r\n", "\n"].into_iter().find(|end| old.ends_with(end) && new.ends_with(end));
    let (old, new) = match last_end.filter(|end| end.len() == 2 || !old.ends_with("\r\n") && !new.ends_with("\r\n")) {
        Some(end) => (&old[..old.len() - end.len()], &new[..new.len() - end.len()]),
        None => (old, new),
    };
    let mut found = Vec::new();
    for (from, to) in differing(&lines(old), &lines(new)) {
        let (before, after) = (&old[from.clone()], &new[to]);
        if lines(before).len() != lines(after).len() {
            found.push(TextReplacement { range: from, text: after.into() });
            continue;
        }
        let mut start = from.start;
        for (before, after) in lines(before).into_iter().zip(lines(after)) {
            let replace = |(from, to): (Range<usize>, Range<usize>)| TextReplacement {
                range: start + from.start..start + from.end,
                text: after[to].into(),
            };
            found.extend(differing(&words(before), &words(after)).into_iter().map(replace));
            start += before.len();
        }
    }
    found
}

/// Where `range` is once `edits` are made, unless one of them changes it.
pub fn follow(edits: &[TextReplacement], range: &Range<usize>) -> Option<Range<usize>> {
    let (before, rest) = edits.split_at(edits.partition_point(|edit| edit.range.end <= range.start));
    let start = before.iter().fold(range.start, |at, edit| at + edit.text.len() - edit.range.len());
    rest.first().is_none_or(|next| range.end <= next.range.start).then(|| start..start + range.len())
}

/// The byte ranges, in the old and the new text, of the runs of pieces that differ.
fn differing(old: &[&str], new: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let starts = |pieces: &[&str]| {
        let mut starts = vec![0];
        pieces.iter().for_each(|piece| starts.push(starts[starts.len() - 1] + piece.len()));
        starts
    };
    let (old_starts, new_starts) = (starts(old), starts(new));
    let bytes = |starts: &[usize], pieces: Range<usize>| starts[pieces.start]..starts[pieces.end];
    let (mut found, mut old_at, mut new_at) = (Vec::new(), 0, 0);
    for op in capture_diff_slices(Algorithm::Myers, old, new) {
        let (from, to) = (old_at..old_at + op.old_range().len(), new_at..new_at + op.new_range().len());
        (old_at, new_at) = (from.end, to.end);
        if op.tag() != DiffTag::Equal {
            found.push((bytes(&old_starts, from), bytes(&new_starts, to)));
        }
    }
    found
}

fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// Names, and single other characters. No position lies between the two of a `\r\n`.
fn words(line: &str) -> Vec<&str> {
    let is_name = |c: char| c.is_alphanumeric() || c == '_';
    let (mut words, mut rest) = (Vec::new(), line);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            _ if is_name(first) => rest.find(|c| !is_name(c)).unwrap_or(rest.len()),
            _ if rest.starts_with("\r\n") => 2,
            _ => first.len_utf8(),
        };
        words.push(&rest[..length]);
        rest = &rest[length..];
    }
    words
}
