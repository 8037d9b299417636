//! The code graph: impact, dead code and suggestions.
//!
//! A language describes each of its files as a [`Unit`](regraft_model::graph::Unit). `links` joins the units into one graph, and `liveness` walks
//! it from the entry points. Wherever it is open what a site reaches, it is taken to reach all that it might.

mod communities;
mod dead;
mod extractions;
mod groups;
mod impact;
mod links;
mod liveness;
mod misplaced;
mod naming;
mod nodes;
mod report;
mod selector;
mod source;
mod suggest;

pub use dead::dead_code;
pub use impact::impact;
pub use report::{Advice, DeadCode, DeadCodeFilter, Impact, Suggestion, Suggestions, Symbol, Unused, User};
pub use source::{GraphSource, KeptGraphs};
pub use suggest::suggest;
