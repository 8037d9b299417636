//! The code graph: impact, dead code and suggestions.
//!
//! A language describes each of its files as a [`Unit`]. `links` joins the units into one graph, and `liveness` walks
//! it from the entry points. Wherever it is open what a site reaches, it is taken to reach all that it might.

mod communities;
mod dead;
mod groups;
mod impact;
mod links;
mod liveness;
mod misplaced;
mod nodes;
mod report;
mod selector;
mod suggest;
mod text;
mod unit;

pub use dead::dead_code;
pub use impact::impact;
use regraft_plan::{Result, Snapshot};
pub use report::{Advice, DeadCode, DeadCodeFilter, Impact, Relation, Suggestion, Suggestions, Symbol, Unused, User};
pub use suggest::suggest;
pub use text::{names_in_code, names_in_string};
pub use unit::{Item, Reach, Standing, Unit, Use};

/// What the graph asks of a language.
pub trait Graphing {
    /// One unit for each of the language's files that can be read as text.
    fn units(&self, snapshot: &Snapshot) -> Result<Vec<Unit>>;
}
