//! What one file says by itself: its tree and scopes, its definitions, and the code inside components.

pub(crate) mod component;
pub(crate) mod definitions;
mod parse;
pub(crate) mod reflection;
pub(crate) mod tree;

pub(crate) use parse::{Parsed, is_declaration_file, is_source, is_typed, parse};
