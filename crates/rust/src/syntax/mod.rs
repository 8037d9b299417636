//! What a file says, from syntax alone.

mod attributes;
mod cfg;
mod control;
mod docs;
mod excerpt;
mod extent;
mod format;
mod generics;
pub(crate) mod leaves;
mod macros;
pub(crate) mod paths;
mod precedence;
pub(crate) mod prose;
mod scoped;
mod source;
mod tokens;
mod unfold;

pub(crate) use attributes::{RustQualifiedName, attribute_names, derives, has_attribute, names_in, settings};
pub(crate) use cfg::{Atom, Cfg, World};
pub(crate) use control::{exit_in, is_deferred, is_loop, running_in, suspension_in};
pub(crate) use docs::{DocPart, Docs, Example, attribute_start};
pub(crate) use excerpt::Excerpt;
pub(crate) use extent::{comments, extent, header_range, visibility_range};
pub(crate) use format::captures;
pub(crate) use generics::{angled, generic_name};
pub(crate) use leaves::{Segment, UseLeaf, name_of, names, visibility_of};
pub(crate) use macros::{call_at, enclosing_call, is_quoted, macro_around};
pub(crate) use paths::{PathSetting, WrittenPath};
pub(crate) use precedence::needs_parentheses;
pub(crate) use scoped::scoped_names;
pub(crate) use source::Source;
pub(crate) use tokens::{next_token, previous_token, range, string_after, token_range, tokens, unraw, words};
pub(crate) use unfold::{as_code, named_argument, parse_expression};
