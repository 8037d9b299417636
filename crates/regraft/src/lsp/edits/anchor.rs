//! A piece of code that can be found again after its file has changed.

use std::{ops::Range, sync::Arc};

use regraft_plan::{Place, RelPath, Span, Text};

use super::difference;
use crate::lsp::view::EditorView;

#[derive(Clone)]
pub struct EditAnchor {
    pub path: RelPath,
    pub text: Arc<Text>,
    /// Empty where the anchor stands for the whole file or folder.
    range: Range<usize>,
}

impl EditAnchor {
    pub fn new(span: &Span, text: Arc<Text>) -> Self {
        Self { path: span.path.clone(), text, range: span.range() }
    }

    /// The character at `place`.
    pub fn at(place: &Place, text: Arc<Text>) -> Option<Self> {
        let start = text.offset(place.line, place.column)?;
        Some(Self::new(&Span::new(&place.path, start..text.ceil_char_boundary(start + 1)), text))
    }

    /// The same code in `view`, unless it was itself edited.
    pub fn follow(&self, view: &EditorView) -> Option<Self> {
        if self.range.is_empty() {
            return Some(self.clone());
        }
        let text = view.text(&self.path)?;
        let range = difference::follow(&difference::between(&self.text, &text), &self.range)?;
        Some(Self { path: self.path.clone(), text, range })
    }

    pub fn start(&self) -> usize {
        self.range.start
    }

    pub fn code(&self) -> &str {
        &self.text[self.range.clone()]
    }

    pub fn place(&self) -> Place {
        let (line, column) = self.text.position(self.range.start);
        Place { path: self.path.clone(), line, column }
    }

    /// As operations take a range.
    pub fn extent(&self) -> String {
        let (line, column) = self.text.position(self.range.end);
        format!("{}-{line}:{column}", self.place())
    }
}
