//! Code that is made up for a server, and the way between its offsets and the project's.

use std::ops::Range;

use regraft_plan::Span;

/// Made-up code, in which some parts stand for text of the project.
#[derive(Clone, Default)]
pub struct Snippet {
    pub text: String,
    copies: Vec<(usize, Span)>,
}

impl Snippet {
    pub fn of(text: &str) -> Self {
        Self { text: text.into(), copies: Vec::new() }
    }

    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Adds `text`, which stands for `origin` and is as long.
    pub fn copy(&mut self, origin: Span, text: &str) {
        self.copies.push((self.text.len(), origin));
        self.push(text);
    }

    pub fn append(&mut self, other: Self) {
        let start = self.text.len();
        self.copies.extend(other.copies.into_iter().map(|(at, origin)| (start + at, origin)));
        self.push(&other.text);
    }

    /// Each offset in the text at which a copy starts, with what it stands for, in order.
    pub fn copies(&self) -> &[(usize, Span)] {
        &self.copies
    }

    /// Where the project's `span` is in this text.
    pub fn offsets<'a>(&'a self, span: &'a Span) -> impl DoubleEndedIterator<Item = usize> + 'a {
        let holding = self.copies.iter().filter(|(_, origin)| origin.contains(span));
        holding.map(|(at, origin)| at + span.start - origin.start)
    }

    /// The project's text that `range` stands for. `None` if it starts in what is made up.
    pub fn original(&self, range: Range<usize>) -> Option<Span> {
        let (at, origin) = self.copies[..self.copies.partition_point(|(at, _)| *at <= range.start)].last()?;
        let start = origin.start + range.start - at;
        (start < origin.end).then(|| Span::new(&origin.path, start..start + range.len()))
    }
}
