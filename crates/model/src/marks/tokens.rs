//! A file as the tokens that bear on what it does, so that layout, comments and types compare as equal.

use std::{
    cmp::Reverse,
    hash::{DefaultHasher, Hash, Hasher},
    ops::Range,
};

/// How a range of a file counts. Text that no inner range claims counts word by word, so a language need not know
/// every flag and operator of its tree. Punctuation that only says what the nodes say too is left out.
#[derive(Clone, Copy, Debug)]
pub enum Lexeme {
    /// A node of this kind.
    Node(u64),
    /// A literal with this value, however it is spelled.
    Atom(u64),
    /// Only the nodes inside it count, as with parentheses or a cast.
    Wrapper,
    Ignored,
}

impl Lexeme {
    pub fn node(kind: impl Hash) -> Self {
        Self::Node(digest(("node", kind)))
    }

    pub fn atom(value: impl Hash) -> Self {
        Self::Atom(digest(("atom", value)))
    }
}

pub(super) struct SketchToken {
    pub range: Range<usize>,
    /// For a word, the [`digest`] of its text.
    pub value: u64,
    pub depth: usize,
}

pub(super) fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The tokens in order, each node before those inside it.
pub(super) fn tokens(text: &str, mut lexemes: Vec<(Range<usize>, Lexeme)>) -> Vec<SketchToken> {
    lexemes.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
    let mut reader = SketchTokenReader { text, tokens: Vec::new(), open: Vec::new(), depth: 0, read: 0 };
    for (range, lexeme) in lexemes {
        if range.start < reader.read {
            continue;
        }
        reader.advance(range.start);
        match lexeme {
            Lexeme::Node(value) => {
                reader.push(range.clone(), value);
                reader.open.push((range.end, true));
                reader.depth += 1;
            }
            Lexeme::Wrapper => reader.open.push((range.end, false)),
            Lexeme::Atom(value) => {
                reader.read = range.end;
                reader.push(range, value);
            }
            Lexeme::Ignored => reader.read = range.end,
        }
    }
    reader.advance(text.len());
    reader.tokens
}

struct SketchTokenReader<'t> {
    text: &'t str,
    tokens: Vec<SketchToken>,
    /// The end of each range that is being read, and whether its own text counts.
    open: Vec<(usize, bool)>,
    depth: usize,
    /// The offset up to which the text is read.
    read: usize,
}

impl SketchTokenReader<'_> {
    fn push(&mut self, range: Range<usize>, value: u64) {
        self.tokens.push(SketchToken { range, value, depth: self.depth });
    }

    fn advance(&mut self, to: usize) {
        while let Some(&(end, counts)) = self.open.last().filter(|(end, _)| *end <= to) {
            self.words(end);
            self.open.pop();
            self.depth -= usize::from(counts);
        }
        self.words(to);
    }

    fn words(&mut self, to: usize) {
        let counts = self.open.last().is_none_or(|(_, counts)| *counts);
        let continues = |c: char| unicode_ident::is_xid_continue(c) || c == '$';
        let mut rest = self.text.get(self.read..to).filter(|_| counts).unwrap_or_default();
        while let Some(first) = rest.chars().next() {
            let word = rest.find(|c| !continues(c)).unwrap_or(rest.len());
            let (start, length) = (to - rest.len(), word.max(first.len_utf8()));
            if !first.is_whitespace() && !"(),;\\'\"".contains(first) {
                self.push(start..start + length, digest(&rest[..length]));
            }
            rest = &rest[length..];
        }
        self.read = self.read.max(to);
    }
}
