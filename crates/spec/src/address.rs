//! `spec://` addresses: their grammar, and the doc path that a file has.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use regraft_plan::pattern;

pub const SCHEME: &str = "spec://";

/// One address as it stands in a text. Ranges are offsets into that text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub range: Range<usize>,
    /// The namespace and the doc path.
    pub locator: Range<usize>,
    /// Each step of a dotted anchor path.
    pub anchors: Vec<Range<usize>>,
    /// The `N` of `~rN`, and where its digits are.
    pub pin: Option<(u32, Range<usize>)>,
}

impl Address {
    /// Every address in `text`, in order.
    pub fn all(text: &str) -> impl Iterator<Item = Self> {
        memchr::memmem::find_iter(text.as_bytes(), SCHEME)
            .filter(|&start| {
                let before = &text[..start];
                // In a string of code, the letter of an escape is no part of a word.
                !before.ends_with(|c: char| c.is_ascii_alphanumeric())
                    || before.ends_with("\\n")
                    || before.ends_with("\\t")
            })
            .filter_map(|start| Self::at(text, start))
    }

    /// `text` if it is one address and nothing else.
    pub fn whole(text: &str) -> Option<Self> {
        Self::at(text, 0).filter(|address| address.range.end == text.len())
    }

    fn at(text: &str, start: usize) -> Option<Self> {
        let rest = text[start..].strip_prefix(SCHEME)?;
        let run = rest.find(|c: char| !c.is_alphanumeric() && !"._-/@*+".contains(c)).unwrap_or(rest.len());
        // A full stop or emphasis after an address belongs to the sentence.
        let locator = rest[..run].trim_end_matches(['.', '*']);
        let underscores = &text[text[..start].trim_end_matches('_').len()..start];
        let locator = locator.strip_suffix(underscores).unwrap_or(locator);
        let locator = start + SCHEME.len()..start + SCHEME.len() + locator.len();
        let (mut end, mut anchors, mut separator) = (locator.end, Vec::new(), '#');
        while let Some(length @ 1..) = text[end..].strip_prefix(separator).map(id_length) {
            let length = text[end + 1..end + 1 + length].strip_suffix(underscores).map_or(length, str::len);
            anchors.push(end + 1..end + 1 + length);
            (end, separator) = (end + 1 + length, '.');
        }
        let pin = text[end..].strip_prefix("~r").and_then(|rest| {
            let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
            Some((rest[..digits].parse().ok()?, end + 2..end + 2 + digits))
        });
        let end = pin.as_ref().map_or(end, |(_, digits)| digits.end);
        (!locator.is_empty()).then_some(Self { range: start..end, locator, anchors, pin })
    }

    /// The address without its pin.
    pub fn unpinned(&self) -> Range<usize> {
        self.range.start..self.anchors.last().map_or(self.locator.end, |anchor| anchor.end)
    }
}

/// The length of the ID that `text` starts with; 0 if it starts with none.
pub fn id_length(text: &str) -> usize {
    if !text.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return 0;
    }
    text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-').count()
}

pub fn is_id(text: &str) -> bool {
    !text.is_empty() && id_length(text) == text.len()
}

pub fn uri(namespace: &str, doc_path: &str, anchor: Option<&str>) -> String {
    let fragment = anchor.map(|anchor| format!("#{anchor}")).unwrap_or_default();
    format!("{SCHEME}{namespace}/{doc_path}{fragment}")
}

/// The doc path of the file at `path`, which is relative to its project.
pub fn doc_path(path: &str) -> String {
    shorten(path.strip_prefix("spec/").unwrap_or(path))
}

/// `path` without its extension, and without the words after a document number.
pub fn shorten(path: &str) -> String {
    let path = path.strip_suffix(".md").or_else(|| path.strip_suffix(".xml")).unwrap_or(path);
    let stem = last_segment(path);
    path[..path.len() - stem.len() + document_number(stem).unwrap_or(stem).len()].into()
}

/// The `PROP-007` of `PROP-007-refunds`.
pub fn document_number(stem: &str) -> Option<&str> {
    let rest = stem.strip_prefix("PROP-").or_else(|| stem.strip_prefix("FEAT-"))?;
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    let ends = rest[digits..].is_empty() || rest[digits..].starts_with('-');
    (digits > 0 && ends).then(|| &stem[..stem.len() - rest.len() + digits])
}

pub fn last_segment(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Reads `r3` or `3`.
pub fn revision(text: &str) -> Option<u32> {
    static REVISION: LazyLock<Regex> = LazyLock::new(|| pattern("^r?([0-9]+)$"));
    REVISION.captures(text)?[1].parse().ok().filter(|&revision| revision > 0)
}
