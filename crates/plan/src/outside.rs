//! Names that something beyond the repository holds: a column, a JSON key, a route, a queued task, a flag.
//!
//! A language only says what it found, through [`Draft::keep_outside_name`] and [`Draft::change_outside_name`].
//! Whether the user allows a change, and the refusal if they do not, are the same for every language and are here.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Draft, Error, Note, Place, Plan, Result, Span};

/// An outside name that is made from a definition's name or place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutsideName {
    definition: Span,
    kind: String,
    name: String,
    becomes: Option<String>,
}

impl OutsideName {
    /// `kind` is a short noun, such as "column" or "JSON key".
    pub fn new(definition: &Span, kind: impl Into<String>, name: impl Into<String>) -> Self {
        Self { definition: definition.clone(), kind: kind.into(), name: name.into(), becomes: None }
    }

    /// What it would be after the change, where that is known.
    pub fn becoming(self, name: impl Into<String>) -> Self {
        Self { becomes: Some(name.into()), ..self }
    }
}

/// What a plan does with an outside name. It changes unless `kept_by` is set.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct OutsideNameFate {
    pub site: Place,
    pub kind: String,
    pub name: String,
    /// What keeps it, in the library's own words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept_by: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub becomes: Option<String>,
}

impl fmt::Display for OutsideNameFate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, name, .. } = self;
        match (&self.kept_by, &self.becomes) {
            (Some(means), _) => write!(out, "the {kind} `{name}` is kept by `{means}`"),
            (None, Some(new)) => write!(out, "the {kind} `{name}` becomes `{new}`"),
            (None, None) => write!(out, "the {kind} `{name}` does not stay"),
        }
    }
}

impl Draft<'_> {
    /// For a name that `means` can keep. Gives whether the caller is to write that, which it is unless the user lets
    /// outside names change.
    #[must_use]
    pub fn keep_outside_name(&mut self, name: OutsideName, means: &str) -> bool {
        let is_kept = !self.may_change_outside_names();
        self.record_fate(name, is_kept.then_some(means));
        is_kept
    }

    /// For a name that nothing can keep. The plan is then refused, unless the user lets outside names change.
    pub fn change_outside_name(&mut self, name: OutsideName) {
        self.record_fate(name, None);
    }

    fn record_fate(&mut self, OutsideName { definition, kind, name, becomes }: OutsideName, kept_by: Option<&str>) {
        let (site, becomes) = (self.snapshot().disk_place(&definition), becomes.filter(|_| kept_by.is_none()));
        self.report_outside_name(OutsideNameFate { site, kind, name, kept_by: kept_by.map(String::from), becomes });
    }
}

impl Plan {
    /// Refuses a plan that changes an outside name.
    pub fn require_outside_names_kept(&self) -> Result<()> {
        let changed = self.outside_names.iter().filter(|fate| fate.kept_by.is_none());
        let notes: Vec<Note> = changed.map(|fate| Note { site: fate.site.clone(), text: fate.to_string() }).collect();
        if notes.is_empty() {
            return Ok(());
        }
        let message =
            "a name that stored data or other programs rely on would change, and there is no exact way to keep it";
        let hint = "if they can follow, allow it with --change-outside-names";
        Err(Error { notes, ..Error::refused("outside-name", message, hint) })
    }
}
