//! Writing code in another place: its names, its parentheses, its quotes and its indentation.

use std::ops::Range;

use regraft_model::placing::{Fragment, FragmentKind, Home, Spot};
use regraft_plan::{Draft, Error, Result, Span, lines, spliced};
use ruff_python_ast::{self as ast, AnyNodeRef, Expr, PythonVersion, Stmt, StringFlags, token::TokenKind};
use ruff_python_parser::{Parsed, parse_expression, parse_module};
use ruff_python_trivia::{SimpleTokenKind, SimpleTokenizer};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::{layout::indent_unit, reaching::Reacher};
use crate::{
    semantic::program::Program,
    syntax::{Module, Nodes, Outline, Part, is_loose, needs_parentheses, range_of, root},
};

/// A fragment, parsed inside as much other code as makes it a module.
struct ParsedFragment {
    parsed: Parsed<ast::ModModule>,
    /// Where the fragment starts in that.
    start: usize,
}

impl ParsedFragment {
    fn of(fragment: &Fragment) -> Option<Self> {
        let (before, after) = match fragment.kind {
            FragmentKind::Expression => ("(", "\n)"),
            FragmentKind::Parameter => ("def _(", "\n): ..."),
        };
        Some(Self { parsed: parse_module(&format!("{before}{}{after}", fragment.text)).ok()?, start: before.len() })
    }

    /// The names that it reads and does not bind itself, each with its range in the fragment.
    fn free_names(&self) -> Vec<(&str, Range<usize>)> {
        let outline = Outline::of(self.parsed.syntax());
        let names = Nodes::of(self.parsed.suite()).expressions.into_iter().filter_map(Expr::as_name_expr);
        let free =
            names.filter(|it| it.ctx.is_load() && outline.visible(it.start(), &it.id).is_none_or(|_| it.id == "_"));
        free.map(|it| (it.id.as_str(), it.start().to_usize() - self.start..it.end().to_usize() - self.start)).collect()
    }

    /// `None` if the parentheses around it have become its own, as with a bare tuple.
    fn expression(&self) -> Option<&Expr> {
        let [Stmt::Expr(only)] = &self.parsed.suite()[..] else { return None };
        Some(&*only.value).filter(|value| value.start().to_usize() >= self.start)
    }

    fn has_long_string(&self, text: &str) -> bool {
        let is_string = |kind| matches!(kind, TokenKind::String | TokenKind::FStringMiddle | TokenKind::TStringMiddle);
        let mut strings = self.parsed.tokens().iter().filter(|token| is_string(token.kind()));
        strings.any(|it| text[it.start().to_usize() - self.start..it.end().to_usize() - self.start].contains('\n'))
    }
}

struct CodePlacement<'p, 'a> {
    program: &'p Program<'a>,
    module: &'a Module,
    at: Span,
    /// The expression that is replaced.
    old: Option<&'a Expr>,
}

pub(crate) fn place(program: &Program, fragment: &Fragment, spot: &Spot, draft: &mut Draft) -> Result<String> {
    let Some(snippet) = ParsedFragment::of(fragment) else { return Ok(fragment.text.clone()) };
    let at = spot.span();
    let module = program.module(&at.path)?;
    let old = match module.parts_within(range_of(&at))[..] {
        [Part::Expression(old)] if is_expression(module, range_of(&at)) => Some(old),
        _ => None,
    };
    let placement = CodePlacement { program, module, at, old };
    let (mut reacher, mut edits) = (Reacher::new(program, &placement.at)?, Vec::new());
    // The import of what is replaced may be removed by the same change, with all that has joined it.
    reacher.avoid_import_of(old.and_then(root));
    for (name, range) in snippet.free_names() {
        let spelling = match &fragment.home {
            Home::Code(home) => reacher.spell(name, home)?,
            Home::Beside(home) if reacher.is_lacking(name, home)? => reacher.spell(name, home)?,
            _ => continue,
        };
        edits.push((range, spelling));
    }
    reacher.finish(draft);
    edits.sort_by_key(|(range, _)| range.start);
    let mut text = spliced(&fragment.text, 0..fragment.text.len(), edits.iter().map(|(at, new)| (at, new.as_str())));
    let is_operand = fragment.kind == FragmentKind::Expression && (old.is_some() || matches!(spot, Spot::Entry(..)));
    let is_enclosed = is_operand && placement.needs_parentheses(&snippet, &text);
    let (mut opening, mut closing) = (String::from("("), String::from(")"));
    if let Home::Code(home) = &fragment.home
        && !snippet.has_long_string(&fragment.text)
    {
        let from = program.snapshot.text(&home.path)?;
        let (old, mut new) =
            (lines::indent(&from, home.start), lines::indent(module.text(), placement.at.start).to_owned());
        // Code that had lines of its own between its parentheses keeps them.
        if is_enclosed && text.contains('\n') && lines::before(&from, home.start) == old {
            closing = format!("\n{new})");
            new += &indent_unit(module);
            opening = format!("(\n{new}");
        }
        text = text.replace(&format!("\n{old}"), &format!("\n{new}"));
    }
    if is_enclosed {
        text = format!("{opening}{text}{closing}");
    }
    match fragment.home {
        Home::Anywhere => Ok(text),
        _ => placement.requote(text),
    }
}

/// Whether `range` holds one expression, and besides it only its parentheses.
pub(crate) fn is_expression(module: &Module, range: TextRange) -> bool {
    let [Part::Expression(only)] = module.parts_within(range)[..] else { return false };
    let count = |from: TextSize, to: TextSize, bracket: SimpleTokenKind| {
        let mut tokens = SimpleTokenizer::new(module.text(), TextRange::new(from, to)).skip_trivia();
        tokens.try_fold(0, |count, token| (token.kind == bracket).then_some(count + 1))
    };
    let opened = count(range.start(), only.start(), SimpleTokenKind::LParen);
    opened.is_some() && opened == count(only.end(), range.end(), SimpleTokenKind::RParen)
}

impl CodePlacement<'_, '_> {
    fn needs_parentheses(&self, snippet: &ParsedFragment, text: &str) -> bool {
        let parsed = parse_expression(text).ok();
        let is_enclosed =
            || parsed.as_ref().is_some_and(|it| it.expr().start().to_usize() > 0 && text.starts_with('('));
        match (parsed.as_ref().map(Parsed::expr).or(snippet.expression()), self.old) {
            _ if is_enclosed() => false,
            (None, _) => true,
            (Some(code), None) => is_loose(code),
            // What parses only in parentheses spans lines. Those of a call serve as well.
            (Some(code), Some(old)) if parsed.is_none() => {
                let parent = self.module.ancestors(old.range()).into_iter().nth(1);
                is_loose(code) || !matches!(parent, Some(AnyNodeRef::Arguments(_) | AnyNodeRef::Keyword(_)))
            }
            // The parentheses of the old expression go with it.
            (Some(code), Some(old)) if old.range() != range_of(&self.at) => !is_primary(code),
            (Some(code), Some(old)) => needs_parentheses(self.module, old, code),
        }
    }

    /// Before Python 3.12 a field of an f-string cannot hold that string's quote, a backslash or a line end.
    fn requote(&self, mut text: String) -> Result<String> {
        let is_strict =
            self.program.layout().package_of(&self.at.path).declared_version.is_none_or(|it| it < PythonVersion::PY312);
        for string in self.module.ancestors(range_of(&self.at)).into_iter().filter_map(AnyNodeRef::f_string) {
            let (own, other) = (string.flags.quote_style().as_char(), string.flags.quote_style().opposite().as_char());
            if !text.contains([other, '\\']) && !string.flags.is_triple_quoted() {
                text = text.replace(own, other.encode_utf8(&mut [0; 4]));
            }
            if is_strict && (text.contains(string.flags.quote_str()) || text.contains(['\\', '#', '\n'])) {
                return Err(self
                    .refusal("the code cannot stand in this f-string before Python 3.12", "edit this place by hand"));
            }
        }
        Ok(text)
    }

    fn refusal(&self, message: &str, hint: &str) -> Error {
        let snapshot = self.program.snapshot;
        Error::refused("name-conflict", message, hint).note(snapshot.disk_place(&self.at), snapshot.excerpt(&self.at))
    }
}

/// Whether it can stand anywhere without parentheses.
fn is_primary(code: &Expr) -> bool {
    ast::OperatorPrecedence::from(code) >= ast::OperatorPrecedence::CallAttribute
        && !is_loose(code)
        && !code.is_number_literal_expr()
}
