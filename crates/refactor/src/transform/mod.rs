//! `transform`: modernises code. Here are the catalogue, the choice of transforms and files, and how they chain.
//!
//! ```fixture
//! $ transform var_to_const_let --skip-tests
//! ? applied
//! -- sum.js --
//! export function double(n) {
//!   var twice = n * 2;
//!   return twice;
//! }
//! -- after sum.js --
//! export function double(n) {
//!   const twice = n * 2;
//!   return twice;
//! }
//! ```
//!
//! A language describes each transform, and answers a pass over some files with its findings.

mod catalogue;
mod chain;

pub use catalogue::catalogue;
use regraft_model::transform::TransformSelection;
use regraft_plan::{Error, Plan, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Planner,
    rebind::{self, Claim, Keeps},
};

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
        let selection = TransformSelection::new(planner.snapshot, planner.decisions, &self.paths)?;
        if let Some(message) = selection.complaints().next() {
            return Err(Error::invalid("no-such-file", message, "give a file, folder or glob from the project root"));
        }
        let mut plan = chain::plan(planner, &chosen, &selection)?;
        rebind::check(planner, &plan, &Claim { keeps: Keeps::ProjectNames, ..Claim::default() })?;
        plan.title = match chosen.as_slice() {
            [only] => format!("Transform with {}", only.about.id),
            _ => format!("Run {} transforms", chosen.len()),
        };
        Ok(plan)
    }
}
