//! Modernising transforms.

use regraft_plan::{Error, Plan, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Planner;

/// The transforms that a language offers.
pub trait Transforming {}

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
    pub fn plan(&self, _planner: &Planner) -> Result<Plan> {
        Err(Error::bug("`transform` is not built yet"))
    }
}
