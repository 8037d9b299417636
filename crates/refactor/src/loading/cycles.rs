//! Whether modules still load: each changed one is imported first, in thought, before the change and after it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use regraft_model::{
    Language,
    loading::{LoadStep, LoadedModule},
};
use regraft_plan::{Error, Place, Plan, RelPath, Result, Snapshot, Span};

use super::steps::{ModuleGraph, packages};
use crate::Planner;

pub(crate) struct CycleFailure {
    entry: RelPath,
    module: RelPath,
    name: String,
    at: Place,
}

impl CycleFailure {
    pub fn error(&self, what: &str, hint: String) -> Error {
        let Self { entry, module, name, at } = self;
        let message = format!("{what} would make an import cycle that fails when {entry} is loaded first");
        let note = format!("afterwards this needs `{name}`, which {module} has not defined by then");
        Error::refused("import-cycle", message, hint).note(at.clone(), note)
    }
}

pub(crate) struct CycleCheck<'a> {
    before: &'a Snapshot,
    /// The modules to load first, each with the one that stood for it before.
    entries: BTreeMap<RelPath, RelPath>,
    after: ModuleGraph<'a>,
}

impl<'a> CycleCheck<'a> {
    /// `None` for a language whose modules do not run. A new file is compared with `parent`, where its code comes from.
    pub fn of(
        language: &'a dyn Language,
        before: &'a Snapshot,
        plan: &Plan,
        parent: Option<&RelPath>,
    ) -> Result<Option<Self>> {
        let Some(language) = language.capabilities().loading else { return Ok(None) };
        Self::on(ModuleGraph::reached_from(language, &before.with(plan), [])?, before, plan, parent).map(Some)
    }

    /// The same, given a graph of the tree with `plan` laid over it.
    pub fn on(mut after: ModuleGraph<'a>, before: &'a Snapshot, plan: &Plan, parent: Option<&RelPath>) -> Result<Self> {
        let written = plan.written().filter(|path| after.language.owns(path) && after.snapshot.lists(path));
        let entries: BTreeMap<RelPath, RelPath> =
            written.filter_map(|path| Some((path.clone(), plan.old_path(path).or(parent.cloned())?))).collect();
        after.reach(entries.keys())?;
        Ok(Self { before, entries, after })
    }

    /// What fails to load after a plan that creates no module. Most such plans add no import, which is quick to see.
    pub fn failure_of_new_imports(planner: &Planner, plan: &Plan) -> Result<Option<CycleFailure>> {
        let (before, after) = (planner.snapshot, planner.snapshot.with(plan));
        for language in planner.languages.iter().filter_map(|language| language.capabilities().loading) {
            let paths = Vec::from_iter(plan.written().filter(|it| language.owns(it) && before.lists(it)).cloned());
            if paths.is_empty() {
                continue;
            }
            let (old, new) = (language.load_steps(before, &paths)?, language.load_steps(&after, &paths)?);
            let has_grown = old.iter().zip(&new).any(|(old, new)| !demands(new).is_subset(&demands(old)));
            if has_grown
                && let Some(check) = CycleCheck::of(language, before, plan, None)?
                && let Some(failure) = check.new_failure()?
            {
                return Ok(Some(failure));
            }
        }
        Ok(None)
    }

    /// The first module that could be loaded first and no longer can.
    pub fn new_failure(&self) -> Result<Option<CycleFailure>> {
        let failing: Vec<_> = self.entries.iter().filter_map(|it| Some((it, failure(&self.after, it.0)?))).collect();
        let old =
            ModuleGraph::reached_from(self.after.language, self.before, failing.iter().map(|((_, was), _)| *was))?;
        let mut new = failing.into_iter().filter(|((_, was), _)| failure(&old, was).is_none());
        Ok(new.next().map(|((entry, _), (module, name, at))| CycleFailure {
            entry: entry.clone(),
            module: module.clone(),
            name: name.clone(),
            at: self.after.snapshot.disk_place(at),
        }))
    }

    /// Whether the two import each other, directly or not, and did not before.
    pub fn is_new_cycle(&self, one: &RelPath, other: &RelPath) -> Result<bool> {
        let in_cycle = |graph: &ModuleGraph| graph.leads(one, other) && graph.leads(other, one);
        Ok(in_cycle(&self.after)
            && !in_cycle(&ModuleGraph::reached_from(self.after.language, self.before, [one, other])?))
    }
}

/// The project's modules that `steps` load, and the names that they take from them.
fn demands(steps: &[LoadStep]) -> BTreeSet<(&RelPath, Option<&String>)> {
    let demands = steps.iter().filter_map(|step| match step {
        LoadStep::Import { module: LoadedModule::Project(module), .. } => Some((module, None)),
        LoadStep::Need { module, name, .. } => Some((module, Some(name))),
        _ => None,
    });
    demands.collect()
}

type Unmet<'a> = (&'a RelPath, &'a String, &'a Span);

/// Loads `entry`, with a stack of its own because chains of imports can be very long.
fn failure<'a>(graph: &'a ModuleGraph, entry: &'a RelPath) -> Option<Unmet<'a>> {
    // The steps done by each module that has started.
    let mut done: HashMap<&RelPath, usize> = HashMap::new();
    let mut stack = vec![(entry, false)];
    while let Some((path, is_running)) = stack.pop() {
        let steps = graph.steps(path);
        if !is_running {
            match packages(steps).find(|package| !done.contains_key(package)) {
                _ if done.contains_key(path) => {}
                Some(package) => stack.extend([(path, false), (package, false)]),
                None => stack.push((*done.entry(path).insert_entry(0).key(), true)),
            }
            continue;
        }
        let index = done.get(path).copied().unwrap_or_default();
        let Some(step) = steps.get(index) else { continue };
        done.insert(path, index + 1);
        stack.push((path, true));
        match step {
            LoadStep::Import { module: LoadedModule::Project(module), .. } => stack.push((module, false)),
            LoadStep::Need { module, name, at } => {
                let defines = |step: &LoadStep| matches!(step, LoadStep::Define(defined) if defined == name);
                let (so_far, all) = (done.get(module).copied().unwrap_or(usize::MAX), graph.steps(module));
                if so_far < all.len() && all.iter().position(defines).is_some_and(|first| first >= so_far) {
                    return Some((module, name, at));
                }
            }
            LoadStep::Within(_) | LoadStep::Import { .. } | LoadStep::Define(_) => {}
        }
    }
    None
}
