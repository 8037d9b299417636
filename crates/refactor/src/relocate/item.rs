//! `move`: takes top-level items to another file with the imports that they need, and repoints their users.
//!
//! ```fixture
//! $ move cart.py::rounded money.py --skip-tests
//! ? applied
//! -- cart.py --
//! import math
//!
//!
//! def rounded(cents):
//!     return math.floor(cents)
//!
//!
//! def total(prices):
//!     return rounded(sum(prices))
//! -- after cart.py --
//! from money import rounded
//!
//!
//! def total(prices):
//!     return rounded(sum(prices))
//! -- after money.py --
//! import math
//!
//!
//! def rounded(cents):
//!     return math.floor(cents)
//! ```

use std::collections::{BTreeMap, BTreeSet};

use regraft_model::{
    Census, Definition, Language, Role, SiteClass, UnseenUser,
    relocate::{Anatomy, ImportForm, ModuleSystem, Origin, Relocating, Transfer, quoted},
};
use regraft_plan::{Draft, Error, Plan, RelPath, Result, Snapshot, Span};

use super::{
    MoveItem,
    decide::{Request, decide},
    deferral, followers, landing, merge, warnings,
};
use crate::{
    Planner, keep_old, leftovers,
    loading::{CycleCheck, ModuleGraph, keep_loads_in, keep_order},
    rebind::{self, Claim},
};

/// What goes from one file.
#[derive(Default)]
pub(super) struct MovedItems {
    pub names: BTreeSet<String>,
    /// The starts of further items, which define no name.
    pub statements: Vec<usize>,
    /// The names that stay, because the destination defines them in the same way.
    pub twins: BTreeSet<String>,
    /// The file is to go, so the comments that stand alone between items move too.
    pub is_whole_module: bool,
}

impl MoveItem {
    pub fn plan(&self, planner: &Planner) -> Result<Plan> {
        if let Some(plan) = crate::member::plan(planner, self)? {
            return Ok(plan);
        }
        let destination = planner.snapshot.user_path(&self.to)?;
        let mut by_source: BTreeMap<RelPath, BTreeSet<String>> = BTreeMap::new();
        for target in &self.targets {
            let definition = planner.definition(target)?;
            check_target(planner, &definition, &destination)?;
            by_source.entry(definition.span.path.clone()).or_default().insert(definition.name().into());
        }
        if by_source.is_empty() {
            return Err(Error::invalid("bad-target", "there is nothing to move", "name at least one item"));
        }
        for (source, names) in by_source.iter_mut().filter(|_| self.with_helpers) {
            let helpers = followers::private_helpers(planner, &**planner.languages.require(source)?, source, names)?;
            names.extend(helpers);
        }
        let names: Vec<&str> = by_source.values().flatten().map(String::as_str).collect();
        let title = format!("Move {} to {destination}", names.join(", "));
        let mut plan = Plan::default();
        for (source, names) in by_source.into_iter().filter(|(source, _)| *source != destination) {
            plan = planner.extend(plan, |planner| {
                let mut edits = planner.draft("");
                planner.languages.require(&source)?.relocating()?.split_statements(&source, &names, &mut edits)?;
                edits.finish()
            })?;
            plan = planner.extend(plan, |planner| self.plan_named(planner, &source, names, &destination))?;
        }
        plan.title = title;
        Ok(plan)
    }

    /// If nothing else lets the modules load, the private items that `names` need go too. No other module can tell.
    fn plan_named(&self, planner: &Planner, source: &RelPath, names: BTreeSet<String>, to: &RelPath) -> Result<Plan> {
        let plan = |names| self.plan_from(planner, source, MovedItems { names, ..MovedItems::default() }, to);
        let cycle = match plan(names.clone()) {
            Err(error) if error.code == "import-cycle" => error,
            planned => return planned,
        };
        let needed = followers::private_needs(planner, &**planner.languages.require(source)?, source, &names)?;
        if needed.is_empty() {
            return Err(cycle);
        }
        let mut plan = plan(&names | &needed).map_err(|_| cycle)?;
        plan.warnings.push(format!("an import cycle would fail at load time, so {} moves as well", quoted(needed)));
        Ok(plan)
    }

    pub(super) fn plan_from(
        &self,
        planner: &Planner,
        source: &RelPath,
        cargo: MovedItems,
        to: &RelPath,
    ) -> Result<Plan> {
        let (snapshot, language) = (planner.snapshot, planner.languages.require(source)?.relocating()?);
        let (is_new, system) = (!snapshot.is_file(to), language.module_system(snapshot, source));
        let ahead = if is_new { with_empty(snapshot, to)? } else { snapshot.clone() };
        let [mut from, mut into] = both_anatomies(language, &ahead, [source, to])?;
        let is_whole_module = cargo.is_whole_module;
        if is_whole_module {
            merge::attach_comments(&mut from, &snapshot.text(source)?);
        }
        for item in from.items.iter_mut().chain(&mut into.items) {
            item.is_interchangeable |= item.names.iter().any(|name| cargo.twins.contains(name));
        }
        let definitions = top_level(language, snapshot, source, &from, &cargo.names)?;
        let keep_export =
            self.keep_export || self.keep_old && (language as &dyn Language).publishing()?.keeps_items_by_re_export();
        let request = Request {
            source,
            destination: to,
            is_new,
            keep_export,
            keep_old: self.keep_old,
            cargo,
            system,
            renames_needs: language.renames_needs(),
        };
        let mut transfer = decide(ahead, request, from, into)?;
        let reason = if transfer.keep_export { None } else { language.reason_to_keep_export(&transfer)? };
        let kept = reason.map(|reason| format!("{reason}, so {source} still exports {}", transfer.listed()));
        transfer.keep_export |= kept.is_some();
        let leaving = if transfer.keep_export || self.keep_old { Vec::new() } else { definitions };
        // Only where a module is a value can a name be reached in ways that its imports do not show.
        let watched = leaving.iter().filter(|_| system != ModuleSystem::Compiled);
        let censuses = watched.map(|it| planner.census_of(vec![it.clone()]).map(Census::keeping_name));
        let censuses = censuses.collect::<Result<Vec<_>>>()?;

        let mut first_failure = None;
        let with_late_users =
            std::iter::once_with(|| deferral::with_late_users(language, &transfer, system).transpose());
        for way in deferral::ways(&transfer, system).map(Ok).chain(with_late_users.flatten()) {
            let way = way?;
            let mut plan = match attempt(planner, language, &way, &censuses) {
                Err(error) if matches!(error.code, "import-cycle" | "load-order") => {
                    first_failure.get_or_insert(error);
                    continue;
                }
                attempted => attempted?,
            };
            plan.warnings.extend(kept);
            if !is_whole_module {
                plan.warnings.extend(warnings::of_lost_path(planner, language, &leaving)?);
            }
            return if self.keep_old { keep_old::items(planner, &way, plan) } else { Ok(plan) };
        }
        Err(first_failure.unwrap_or_else(|| Error::bug("no way to move was tried")))
    }
}

/// Plans one way to write the move, and checks it.
fn attempt(planner: &Planner, language: &dyn Relocating, transfer: &Transfer, censuses: &[Census]) -> Result<Plan> {
    let Transfer { source, destination, .. } = transfer;
    let mut plan = write(planner, language, transfer, censuses)?;
    let after = planner.snapshot.with(&plan);
    check_dialect(language, &after, transfer)?;
    let mut cycles = None;
    if let Some(loading) = language.capabilities().loading {
        let mut graph = ModuleGraph::reached_from(loading, &after, [source, destination])?;
        plan = keep_order(planner, language, transfer, plan, &mut graph)?;
        plan = keep_loads_in(planner, plan, &mut graph)?;
        // Tools load any Python module first; a new linked module is loaded only by the files that import it.
        let parent = (language.module_system(planner.snapshot, source) == ModuleSystem::Copied).then_some(source);
        let check = cycles.insert(CycleCheck::on(graph, planner.snapshot, &plan, parent)?);
        if let Some(failure) = check.new_failure()? {
            return Err(failure.error(&format!("moving {} to {destination}", transfer.listed()), way_out(transfer)));
        }
    }
    plan.warnings.extend(warnings::of(transfer, cycles.as_ref())?);
    let plan = leftovers::keep_modules(planner, plan, Some(source))?;
    rebind::check_move(planner, &plan, &claim(transfer))?;
    Ok(plan)
}

fn check_target(planner: &Planner, definition: &Definition, destination: &RelPath) -> Result<()> {
    let language = planner.languages.require(&definition.span.path)?;
    if !language.owns(destination) || planner.snapshot.is_folder(destination) {
        let message = format!("{destination} is not a {} file", language.name());
        let hint = format!("name a new or existing file that ends like {}", definition.span.path);
        return Err(Error::invalid("bad-destination", message, hint));
    }
    if definition.names.len() > 1 { Err(not_top_level(definition)) } else { Ok(()) }
}

fn not_top_level(definition: &Definition) -> Error {
    let message = format!("{} is not an item at the top level of its file", definition.target());
    Error::invalid("bad-target", message, "move the item that holds it; `regraft move-file` moves a module")
}

fn with_empty(snapshot: &Snapshot, path: &RelPath) -> Result<Snapshot> {
    let mut draft = Draft::new(snapshot, "");
    draft.write_text(path, "")?;
    Ok(snapshot.with(&draft.finish()?))
}

pub(super) fn both_anatomies(
    language: &dyn Relocating,
    snapshot: &Snapshot,
    paths: [&RelPath; 2],
) -> Result<[Anatomy; 2]> {
    for path in paths {
        if let Some(fault) = language.check_syntax(snapshot, path)?.into_iter().next() {
            let message = format!("{} does not parse: {}", fault.place, fault.message);
            return Err(Error::refused("syntax", message, "correct the file first"));
        }
    }
    let found = language.anatomies(snapshot, &paths.map(RelPath::clone))?;
    found.try_into().map_err(|_| Error::bug("a file has no anatomy"))
}

/// Types or JSX do not parse in every file of the language.
fn check_dialect(language: &dyn Relocating, after: &Snapshot, transfer: &Transfer) -> Result<()> {
    let Transfer { source, destination, .. } = transfer;
    if source.extension() == destination.extension() || language.check_syntax(after, destination)?.is_empty() {
        return Ok(());
    }
    let message = format!("{} is written in syntax that {destination} cannot hold", transfer.listed());
    Err(Error::invalid("bad-destination", message, format!("name a file that ends with .{}", source.extension())))
}

/// The first definition of each name, which must be one of the file's items.
fn top_level(
    language: &dyn Relocating,
    snapshot: &Snapshot,
    source: &RelPath,
    anatomy: &Anatomy,
    names: &BTreeSet<String>,
) -> Result<Vec<Definition>> {
    let mut definitions = language.definitions(snapshot, source)?;
    let mut missing = names.clone();
    definitions.retain(|definition| definition.names.len() == 1 && missing.remove(definition.name()));
    match definitions.iter().find(|definition| anatomy.item(definition.name()).is_none()) {
        Some(stranger) => Err(not_top_level(stranger)),
        None => Ok(definitions),
    }
}

fn write(planner: &Planner, language: &dyn Relocating, transfer: &Transfer, censuses: &[Census]) -> Result<Plan> {
    let mut edits = planner.draft("");
    edits.imitate(&*planner.snapshot.text(&transfer.source)?);
    if transfer.is_new {
        edits.create(&transfer.destination);
    }
    language.write_transfer(transfer, &mut edits)?;
    landing::carry(transfer, &mut edits)?;
    for name in &transfer.names {
        edits.relocates(name, &transfer.source, &transfer.destination);
    }
    for census in censuses {
        account(census, transfer, &mut edits);
    }
    edits.finish()
}

/// What the rebind check holds the move to.
fn claim(transfer: &Transfer) -> Claim {
    let copy =
        |extent: &std::ops::Range<usize>| (Span::new(&transfer.source, extent.clone()), transfer.destination.clone());
    let reads = transfer.carried_reads().map(|read| read.name.clone());
    // As after `str = str` in a module that the file imports it from.
    let is_built_in = |name: &String| {
        let mut imports = [&transfer.from, &transfer.into].into_iter().filter_map(|file| file.import(name));
        imports.any(|it| it.form == ImportForm::Plain && it.origin == Origin::Outside(name.clone()))
    };
    Claim {
        copies: transfer.cargo.iter().chain(&transfer.copies).map(copy).collect(),
        interchangeable: reads.filter(|name| transfer.has_twin(name) || is_built_in(name)).collect(),
        ..Claim::default()
    }
}

/// A site that may reach the item through the source module matters only if the name leaves that module.
fn account(census: &Census, transfer: &Transfer, edits: &mut Draft) {
    let lookups = census.binding.unseen_users.iter().filter(|user| user.cause == UnseenUser::LOOKED_UP);
    for user in lookups.filter(|_| !transfer.source_keeps(census.name())) {
        edits.undecided(&user.definition, user.cause, format!("{}; --keep-export would serve that", user.reason));
    }
    for site in census.sites.iter().filter(|site| site.class != SiteClass::Mention) {
        edits.depend_on(&site.span.path);
        if edits.is_claimed(&site.span) || transfer.source_keeps(census.name()) {
            continue;
        }
        match &site.class {
            SiteClass::Undecided { cause, reason } => edits.undecided(&site.span, *cause, reason),
            SiteClass::Presumed(why) if site.role == Role::Use || *why == SiteClass::ONLY_MODULE => {
                let reason = "it may take the name from the old module; --keep-export would serve it";
                edits.ask(&site.span, "a module that is not spelled", reason);
            }
            SiteClass::Chosen => {
                let place = edits.snapshot().disk_place(&site.span);
                let warning = format!("{place} does not spell the module, so it stays; --keep-export would serve it");
                edits.warn(warning);
            }
            _ => {}
        }
    }
}

/// Names all that the cargo needs of its old file.
fn way_out(transfer: &Transfer) -> String {
    let others = followers::needs(&transfer.from, &transfer.names);
    match others.is_empty() {
        true => format!("choose a file that does not import the users of {}", transfer.listed()),
        false => format!("move {} as well", quoted(others)),
    }
}
