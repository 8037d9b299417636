//! Parsing a file and building its scopes, with oxc.

use std::{cell::OnceCell, ops::Range};

use oxc_allocator::Allocator;
use oxc_ast::ast::{IdentifierReference, Program};
use oxc_parser::{ParseOptions, Parser, ParserReturn};
use oxc_semantic::{AstNodes, Scoping, Semantic, SemanticBuilder, SymbolId};
use oxc_span::{GetSpan, SourceType};
use regraft_plan::{RelPath, Span};

use super::{
    component::{Component, Dialect, is_component},
    stylesheet::is_stylesheet,
};

pub(crate) fn is_source(path: &RelPath) -> bool {
    matches!(path.extension(), "js" | "jsx" | "mjs" | "cjs") || is_typed(path) || is_component(path)
}

/// Whether the extension is one of TypeScript's.
pub(crate) fn is_typed(path: &RelPath) -> bool {
    matches!(path.extension(), "ts" | "tsx" | "mts" | "cts")
}

pub(crate) fn is_declaration_file(path: &RelPath) -> bool {
    is_typed(path) && path.stem().ends_with(".d")
}

/// Whether the file tells the resolver or the compiler what to do.
pub(crate) fn is_settings(path: &RelPath) -> bool {
    let name = path.file_name();
    name == "package.json"
        || path.extension() == "json" && (name.starts_with("tsconfig") || name.starts_with("jsconfig"))
}

/// A file's tree and scopes. Offsets are those of the file's text, in a component too. Parentheses are nodes.
pub(crate) struct Parsed<'a> {
    pub path: &'a RelPath,
    pub program: &'a Program<'a>,
    pub semantic: Semantic<'a>,
    pub component: Option<&'a Component>,
    /// Offsets and messages of syntax errors.
    pub errors: Vec<(usize, String)>,
    /// The parser gave up, so the tree is empty.
    pub abandoned: bool,
    /// It follows the grammar, although it may break a rule about names or scopes.
    pub is_well_formed: bool,
    /// How many nodes come before those of a template. Only these are in the order of the file.
    pub script_nodes: usize,
    /// For each node, the index of the first node after all that it holds.
    pub(super) ends: OnceCell<Vec<u32>>,
    pub(super) comments: OnceCell<Vec<Range<usize>>>,
}

impl<'a> Parsed<'a> {
    pub fn nodes(&self) -> &AstNodes<'a> {
        self.semantic.nodes()
    }

    pub fn scoping(&self) -> &Scoping {
        self.semantic.scoping()
    }

    pub fn span(&self, span: oxc_span::Span) -> Span {
        Span::new(self.path, span.start as usize..span.end as usize)
    }

    pub fn source(&self, span: oxc_span::Span) -> &'a str {
        span.source_text(self.program.source_text)
    }

    /// `None` for a global.
    pub fn symbol_of(&self, reference: &IdentifierReference) -> Option<SymbolId> {
        self.scoping().get_reference(reference.reference_id.get()?).symbol_id()
    }

    /// The name token of the symbol's first declaration.
    pub fn symbol_span(&self, symbol: SymbolId) -> Span {
        let first = self.scoping().symbol_redeclarations(symbol).first();
        self.span(first.map_or_else(|| self.scoping().symbol_span(symbol), |first| first.span))
    }
}

/// The tree lives in an arena that cannot leave its thread, so `read` takes from it what is needed.
pub(crate) fn parse<T>(path: &RelPath, text: &str, read: impl for<'a> FnOnce(&Parsed<'a>) -> T) -> T {
    parse_as(path, text, Component::read(path, text), read)
}

/// The same, with the templates that a script holds in strings. Their nodes follow all others, which keep their ids.
pub(crate) fn parse_with_templates<T>(path: &RelPath, text: &str, read: impl for<'a> FnOnce(&Parsed<'a>) -> T) -> T {
    parse_as(path, text, Component::read_with_inline(path, text), read)
}

fn parse_as<T>(
    path: &RelPath,
    text: &str,
    component: Option<Component>,
    read: impl for<'a> FnOnce(&Parsed<'a>) -> T,
) -> T {
    let component = component.as_ref();
    let made_up = component.map(|it| it.script_code(text) + &it.template.code());
    let code = made_up.as_deref().unwrap_or(if is_stylesheet(path) { "" } else { text });
    let allow_return_outside_function = component.is_some_and(|it| it.dialect == Dialect::Astro);
    let options = ParseOptions { allow_return_outside_function, ..ParseOptions::default() };
    let allocator = Allocator::default();
    let tree =
        best_tree(&allocator, code, &dialects(path, component.map_or(path.extension(), |it| it.extension)), options);
    let program = allocator.alloc(tree.program);
    let statements = program.body.partition_point(|statement| (statement.span().start as usize) < text.len());
    if let Some(component) = component {
        component.template.place_nodes(program, text.len());
        program.source_text = text;
    }
    let program = &*program;
    let built = SemanticBuilder::new().with_build_nodes(true).with_check_syntax_error(true).build(program);
    let errors =
        tree.diagnostics.errors().map(|error| (error, true)).chain(built.diagnostics.errors().map(|it| (it, false)));
    // A template has rules of its own for what it may declare twice.
    let errors = errors.filter_map(|(error, is_of_grammar)| {
        let offset = error.labels.last().map_or(0, |label| label.offset() as usize).min(text.len());
        (is_of_grammar || component.is_none_or(|it| it.in_script(offset))).then(|| (offset, error.message.to_string()))
    });
    let errors = errors.collect();
    read(&Parsed {
        path,
        program,
        script_nodes: program
            .body
            .get(statements)
            .map_or(built.semantic.nodes().len(), |first| first.node_id().index()),
        semantic: built.semantic,
        component,
        errors,
        abandoned: tree.panicked,
        is_well_formed: !tree.diagnostics.has_errors(),
        ends: OnceCell::new(),
        comments: OnceCell::new(),
    })
}

/// The ways to read a file, likeliest first: `.js` says neither which module system it uses nor whether it has types.
fn dialects(path: &RelPath, extension: &str) -> Vec<SourceType> {
    match extension {
        _ if is_declaration_file(path) => vec![SourceType::d_ts()],
        "js" | "jsx" => [SourceType::unambiguous(), SourceType::cjs(), SourceType::mjs(), SourceType::tsx()]
            .map(|dialect| dialect.with_jsx(true))
            .into(),
        _ => vec![SourceType::from_extension(extension).unwrap_or_default()],
    }
}

fn best_tree<'a>(
    allocator: &'a Allocator,
    code: &'a str,
    dialects: &[SourceType],
    options: ParseOptions,
) -> ParserReturn<'a> {
    let attempt = |dialect| Parser::new(allocator, code, dialect).with_options(options).parse();
    let first = attempt(dialects.first().copied().unwrap_or_default());
    if !first.diagnostics.has_errors() {
        return first;
    }
    // Flow's annotations mostly read as TypeScript's. Without its pragma they are errors.
    let others = dialects.iter().skip(1).filter(|dialect| !dialect.is_typescript() || code.contains("@flow"));
    others.map(|&dialect| attempt(dialect)).find(|tree| !tree.diagnostics.has_errors()).unwrap_or(first)
}
