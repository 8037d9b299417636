//! Rewrites by ast-grep patterns and rules.

use regraft_plan::{Error, Plan, Result, Snapshot};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Replaces code that matches an ast-grep pattern or rule. Give `lang`, `pattern` and `to`, or else `rule`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rewrite {
    /// `python`, `javascript`, `typescript`, `tsx` or `rust`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lang: Option<String>,
    /// Code with metavariables, such as `log($MESSAGE)`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
    /// What each match becomes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    /// ast-grep rules as YAML text, or the path of a rule file in the project.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// Change only these files, folders or globs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
}

impl Rewrite {
    pub fn plan(&self, _snapshot: &Snapshot) -> Result<Plan> {
        Err(Error::bug("`rewrite` is not built yet"))
    }
}
