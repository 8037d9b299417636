//! The other items of a file that go with the moved ones: their own helpers, or what they cannot load without.

use std::collections::{BTreeMap, BTreeSet};

use regraft_model::{
    Language, SiteClass,
    publishing::Audience,
    relocate::{Anatomy, Time},
};
use regraft_plan::{RelPath, Result, Span};

use crate::Planner;

/// The private items that only `names` use.
/// Helpers may use each other, so this starts from all that `names` reach, and drops those that anything else uses.
pub(super) fn private_helpers(
    planner: &Planner,
    language: &dyn Language,
    source: &RelPath,
    names: &BTreeSet<String>,
) -> Result<BTreeSet<String>> {
    let anatomies = language.relocating()?.anatomies(planner.snapshot, std::slice::from_ref(source))?;
    let Some(anatomy) = anatomies.first() else { return Ok(BTreeSet::new()) };
    let definitions = language.definitions(planner.snapshot, source)?;

    let mut uses: BTreeMap<String, Vec<Span>> = BTreeMap::new();
    let mut waiting: Vec<&str> = names.iter().flat_map(|name| read_by(anatomy, name)).collect();
    while let Some(name) = waiting.pop() {
        let is_alone = anatomy.item(name).is_some_and(|it| it.names.iter().all(|own| own == name) && !it.registers);
        let is_candidate = is_alone && !names.contains(name) && !uses.contains_key(name);
        let Some(helper) = definitions.iter().find(|it| is_candidate && it.names == [name]) else { continue };
        if language.publishing()?.audience(planner.snapshot, helper)? == Audience::Module {
            let sites = planner.census_of(vec![helper.clone()])?.sites.into_iter();
            let used =
                sites.filter(|site| !matches!(site.class, SiteClass::Other | SiteClass::Mention)).map(|site| site.span);
            let read = anatomy.reads_of(name).map(|read| Span::new(source, read.range.clone()));
            uses.insert(name.into(), used.chain(read).collect());
            waiting.extend(read_by(anatomy, name));
        }
    }
    loop {
        let going = names.iter().chain(uses.keys()).flat_map(|name| anatomy.items_of(name));
        let going: Vec<Span> = going.map(|item| Span::new(source, item.extent.clone())).collect();
        let before = uses.len();
        uses.retain(|_, sites| sites.iter().all(|site| going.iter().any(|item| item.contains(site))));
        if uses.len() == before {
            return Ok(uses.into_keys().collect());
        }
    }
}

/// The items that `names` need when they run, directly or not.
pub(super) fn needs(anatomy: &Anatomy, names: &BTreeSet<String>) -> BTreeSet<String> {
    let (mut found, mut waiting) = (BTreeSet::new(), Vec::from_iter(names));
    while let Some(name) = waiting.pop() {
        let reads = anatomy.items_of(name).flat_map(|item| anatomy.reads_in(&item.extent));
        for read in reads.filter(|read| read.time < Time::Types && anatomy.item(&read.name).is_some()) {
            if !names.contains(&read.name) && found.insert(read.name.clone()) {
                waiting.push(&read.name);
            }
        }
    }
    found
}

/// The same if all of them are private, and else none.
pub(super) fn private_needs(
    planner: &Planner,
    language: &dyn Language,
    source: &RelPath,
    names: &BTreeSet<String>,
) -> Result<BTreeSet<String>> {
    let anatomies = language.relocating()?.anatomies(planner.snapshot, std::slice::from_ref(source))?;
    let needed: BTreeSet<String> = anatomies.iter().flat_map(|anatomy| needs(anatomy, names)).collect();
    let definitions = language.definitions(planner.snapshot, source)?;
    for item in definitions.iter().filter(|it| it.names.len() == 1 && needed.contains(it.name())) {
        if language.publishing()?.audience(planner.snapshot, item)? != Audience::Module {
            return Ok(BTreeSet::new());
        }
    }
    Ok(needed)
}

fn read_by<'a>(anatomy: &'a Anatomy, name: &'a str) -> impl Iterator<Item = &'a str> {
    anatomy.items_of(name).flat_map(|item| anatomy.reads_in(&item.extent)).map(|read| read.name.as_str())
}
