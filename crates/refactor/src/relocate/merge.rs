//! `move-file --merge`: moves all of one module into another, and removes it.
//!
//! ```fixture
//! $ move-file quotes.py text.py --merge --skip-tests
//! ? applied
//! -- quotes.py --
//! def unquote(word):
//!     return word.strip("'")
//! -- gone quotes.py --
//! -- text.py --
//! from quotes import unquote
//!
//!
//! def words(line):
//!     return [unquote(word) for word in line.split()]
//! -- after text.py --
//! def words(line):
//!     return [unquote(word) for word in line.split()]
//!
//!
//! def unquote(word):
//!     return word.strip("'")
//! ```
//!
//! The items go as in any move, with their users. What is left is imports and exports: the destination takes over those
//! that still matter, and whatever names the module as a whole then follows as in a move of the file.

use std::collections::BTreeSet;

use regraft_model::{
    Language,
    merging::unmergeable,
    relocate::{Anatomy, Item, Moves},
};
use regraft_plan::{Error, Plan, RelPath, Result, Span, lines};

use super::{
    MoveItem,
    item::{MovedItems, both_anatomies},
    links, paths,
};
use crate::{
    Planner,
    loading::{CycleCheck, inherit_loads},
    rebind::{self, Claim},
};

pub(super) fn plan(planner: &Planner, moves: &Moves, source: &RelPath, destination: &RelPath) -> Result<Plan> {
    let language = &**planner.languages.require(source)?;
    if !language.owns(destination) {
        let message = format!("{destination} is not a {} module, so {source} cannot merge into it", language.name());
        return Err(Error::invalid("bad-destination", message, "name a module of the same language"));
    }
    let merging = language.merging()?;
    let cargo = all_of(planner, language, source, destination)?;
    let mut plan = match cargo.names.is_empty() && cargo.statements.is_empty() {
        true => Plan::default(),
        false => MoveItem::default().plan_from(planner, source, cargo, destination)?,
    };
    plan = planner.extend(plan, |planner| {
        let mut draft = planner.draft("");
        merging.pass_on_rest(source, destination, &mut draft)?;
        inherit_loads(planner, language, source, destination, draft.finish()?)
    })?;
    plan = planner.extend(plan, |planner| {
        let without_source = || {
            let mut draft = planner.draft("");
            draft.delete_file(source);
            draft
        };
        let (ahead, mut draft) = (planner.snapshot.with(&without_source().finish()?), without_source());
        merging.forget_module(source, destination, &ahead, &mut draft)?;
        links::follow(moves, &mut draft)?;
        paths::follow(moves, |path| planner.languages.of(path).is_none(), paths::PathHost::Data, &mut draft)?;
        paths::follow(moves, |path| planner.languages.of(path).is_some(), paths::PathHost::Code, &mut draft)?;
        let rest = planner.snapshot.text(source)?;
        if rest.lines().any(|line| is_comment(line) || line.starts_with("\"\"\"")) {
            draft.warn(format!("the comments of {source} that belong to no item go with the file"));
        }
        let plan = draft.finish()?;
        rebind::check(planner, &plan, &Claim::default())?;
        Ok(plan)
    })?;
    if let Some(failure) = CycleCheck::failure_of_new_imports(planner, &plan)? {
        return Err(failure.error("the merge", format!("choose a module that does not import the users of {source}")));
    }
    plan.title = format!("Merge {source} into {destination}");
    Ok(plan)
}

/// All of the source, but for what only describes it and what the destination has too.
fn all_of(planner: &Planner, language: &dyn Language, source: &RelPath, destination: &RelPath) -> Result<MovedItems> {
    let (snapshot, merging) = (planner.snapshot, language.merging()?);
    let [from, into] = both_anatomies(language.relocating()?, snapshot, [source, destination])?;
    let texts = [snapshot.text(source)?, snapshot.text(destination)?];
    let mut cargo = MovedItems { is_whole_module: true, ..MovedItems::default() };
    for item in &from.items {
        let (reads, at) = (from.reads_in(&item.extent), Span::new(source, item.extent.clone()));
        let spelled = item.names.iter().chain(reads.iter().filter(|_| item.names.is_empty()).map(|read| &read.name));
        if spelled.into_iter().any(|name| merging.describes_module(name)) || item.is_trailer && item.names.is_empty() {
            continue;
        }
        let is_copy = |other: &Item| texts[1][other.extent.clone()].trim() == texts[0][at.range()].trim();
        let is_twin = !item.names.is_empty()
            && into.items.iter().any(is_copy)
            && reads.iter().all(|it| from.meaning(source, &it.name) == into.meaning(destination, &it.name))
            && item.names.iter().all(|name| is_constant(&from, name) && is_constant(&into, name))
            && (item.is_interchangeable || is_plain_value(planner, language, &at)?);
        match item.names.is_empty() {
            true => cargo.statements.push(item.extent.start),
            false if is_twin => cargo.twins.extend(item.names.iter().cloned()),
            false => cargo.names.extend(item.names.iter().cloned()),
        }
    }
    let twice: BTreeSet<&String> = cargo.names.intersection(&cargo.twins).collect();
    match twice.first().and_then(|name| from.item(name)) {
        Some(item) => Err(unmergeable(snapshot, &Span::new(source, item.extent.clone()), "both define this name")),
        None => Ok(cargo),
    }
}

fn is_constant(anatomy: &Anatomy, name: &str) -> bool {
    anatomy.items_of(name).count() == 1 && anatomy.reads_of(name).all(|read| !read.is_write && !read.is_change)
}

/// Whether one run of the statement serves as well as two. Two empty tables must stay two.
fn is_plain_value(planner: &Planner, language: &dyn Language, statement: &Span) -> Result<bool> {
    let effects = language.evaluating()?.effects(planner.snapshot, std::slice::from_ref(statement))?;
    Ok(effects.iter().all(|it| !it.makes_object && !it.writes_shared && !it.reads_shared))
}

/// Makes each item reach up over the comments that stand alone between it and the one before.
pub(super) fn attach_comments(anatomy: &mut Anatomy, text: &str) {
    for index in 1..anatomy.items.len() {
        let between =
            lines::blank_after(text, anatomy.items[index - 1].extent.end).end..anatomy.items[index].extent.start;
        let is_prose = |it: &str| it.lines().all(|line| line.trim().is_empty() || is_comment(line));
        if text.get(between.clone()).is_some_and(is_prose) {
            anatomy.items[index].extent.start = between.start;
        }
    }
}

fn is_comment(line: &str) -> bool {
    ["#", "//", "/*", "*"].iter().any(|mark| line.trim_start().starts_with(mark))
}
