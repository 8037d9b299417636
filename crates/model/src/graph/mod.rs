//! What a language says of each file for the code graph.

mod text;
mod unit;

use regraft_plan::{Result, Snapshot};
use schemars::JsonSchema;
use serde::Serialize;
pub use text::{names_in_code, names_in_string, words};
pub use unit::{GraphItem, GraphReach, Standing, Unit, Use};

use crate::Language;

/// What the graph asks of a language.
pub trait Graphing: Language {
    /// One unit for each of the language's files that can be read as text.
    fn units(&self, snapshot: &Snapshot) -> Result<Vec<Unit>>;
}

/// How one definition uses another, strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Relation {
    Call,
    Inheritance,
    Reference,
    Import,
}
