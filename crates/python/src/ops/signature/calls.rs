//! A call's arguments, in code and in doctests.

use std::ops::Range;

use regraft_model::signature::{Argument, Call, Passing, Receiver, Usage};
use regraft_plan::{Span, lines};
use ruff_python_ast::{
    self as ast, ArgOrKeyword, Expr,
    token::{Tokens, parenthesized_range},
};
use ruff_python_parser::parse_expression;
use ruff_text_size::Ranged;

use crate::syntax::is_name_char;

/// A doctest's call is found by trying each `)` after it in turn.
const MOST_TRIES: usize = 200;

pub(super) fn call(site: Span, call: &ast::ExprCall, tokens: &Tokens, offset: usize, receiver: Receiver) -> Call {
    let at = |range: Range<usize>| range.start + offset..range.end + offset;
    let inside = usize::from(call.arguments.start()) + 1..usize::from(call.arguments.end()) - 1;
    let argument = |argument: ArgOrKeyword| {
        let is_bare_generator =
            matches!(argument, ArgOrKeyword::Arg(Expr::Generator(generator)) if !generator.parenthesized);
        let (range, passing) = match argument {
            ArgOrKeyword::Arg(_) if is_bare_generator => (inside.clone(), Passing::Position),
            ArgOrKeyword::Arg(Expr::Starred(spread)) => (spread.range.into(), Passing::Spread),
            ArgOrKeyword::Arg(value) => (
                parenthesized_range(value.into(), (&call.arguments).into(), tokens).unwrap_or(value.range()).into(),
                Passing::Position,
            ),
            ArgOrKeyword::Keyword(keyword) => (
                keyword.range.into(),
                keyword.arg.as_ref().map_or(Passing::KeywordSpread, |name| Passing::Keyword(name.to_string())),
            ),
        };
        Argument { range: at(range), passing, must_be_alone: is_bare_generator }
    };
    Call {
        arguments: call.arguments.iter_source_order().map(argument).collect(),
        site,
        inside: at(inside.clone()),
        receiver,
    }
}

pub(super) fn is_assigned_in_doctest(text: &str, site: &Span) -> bool {
    lines::before(text, site.start).trim_start() == ">>> " && text[site.end..].starts_with(" = ")
}

/// The call that starts at `site`, if that is on a line of a doctest.
pub(super) fn in_doctest(text: &str, site: &Span) -> Option<Usage> {
    let line = text[..site.start].rsplit('\n').next()?.trim_start_matches([' ', '\t', '"', '\'']);
    if !line.starts_with(">>> ") && !line.starts_with("... ")
        || !text[site.end..].starts_with('(')
        || line.ends_with("def ")
        || line.ends_with("class ")
    {
        return None;
    }
    let mut lines = text[site.start..].split_inclusive('\n');
    let first = lines.next()?.to_owned();
    let more = lines.take_while(|line| line.trim_start().starts_with("...")).map(|line| line.replacen("...", "   ", 1));
    let code: String = std::iter::once(first).chain(more).collect();
    let parsed = code.match_indices(')').take(MOST_TRIES).find_map(|(end, _)| parse_expression(&code[..=end]).ok());
    let owner = line.strip_suffix('.').and_then(|before| before.rsplit(|c| !is_name_char(c)).next());
    let receiver = if owner.is_some_and(|owner| owner.starts_with(char::is_uppercase)) {
        Receiver::ThroughType
    } else {
        Receiver::Implied
    };

    let found =
        parsed.and_then(|it| Some(call(site.clone(), it.expr().as_call_expr()?, it.tokens(), site.start, receiver)));
    Some(found.map_or_else(|| Usage::Unreadable(site.clone()), Usage::Call))
}
