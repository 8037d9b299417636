//! Python's part in showing which changed code ran.
//!
//! A mark is an expression whose value is `None`. It stands before a simple statement, and inside the first
//! expression of a compound one, so that no line moves.

mod expressions;
mod spots;
mod statements;

use regraft_model::marks::{Lexeme, MarkLog, Marking, Piece, Sketch, Witness};
use regraft_plan::RelPath;
use ruff_python_ast::{PySourceType, visitor::source_order::SourceOrderVisitor};
use ruff_python_parser::parse_unchecked_source;
use ruff_text_size::Ranged;

use self::statements::MarkLevel;
use crate::semantic::Python;

const LOGGER: &str = include_str!("../../../inject/marks.py");

struct PythonSketcher<'t> {
    sketch: Sketch<'t>,
    /// For each enclosing definition, how its statements count. The module's comes first.
    levels: Vec<MarkLevel>,
    /// The name of the package that holds the file.
    package: String,
}

impl Marking for Python {
    fn sketch<'t>(&self, path: &RelPath, text: &'t str) -> Option<Sketch<'t>> {
        let parsed = parse_unchecked_source(text, PySourceType::Python);
        if !parsed.errors().is_empty() {
            return None;
        }
        let (body, package) = (parsed.suite(), path.parent().file_name().to_owned());
        let module = if path.stem() == "__init__" { &package } else { path.stem() };
        let end = Witness::around(text.len()..text.len(), format!("\n{}\n", spots::MARK), "");
        let mut sketch = Sketch::new(text, module, spots::logger(text, body), end);
        sketch.local_words = &["__file__", "__name__", "__package__", "global", "globals"];
        if path.extension() == "pyi" {
            sketch.piece(Piece::inert(0..text.len()));
            return Some(sketch);
        }
        for comment in parsed.tokens().iter().filter(|token| token.kind().is_comment()) {
            sketch.read(comment.range().into(), Lexeme::Ignored);
        }
        let mut sketcher = PythonSketcher { sketch, levels: vec![MarkLevel::Module], package };
        sketcher.pieces(body, true);
        sketcher.visit_body(body);
        Some(sketcher.sketch)
    }

    fn logger(&self, log: &MarkLog) -> String {
        let names_tests = if log.names_tests { "NAMES_TESTS = True" } else { "NAMES_TESTS = False" };
        let code = LOGGER.replace("NAMES_TESTS = False", names_tests);
        let code = literal(&code.replace("LOG = \"\"", &format!("LOG = {}", literal(&log.file))));
        format!("__regraft__ = {{}}; exec({code}, __regraft__); __regraft__ = __regraft__['hits']")
    }
}

/// A string literal of one line in ASCII, which suits a file in any encoding.
fn literal(text: &str) -> String {
    let escaped = |c: char| {
        if c.is_ascii() && !c.is_control() || c == '\n' {
            c.escape_default().to_string()
        } else {
            format!("\\U{:08x}", u32::from(c))
        }
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}
