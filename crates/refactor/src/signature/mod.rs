//! `change-signature`: adds, removes, reorders and groups parameters, in every definition of a family and every call.
//!
//! ```fixture
//! $ change-signature greet.py::greet --add 'mark: str' --value '"!"' --order mark,name --skip-tests
//! ? applied
//! -- greet.py --
//! def greet(name):
//!     return "Hello, " + name
//!
//!
//! print(greet("Ada"))
//! -- after greet.py --
//! def greet(mark: str, name):
//!     return "Hello, " + name
//!
//!
//! print(greet("!", "Ada"))
//! ```
//!
//! What must change and what conflicts is decided here. A language says what each site does with the function.

mod body;
mod calls;
mod change;
mod defaults;
mod definitions;
mod docs;
mod effects;
mod family;
mod group;
mod initializers;
mod keywords;
mod lists;
mod reshape;
mod shape;
mod through;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Changes the parameters, in the whole family and every call.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ChangeSignature {
    /// The function or method, such as `shop/cart.py::Cart.total`.
    pub target: String,
    /// A parameter to add, as the language writes it: `log: bool = False`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub add: Option<String>,
    /// What existing callers pass for it. As `NAME=EXPR` it goes by keyword, and may be for an old optional one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The name of a parameter to remove.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remove: Option<String>,
    /// The parameters' names in their new order, without the receiver.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub order: Vec<String>,
    /// Only the calls in these files, folders or globs get the value.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// Callers that gain the added parameter too, and pass it on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub through: Vec<String>,
    /// Parameters that become the fields of one new type.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub group: Vec<String>,
    /// The name of that type.
    #[serde(default, rename = "as", skip_serializing_if = "Option::is_none")]
    pub type_name: Option<String>,
    /// Parameters that calls must pass by keyword.
    #[serde(default, alias = "keyword_only", skip_serializing_if = "Vec::is_empty")]
    pub keyword_only: Vec<String>,
    /// A new default, as `NAME=EXPR`. Calls that relied on the old one now pass it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
}
