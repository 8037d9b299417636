//! The catalogue of transforms, and which of them a request chooses.

use regex::Regex;
use regraft_model::{
    Languages,
    transform::{About, ChosenTransform, Safety},
};
use regraft_plan::{Error, Result};

/// Every transform with the name of its language, in the order in which they run.
pub fn catalogue(languages: &Languages) -> Vec<(&'static str, &'static About)> {
    let offering = languages.iter().filter_map(|language| language.capabilities().transforming);
    offering.flat_map(|language| language.transforms().into_iter().map(|it| (language.name(), it))).collect()
}

pub(super) fn choose(languages: &Languages, ids: &[String]) -> Result<Vec<ChosenTransform>> {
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
        Ok(ChosenTransform { language, about, trigger })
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
