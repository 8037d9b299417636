//! What a document holds, in either format: its anchors, their hashes and its flaws.

use std::{collections::HashSet, ops::Range};

use regraft_plan::Hash;

use crate::address;

#[derive(Debug, Default)]
pub struct SpecOutline {
    /// In document order.
    pub anchors: Vec<SpecAnchor>,
    /// Every section, anchored or not.
    pub sections: Vec<Section>,
    pub fences: Vec<Range<usize>>,
    pub flaws: Vec<Flaw>,
    /// The document could not be read, so nothing is known of its anchors.
    pub malformed: bool,
}

#[derive(Clone, Debug)]
pub struct SpecAnchor {
    pub id: String,
    pub shape: UnitShape,
    /// The first place where the id is spelled.
    pub name: Range<usize>,
    /// The unit's text, with all that is nested in it.
    pub range: Range<usize>,
    pub line: usize,
    pub heading: String,
    pub kind_line: Option<KindLine>,
    pub hash: Hash,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnitShape {
    /// With its heading level; the title has 1.
    Section(usize),
    Fact,
    /// A fact that documents can cite but the index leaves out: in a cell, a quote or a task box, or bound to a fence.
    Marker,
}

#[derive(Debug)]
pub struct Section {
    pub title: String,
    pub line: usize,
    pub lines: usize,
    pub anchored: bool,
    pub is_leaf: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KindLine {
    pub kind: String,
    pub revision: u32,
    pub digits: Range<usize>,
    pub status: Option<&'static str>,
    pub disputes: Option<String>,
    /// Whether it is the very first text of its section. The index records no other, but authors also put it
    /// in a fact or a list item, or below a status.
    pub is_indexed: bool,
}

#[derive(Clone, Debug)]
pub struct Flaw {
    pub code: &'static str,
    pub line: usize,
    pub message: String,
}

impl SpecAnchor {
    pub fn is_unit(&self) -> bool {
        self.shape != UnitShape::Marker
    }

    pub fn revision(&self) -> Option<u32> {
        self.kind_line.as_ref().map(|line| line.revision)
    }

    pub fn indexed_kind_line(&self) -> Option<&KindLine> {
        self.kind_line.as_ref().filter(|line| line.is_indexed)
    }

    pub fn holds(&self, other: &Self) -> bool {
        self.range.start <= other.name.start && other.name.end <= self.range.end
    }
}

impl Section {
    pub fn slug(&self) -> String {
        let kept = self.title.chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    }
}

impl SpecOutline {
    pub fn units(&self) -> impl Iterator<Item = &SpecAnchor> {
        self.anchors.iter().filter(|anchor| anchor.is_unit())
    }

    /// What `id` resolves to: the first unit, else the first marker.
    pub fn find(&self, id: &str) -> Option<&SpecAnchor> {
        self.anchors.iter().filter(|anchor| anchor.id == id).min_by_key(|anchor| !anchor.is_unit())
    }

    /// The nearest anchored section around `anchor`.
    pub fn parent(&self, anchor: &SpecAnchor) -> Option<&SpecAnchor> {
        let around = |outer: &&SpecAnchor| matches!(outer.shape, UnitShape::Section(_)) && outer.holds(anchor);
        self.anchors.iter().take_while(|outer| outer.name != anchor.name).filter(around).last()
    }

    /// Whether a link can end in `#fragment`: it is an anchor, or what a renderer makes of a heading.
    pub fn has_fragment(&self, fragment: &str) -> bool {
        self.find(fragment).is_some() || self.sections.iter().any(|section| section.slug() == fragment)
    }

    pub(crate) fn flaw(&mut self, code: &'static str, line: usize, message: String) {
        self.flaws.push(Flaw { code, line, message });
    }

    /// Reads the kind line, if `text`, found at `offset`, opens with one.
    pub(crate) fn kind_line(&mut self, text: &str, offset: usize, line: usize) -> Option<KindLine> {
        let (kind, inside, start) = KindLine::opening(text)?;
        let read = KindLine::read(kind, inside, offset + start);
        if read.is_none() {
            self.flaw("malformed-kind-line", line, format!("`{inside}` is not `{kind} r<N>`"));
        }
        read
    }

    pub(crate) fn finish(mut self) -> Self {
        self.anchors.sort_by_key(|anchor| anchor.name.start);
        let mut seen = HashSet::new();
        let repeats: Vec<_> =
            self.units().filter(|unit| !seen.insert(&unit.id)).map(|unit| (unit.line, unit.id.clone())).collect();
        for (line, id) in repeats {
            self.flaw("duplicate-anchor", line, format!("anchor `{id}` is already used in this document"));
        }
        self
    }
}

impl KindLine {
    /// The kind line that opens `text` in a place where the index does not look, so a malformed one is just prose.
    pub(crate) fn unindexed(text: &str, offset: usize) -> Option<Self> {
        let plain = text.trim_start().trim_start_matches(['*', '_']);
        let (kind, inside, start) = Self::opening(plain)?;
        Some(Self { is_indexed: false, ..Self::read(kind, inside, offset + text.len() - plain.len() + start)? })
    }

    /// The kind, all that stands between the backticks, and where that starts.
    fn opening(text: &str) -> Option<(&str, &str, usize)> {
        let (inside, _) = text.trim_start().strip_prefix('`')?.split_once('`')?;
        let kind = inside.split_whitespace().next().filter(|word| ["prop", "req", "design", "guide"].contains(word))?;
        Some((kind, inside, text.len() - text.trim_start().len() + 1))
    }

    fn read(kind: &str, inside: &str, offset: usize) -> Option<Self> {
        let mut words = inside.split_whitespace().skip(1);
        let digits = words.next()?.strip_prefix('r').filter(|digits| !digits.starts_with('r'))?;
        let (status, disputes) = match (words.next(), words.next()) {
            (None, _) => (None, None),
            (Some("planned"), None) => (Some("planned"), None),
            (Some(word), None) => {
                let id = word.strip_prefix("disputed(#")?.strip_suffix(')').filter(|id| address::is_id(id))?;
                (Some("disputed"), Some(id.into()))
            }
            _ => return None,
        };
        let start = offset + inside.find(digits)?;
        let (revision, digits) = (address::revision(digits)?, start..start + digits.len());
        Some(Self { kind: kind.into(), revision, digits, status, disputes, is_indexed: true })
    }
}

/// The hash of a unit whose lines these are.
pub(crate) fn content_hash<'a>(lines: impl IntoIterator<Item = &'a str>) -> Hash {
    Hash::of(lines.into_iter().collect::<Vec<_>>().join("\n").replace('\r', "\n"))
}
