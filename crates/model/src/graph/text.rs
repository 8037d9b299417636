//! Names in text that no parser reads: strings, and code that is only text.

use super::{GraphReach, Relation, Use};

/// Each word that could be a name, with its offset.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let parts = text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
    let words = parts.map(|part| part.strip_prefix('$').map_or([part, ""], |bare| [part, bare]));
    let words = words.flatten().filter(|word| word.starts_with(|c: char| !c.is_numeric()));
    words.map(|word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

fn by_name(start: usize, word: &str) -> Use {
    Use { at: start..start + word.len(), reach: GraphReach::Name(word.into()), relation: Relation::Reference }
}

/// Every word of code that is only text here, and starts at `offset` in its file.
pub fn names_in_code(text: &str, offset: usize) -> impl Iterator<Item = Use> {
    words(text).map(move |(at, word)| by_name(offset + at, word))
}

/// The words of a string that something may evaluate as names: all of `a.b:c`, and in a longer text those that stand
/// as they would in code or in a template.
pub fn names_in_string(text: &str, offset: usize) -> impl Iterator<Item = Use> {
    let is_code =
        !text.trim().contains(char::is_whitespace) || ["import ", " | ", "{{", "{%"].iter().any(|it| text.contains(it));
    let stands_as_code = |at: usize, word: &str| {
        let after = &text[at + word.len()..];
        let goes_on = after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        text[..at].ends_with(['.', '{', '(', '[', '"', '\'']) || after.starts_with(['(', '[']) || goes_on
    };
    words(text)
        .filter(move |(at, word)| is_code || stands_as_code(*at, word))
        .map(move |(at, word)| by_name(offset + at, word))
}
