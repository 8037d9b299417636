//! The two document formats behind one set of reads and edits.

use std::ops::Range;

use regraft_plan::RelPath;

use crate::{
    markdown,
    outline::{SpecAnchor, SpecOutline},
    xml,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Markdown,
    Xml,
}

/// A replacement in one text.
pub(crate) type SpecSplice = (Range<usize>, String);

/// A unit's text, cut loose from its document.
pub(crate) struct UnitExcerpt {
    pub markdown: String,
    /// A section as it was written in XML, with the indentation of its first line. It keeps comments and layout.
    pub xml: Option<String>,
}

impl Format {
    pub fn of(path: &RelPath) -> Option<Self> {
        match path.as_str().rsplit_once('.')?.1 {
            "md" => Some(Self::Markdown),
            "xml" => Some(Self::Xml),
            _ => None,
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Markdown => "md",
            Self::Xml => "xml",
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::Markdown => Self::Xml,
            Self::Xml => Self::Markdown,
        }
    }

    /// `path`, which names a document, with this format's extension.
    pub fn name(self, path: &str) -> String {
        format!("{}.{}", path.rsplit_once('.').map_or(path, |(stem, _)| stem), self.extension())
    }

    pub fn outline(self, text: &str) -> SpecOutline {
        match self {
            Self::Markdown => markdown::outline(text),
            Self::Xml => xml::outline(text),
        }
    }

    /// A whole document in the format `to`; `None` if it is malformed or the dialect cannot hold it.
    pub fn convert(self, text: &str, to: Self) -> Option<String> {
        match (self, to) {
            (Self::Markdown, Self::Xml) => Some(xml::document(text)).filter(|xml| !xml::outline(xml).malformed),
            (Self::Xml, Self::Markdown) => xml::to_markdown(text),
            _ => Some(text.into()),
        }
    }

    /// The edits that give `anchor` another id where it is defined.
    pub(crate) fn rename(self, text: &str, anchor: &SpecAnchor, id: &str) -> Vec<SpecSplice> {
        match self {
            Self::Markdown => vec![(anchor.name.clone(), id.into())],
            Self::Xml => xml::rename(text, anchor, id),
        }
    }

    /// The text of `anchor`, and the range that must go to take it out of its document.
    pub(crate) fn cut(self, text: &str, anchor: &SpecAnchor) -> Option<(UnitExcerpt, Range<usize>)> {
        match self {
            Self::Markdown => Some(markdown::cut(text, anchor)),
            Self::Xml => xml::cut(text, anchor),
        }
    }

    /// The edit that adds `excerpt` as the last of its kind under `parent`, or else under the title.
    pub(crate) fn paste(self, text: &str, parent: Option<&SpecAnchor>, excerpt: &UnitExcerpt) -> Option<SpecSplice> {
        match self {
            Self::Markdown => markdown::paste(text, parent, &excerpt.markdown),
            Self::Xml => xml::paste(text, parent, excerpt),
        }
    }
}

/// `text` after `splices`, which must not overlap.
pub fn spliced(text: &str, mut splices: Vec<SpecSplice>) -> String {
    splices.sort_by_key(|(range, _)| range.start);
    let (mut new, mut copied) = (String::with_capacity(text.len()), 0);
    for (range, replacement) in splices {
        new.extend([&text[copied..range.start], &replacement]);
        copied = range.end;
    }
    new + &text[copied..]
}
