//! The spec and package tiers, as operations, upkeep and a part of gate 2.

use regraft_code::Planner;
use regraft_plan::{Fault, Plan, Result, Snapshot};
use regraft_verify::ReferenceCheck;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "op", rename_all = "kebab-case")]
pub enum SpecOperation {}

impl SpecOperation {
    pub(crate) fn plan(&self, _planner: &Planner) -> Result<Plan> {
        match *self {}
    }
}

/// `plan`, which was made from `snapshot`, followed by what keeps indexes and packages true to it.
pub(crate) fn upkeep(_snapshot: &Snapshot, plan: Plan) -> Result<Plan> {
    Ok(plan)
}

pub(crate) struct SpecReferences;

impl ReferenceCheck for SpecReferences {
    fn new_faults(&self, _before: &Snapshot, _after: &Snapshot, _plan: &Plan) -> Result<Vec<Fault>> {
        Ok(Vec::new())
    }
}
