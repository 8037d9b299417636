//! Changing a signature, and deleting definitions.
//!
//! What must change and what conflicts is decided here. A language says what each site is, as a [`Usage`]
//! or as the [`Holder`]s around it.

mod aliases;
mod body;
mod calls;
mod change;
mod definitions;
mod delete;
mod docs;
mod effects;
mod family;
mod lists;
mod shape;
mod syntax;

use regraft_plan::{RelPath, Result, Snapshot, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use syntax::{
    Argument, Call, Effect, Effects, Form, Gaps, Holder, NewParameter, Parameter, Passing, Receiver, Signature, Slot,
    Usage, WhenEmpty,
};

use crate::{Census, Definition, Site};

/// The syntax that a language supplies for signatures, calls and deletions.
pub trait Signatures {
    fn gaps(&self) -> Gaps;

    /// The name of the method that a call of a class runs.
    fn constructor(&self) -> Option<&'static str> {
        None
    }

    fn is_used_implicitly(&self, _symbol: &Definition) -> bool {
        false
    }

    /// What the sites of a function or class in one file do with it. Those that only name it give nothing.
    fn usages(&self, snapshot: &Snapshot, path: &RelPath, sites: &[&Site]) -> Result<Vec<Usage>>;

    /// Other names for the symbol that are given without spelling its own, as a default import's is.
    fn unspelled_aliases(&self, _snapshot: &Snapshot, _census: &Census) -> Result<Vec<Definition>> {
        Ok(Vec::new())
    }

    /// What is done with the symbol where no name of it is spelled, as in `module.default(..)`.
    fn unspelled_usages(&self, _snapshot: &Snapshot, _census: &Census) -> Result<Vec<Usage>> {
        Ok(Vec::new())
    }

    /// `text` as `signature` must write it, or `None` if it is not one plain parameter, or one after `*`.
    fn new_parameter(&self, text: &str, signature: &Signature) -> Option<NewParameter>;

    /// Whether a call that resolves to `function` runs that very body, and no override of it.
    fn is_called_directly(&self, _snapshot: &Snapshot, function: &Definition) -> Result<bool> {
        Ok(function.kind == crate::Kind::Function)
    }

    /// What calling the function does, or `None` if its body is not plain.
    fn body_effects(&self, snapshot: &Snapshot, function: &Definition) -> Result<Option<Effects>>;

    /// For each site that defines, imports, exports or implements its name, what must go with it, innermost first.
    /// Any other site has none.
    fn holders(&self, snapshot: &Snapshot, path: &RelPath, sites: &[Span]) -> Result<Vec<Vec<Holder>>>;
}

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
