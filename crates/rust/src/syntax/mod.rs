//! What a file says, from syntax alone.

mod cfg;
mod conditions;
mod definitions;
mod docs;
mod macros;
mod source;
mod tokens;

pub(crate) use cfg::{Atom, Cfg, World};
pub(crate) use docs::{Docs, Example, Part, attribute_start};
pub(crate) use macros::{call_at, enclosing_call, is_quoted, macro_around};
pub(crate) use source::Source;
pub(crate) use tokens::{next_token, previous_token, range, string_after, token_range, unraw, words};
