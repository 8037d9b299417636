//! The fields that a call of `namedtuple` or `NamedTuple` spells in strings.

use regraft_model::graph::words;
use ruff_python_ast::{Expr, name::Name};
use ruff_text_size::{TextLen, TextRange, TextSize};

use super::last_name;

/// Each field of the named tuple that `expression` makes, with its token. None if it makes no such thing.
pub(super) fn fields(expression: &Expr) -> Vec<(Name, TextRange)> {
    let is_maker = |callee| matches!(last_name(callee), Some("namedtuple" | "NamedTuple"));
    let Some(call) = expression.as_call_expr().filter(|call| is_maker(&call.func)) else { return Vec::new() };
    match call.arguments.find_argument_value("field_names", 1) {
        Some(Expr::List(list)) => list.iter().flat_map(spelled).collect(),
        Some(Expr::Tuple(tuple)) => tuple.iter().flat_map(spelled).collect(),
        other => other.into_iter().flat_map(spelled).collect(),
    }
}

/// The names in `"x y"`, or in `("x", int)`.
fn spelled(item: &Expr) -> Vec<(Name, TextRange)> {
    let string = item.as_tuple_expr().and_then(|pair| pair.elts.first()).unwrap_or(item).as_string_literal_expr();
    let parts = string.into_iter().flat_map(|string| string.value.iter());
    // After an escape, the offsets of the value are no longer those of the source.
    let plain = parts.filter(|part| part.content_range().len() == part.value.text_len());
    let tokens = plain.flat_map(|part| {
        let token = |at: usize, word: &str| {
            TextRange::at(part.content_range().start() + TextSize::new(at as u32), word.text_len())
        };
        words(&part.value).map(move |(at, word)| (Name::new(word), token(at, word)))
    });
    tokens.collect()
}
