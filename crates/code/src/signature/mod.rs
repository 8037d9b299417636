//! Changing a signature, and deleting definitions.

use regraft_plan::{Error, Plan, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Planner;

/// The syntax that a language supplies for signatures, calls and deletions.
pub trait Signatures {}

/// Adds, removes and reorders parameters, over the whole family and every call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ChangeSignature {
    /// The function or method, such as `shop/cart.py::Cart.total`.
    pub target: String,
    /// A parameter to add, as the language writes it: `log: bool = False`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub add: Option<String>,
    /// What existing callers pass for the added parameter.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The name of a parameter to remove.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remove: Option<String>,
    /// The parameters' names in their new order, without the receiver.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub order: Vec<String>,
}

/// Removes definitions that nothing uses, with their imports and exports.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct DeleteSymbol {
    /// The definitions, as `dead-code` prints them.
    pub targets: Vec<String>,
}

impl ChangeSignature {
    pub fn plan(&self, _planner: &Planner) -> Result<Plan> {
        Err(Error::bug("`change-signature` is not built yet"))
    }
}

impl DeleteSymbol {
    pub fn plan(&self, _planner: &Planner) -> Result<Plan> {
        Err(Error::bug("`delete` is not built yet"))
    }
}
