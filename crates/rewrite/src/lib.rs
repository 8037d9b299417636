//! Rewrites by ast-grep patterns and rules, in process.

mod rewrite;
mod rules;

pub use rewrite::Rewrite;
