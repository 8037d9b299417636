//! The code graph: impact, dead code and suggestions.

mod report;

pub use report::{Advice, DeadCode, DeadCodeFilter, Impact, Relation, Suggestion, Suggestions, Symbol, Unused, User};

/// What the graph asks of a language.
pub trait Graphing {}
