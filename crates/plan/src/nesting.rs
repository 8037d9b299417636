//! A limit on how deep code may nest, checked before a parser can run out of stack on it.

use crate::{Error, RelPath, Result, Text};

/// Open brackets and chained operators count alike, since each adds a level to the syntax tree.
const MAX_NESTING: usize = 10_000;

pub(crate) fn check(path: &RelPath, text: &Text) -> Result<()> {
    // Counting is many times quicker than reading, and few files have that many brackets and operators in all.
    let count = |part: &[u8]| part.iter().map(|byte| u8::from(opens(*byte) | is_operator(*byte))).sum::<u8>();
    let most: usize = text.as_bytes().chunks(128).map(|part| usize::from(count(part))).sum();
    let Some(offset) = (most > MAX_NESTING).then(|| too_deep_at(text.as_bytes())).flatten() else { return Ok(()) };
    let (line, column) = text.position(offset);
    Err(Error::refused(
        "too-deep",
        format!("{path}:{line}:{column}: brackets and operators nest more than {MAX_NESTING} deep"),
        "split that expression, or list the file in .gitignore",
    ))
}

fn opens(byte: u8) -> bool {
    (byte == b'(') | (byte == b'[') | (byte == b'{')
}

fn is_operator(byte: u8) -> bool {
    b"!%&*+-./<=>?^|~".iter().fold(false, |found, operator| found | (byte == *operator))
}

/// Reads no one language, and errs towards too little: a quote or a comment mark hides the rest of its line at most.
fn too_deep_at(bytes: &[u8]) -> Option<usize> {
    // The depth just inside each open bracket.
    let mut floors: Vec<usize> = Vec::new();
    let (mut depth, mut at) = (0, 0);
    let (mut after_operator, mut after_line) = (false, false);
    while let Some(&byte) = bytes.get(at) {
        let rest = &bytes[at + 1..];
        let up_to = |end: u8| memchr::memchr2(end, b'\n', rest).unwrap_or(rest.len());
        match byte {
            b'\n' => after_line = true,
            b' ' | b'\t' | b'\r' => at += rest.iter().take_while(|next| **next == b' ').count(),
            b'#' => at += up_to(b'\n'),
            b'/' if rest.starts_with(b"/") => at += up_to(b'\n'),
            _ => {
                let is_operator = is_operator(byte);
                if matches!(byte, b',' | b';') || after_line && !after_operator && !is_operator {
                    depth = floors.last().copied().unwrap_or(0);
                }
                match byte {
                    _ if opens(byte) => {
                        depth += 1;
                        floors.push(depth);
                    }
                    b')' | b']' | b'}' => depth = floors.pop().map_or(0, |floor| floor - 1),
                    b'"' | b'\'' | b'`' => at += up_to(byte) + 1,
                    _ if is_operator => depth += 1,
                    _ => at += rest.iter().take_while(|next| next.is_ascii_alphanumeric() || **next == b'_').count(),
                }
                (after_operator, after_line) = (is_operator, false);
            }
        }
        if depth > MAX_NESTING {
            return Some(at);
        }
        at += 1;
    }
    None
}
