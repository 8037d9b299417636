//! Several operations as one change.

use regraft_plan::{Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::{
    Operation,
    input::{parse_json, parse_toml},
};

const VERSION: u32 = 1;

/// Each operation sees the result of the one before; the whole is verified once and written once.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Recipe<O = Operation> {
    /// The format's version: 1, which is the default.
    #[serde(default)]
    pub schema: Option<u32>,
    /// For editors that check JSON; Regraft does not read it.
    #[serde(default, rename = "$schema")]
    pub editor_schema: Option<String>,
    #[serde(default)]
    pub description: Option<String>,
    /// Let a column, a JSON key or the like change with the code.
    #[serde(default, rename = "change-outside-names")]
    pub change_outside_names: bool,
    pub operations: Vec<O>,
}

impl Recipe {
    /// Reads a recipe in JSON or TOML. `name` is what errors call it.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let bad = |cause: String| {
            Error::invalid("bad-recipe", format!("{name}: {cause}"), "`regraft schema recipe` gives the format")
        };
        if text.trim().is_empty() {
            return Err(bad("it is empty".into()));
        }
        let is_json = name.ends_with(".json") || text.trim_start().starts_with(['{', '/']);
        let value: Value = if is_json { parse_json(text) } else { parse_toml(text) }.map_err(bad)?;
        if let Some(version) = value.get("schema").filter(|version| **version != VERSION) {
            return Err(bad(format!("it has schema {version}, and this Regraft reads schema {VERSION}")));
        }
        let Recipe::<Value> { schema, editor_schema, description, change_outside_names, operations } =
            serde_json::from_value(value).map_err(|cause| bad(cause.to_string()))?;
        let step =
            |(number, value)| serde_json::from_value(value).map_err(|cause| bad(format!("step {number}: {cause}")));
        let operations = (1..).zip(operations).map(step).collect::<Result<_>>()?;
        Ok(Self { schema, editor_schema, description, change_outside_names, operations })
    }
}
