//! The part of JavaScript and TypeScript in showing which changed code ran.
//!
//! A mark stands before a statement, or before an expression with a comma, which keeps TypeScript's narrowing. It
//! tests for its logger first, so a function that is sent to a browser as text still works there.

mod expressions;
mod statements;

use std::{collections::HashSet, ops::Range};

use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};
use regraft_model::marks::{Lexeme, MarkLog, MarkSpot, Marking, Piece, Sketch, Witness};
use regraft_plan::RelPath;

use crate::{
    semantic::TypeScript,
    syntax::{Parsed, is_declaration_file, parse},
};

const LOGGER: &str = include_str!("../../../inject/regraft-marks.cjs");
const MARK: &str = "typeof __covRegraft == 'function' && __covRegraft({mark})";

struct ScriptSketcher<'t> {
    sketch: Sketch<'t>,
    /// The blocks whose parents have already told how they are entered.
    sketched: HashSet<Span>,
    folder: RelPath,
}

impl Marking for TypeScript {
    fn sketch<'t>(&self, path: &RelPath, text: &'t str) -> Option<Sketch<'t>> {
        parse(path, text, |parsed| (!parsed.abandoned).then(|| sketch(parsed, text)))
    }

    fn logger(&self, log: &MarkLog) -> String {
        let code = LOGGER.replace("LOG = \"\"", &format!("LOG = \"{}\"", log.file.escape_default()));
        // The project's compiler may check the marked file, under settings that no one text would satisfy.
        let lines = code.lines().filter(|line| !line.trim().is_empty() && !line.trim().starts_with('/'));
        lines.flat_map(|line| ["// @ts-ignore\n/* istanbul ignore next */ ", line, "\n"]).collect()
    }
}

fn sketch<'t>(parsed: &Parsed, text: &'t str) -> Sketch<'t> {
    let (program, whole) = (parsed.program, 0..text.len());
    let scripts = parsed.component.map_or(std::slice::from_ref(&whole), |component| &component.scripts);
    let end = scripts.last().map_or(text.len(), |script| script.end);
    let is_script = |span: &Span| scripts.iter().any(|script| script.contains(&(span.start as usize)));
    let body: Vec<_> = program.body.iter().filter(|statement| is_script(&statement.span())).collect();
    let first = body.first().map_or(end, |statement| statement.span().start as usize);

    // Test scripts often run a linter or demand full coverage, and neither should judge the marks.
    let logger = MarkSpot::around(first..end, "/* eslint-disable */", "\n/* c8 ignore start */\n{logger}");
    let last = Witness::around(end..end, format!("\n;{MARK};"), "");
    let mut sketch = Sketch::new(text, &module_name(parsed.path), logger, last);
    sketch.local_words = &["__dirname", "__filename", "import", "module", "require"];
    if is_declaration_file(parsed.path) {
        sketch.piece(Piece::inert(whole));
        return sketch;
    }
    program.comments.iter().for_each(|comment| sketch.read(range(comment.span), Lexeme::Ignored));
    let (starts, ends) = (scripts.iter().map(|script| script.start), scripts.iter().map(|script| script.end));
    for markup in [0].into_iter().chain(ends).zip(starts.chain([text.len()])).map(|(start, end)| start..end) {
        if !text[markup.clone()].trim().is_empty() {
            sketch.read(markup.clone(), Lexeme::atom(text[markup.clone()].split_whitespace().collect::<Vec<_>>()));
            sketch.piece(Piece::code(markup, Witness::Unknown("a template cannot be marked")));
        }
    }
    let mut sketcher = ScriptSketcher { sketch, sketched: HashSet::new(), folder: parsed.path.parent() };
    sketcher.directives(&program.directives);
    for statement in body {
        sketcher.top_level(statement);
        sketcher.visit_statement(statement);
    }
    sketcher.sketch
}

fn range(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

/// The last word of a specifier that names `path`.
fn module_name(path: &RelPath) -> String {
    if path.stem() == "index" { path.parent().file_name().into() } else { path.stem().into() }
}
