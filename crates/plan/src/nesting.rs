//! A limit on how deep code may nest, checked before a parser can run out of stack on it.

use memchr::{memchr, memchr3, memmem};

use crate::{Text, UnreadCause};

/// Open brackets, open tags and chained operators count alike, since each adds a level to the syntax tree.
pub(crate) const MAX_NESTING: usize = 10_000;

pub(crate) fn check(text: &Text) -> Result<(), UnreadCause> {
    // Counting is many times quicker than reading, and few files have that many brackets and operators in all.
    let count = |part: &[u8]| part.iter().map(|byte| u8::from(opens(*byte) | is_operator(*byte))).sum::<u8>();
    let most: usize = text.as_bytes().chunks(128).map(|part| usize::from(count(part))).sum();
    let Some(offset) = (most > MAX_NESTING).then(|| too_deep_at(text.as_bytes())).flatten() else { return Ok(()) };
    let (line, column) = text.position(offset);
    Err(UnreadCause::TooDeep { line, column })
}

fn opens(byte: u8) -> bool {
    (byte == b'(') | (byte == b'[') | (byte == b'{')
}

fn is_operator(byte: u8) -> bool {
    b"!%&*+-./<=>?^|~".iter().fold(false, |found, operator| found | (byte == *operator))
}

#[derive(Default)]
struct Nesting {
    depth: usize,
    /// For each open bracket, the depth just inside it and how many tags were open before it.
    brackets: Vec<(usize, usize)>,
    /// The depth before each `<` that may have opened an element.
    tags: Vec<usize>,
}

impl Nesting {
    fn open_bracket(&mut self) {
        self.depth += 1;
        self.brackets.push((self.depth, self.tags.len()));
    }

    fn close_bracket(&mut self) {
        let (inside, tags) = self.brackets.pop().unwrap_or((1, 0));
        self.depth = inside - 1;
        self.tags.truncate(tags);
    }

    fn close_tag(&mut self) {
        self.depth = self.depth.min(self.tags.pop().unwrap_or(0));
    }

    fn end_expression(&mut self) {
        self.depth = self.brackets.last().map_or(0, |(inside, _)| *inside);
    }
}

/// Reads no one language, and errs towards too little.
fn too_deep_at(bytes: &[u8]) -> Option<usize> {
    let (mut nesting, mut at) = (Nesting::default(), 0);
    let (mut after_operator, mut after_line) = (false, false);
    while let Some(&byte) = bytes.get(at) {
        let rest = &bytes[at..];
        if byte.is_ascii_whitespace() {
            after_line |= byte == b'\n';
            at += 1;
            continue;
        }
        let skipped = string_or_comment(rest);
        let is_operator = skipped.is_none() && is_operator(byte);
        if matches!(byte, b',' | b';') || after_line && !after_operator && !is_operator {
            nesting.end_expression();
        }
        let mut length = 1;
        match (rest, skipped) {
            (_, Some(skipped)) => {
                length = skipped;
                // In the text of an element, an apostrophe or a URL hides the tag that closes it.
                if memmem::find(&rest[..length], b"</").is_some() {
                    nesting.close_tag();
                }
            }
            ([b'<', b'/', ..] | [b'/', b'>', ..], _) => {
                length = memchr::memchr2(b'>', b'\n', rest).map_or(2, |end| end + 1);
                nesting.close_tag();
            }
            ([b'<', next, ..], _) if next.is_ascii_alphabetic() || *next == b'>' => {
                nesting.tags.push(nesting.depth);
                nesting.depth += 1;
            }
            ([b')' | b']' | b'}', ..], _) => nesting.close_bracket(),
            _ if opens(byte) => nesting.open_bracket(),
            _ if is_operator => nesting.depth += 1,
            _ => length += rest[1..].iter().take_while(|next| next.is_ascii_alphanumeric() || **next == b'_').count(),
        }
        if nesting.depth > MAX_NESTING {
            return Some(at);
        }
        (after_operator, after_line) = (is_operator, false);
        at += length;
    }
    None
}

/// The length of the string or comment that `rest` starts with, if it does.
fn string_or_comment(rest: &[u8]) -> Option<usize> {
    let through = |end: &[u8]| memmem::find(&rest[end.len()..], end).map_or(rest.len(), |at| at + 2 * end.len());
    match rest {
        [b'#', ..] | [b'/', b'/', ..] => Some(memchr(b'\n', rest).unwrap_or(rest.len())),
        [b'/', b'*', ..] => Some(through(b"*/")),
        [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => Some(through(&rest[..3])),
        [quote @ (b'"' | b'\'' | b'`'), ..] => {
            let line_end = if *quote == b'`' { *quote } else { b'\n' };
            let mut at = 1;
            while let Some(found) = rest.get(at..).and_then(|left| memchr3(*quote, b'\\', line_end, left)) {
                match rest[at + found] {
                    b'\\' => at += found + 2,
                    b'\n' => return Some(at + found),
                    _ => return Some(at + found + 1),
                }
            }
            Some(rest.len())
        }
        _ => None,
    }
}
