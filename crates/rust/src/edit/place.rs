//! Writing a piece of Rust in another place.

use ra_ap_syntax::{
    AstNode, SyntaxKind as K,
    ast::{self, HasArgList},
};
use regraft_model::placing::{Fragment, FragmentKind, Home, OuterName, Placing, Spot};
use regraft_plan::{Draft, Result, Snapshot, Span, lines};

use super::qualify::{qualified, reached};
use crate::{
    semantic::{Rust, is_rust},
    syntax::{Excerpt, Source, needs_parentheses, parse_expression, range, token_range, tokens},
};

impl Placing for Rust {
    fn place(&self, fragment: &Fragment, spot: &Spot, draft: &mut Draft) -> Result<String> {
        let at = spot.span();
        let source = self.parsed(draft.snapshot(), &at.path)?;
        let text = match &fragment.home {
            Home::Anywhere => fragment.text.clone(),
            Home::Beside(home) if *home == at => fragment.text.clone(),
            Home::Beside(home) => qualified(self, fragment, home, &at, draft)?,
            Home::Code(home) => {
                let (text, old) = (qualified(self, fragment, home, &at, draft)?, draft.text(&home.path)?);
                reindented(&text, lines::indent(&old, home.start), lines::indent(&source.text, at.start), &source)
            }
        };
        if fragment.kind == FragmentKind::Parameter || matches!(spot, Spot::Entry(..)) {
            return Ok(text);
        }
        let (text, argument) = fitted(&source, &at, text);
        argument.into_iter().for_each(|(offset, argument)| draft.insert(&at.path, offset, argument));
        Ok(text)
    }

    fn reach(&self, names: &[&OuterName], spot: &Span, draft: &mut Draft) -> Result<Vec<String>> {
        reached(self, names, spot, draft)
    }

    fn are_expressions(&self, snapshot: &Snapshot, spans: &[Span]) -> Result<Vec<bool>> {
        let is_expression = |span: &Span| {
            let source = self.parsed(snapshot, &span.path)?;
            // The `{}` of a format string stands for one.
            let is_placeholder = span.range().is_empty() && source.text[span.end..].starts_with(['}', ':']);
            Ok(is_rust(&span.path) && (is_placeholder || Excerpt::expression(&source, &span.range()).is_some()))
        };
        spans.iter().map(is_expression).collect()
    }
}

/// What to write at `at` for the expression `text`. For a name in a format string, also the argument to insert.
pub(crate) fn fitted(source: &Source, at: &Span, text: String) -> (String, Option<(usize, String)>) {
    let Some(place) = Excerpt::in_place(source, &at.range()) else {
        return in_format_string(source, at, &text).map_or((text, None), |(text, argument)| (text, Some(argument)));
    };
    let field = place.node.parent().and_then(ast::RecordExprField::cast);
    let text = match field.filter(|it| it.name_ref().is_none()) {
        Some(key) if key.to_string() != text => format!("{}: {text}", place.node),
        _ if needs_parentheses(&text, &place.node, source.edition) => format!("({text})"),
        _ => text,
    };
    (text, None)
}

/// Where a format string reads a name, the value becomes an argument. Gives what the string must then say, and that.
fn in_format_string(source: &Source, name: &Span, value: &str) -> Option<(String, (usize, String))> {
    let string = Excerpt::around(source, &name.range()).filter(|it| it.node.kind() == K::LITERAL)?;
    let (call, _) = string.macro_taking(&string.node)?;
    let last = call.arg_list()?.args().last()?;
    let (word, end) = (&source.text[name.range()], range(last.syntax()).end);
    let is_alone = *last.syntax() == string.node
        && string.node.to_string().matches('{').count() == 1
        && source.text[..name.start].ends_with('{');
    Some(match is_alone {
        true => (String::new(), (end, format!(", {value}"))),
        false => (word.into(), (end, format!(", {word} = {value}"))),
    })
}

/// The further lines of `text` under the `new` margin. Those within a string are part of its value.
fn reindented(text: &str, old: &str, new: &str, source: &Source) -> String {
    let Some(value) = parse_expression(text, source.edition).filter(|_| old != new) else { return text.into() };
    let start = range(value.syntax()).start;
    let strings: Vec<_> = tokens(value.syntax()).iter().map(token_range).collect();
    let mut offset = start;
    let line = |line: &str| {
        let is_kept = offset == start || strings.iter().any(|it| it.start < offset && offset < it.end);
        offset += line.len();
        match line.strip_prefix(old).filter(|rest| !is_kept && !rest.trim().is_empty()) {
            Some(rest) => format!("{new}{rest}"),
            None => line.into(),
        }
    };
    text.split_inclusive('\n').map(line).collect()
}
