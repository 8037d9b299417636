//! What is said of each transform, and which of them a request chooses.

use regex::Regex;
use regraft_plan::{Error, Result};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Languages;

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

pub(super) struct Chosen {
    pub language: &'static str,
    pub about: &'static About,
    pub trigger: Regex,
}

/// Every transform with the name of its language, in the order in which they run.
pub fn catalogue(languages: &Languages) -> Vec<(&'static str, &'static About)> {
    languages.iter().flat_map(|language| language.transforms().into_iter().map(|it| (language.name(), it))).collect()
}

pub(super) fn choose(languages: &Languages, ids: &[String]) -> Result<Vec<Chosen>> {
    let all = catalogue(languages);
    if let Some(id) = ids.iter().find(|id| all.iter().all(|(_, about)| about.id != *id)) {
        return Err(unknown(id, all.iter().map(|(_, about)| about.id)));
    }
    let is_wanted = |about: &About| match ids {
        [] => about.safety == Safety::KeepsBehaviour,
        _ => ids.iter().any(|id| id == about.id),
    };
    let compile = |(language, about): (&'static str, &'static About)| {
        let trigger = Regex::new(about.trigger).map_err(|cause| Error::bug(format!("{}: {cause}", about.id)))?;
        Ok(Chosen { language, about, trigger })
    };
    all.into_iter().filter(|(_, about)| is_wanted(about)).map(compile).collect()
}

fn unknown<'a>(id: &str, known: impl Iterator<Item = &'a str>) -> Error {
    let likeness = |other: &str| if other.contains(id) { 1.0 } else { strsim::jaro_winkler(id, other) };
    let nearest = known.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|other| likeness(other) > 0.8);
    let guess = nearest.map(|other| format!("did you mean `{other}`? ")).unwrap_or_default();
    let hint = format!("{guess}`regraft transform --list` names them all, and files are given with --path");
    Error::invalid("unknown-transform", format!("there is no transform `{id}`"), hint)
}
