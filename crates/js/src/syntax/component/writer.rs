//! Writing a template as code. Each part is parsed before it is taken in, so a broken one spoils nothing else.

use std::ops::Range;

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_parser::Parser;
use oxc_semantic::SemanticBuilder;
use oxc_span::SourceType;

use super::{
    casing::camel,
    holes::trimmed,
    markup::Element,
    template::{CLASSES, ComponentTag, Facet, INSTANCE, Label, Shorthand, Template, TemplatePiece, TemplatePieceKind},
};

/// Scopes that nest deeper are not read, since every pass over the tree recurses.
const MOST_SCOPES: usize = 100;
const FUNCTION: &str = "async () => {";
/// Stands for the code that will follow a part, to ask what that code can see.
const CURSOR: &str = "__here";

/// Whether a name that the template does not declare is a member of the instance.
type MemberTest<'t> = &'t dyn Fn(&str) -> bool;

pub(super) struct TemplateWriter<'t> {
    pub text: &'t str,
    pub template: Template,
    language: SourceType,
    is_member: MemberTest<'t>,
    scopes: Vec<OpenScope>,
}

struct OpenScope {
    closer: &'static str,
    /// The end of the element that it belongs to. A block has none, and is closed by a hole.
    end: Option<usize>,
    names: Vec<String>,
}

/// What one part declares for the code after it, and what it takes from around it.
#[derive(Default)]
struct PartNames {
    declared: Vec<String>,
    /// Each name and each `this` with its offset, and whether it is a key as well.
    free: Vec<(usize, String, bool)>,
}

impl<'t> TemplateWriter<'t> {
    pub fn new(text: &'t str, extension: &str, is_member: MemberTest<'t>) -> Self {
        let language = if extension == "js" { Ok(SourceType::jsx()) } else { SourceType::from_extension(extension) };
        Self {
            text,
            template: Template::default(),
            language: language.unwrap_or_default(),
            is_member,
            scopes: Vec::new(),
        }
    }

    /// Lets `write` fill the function that stands for the template in `range`.
    pub fn function(&mut self, range: Range<usize>, write: impl FnOnce(&mut Self)) {
        // A semicolon would become part of the last statement of the script, and a keyword cannot.
        let opening = TemplatePiece {
            kind: TemplatePieceKind::Opening,
            ..TemplatePiece::glue(format!("\nif (0) {FUNCTION}"), range.start)
        };
        self.template.pieces.push(opening);
        self.scopes.push(OpenScope { closer: "};", end: Some(usize::MAX), names: Vec::new() });
        write(self);
        while !self.scopes.is_empty() {
            self.close(range.end);
        }
    }

    pub fn finish(mut self) -> Template {
        self.template.labels.sort_by_key(|label| label.range.start);
        self.template.shorthands.sort_by_key(|shorthand| shorthand.range.start);
        self.template
    }

    pub fn copy(&self, range: Range<usize>) -> Vec<TemplatePiece> {
        vec![TemplatePiece::copy(self.text, trimmed(self.text, range))]
    }

    /// `form` with each `%` replaced by the next of `parts`. What is made up lies just outside of them in the file.
    pub fn fill<const N: usize>(&self, form: &str, parts: [Vec<TemplatePiece>; N]) -> Vec<TemplatePiece> {
        let (mut pieces, mut glue) = (Vec::new(), form.split('%'));
        let start = parts.iter().flatten().next().map_or(0, |first| first.origin.start);
        pieces.push(TemplatePiece::glue(
            glue.next().unwrap_or_default(),
            self.text.floor_char_boundary(start.saturating_sub(1)),
        ));
        for (part, glue) in parts.into_iter().zip(glue) {
            let end = part.last().map_or(start, |last| last.origin.end);
            pieces.extend(part);
            pieces.push(TemplatePiece::glue(glue, self.text.ceil_char_boundary(end + 1)));
        }
        pieces
    }

    pub fn expression(&mut self, range: Range<usize>) {
        self.value(self.copy(range));
    }

    pub fn value(&mut self, value: Vec<TemplatePiece>) {
        self.statement(self.fill("[%\n];", [value]));
    }

    /// The value of `class` or `style`.
    pub fn classes(&mut self, value: Vec<TemplatePiece>) {
        self.statement(self.fill(&format!("{CLASSES}(%\n);"), [value]));
    }

    pub fn statement(&mut self, pieces: Vec<TemplatePiece>) {
        let declared = self.take(pieces, "").unwrap_or_default();
        self.scopes.last_mut().into_iter().for_each(|scope| scope.names.extend_from_slice(&declared));
    }

    /// Opens a scope that lasts until `end`, or else until [`Self::close_block`].
    pub fn open(&mut self, head: Vec<TemplatePiece>, closer: &'static str, end: Option<usize>) {
        let names = self.take(head, closer);
        self.scopes.push(OpenScope {
            closer: if names.is_some() { closer } else { "" },
            end,
            names: names.unwrap_or_default(),
        });
    }

    pub fn open_plain(&mut self, at: usize, end: Option<usize>) {
        self.open(vec![TemplatePiece::glue("{", at)], "}", end);
    }

    pub fn open_if(&mut self, test: Vec<TemplatePiece>, end: Option<usize>) {
        self.open(self.fill("if (%\n) {", [test]), "}", end);
    }

    /// Opens a scope in which `parameters` are what the made-up `function` gives of `value`.
    pub fn open_callback(
        &mut self,
        function: &str,
        value: Vec<TemplatePiece>,
        parameters: Vec<TemplatePiece>,
        end: Option<usize>,
    ) {
        self.open(self.fill(&format!("{function}(%\n, async (%\n) => {{"), [value, parameters]), "});", end);
    }

    /// Closes the scopes of the elements that end before `offset`.
    pub fn advance(&mut self, offset: usize) {
        while let Some(end) = self.scopes.last().and_then(|scope| scope.end).filter(|end| *end <= offset) {
            self.close(end);
        }
    }

    pub fn close_block(&mut self, at: usize) {
        let block = self.scopes.iter().rposition(|scope| scope.end.is_none()).unwrap_or(self.scopes.len());
        while self.scopes.len() > block {
            self.close(at);
        }
    }

    fn close(&mut self, at: usize) {
        let scope = self.scopes.pop().filter(|scope| !scope.closer.is_empty());
        self.template.pieces.extend(scope.map(|scope| TemplatePiece::glue(scope.closer, at)));
    }

    pub fn is_declared(&self, name: &str) -> bool {
        self.scopes.iter().any(|scope| scope.names.iter().any(|own| own == name))
    }

    /// Writes both names of `element` as uses of the variable `name`, or of the member that they spell.
    pub fn component_tags(&mut self, element: &Element, name: &str) {
        for range in std::iter::once(element.name.clone()).chain(element.closing_name.clone()) {
            let pieces = if self.text[range.clone()] == *name {
                self.copy(range)
            } else {
                vec![TemplatePiece::word(name, range)]
            };
            let statement = self.fill("[%];", [pieces]);
            // A tag is looked up among the components, and never on the instance.
            let is_member = std::mem::replace(&mut self.is_member, &|_| false);
            self.statement(statement);
            self.is_member = is_member;
        }
    }

    pub fn tag(&mut self, name: Range<usize>, attributes: Vec<String>) -> usize {
        self.template.tags.push(ComponentTag { name, closing_name: None, attributes });
        self.template.tags.len() - 1
    }

    /// Does nothing for an element that is no component, and so has no `tag`.
    pub fn label(&mut self, range: Range<usize>, facet: Facet, tag: Option<usize>, text: Option<Range<usize>>) {
        self.template.labels.extend(tag.map(|_| Label { range, facet, tag, text }));
    }

    pub fn shorthand(&mut self, range: Range<usize>, quotes: [char; 2], is_braced: bool) {
        self.value(vec![TemplatePiece::word(camel(&self.text[range.clone()]), range.clone())]);
        self.template.shorthands.push(Shorthand { range, quotes, is_braced });
    }

    pub fn spread(&mut self, range: Range<usize>, tag: Option<usize>) {
        self.expression(range.clone());
        self.template.spreads.extend(tag.map(|tag| (trimmed(self.text, range), tag)));
    }

    /// Takes `pieces` in if they parse, and gives the names that they declare.
    fn take(&mut self, pieces: Vec<TemplatePiece>, closer: &str) -> Option<Vec<String>> {
        let code: String = pieces.iter().map(|piece| piece.text.as_str()).collect();
        let Some(names) = names_in(&code, closer, self.language).filter(|_| self.scopes.len() < MOST_SCOPES) else {
            self.template.unread.extend(pieces.into_iter().map(|piece| piece.origin).filter(|it| !it.is_empty()));
            return None;
        };
        let (mut free, mut start) = (names.free.into_iter().peekable(), 0);
        for mut piece in pieces {
            let (end, is_made_up) = (start + piece.text.len(), piece.kind == TemplatePieceKind::Glue);
            while let Some((at, name, is_key)) = free.next_if(|(at, ..)| *at < end) {
                if is_made_up || self.is_declared(&name) {
                    continue;
                }
                if !(self.is_member)(&name) {
                    self.template.taken.extend((name != "this").then_some(name));
                } else if !is_key {
                    piece = self.qualify(piece, at - start, &name);
                    start = end - piece.text.len();
                }
            }
            self.template.pieces.extend((!piece.text.is_empty()).then_some(piece));
            start = end;
        }
        Some(names.declared)
    }

    /// Writes `piece` up to the `name` at `at`, and then the instance. Gives what is left of it.
    fn qualify(&mut self, piece: TemplatePiece, at: usize, name: &str) -> TemplatePiece {
        let (origin, pieces) = (piece.origin.clone(), &mut self.template.pieces);
        let cut = origin.start + at;
        pieces.extend((at > 0).then(|| TemplatePiece::copy(self.text, origin.start..cut)));
        if name == "this" {
            pieces.push(TemplatePiece::word(INSTANCE, cut..cut + name.len()));
            return TemplatePiece::copy(self.text, cut + name.len()..origin.end);
        }
        pieces.push(TemplatePiece {
            kind: TemplatePieceKind::Qualifier,
            ..TemplatePiece::glue(format!("{INSTANCE}."), cut)
        });
        if at == 0 { piece } else { TemplatePiece::copy(self.text, cut..origin.end) }
    }
}

/// `None` unless `code`, ended by `closer`, is whole statements.
fn names_in(code: &str, closer: &str, language: SourceType) -> Option<PartNames> {
    let (allocator, whole) = (Allocator::default(), format!("{FUNCTION}{code}{CURSOR};{closer}}}"));
    let tree = Parser::new(&allocator, &whole, language).parse();
    if tree.diagnostics.has_errors() || tree.program.body.len() != 1 {
        return None;
    }
    let semantic = SemanticBuilder::new().with_build_nodes(true).build(allocator.alloc(tree.program)).semantic;
    let (scoping, mut names) = (semantic.scoping(), PartNames::default());
    for node in semantic.nodes().iter() {
        let at = |span: oxc_span::Span| span.start as usize - FUNCTION.len();
        match node.kind() {
            AstKind::IdentifierReference(name) if name.name == CURSOR => {
                let symbols =
                    scoping.scope_ancestors(node.scope_id()).flat_map(|scope| scoping.iter_bindings_in(scope));
                names.declared = symbols.map(|symbol| scoping.symbol_name(symbol).into()).collect();
            }
            AstKind::IdentifierReference(name) => {
                let reference = scoping.get_reference(name.reference_id.get()?);
                let parent = semantic.nodes().parent_kind(node.id());
                let is_key = parent.as_object_property().is_some_and(|property| property.shorthand)
                    || matches!(parent, AstKind::AssignmentTargetPropertyIdentifier(_));
                if reference.symbol_id().is_none() && reference.is_value() {
                    names.free.push((at(name.span), name.name.to_string(), is_key));
                }
            }
            AstKind::ThisExpression(this) => names.free.push((at(this.span), "this".into(), false)),
            _ => {}
        }
    }
    names.free.sort();
    Some(names)
}
