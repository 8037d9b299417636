//! Moved code that does something while its module loads: it must still run, and after the set-up that ran before it.

use std::collections::BTreeSet;

use regraft_model::{
    loading::{LoadAct, LoadPlace, LoadedModule, Loading},
    relocate::{Relocating, Transfer},
};
use regraft_plan::{Draft, Error, Plan, RelPath, Result, Span, lines};

use super::steps::{ModuleGraph, imports, packages};
use crate::Planner;

/// `plan`, followed by the imports that keep the moved code's place among what runs at load time.
/// Where no import can, the move is refused. `graph` holds both files as `plan` leaves them, and is kept so.
pub(crate) fn keep_order(
    planner: &Planner,
    language: &dyn Relocating,
    transfer: &Transfer,
    plan: Plan,
    graph: &mut ModuleGraph,
) -> Result<Plan> {
    let loading = graph.language;
    let Transfer { source, destination, .. } = transfer;
    let acts = loading.load_acts(planner.snapshot, std::slice::from_ref(source))?.concat();
    let (moving, staying): (Vec<LoadAct>, Vec<LoadAct>) =
        acts.into_iter().partition(|act| transfer.carries(act.at.start));
    let Some(last) = moving.last() else { return Ok(plan) };

    let set_up = set_up_before(planner, language, loading, &last.at)?;
    let after = graph.snapshot.clone();
    let mut draft = Draft::new(&after, "");
    let loaded: BTreeSet<LoadedModule> = graph.order(&LoadedModule::Project(destination.clone())).into_iter().collect();
    let text = after.text(destination)?;
    let first_import =
        imports(graph.steps(destination)).next().filter(|(_, at)| lines::indent(&text, at.start).is_empty());
    let offset = first_import.map(|(_, at)| lines::start(&text, at.start));
    for module in set_up.iter().filter(|module| !loaded.contains(module)) {
        loading.add_load(destination, module, LoadPlace { offset, former: None }, &mut draft)?;
    }
    if moving.iter().any(|act| act.effects.writes_shared) && !graph.leads(source, destination) {
        loading.add_load(source, &LoadedModule::Project(destination.clone()), LoadPlace::default(), &mut draft)?;
    }
    let imports = draft.finish()?;
    graph.take_in(&imports)?;
    let plan = plan.then(imports);

    for act in moving.iter().filter(|act| !planner.is_accepted(&act.at)) {
        let crossed = crossed(graph, &plan, transfer, act.at.start);
        let conflicts = |other: &&LoadAct| crossed.contains(&other.at.start) && interfere(act, other);
        if let Some(other) = staying.iter().find(conflicts) {
            return Err(refusal(planner, transfer, act, other));
        }
    }
    Ok(plan)
}

/// The modules that the source imports before `statement`, and whose loading may prepare something for it.
fn set_up_before(
    planner: &Planner,
    language: &dyn Relocating,
    loading: &dyn Loading,
    statement: &Span,
) -> Result<Vec<LoadedModule>> {
    let source = &statement.path;
    let graph = ModuleGraph::reached_from(loading, planner.snapshot, [source])?;
    let mut found = Vec::new();
    for (module, at) in imports(graph.steps(source)).filter(|(_, at)| at.start < statement.start) {
        let mut prepares = is_for_effect(language, &graph, at)? && graph.changes_anything(module)?;
        let in_project =
            |module: LoadedModule| if let LoadedModule::Project(path) = module { Some(path) } else { None };
        for path in graph.order(module).into_iter().filter_map(in_project).filter(|path| path != source) {
            prepares = prepares || sets_up(language, &graph, &path)?;
        }
        if prepares && !found.contains(module) {
            found.push(module.clone());
        }
    }
    Ok(found)
}

/// Whether a module of the project changes something itself, or imports a library for that purpose.
/// A library that is imported for its names still loads after the move, and only its turn is not kept.
fn sets_up(language: &dyn Relocating, graph: &ModuleGraph, path: &RelPath) -> Result<bool> {
    for (_, at) in imports(graph.steps(path)).filter(|(module, _)| matches!(module, LoadedModule::Library(_))) {
        if is_for_effect(language, graph, at)? {
            return Ok(true);
        }
    }
    Ok(graph.acts(path)?.iter().any(|act| act.effects.writes_shared))
}

/// Whether the file reads none of the names that the import statement `at` binds.
fn is_for_effect(language: &dyn Relocating, graph: &ModuleGraph, at: &Span) -> Result<bool> {
    let anatomies = language.anatomies(&graph.snapshot, std::slice::from_ref(&at.path))?;
    let is_read = anatomies.iter().any(|anatomy| {
        let mut bound =
            anatomy.imports.iter().filter(|import| import.entry.start < at.end && at.start < import.entry.end);
        bound.any(|import| anatomy.reads_of(&import.name).next().is_some())
    });
    Ok(!is_read)
}

/// The part of the old source that the moved statement at `offset` trades places with, or no longer waits for.
fn crossed(graph: &ModuleGraph, plan: &Plan, transfer: &Transfer, offset: usize) -> std::ops::Range<usize> {
    let Transfer { source, destination, .. } = transfer;
    let loads_it = |module: &LoadedModule| matches!(module, LoadedModule::Project(path) if path == destination || graph.leads(path, destination));
    let load = imports(graph.steps(source)).find(|(module, _)| loads_it(module));
    // A new import has no origin, so its place is that of the last text before it that has one.
    let turn = load.map(|(_, at)| (0..=at.start).rev().find_map(|at| plan.backward(source, at)).map_or(0, |it| it.1));
    let is_source_first = packages(graph.steps(destination)).any(|it| it == source || graph.leads(it, source));
    match (turn, graph.leads(destination, source)) {
        // Whoever loads the destination first gets all of the source's statements before the moved one.
        (Some(turn), true) if transfer.returns_at.is_some() && !is_source_first => turn.min(offset)..usize::MAX,
        (Some(turn), true) => turn.min(offset)..turn.max(offset),
        // Whoever loads only the destination gets none of the source's statements first.
        (Some(turn), false) => 0..turn.max(offset),
        (None, true) => offset..usize::MAX,
        (None, false) => 0..usize::MAX,
    }
}

fn interfere(one: &LoadAct, other: &LoadAct) -> bool {
    let disturbs =
        |a: &LoadAct, b: &LoadAct| a.effects.writes_shared && (b.effects.reads_shared || b.effects.writes_shared);
    match (&one.registers_as, &other.registers_as) {
        (Some(place), Some(other_place)) => place == other_place,
        _ => disturbs(one, other) || disturbs(other, one),
    }
}

fn refusal(planner: &Planner, transfer: &Transfer, moved: &LoadAct, other: &LoadAct) -> Error {
    let (here, there) = (planner.snapshot.disk_place(&moved.at), planner.snapshot.disk_place(&other.at));
    let message =
        format!("moving {} would change the order of what runs while {} loads", transfer.listed(), transfer.source);
    let hint = format!("move both together, or, if their order does not matter, accept this with --include {here}");
    let turn = if other.at.start < moved.at.start { "before" } else { "after" };
    Error::refused("load-order", message, hint)
        .note(here, "this runs at load time, and would move")
        .note(there, format!("this runs {turn} it now, and one may depend on the other"))
}
