//! What one file says by itself: its tree and scopes, its definitions, and the code inside components.

pub(crate) mod component;
pub(crate) mod definitions;
mod extent;
pub(crate) mod flow;
mod navigation;
mod parse;
pub(crate) mod precedence;
pub(crate) mod stylesheet;
pub(crate) mod tree;
mod values;

pub(crate) use parse::{Parsed, is_declaration_file, is_settings, is_source, is_typed, parse, parse_with_templates};
