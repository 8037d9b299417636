//! The rebind check: after a change, every name must reach the definition that it reached before.
//!
//! An edit can change what a name means without touching it. Inlining `b = a + 1` into `lambda a: a * b` writes an `a`
//! that the lambda captures. An import that a move adds can hide a built-in that the destination already reads.
//! Looking for each such case in each operation would never be complete, so this check asks the engine instead.
//!
//! It resolves names twice, in the tree as it is and with the plan laid over it, and compares the answers. It asks about
//! each name that the plan wrote, and each that it left in place but could hide or bare, because the same word is bound
//! in text that came or went. Last, it parses each written expression again, which finds missing parentheses.
//!
//! Members are not compared: they depend on types, and gate 2 checks them. A rename knows its family, so `renaming`
//! can judge members too and say which definition is in the way.

mod identity;
mod renaming;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use identity::{Identity, Trees, spelling};
use rayon::prelude::*;
use regraft_model::{Language, Referent};
use regraft_plan::{Error, Plan, RelPath, Result, Span};
pub(crate) use renaming::check_rename;

use crate::Planner;

/// What an operation says of the names in its plan.
#[derive(Default)]
pub struct Claim {
    pub keeps: Keeps,
    /// Code that the plan copies or moves, and the file that it is written in.
    pub copies: Vec<(Span, RelPath)>,
    /// Names for which another definition serves as well, as with a type variable that is copied.
    pub interchangeable: BTreeSet<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Keeps {
    #[default]
    EveryName,
    /// One library's name may give way to another's, as in a transform.
    ProjectNames,
    /// Only the names in the copies. The rest is the user's own text, and may mean anything.
    CopiedNames,
}

pub fn check(planner: &Planner, plan: &Plan, claim: &Claim) -> Result<()> {
    let trees = Trees::new(planner.snapshot, plan);
    for language in planner.languages.iter() {
        check_expressions(&**language, &trees)?;
        let copied = copied_names(&**language, &trees, claim)?;
        let paths: Vec<&RelPath> = plan.written().filter(|path| language.owns(path)).collect();
        let in_file = |path: &&RelPath| {
            planner.snapshot.monitor().check()?;
            doubts_in(&**language, &trees, path, claim, copied.get(path).cloned().unwrap_or_default())
        };
        let doubts = paths.par_iter().map(in_file).collect::<Result<Vec<_>>>()?;
        let doubts: Vec<RebindDoubt> = doubts.into_iter().flatten().collect();
        if !doubts.is_empty() {
            planner.snapshot.monitor().step("Checking that no name changes its meaning");
            compare(&**language, &trees, &doubts, claim)?;
        }
    }
    Ok(())
}

/// [`check`], and the same for the words that a language says a move puts at risk, in whatever file.
pub fn check_move(planner: &Planner, plan: &Plan, claim: &Claim) -> Result<()> {
    let (trees, mut watched) = (Trees::new(planner.snapshot, plan), Vec::new());
    // The old tree first, so that the engine turns to the changed one only once.
    for language in planner.languages.iter().filter_map(|language| language.capabilities().relocating) {
        let pairs = language.words_at_risk(trees.before, plan, &claim.copies)?;
        let is_bound = |(old, _): &(Span, Span)| !claim.interchangeable.contains(&spelling(trees.before, old));
        let (old, new): (Vec<Span>, Vec<Span>) = pairs.into_iter().filter(is_bound).unzip();
        if !old.is_empty() {
            watched.push((language, language.resolve(trees.before, &old)?, new));
        }
    }
    check(planner, plan, claim)?;
    for (language, meanings, names) in watched {
        for ((name, was), now) in names.iter().zip(meanings).zip(language.resolve(&trees.after, &names)?) {
            // The engine has found the project's definition once, so it is not blind here.
            let is_lost = matches!((&was, &now), (Referent::Project(_), Referent::Unknown));
            let now = if is_lost { Referent::Missing } else { now };
            if !trees.old(&was).allows(&trees.new_identity(&now), claim.keeps) {
                return Err(conflict(&trees, name, Some(&was), &now));
            }
        }
    }
    Ok(())
}

/// A name in the changed tree, and the names in the old tree of which it must mean one.
struct RebindDoubt {
    name: Span,
    /// Where it stood before.
    origin: Option<Span>,
    /// The names of its spelling that the plan copies or replaces. All doubts of that spelling in a file share them.
    namesakes: Arc<[Span]>,
}

impl RebindDoubt {
    fn sources(&self) -> impl Iterator<Item = &Span> + Clone {
        self.origin.iter().chain(&*self.namesakes)
    }
}

fn doubts_in(
    language: &dyn Language,
    trees: &Trees,
    path: &RelPath,
    claim: &Claim,
    copied: Vec<Span>,
) -> Result<Vec<RebindDoubt>> {
    let Some(text) = trees.after.try_text(path)?.filter(|_| trees.after.lists(path)) else { return Ok(Vec::new()) };
    let names = language.scoped_names(&trees.after, path)?;
    let mut bound = trees.words_added(language, path, &names)?;
    let mut replaced = Vec::new();
    if let Some(old_path) = trees.plan.old_path(path).filter(|old| language.owns(old) && trees.before.lists(old)) {
        replaced = language.scoped_names(trees.before, &old_path)?;
        bound.extend(trees.words_removed(language, &old_path, &replaced)?);
        replaced.retain(|name| claim.keeps != Keeps::CopiedNames && trees.image(name).is_none());
    }
    let (copied, replaced) = (by_word(trees, copied)?, by_word(trees, replaced)?);

    let mut doubts = Vec::new();
    for name in names {
        let word = &text[name.range()];
        let origin = trees.origin(&name);
        let namesakes = match (&origin, claim.keeps) {
            _ if claim.interchangeable.contains(word) => continue,
            (_, Keeps::CopiedNames) if !bound.contains(word) || !copied.contains_key(word) => continue,
            (Some(_), _) if !bound.contains(word) => continue,
            (Some(_), _) => copied.get(word),
            (None, _) => copied.get(word).or(replaced.get(word)),
        };
        doubts.push(RebindDoubt { name, origin, namesakes: namesakes.cloned().unwrap_or_default() });
    }
    Ok(doubts)
}

/// For each file, the names of the old tree that the plan copies into it.
fn copied_names<'c>(
    language: &dyn Language,
    trees: &Trees,
    claim: &'c Claim,
) -> Result<BTreeMap<&'c RelPath, Vec<Span>>> {
    let mut copies: BTreeMap<&RelPath, BTreeSet<(&Span, &RelPath)>> = BTreeMap::new();
    for (home, into) in claim.copies.iter().filter(|(_, into)| language.owns(into)) {
        copies.entry(&home.path).or_default().insert((home, into));
    }
    let mut copied: BTreeMap<&RelPath, Vec<Span>> = BTreeMap::new();
    for (from, copies) in copies {
        let names = language.scoped_names(trees.before, from)?;
        let index = |offset: usize| names.partition_point(|name| name.start < offset);
        for (home, into) in copies {
            // The name token of a definition reads no name, and stands for that definition.
            let read = &names[index(home.start)..index(home.end)];
            let read = if read.is_empty() { std::slice::from_ref(home) } else { read };
            copied.entry(into).or_default().extend_from_slice(read);
        }
    }
    Ok(copied)
}

fn by_word(trees: &Trees, names: Vec<Span>) -> Result<BTreeMap<String, Arc<[Span]>>> {
    let mut groups: BTreeMap<String, Vec<Span>> = BTreeMap::new();
    for name in names {
        groups.entry(trees.before.text(&name.path)?[name.range()].into()).or_default().push(name);
    }
    Ok(groups.into_iter().map(|(word, names)| (word, names.into())).collect())
}

fn compare(language: &dyn Language, trees: &Trees, doubts: &[RebindDoubt], claim: &Claim) -> Result<()> {
    // All of the old tree first, so that the engine turns to the changed one only once.
    let mut groups_seen = HashSet::new();
    let groups = doubts.iter().map(|doubt| &doubt.namesakes);
    let groups: Vec<&Arc<[Span]>> = groups.filter(|group| groups_seen.insert(group.as_ptr())).collect();
    let sources = groups.iter().flat_map(|group| group.iter()).chain(doubts.iter().flat_map(|doubt| &doubt.origin));
    let sources = Vec::from_iter(sources.cloned().collect::<BTreeSet<_>>());
    let meanings = if sources.is_empty() { Vec::new() } else { language.resolve(trees.before, &sources)? };
    let was: BTreeMap<&Span, (Identity, Referent)> =
        sources.iter().zip(meanings).map(|(source, referent)| (source, (trees.old(&referent), referent))).collect();
    let identities = |spans: &[Span]| spans.iter().filter_map(|it| Some(&was.get(it)?.0)).collect::<BTreeSet<_>>();
    let of_groups: HashMap<_, _> = groups.iter().map(|group| (group.as_ptr(), identities(group))).collect();
    let names: Vec<Span> = doubts.iter().map(|doubt| doubt.name.clone()).collect();
    for (doubt, now) in doubts.iter().zip(language.resolve(&trees.after, &names)?) {
        let identity = trees.new_identity(&now);
        let earlier = [&identities(doubt.origin.as_slice()), &of_groups[&doubt.namesakes.as_ptr()]];
        let is_kept = match earlier.iter().all(|olds| olds.is_empty()) {
            true => identity != Identity::Missing,
            false => earlier.iter().any(|olds| identity.is_allowed_by(olds, claim.keeps)),
        };
        if !is_kept {
            let old = doubt.sources().next().and_then(|source| was.get(source));
            return Err(conflict(trees, &doubt.name, old.map(|(_, referent)| referent), &now));
        }
    }
    Ok(())
}

fn conflict(trees: &Trees, name: &Span, was: Option<&Referent>, now: &Referent) -> Error {
    let word = trees.after.text(&name.path).map(|text| text[name.range()].to_owned()).unwrap_or_default();
    let (message, here) = (format!("the change would alter what `{word}` refers to"), trees.after.disk_place(name));
    let error = Error::refused("name-conflict", message, format!("rename one `{word}` first"));
    let error = match now {
        Referent::Project(other) => error
            .note(here, format!("this `{word}` would then read"))
            .note(trees.after.disk_place(other), format!("the `{word}` defined here")),
        Referent::Missing => {
            let message = format!("the change would leave `{word}` undefined in {}", name.path);
            Error::refused("undefined-name", message, format!("define or import `{word}` there first"))
                .note(here, format!("nothing would bind this `{word}`"))
        }
        _ => error.note(here, format!("this `{word}` would then read one from outside the project")),
    };
    match was {
        Some(Referent::Project(own)) => error.note(trees.before.disk_place(own), "instead of the one defined here"),
        _ => error,
    }
}

fn check_expressions(language: &dyn Language, trees: &Trees) -> Result<()> {
    let written: Vec<Span> = trees.plan.expressions.iter().filter(|it| language.owns(&it.path)).cloned().collect();
    if written.is_empty() {
        return Ok(());
    }
    let parsed = language.placing()?.are_expressions(&trees.after, &written)?;
    let Some((span, _)) = written.iter().zip(parsed).find(|(_, is_whole)| !is_whole) else { return Ok(()) };
    let message = format!("`{}` would not be read as one expression", &trees.after.text(&span.path)?[span.range()]);
    Err(Error::refused("misparsed", message, "make this edit by hand, or with `patch`")
        .note(trees.after.disk_place(span), trees.after.excerpt(span)))
}
