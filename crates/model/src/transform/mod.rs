//! What modernising transforms ask of a language.
//!
//! A language describes each transform with an [`About`], and answers a [`Pass`] over some files with [`Findings`].

mod about;
mod findings;
mod pass;
mod selection;

pub use about::{About, ChosenTransform, Safety, Tier};
pub use findings::{Findings, Obstacle, Outcome, require};
pub use pass::{EarlierBlockers, Pass};
use regraft_plan::Result;
pub use selection::TransformSelection;

use crate::Language;

/// The transforms that a language offers.
pub trait Transforming: Language {
    /// In the order in which they run.
    fn transforms(&self) -> Vec<&'static About>;

    /// What [`Pass::examine`] gives for each of the pass's files, in order.
    fn examine(&self, pass: &Pass) -> Result<Vec<Findings>>;
}
