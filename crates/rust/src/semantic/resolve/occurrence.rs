//! Where a word stands and what it looks like there, from syntax alone.

use std::sync::Arc;

use ra_ap_syntax::{
    AstNode, SyntaxKind, SyntaxToken, T,
    ast::{self, HasName},
};
use regraft_lsp::Snippet;
use regraft_model::lists;
use regraft_plan::{Result, Span, Text};

use super::link::PathLink;
use crate::{
    knowledge::ATTRIBUTES_WITHOUT_NAMES,
    semantic::{Analysis, is_rust},
    syntax::{
        DocPart, Docs, Example, Source, attribute_start, call_at, captures, enclosing_call, is_quoted, macro_around,
        next_token, previous_token, token_range, unraw,
    },
};

#[derive(Clone, Debug)]
pub(crate) enum Setting {
    Code,
    /// In what a `macro_rules!` writes.
    MacroBody,
    DocLink {
        link: PathLink,
        inner: bool,
    },
    /// In a string of an attribute that is a path.
    AttributePath(PathLink),
    Example(Arc<Example>),
    /// `{name}` in an attribute or the docs of a type or variant with this field, as `thiserror` reads it.
    FieldCapture(Span),
    /// A keyword, a metavariable, a key or a flag.
    NotAName,
    String,
    Prose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// `.name(`
    Method,
    /// `.name`
    Field,
    /// `::name`
    Qualified,
    /// `name!(`
    Macro,
    Lifetime,
    /// `{name}` in a string.
    Capture,
    /// After `fn`, `const` or `type`.
    Declared,
    /// `name:`, or `name =` among a macro's arguments.
    Key,
    /// `Type { name }`, with the length of any `ref mut ` before it. Among a macro's tokens it only looks so.
    Shorthand {
        modifiers: usize,
        certain: bool,
    },
    Bare,
    /// Bare among a macro's tokens, so it may become anything.
    Token,
}

#[derive(Clone, Debug)]
pub(crate) struct Occurrence {
    pub span: Span,
    pub setting: Setting,
    pub shape: Shape,
    /// The code that it belongs to: itself, or the start of the documentation or attribute that holds it.
    pub anchor: Span,
}

impl Setting {
    pub fn is_evaluated(&self) -> bool {
        !matches!(self, Self::NotAName | Self::String | Self::Prose)
    }
}

/// Reads sorted spans quickly, by keeping the last documentation that it parsed.
pub(crate) struct OccurrenceReader<'a> {
    analysis: &'a Analysis,
    docs: Option<Arc<Docs>>,
}

impl<'a> OccurrenceReader<'a> {
    pub fn new(analysis: &'a Analysis) -> Self {
        Self { analysis, docs: None }
    }

    pub fn read_all(mut self, spans: &[Span]) -> Result<Vec<Occurrence>> {
        spans.iter().map(|span| self.read(span)).collect()
    }

    pub fn read(&mut self, span: &Span) -> Result<Occurrence> {
        let known = self.docs.take().filter(|docs| docs.covers(&span.path, span.start));
        if !is_rust(&span.path) {
            self.docs = known.map_or_else(|| self.included_docs(span), |docs| Ok(Some(docs)))?;
            return self.in_docs(span);
        }
        let source = self.analysis.source(&span.path)?;
        let token = source.token_at(span.start);
        self.docs = known.or_else(|| Docs::around(&source, token.as_ref()?).map(Arc::new));
        match token {
            Some(token) if self.docs.is_none() => Ok(in_code(&source, &token, span)),
            token => {
                let found = self.in_docs(span)?;
                let field = token.filter(|_| matches!(found.setting, Setting::Prose));
                let field = field.and_then(|token| captured_field(&source, &token, span));
                Ok(field.map_or(found, |field| plain(span, Setting::FieldCapture(field), Shape::Capture)))
            }
        }
    }

    /// Where a whole expression stands, whatever token it starts with.
    pub fn read_expression(&mut self, span: &Span) -> Result<Occurrence> {
        let first = self.read(&Span { end: span.start, ..span.clone() })?;
        let is_in_body = || -> Result<bool> {
            Ok(self.analysis.source(&span.path)?.token_at(span.start).is_some_and(|it| macro_around(&it).is_some()))
        };
        let setting = match self.docs.as_ref().map(|docs| docs.part_at(span.start)) {
            Some(DocPart::Example(example)) => Setting::Example(Arc::clone(example)),
            Some(_) => Setting::Prose,
            None if !is_rust(&span.path) || is_in_body()? => Setting::NotAName,
            None => Setting::Code,
        };
        Ok(Occurrence { span: span.clone(), setting, ..first })
    }

    fn included_docs(&self, span: &Span) -> Result<Option<Arc<Docs>>> {
        let Some(attribute) = self.analysis.modules()?.documents.get(&span.path) else { return Ok(None) };
        let (text, inner) =
            (self.analysis.snapshot.text(&span.path)?, self.analysis.word(attribute)?.starts_with("#!"));
        let start = Span { end: attribute.start, ..attribute.clone() };
        Ok(Some(Arc::new(Docs::included(&span.path, &text, start, inner))))
    }

    fn in_docs(&self, span: &Span) -> Result<Occurrence> {
        let Some(docs) = &self.docs else { return Ok(plain(span, Setting::Prose, Shape::Bare)) };
        let text = self.analysis.snapshot.text(&span.path)?;
        let (setting, shape) = match docs.part_at(span.start) {
            DocPart::Prose => (Setting::Prose, Shape::Bare),
            DocPart::Link(destination) => {
                let link = PathLink::to(destination, &text[span.range()], &text[span.end..]);
                (link.map_or(Setting::Prose, |link| Setting::DocLink { link, inner: docs.inner }), Shape::Token)
            }
            DocPart::Example(example) => {
                let body = example_body(example, &text);
                let start = body.offsets(span).next().unwrap_or_default();
                let code = Source::parse(&span.path, Arc::new(Text::new(body.text)), self.analysis.edition(&span.path));
                let word = Span::new(&span.path, start..start + span.range().len());
                let token = code.token_at(start).filter(|token| !is_quoted(token, "stringify"));
                match token.map(|token| in_code(&code, &token, &word)) {
                    Some(Occurrence { setting: Setting::Code | Setting::MacroBody, shape, .. }) => {
                        (Setting::Example(Arc::clone(example)), shape)
                    }
                    _ => (Setting::Prose, Shape::Bare),
                }
            }
        };
        Ok(Occurrence { span: span.clone(), setting, shape, anchor: docs.start.clone() })
    }
}

/// An example as a function, since its statements are no file.
pub(super) fn example_body(example: &Example, text: &str) -> Snippet {
    let mut body = Snippet::of("fn example() {\n");
    for line in &example.lines {
        body.copy(line.clone(), &text[line.range()]);
        body.push("\n");
    }
    body.push("}\n");
    body
}

fn plain(span: &Span, setting: Setting, shape: Shape) -> Occurrence {
    Occurrence { span: span.clone(), setting, shape, anchor: span.clone() }
}

fn in_code(source: &Source, token: &SyntaxToken, span: &Span) -> Occurrence {
    let compiled = match macro_around(token) {
        Some(around) if around.transcribed => Setting::MacroBody,
        Some(_) => Setting::NotAName,
        None => Setting::Code,
    };
    match token.kind() {
        SyntaxKind::COMMENT | SyntaxKind::SHEBANG => plain(span, Setting::Prose, Shape::Bare),
        SyntaxKind::STRING => in_string(source, token, span, compiled),
        SyntaxKind::BYTE_STRING | SyntaxKind::C_STRING => plain(span, Setting::String, Shape::Bare),
        SyntaxKind::LIFETIME_IDENT => plain(span, compiled, Shape::Lifetime),
        SyntaxKind::IDENT if source.token_span(token).end == span.end && !is_inert(source, token) => {
            let field = attribute_start(token).and_then(|_| captured_field(source, token, span));
            plain(span, field.map_or(compiled, Setting::FieldCapture), shape(source, token))
        }
        _ => plain(span, Setting::NotAName, Shape::Bare),
    }
}

fn in_string(source: &Source, token: &SyntaxToken, span: &Span, compiled: Setting) -> Occurrence {
    let (whole, word) = (token_range(token), &source.text[span.range()]);
    let (before, after) = (&source.text[whole.start..span.start], &source.text[span.end..whole.end]);
    if let Some(pound) = attribute_start(token) {
        if let Some(link) = PathLink::in_attribute(token, before, after) {
            let anchor = Span::new(&span.path, token_range(&pound).start..token_range(&pound).start);
            return Occurrence {
                span: span.clone(),
                setting: Setting::AttributePath(link),
                shape: Shape::Token,
                anchor,
            };
        }
        if let Some(field) = captured_field(source, token, span) {
            return plain(span, Setting::FieldCapture(field), Shape::Capture);
        }
    }
    let is_named_argument = |other: SyntaxToken| {
        unraw(other.text()) == word
            && shape(source, &other) == Shape::Key
            && source.text[token_range(&other).end..].trim_start().starts_with('=')
    };
    match token.parent().filter(|tree| tree.kind() == SyntaxKind::TOKEN_TREE && captures(token).contains(&span.range()))
    {
        Some(tree) if tree.children_with_tokens().filter_map(|it| it.into_token()).any(is_named_argument) => {
            plain(span, Setting::NotAName, Shape::Capture)
        }
        Some(_) => plain(span, compiled, Shape::Capture),
        None => plain(span, Setting::String, Shape::Bare),
    }
}

/// The field that `{name}` or `.name` means in an attribute or a doc comment of a struct or variant.
fn captured_field(source: &Source, token: &SyntaxToken, span: &Span) -> Option<Span> {
    let starts_argument = |dot: SyntaxToken| {
        dot.kind() == T![.]
            && previous_token(&dot).is_some_and(|it| matches!(it.kind(), T![,] | T![=] | T!['('] | T![&]))
    };
    let is_field = match token.kind() {
        SyntaxKind::IDENT => previous_token(token).is_some_and(starts_argument),
        _ => captures(token).contains(&span.range()),
    };
    let owner =
        source.opened_token_at(span.start).filter(|_| is_field)?.parent_ancestors().find_map(ast::VariantDef::cast)?;
    let fields = owner.syntax().children().find_map(ast::RecordFieldList::cast)?.fields();
    let name = fields.filter_map(|field| field.name()).find(|name| unraw(name.text()) == &source.text[span.range()])?;
    Some(source.name_span(name.syntax()))
}

/// Whether the identifier is a metavariable, a macro's own marker, or a key or flag of an attribute.
fn is_inert(source: &Source, token: &SyntaxToken) -> bool {
    let (before, after) = (previous_token(token), next_token(token).map(|next| next.kind()));
    let touches = token.prev_token().is_some_and(|it| it.kind() == T![@])
        && token.parent().is_some_and(|it| it.kind() == SyntaxKind::TOKEN_TREE)
        && before.as_ref().and_then(previous_token).is_some_and(|it| it.kind() != SyntaxKind::IDENT);
    if touches || before.as_ref().is_some_and(|it| it.kind() == T![$]) {
        return true;
    }
    let Some(pound) = attribute_start(token) else { return false };
    let head = source.text[token_range(&pound).end..].trim_start_matches(['!', '[', ' ']);
    let is_setting = source.atoms().iter().any(|(range, _)| range.contains(&token_range(token).start));
    let is_lower = token.text().starts_with(char::is_lowercase);
    let starts_entry = before.is_some_and(|it| matches!(it.kind(), T![,] | T!['(']));
    is_setting
        || lists(ATTRIBUTES_WITHOUT_NAMES, head.split(['(', ']']).next().unwrap_or_default())
        || starts_entry
            && is_lower
            && (after == Some(T![=]) || head.starts_with("serde(") || head.starts_with("cfg_attr("))
}

fn shape(source: &Source, token: &SyntaxToken) -> Shape {
    let Some(token) = source.opened_token_at(token_range(token).start).filter(|it| it.kind() == SyntaxKind::IDENT)
    else {
        return Shape::Macro;
    };
    let previous = previous_token(&token);
    let before = previous.as_ref().map_or("", |previous| &source.text[..token_range(previous).end]);
    let after = next_token(&token).map_or("", |next| &source.text[token_range(&next).start..]);
    let in_tokens = token.parent().is_some_and(|parent| parent.kind() == SyntaxKind::TOKEN_TREE);
    let is_assigned = after.starts_with('=') && !after.starts_with("==") && !after.starts_with("=>");
    if before.ends_with('.') && !before.ends_with("..") {
        if after.starts_with(['(', '$']) || after.starts_with("::") { Shape::Method } else { Shape::Field }
    } else if call_at(&token).is_some() {
        Shape::Macro
    } else if before.ends_with("::") {
        Shape::Qualified
    } else if previous.is_some_and(|keyword| matches!(keyword.kind(), T![fn] | T![const] | T![type])) {
        Shape::Declared
    } else if let Some(modifiers) = shorthand(&token, in_tokens) {
        Shape::Shorthand { modifiers, certain: !in_tokens }
    } else if after.starts_with(':') && !after.starts_with("::") || is_assigned && before.ends_with(['(', ',', '<']) {
        Shape::Key
    } else if in_tokens && (enclosing_call(&token).next().is_some() || attribute_start(&token).is_some()) {
        Shape::Token
    } else {
        Shape::Bare
    }
}

/// The length of the `ref mut ` before a field's shorthand.
fn shorthand(token: &SyntaxToken, in_tokens: bool) -> Option<usize> {
    let modifiers = std::iter::successors(previous_token(token), previous_token);
    let first = modifiers.take_while(|it| matches!(it.kind(), T![ref] | T![mut] | T![box])).last();
    let first = first.unwrap_or_else(|| token.clone());
    let alone = matches!(previous_token(&first)?.kind(), T!['{'] | T![,] | T![']'])
        && matches!(next_token(token)?.kind(), T!['}'] | T![,]);
    let is_field = if in_tokens {
        let open = token.parent()?.first_token().filter(|open| open.kind() == T!['{'])?;
        matches!(previous_token(&open)?.kind(), SyntaxKind::IDENT | T![Self] | T![>])
    } else {
        let list = first.parent_ancestors().find(|node| {
            node.text_range().start() < first.text_range().start()
                && !matches!(node.kind(), SyntaxKind::RECORD_EXPR_FIELD | SyntaxKind::RECORD_PAT_FIELD)
        })?;
        matches!(list.kind(), SyntaxKind::RECORD_EXPR_FIELD_LIST | SyntaxKind::RECORD_PAT_FIELD_LIST)
    };
    (alone && is_field).then(|| token_range(token).start - token_range(&first).start)
}
