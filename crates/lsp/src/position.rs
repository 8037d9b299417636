//! Between byte offsets and the protocol's lines and columns.

use std::path::PathBuf;

use gen_lsp_types::Position;
use regraft_plan::{Span, Text};

/// A place that a server names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Location {
    /// A text file below the root, which may be an ignored one such as an installed package's.
    Project(Span),
    /// `path` is the URI itself where that names no file. `line` counts from 1.
    Outside { path: PathBuf, line: usize },
}

/// What the two sides of the protocol count columns in.
#[derive(Clone, Copy, Debug)]
pub enum ColumnUnit {
    Utf8,
    Utf16,
    Utf32,
}

impl ColumnUnit {
    fn width(self, c: char) -> usize {
        match self {
            Self::Utf8 => c.len_utf8(),
            Self::Utf16 => c.len_utf16(),
            Self::Utf32 => 1,
        }
    }

    pub fn position(self, text: &Text, offset: usize) -> Position {
        let (line, column) = text.position(offset);
        let character: usize = text.line(line).chars().take(column - 1).map(|c| self.width(c)).sum();
        Position::new((line - 1) as u32, character as u32)
    }

    /// As the protocol asks, a position past the end of its line or file stands for that end.
    pub fn offset(self, text: &Text, position: Position) -> usize {
        let number = position.line as usize + 1;
        let Some(start) = text.line_start(number) else { return text.len() };
        let mut units = 0;
        let before = text.line(number).chars().take_while(|&c| {
            units += self.width(c);
            units <= position.character as usize
        });
        start + before.map(char::len_utf8).sum::<usize>()
    }
}

/// The offset of a line and a column that count from 1, the column in UTF-16 units, as compilers print them.
pub fn utf16_offset(text: &Text, line: u32, column: u32) -> usize {
    ColumnUnit::Utf16.offset(text, Position::new(line.saturating_sub(1), column.saturating_sub(1)))
}
