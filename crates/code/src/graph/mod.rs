//! The code graph: impact, dead code and suggestions.

/// What the graph asks of a language.
pub trait Graphing {}
