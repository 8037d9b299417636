//! TypeScript and JavaScript: binding, imports, edits and transforms.
//!
//! oxc answers for scopes and modules, in process. TypeScript's own server is started only for members.

#![allow(dead_code, unused_imports)]

mod check;
mod graph;
mod language;
mod modules;
mod project;
mod relocate;
mod signature;
mod syntax;
mod transform;

pub use language::TypeScript;

/// Compiles a regular expression that is written in this crate, with any user's text escaped.
fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("the crate's own patterns are valid")
}
