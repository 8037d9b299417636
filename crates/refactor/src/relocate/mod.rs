//! Moving items and files.
//!
//! What moves, what it needs and what conflicts is decided here, from each file's anatomy.
//! A language turns the decisions into edits, and says how its modules load.

mod built_paths;
mod decide;
mod deferral;
mod file;
mod filling;
mod followers;
mod item;
mod landing;
mod links;
mod merge;
mod paths;
mod warnings;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Moves top-level items to a new or existing file, and repoints every user.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct MoveItem {
    /// The items, such as `shop/cart.py::total`.
    pub targets: Vec<String>,
    /// The file to move them to.
    pub to: String,
    /// Leave the old path working, by a re-export.
    #[serde(default, alias = "keep_export", skip_serializing_if = "std::ops::Not::not")]
    pub keep_export: bool,
    /// Leave the old path working, and mark it as deprecated.
    #[serde(default, alias = "keep_old", skip_serializing_if = "std::ops::Not::not")]
    pub keep_old: bool,
    /// Take along the private items that nothing else uses.
    #[serde(default, alias = "with_helpers", skip_serializing_if = "std::ops::Not::not")]
    pub with_helpers: bool,
}

/// Moves a file, module or folder, and updates all that names it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct MoveFile {
    /// The path that it has.
    pub from: String,
    /// The path that it gets.
    pub to: String,
    /// If `to` is an existing module, merge the two.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub merge: bool,
    /// Leave a deprecated module at the old path.
    #[serde(default, alias = "keep_old", skip_serializing_if = "std::ops::Not::not")]
    pub keep_old: bool,
}
