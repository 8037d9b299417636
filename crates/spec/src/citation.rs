//! The ways in which a text refers to a document or a unit.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use regraft_plan::{RelPath, Result, pattern};

use crate::{
    address::{Address, id_length},
    format::Format,
    shelf::Document,
    tree::Tree,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CitationForm {
    Address(Address),
    /// The destination of a Markdown or HTML link. The path is empty for a link within the document.
    Link {
        path: Range<usize>,
    },
    /// `(#ID)` outside a link, or the successor that a tombstone names.
    Local,
    /// `disputed(#ID)`.
    Dispute,
    /// `##ID`.
    Mention,
}

#[derive(Clone, Debug)]
pub struct Citation {
    pub form: CitationForm,
    /// The address, the link's destination, or the id with its `#`.
    pub range: Range<usize>,
    /// More than one only in a dotted path, whose last step is the unit meant.
    pub anchors: Vec<Range<usize>>,
}

impl Citation {
    /// Every citation in `text`, in order. Only documents have other forms than the address.
    pub fn all(text: &str, file: &RelPath) -> Vec<Self> {
        let address = |at: Address| Self {
            range: at.range.clone(),
            anchors: at.anchors.clone(),
            form: CitationForm::Address(at),
        };
        let mut all: Vec<Self> = Address::all(text).map(address).collect();
        if Format::of(file).is_some() {
            all.extend(links(text).chain(short_forms(text)));
            all.sort_by_key(|citation| citation.range.start);
            all.dedup_by(|later, earlier| later.range.start < earlier.range.end);
        }
        all
    }

    pub fn anchor<'a>(&self, text: &'a str) -> Option<&'a str> {
        self.anchors.last().map(|anchor| &text[anchor.clone()])
    }

    pub fn is_in_code_span(&self, text: &str) -> bool {
        text[..self.range.start].rsplit('\n').next().is_some_and(|line| line.matches('`').count() % 2 == 1)
    }

    pub fn pin(&self) -> Option<&(u32, Range<usize>)> {
        if let CitationForm::Address(address) = &self.form { address.pin.as_ref() } else { None }
    }
}

fn links(text: &str) -> impl Iterator<Item = Citation> {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?m)\]\( *<([^<>\n]+)>|\]\( *([^ \t\r\n()<>]+)[ \t\r\n)]",
            r"|^ {0,3}\[[^\]\n^]+\]: +(?:<([^<>\n]+)>|([^ \t\r\n<>]+))",
            r#"|<(?:a|img) (?:[^<>\n]* )?(?:href|src)="([^"<>\n]+)""#,
        ))
    });
    LINK.captures_iter(text).filter_map(|found| {
        let target = found.iter().skip(1).flatten().next().filter(|target| !target.as_str().contains(':'))?;
        let path = target.start()..target.start() + target.as_str().find('#').unwrap_or(target.len());
        let anchors = (path.end < target.end()).then(|| path.end + 1..target.end()).into_iter().collect();
        Some(Citation { form: CitationForm::Link { path }, range: target.range(), anchors })
    })
}

fn short_forms(text: &str) -> impl Iterator<Item = Citation> {
    text.match_indices('#').filter_map(|(at, _)| {
        let (before, id) = (&text[..at], at + 1..at + 1 + id_length(&text[at + 1..]));
        let closed = text[id.end..].starts_with(')');
        let form = match before.strip_suffix('#') {
            _ if id.is_empty() => return None,
            Some(before) if !before.ends_with(|c: char| c == '#' || c.is_alphanumeric()) => CitationForm::Mention,
            _ if before.ends_with("disputed(") && closed => CitationForm::Dispute,
            _ if before.ends_with('(') && closed => CitationForm::Local,
            _ if before.trim_end_matches('{').ends_with("superseded by ") => CitationForm::Local,
            _ => return None,
        };
        Some(Citation { form, range: at..id.end, anchors: vec![id] })
    })
}

/// The file that a link's path means in `from`.
pub fn link_target(path: &str, from: &RelPath) -> Option<RelPath> {
    let path = path.replace("%20", " ");
    match path.strip_prefix('/') {
        _ if path.is_empty() => Some(from.clone()),
        Some(rooted) => RelPath::new(rooted).ok(),
        None => from.parent().join(&path).ok(),
    }
}

impl Tree {
    /// The document that `citation`, in the `text` of `from`, points into. A mention means its own document.
    pub(crate) fn cited(&self, citation: &Citation, text: &str, from: &RelPath) -> Option<&Document> {
        match &citation.form {
            CitationForm::Address(address) => {
                self.resolve(self.locator(&text[address.locator.clone()], from), citation.anchor(text), from)
            }
            CitationForm::Link { path } => self.original(&link_target(&text[path.clone()], from)?),
            CitationForm::Local | CitationForm::Dispute | CitationForm::Mention => self.document(from),
        }
    }

    pub(crate) fn is_fenced(&self, file: &RelPath, offset: usize) -> Result<bool> {
        Ok(self.fences(file)?.iter().any(|fence| fence.contains(&offset)))
    }

    /// The fences of `file`, where a citation is an example and no edge.
    pub(crate) fn fences(&self, file: &RelPath) -> Result<Vec<Range<usize>>> {
        Ok(match (self.document(file), Format::of(file)) {
            (Some(document), _) => document.outline()?.fences.clone(),
            (None, Some(format)) => format.outline(&self.snapshot.text(file)?).fences,
            (None, None) => Vec::new(),
        })
    }
}
