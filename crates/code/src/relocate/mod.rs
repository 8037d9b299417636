//! Moving items and files.

use regraft_plan::{Error, Plan, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Planner;

/// The syntax that a language supplies for moves.
pub trait Relocating {}

/// Moves top-level items to a new or existing file, and repoints every user.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct MoveItem {
    /// The items, such as `shop/cart.py::total`.
    pub targets: Vec<String>,
    /// The file to move them to.
    pub to: String,
    /// Leave the old path working, by a re-export.
    #[serde(default, alias = "keep_export", skip_serializing_if = "std::ops::Not::not")]
    pub keep_export: bool,
}

/// Moves a file, module or folder, and updates all that names it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct MoveFile {
    /// The path that it has.
    pub from: String,
    /// The path that it gets.
    pub to: String,
}

impl MoveItem {
    pub fn plan(&self, _planner: &Planner) -> Result<Plan> {
        Err(Error::bug("`move` is not built yet"))
    }
}

impl MoveFile {
    pub fn plan(&self, _planner: &Planner) -> Result<Plan> {
        Err(Error::bug("`move-file` is not built yet"))
    }
}
