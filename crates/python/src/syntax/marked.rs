//! Finding words of a JSON file again in what a parser makes of it, which keeps no offsets.
//!
//! Each word is followed by its index between two characters that no text has a use for, and the file is then parsed.

const OPEN: char = '\u{fdd0}';
const CLOSE: char = '\u{fdd1}';

/// `text` with a mark at each of `ends`, which are in order.
pub(crate) fn marked(text: &str, ends: &[usize]) -> String {
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for (index, end) in ends.iter().copied().enumerate() {
        result += &format!("{}{OPEN}{index}{CLOSE}", &text[copied..end]);
        copied = end;
    }
    result + &text[copied..]
}

/// `text` without its marks, and the index and the offset of each.
pub(crate) fn unmark(text: &str) -> (String, Vec<(usize, usize)>) {
    let mut parts = text.split(OPEN);
    let (mut plain, mut marks) = (parts.next().unwrap_or_default().to_owned(), Vec::new());
    for (index, rest) in parts.filter_map(|part| part.split_once(CLOSE)) {
        marks.extend(index.parse().ok().map(|index| (index, plain.len())));
        plain += rest;
    }
    (plain, marks)
}
