//! A template as code, and the way from that code back to the file.

use std::{collections::BTreeSet, ops::Range};

use oxc_ast::ast::Program;
use oxc_ast_visit::VisitMut;
use oxc_span::Span;

/// What the code calls the component's instance.
pub(crate) const INSTANCE: &str = "__self";
/// The made-up functions that only pass the template's own values on.
pub(crate) const PASSING: [&str; 3] = [INSTANCE, "__each", "__with"];
/// The made-up function that takes an object whose keys are classes or styles, and no members.
pub(crate) const CLASSES: &str = "__classes";

#[derive(Default)]
pub(crate) struct Template {
    pub pieces: Vec<TemplatePiece>,
    /// Code that does not parse, or is in a language that is not read.
    pub unread: Vec<Range<usize>>,
    pub tags: Vec<ComponentTag>,
    /// Sorted by their start.
    pub labels: Vec<Label>,
    /// Sorted by their start.
    pub shorthands: Vec<Shorthand>,
    /// Each value whose members become attributes, with the index of its tag.
    pub spreads: Vec<(Range<usize>, usize)>,
    /// The names that it takes from the script, or from the globals.
    pub taken: BTreeSet<String>,
}

/// A run of the template's code.
pub(crate) struct TemplatePiece {
    pub text: String,
    /// What it stands for. For text that is made up, an empty range at the place that it belongs to.
    pub origin: Range<usize>,
    pub kind: TemplatePieceKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TemplatePieceKind {
    Copy,
    /// One name, which the file may spell otherwise.
    Word,
    Glue,
    /// Glue that makes the name after it a member of the instance.
    Qualifier,
    /// The start of the function that holds one whole template.
    Opening,
}

/// The tag of a component.
pub(crate) struct ComponentTag {
    /// Its name, or the expression that gives the component.
    pub name: Range<usize>,
    /// The name in its end tag, where that is no use of a variable.
    pub closing_name: Option<Range<usize>>,
    /// The names of its attributes, by which Angular picks directives.
    pub attributes: Vec<String>,
}

/// The parts of a component that have names of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Facet {
    Props,
    /// What its own template and `this` can read.
    Instance,
    Events,
    Slots,
}

/// The name of an attribute, by which a template gives a component a prop, a listener or a slot.
pub(crate) struct Label {
    pub range: Range<usize>,
    pub facet: Facet,
    /// The index of its tag. `None` for the template's own component, as in `<slot name="icon">`.
    pub tag: Option<usize>,
    /// Its value, if that is plain text.
    pub text: Option<Range<usize>>,
}

/// An attribute that takes the variable of its own name.
pub(crate) struct Shorthand {
    pub range: Range<usize>,
    /// What stands around a value that is written out.
    pub quotes: [char; 2],
    /// It stands in braces, which go when it is written out.
    pub is_braced: bool,
}

impl TemplatePiece {
    pub(super) fn copy(text: &str, origin: Range<usize>) -> Self {
        Self { text: text[origin.clone()].into(), origin, kind: TemplatePieceKind::Copy }
    }

    pub(super) fn word(name: impl Into<String>, origin: Range<usize>) -> Self {
        Self { text: name.into(), origin, kind: TemplatePieceKind::Word }
    }

    pub(super) fn glue(text: impl Into<String>, at: usize) -> Self {
        Self { text: text.into(), origin: at..at, kind: TemplatePieceKind::Glue }
    }
}

impl Template {
    pub fn code(&self) -> String {
        self.pieces.iter().map(|piece| piece.text.as_str()).collect()
    }

    pub fn label_at(&self, range: &Range<usize>) -> Option<&Label> {
        let from = &self.labels[self.labels.partition_point(|label| label.range.start < range.start)..];
        from.iter().take_while(|label| label.range.start == range.start).find(|label| label.range == *range)
    }

    pub fn shorthand_at(&self, range: &Range<usize>) -> Option<&Shorthand> {
        let index = self.shorthands.binary_search_by_key(&range.start, |it| it.range.start).ok()?;
        self.shorthands.get(index).filter(|it| it.range == *range)
    }

    pub fn is_unread(&self, offset: usize) -> bool {
        self.unread.iter().any(|range| range.contains(&offset))
    }

    /// Gives the nodes of this template their spans in the file. Its code was parsed after `length` bytes of scripts.
    pub fn place_nodes(&self, program: &mut Program, length: usize) {
        let starts =
            self.pieces.iter().scan(length, |end, piece| Some(std::mem::replace(end, *end + piece.text.len())));
        NodePlacer { pieces: &self.pieces, starts: starts.collect(), length }.visit_program(program);
        program.span = Span::new(0, length as u32);
        program.comments.retain(|comment| comment.span.end as usize <= length);
    }
}

struct NodePlacer<'t> {
    pieces: &'t [TemplatePiece],
    /// Where each piece starts in the code.
    starts: Vec<usize>,
    length: usize,
}

impl VisitMut<'_> for NodePlacer<'_> {
    /// A node spans all the text that its pieces stand for, which need not be in the file's order.
    fn visit_span(&mut self, span: &mut Span) {
        let (start, end) = (span.start as usize, span.end as usize);
        if start < self.length || self.pieces.is_empty() {
            span.end = span.end.min(self.length as u32);
            return;
        }
        let index = |offset: usize| self.starts.partition_point(|at| *at <= offset) - 1;
        let origins = (index(start)..=index(end.saturating_sub(1).max(start))).map(|index| {
            let (TemplatePiece { origin, kind, .. }, at) = (&self.pieces[index], self.starts[index]);
            let inside = |offset: usize| (origin.start + offset.saturating_sub(at)).min(origin.end);
            if *kind == TemplatePieceKind::Copy { (inside(start), inside(end)) } else { (origin.start, origin.end) }
        });
        let (first, last) = origins.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        *span = Span::new(first as u32, last as u32);
    }
}
