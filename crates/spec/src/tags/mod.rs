//! The tags by which code cites units.

mod comments;
mod go;
mod jtd;
mod rust;
mod rust_commands;
mod rust_tag;
mod sources;
mod typescript;

use std::ops::Range;

pub(crate) use rust_commands::command_items;
use serde::Serialize;
pub(crate) use sources::{ScannedSource, scan_file, sources};

use crate::outline::Flaw;

/// In the order that the index sorts them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Implements,
    Verifies,
    Documents,
    Deviates,
    Informs,
}

impl Verb {
    const ALL: [Self; 5] = [Self::Implements, Self::Verifies, Self::Documents, Self::Deviates, Self::Informs];

    pub fn name(self) -> &'static str {
        match self {
            Self::Implements => "implements",
            Self::Verifies => "verifies",
            Self::Documents => "documents",
            Self::Deviates => "deviates",
            Self::Informs => "informs",
        }
    }

    pub(crate) fn parse(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|verb| verb.name() == word)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Tag {
    pub symbol: String,
    pub verb: Verb,
    pub uri: String,
    /// Where `uri` is written, without a pin that the index drops.
    pub uri_range: Range<usize>,
    pub line: usize,
    pub pin: Option<u32>,
    /// A Rust tag may give its pin twice.
    pub pins: Vec<RevisionPin>,
    /// Where a pin can be added, and what goes before its number; a schema's tag can have none.
    pub pin_site: Option<(usize, &'static str)>,
    pub reason: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct RevisionPin {
    pub digits: Range<usize>,
    /// What must go to unpin the tag.
    pub range: Range<usize>,
}

/// A row of the index's `code_items`, without its file.
#[derive(Clone, Debug)]
pub(crate) struct IndexItem {
    pub symbol: String,
    pub kind: &'static str,
    pub line: usize,
    pub end_line: Option<usize>,
    pub fingerprint: Option<String>,
}

/// A public item, which ought to have an edge.
#[derive(Clone, Debug)]
pub(crate) struct PublicItem {
    pub symbol: String,
    /// Where its name stands.
    pub offset: usize,
    /// It has a tag, or is in the scope of one in its file.
    pub covered: bool,
}

/// What one file says.
#[derive(Debug, Default)]
pub(crate) struct Scan {
    pub tags: Vec<Tag>,
    pub items: Vec<IndexItem>,
    pub exports: Vec<PublicItem>,
    pub flaws: Vec<Flaw>,
    /// Tags, or the whole file, that cannot be read.
    pub malformed: Vec<Range<usize>>,
    pub has_scope: bool,
    pub commands: rust_commands::Commands,
}
