//! What is said of each transform.

use regex::Regex;
use schemars::JsonSchema;
use serde::Serialize;

/// One transform's entry in `transform --list` and in the manual.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct About {
    pub id: &'static str,
    pub tier: Tier,
    #[serde(flatten)]
    pub safety: Safety,
    pub summary: &'static str,
    /// A whole file that it turns into `after`.
    pub before: &'static str,
    pub after: &'static str,
    pub preconditions: &'static str,
    /// A regular expression that every file with a site matches. Other files are not parsed for it.
    #[serde(skip)]
    pub trigger: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    /// The old form is deprecated, or a known source of faults.
    Debt,
    Modernisation,
    Style,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "safety", content = "changes", rename_all = "kebab-case")]
pub enum Safety {
    /// It runs when no transform is named.
    KeepsBehaviour,
    /// It runs only when named. Holds what it changes, which the plan repeats.
    NamedOnly(&'static str),
}

/// A transform that a request has chosen.
pub struct ChosenTransform {
    pub language: &'static str,
    pub about: &'static About,
    pub trigger: Regex,
}
