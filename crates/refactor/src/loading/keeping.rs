//! An import goes only if loading it is shown to do nothing, or something else still loads it in time.

use std::collections::{BTreeSet, HashMap};

use regraft_model::{
    Language,
    loading::{LoadPlace, LoadStep, LoadedModule},
};
use regraft_plan::{Draft, Error, Plan, RelPath, Result, Snapshot, Span, lines};

use super::steps::{ModuleGraph, imports, name};
use crate::Planner;

/// Bringing back one module's import can make another's needed, but only along the few files that a plan changes.
const MOST_ROUNDS: usize = 4;

/// `plan`, followed by an import of each module that a changed file no longer loads, and must.
pub(crate) fn keep_loads(planner: &Planner, mut plan: Plan) -> Result<Plan> {
    for language in planner.languages.iter().filter_map(|language| language.capabilities().loading) {
        let mut graph = ModuleGraph::reached_from(language, &planner.snapshot.with(&plan), [])?;
        plan = keep_loads_in(planner, plan, &mut graph)?;
    }
    Ok(plan)
}

/// The same for one language. `graph` is of the tree with `plan` laid over it, and is kept so.
pub(crate) fn keep_loads_in(planner: &Planner, mut plan: Plan, graph: &mut ModuleGraph) -> Result<Plan> {
    let is_edited = |path: &&RelPath| graph.language.owns(path) && planner.snapshot.lists(path);
    let paths: Vec<RelPath> = plan.written().filter(is_edited).cloned().collect();
    if paths.is_empty() {
        return Ok(plan);
    }
    let former = graph.language.load_steps(planner.snapshot, &paths)?;
    for _ in 0..MOST_ROUNDS {
        let restoring = restore(planner, graph, &plan, paths.iter().zip(&former))?;
        if restoring.is_empty() {
            break;
        }
        graph.take_in(&restoring)?;
        plan = plan.then(restoring);
    }
    Ok(plan)
}

/// `plan`, followed by an import in `heir` of each module that `source` loads, and whose loading may do something.
pub(crate) fn inherit_loads(
    planner: &Planner,
    language: &dyn Language,
    source: &RelPath,
    heir: &RelPath,
    plan: Plan,
) -> Result<Plan> {
    let Some(language) = language.capabilities().loading else { return Ok(plan) };
    let after = planner.snapshot.with(&plan);
    let graph = ModuleGraph::reached_from(language, &after, [source, heir])?;
    let mut loaded: BTreeSet<LoadedModule> = graph.order(&LoadedModule::Project(heir.clone())).into_iter().collect();
    loaded.insert(LoadedModule::Project(source.clone()));
    let mut draft = Draft::new(&after, "");
    for (module, _) in imports(graph.steps(source)) {
        let missed: Vec<LoadedModule> = graph.order(module).into_iter().filter(|it| !loaded.contains(it)).collect();
        if missed.iter().try_fold(false, |acts, it| Ok::<_, Error>(acts || graph.changes_anything(it)?))? {
            language.add_load(heir, module, LoadPlace::default(), &mut draft)?;
            loaded.extend(missed);
        }
    }
    Ok(plan.then(draft.finish()?))
}

fn restore<'f>(
    planner: &Planner,
    graph: &mut ModuleGraph,
    plan: &Plan,
    files: impl Iterator<Item = (&'f RelPath, &'f Vec<LoadStep>)> + Clone,
) -> Result<Plan> {
    let (language, after) = (graph.language, graph.snapshot.clone());
    let paths: Vec<RelPath> = files.clone().map(|(path, _)| path.clone()).collect();
    let mut losses = Vec::new();
    for ((path, former), now) in files.zip(language.load_steps(&after, &paths)?) {
        let mut kept: BTreeSet<&LoadedModule> = imports(&now).map(|(module, _)| module).collect();
        let lost = imports(former).filter(|(module, _)| kept.insert(module));
        losses.extend(lost.map(|(module, at)| Loss { path, former, module, at }));
    }
    let in_project = |loss: &Loss<'f>| if let LoadedModule::Project(path) = loss.module { Some(path) } else { None };
    let entries: BTreeSet<&RelPath> =
        losses.iter().flat_map(|loss| [Some(loss.path), in_project(loss)]).flatten().collect();
    graph.reach(entries)?;

    let mut draft = Draft::new(&after, "");
    for loss in &losses {
        if let Some(cause) = loss.what_is_missed(graph)? {
            loss.restore(planner, plan, graph, &cause, &mut draft)?;
        }
    }
    draft.finish()
}

/// An import that a file had, and has no longer.
struct Loss<'a> {
    path: &'a RelPath,
    /// All the steps that the file had.
    former: &'a [LoadStep],
    module: &'a LoadedModule,
    at: &'a Span,
}

impl Loss<'_> {
    /// A module that this import loaded, that does something, and that would now load too late or not at all.
    fn what_is_missed(&self, graph: &ModuleGraph) -> Result<Option<LoadedModule>> {
        let entry = LoadedModule::Project(self.path.clone());
        let (before, after) = (graph.order_with(&entry, Some(self.former)), graph.order(&entry));
        let turn: HashMap<&LoadedModule, usize> = after.iter().zip(0..).collect();
        let reached: BTreeSet<LoadedModule> = graph.order(self.module).into_iter().collect();
        for (index, module) in before.iter().enumerate().filter(|(_, it)| reached.contains(it) && **it != entry) {
            let Some(own_turn) = turn.get(module) else {
                if graph.changes_anything(module)? {
                    return Ok(Some(module.clone()));
                }
                continue;
            };
            // What this import loaded as well is judged by itself, and does not count as having overtaken.
            let has_overtaken = |other: &&LoadedModule| {
                (**other == entry || !reached.contains(other)) && turn.get(other).is_some_and(|turn| turn < own_turn)
            };
            for other in before[index + 1..].iter().filter(has_overtaken) {
                if !graph.changes_anything(module)? {
                    break;
                }
                if graph.touches_shared_state(other)? {
                    return Ok(Some(module.clone()));
                }
            }
        }
        Ok(None)
    }

    fn restore(
        &self,
        planner: &Planner,
        plan: &Plan,
        graph: &ModuleGraph,
        cause: &LoadedModule,
        draft: &mut Draft,
    ) -> Result<()> {
        let (text, place) = (planner.snapshot.text(self.path)?, planner.snapshot.disk_place(self.at));
        if !lines::indent(&text, self.at.start).is_empty() {
            if planner.is_accepted(self.at) {
                return Ok(());
            }
            let message = format!("the import at {place} would go, and loading {} may do something", name(cause));
            let hint = format!("if nothing relies on that, accept it with --include {place}");
            return Err(Error::refused("side-effects", message, hint));
        }
        let offset = self.former_place(plan, graph.steps(self.path), &graph.snapshot)?;
        let at = LoadPlace { offset, former: Some(&text[self.at.range()]) };
        graph.language.add_load(self.path, self.module, at, draft)?;
        let (path, module) = (self.path, name(self.module));
        draft.warn(match cause == self.module {
            true => format!("{path} still imports {module}, because loading it may do something"),
            false => {
                format!("{path} still imports {module}, because that loads {}, which may do something", name(cause))
            }
        });
        Ok(())
    }

    /// The line of the first import that is not known to have come before the lost one.
    fn former_place(&self, plan: &Plan, steps: &[LoadStep], after: &Snapshot) -> Result<Option<usize>> {
        let text = after.text(self.path)?;
        let came_before = |at: &&Span| plan.backward(&at.path, at.start).is_some_and(|(_, was)| was < self.at.start);
        let statements: Vec<&Span> = imports(steps).map(|(_, at)| at).collect();
        let last_before = statements.iter().copied().rfind(came_before).map_or(0, |at| at.end);
        let mut later = statements.into_iter().filter(|at| at.start >= last_before);
        let at_top_level = later.find(|at| lines::indent(&text, at.start).is_empty());
        Ok(at_top_level.map(|at| lines::start(&text, at.start)))
    }
}
