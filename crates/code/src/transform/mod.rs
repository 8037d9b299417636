//! Modernising transforms: their catalogue, the choice of transforms and files, and how they chain.
//!
//! A language describes each transform with an [`About`], and answers a [`Pass`] over some files with [`Findings`].

mod catalogue;
mod chain;
mod findings;
mod pass;
mod selection;

pub use catalogue::{About, Safety, Tier, catalogue};
pub use findings::{Findings, Obstacle, Outcome, require};
pub use pass::Pass;
use regraft_plan::{Error, Plan, Result};
use schemars::JsonSchema;
pub use selection::Selection;
use serde::{Deserialize, Serialize};

use crate::Planner;

/// The transforms that a language offers.
pub trait Transforming {
    /// In the order in which they run.
    fn transforms(&self) -> Vec<&'static About> {
        Vec::new()
    }

    /// What [`Pass::examine`] gives for each of the pass's files, in order.
    fn examine(&self, _pass: &Pass) -> Result<Vec<Findings>> {
        Ok(Vec::new())
    }
}

/// Modernises code. With no ids, all transforms that keep behaviour run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Transform {
    /// The transforms to run, as `transform --list` names them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ids: Vec<String>,
    /// Change only these files, folders or globs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
}

impl Transform {
    pub fn plan(&self, planner: &Planner) -> Result<Plan> {
        let chosen = catalogue::choose(planner.languages, &self.ids)?;
        let selection = Selection::new(planner.snapshot, planner.decisions, &self.paths)?;
        if let Some(message) = selection.complaints().next() {
            return Err(Error::invalid("no-such-file", message, "give a file, folder or glob from the project root"));
        }
        let mut plan = chain::plan(planner, &chosen, &selection)?;
        plan.title = match chosen.as_slice() {
            [only] => format!("Transform with {}", only.about.id),
            _ => format!("Run {} transforms", chosen.len()),
        };
        Ok(plan)
    }
}
