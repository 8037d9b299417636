//! The modules of one tree: what each imports, what it does while it loads, and the order in which they run.

use std::{
    cell::RefCell,
    collections::{BTreeSet, HashMap, HashSet},
    rc::Rc,
};

use regraft_model::loading::{LoadAct, LoadStep, LoadedModule, Loading};
use regraft_plan::{Plan, RelPath, Result, Snapshot, Span};

pub(crate) struct ModuleGraph<'a> {
    pub language: &'a dyn Loading,
    pub snapshot: Snapshot,
    steps: HashMap<RelPath, Vec<LoadStep>>,
    /// Read only when asked for, since that follows calls.
    acts: RefCell<HashMap<RelPath, Rc<[LoadAct]>>>,
}

impl<'a> ModuleGraph<'a> {
    /// The modules `entries`, and all that they load.
    pub fn reached_from<'e>(
        language: &'a dyn Loading,
        snapshot: &Snapshot,
        entries: impl IntoIterator<Item = &'e RelPath>,
    ) -> Result<Self> {
        let mut graph = Self { language, snapshot: snapshot.clone(), steps: HashMap::new(), acts: RefCell::default() };
        graph.reach(entries)?;
        Ok(graph)
    }

    /// Adds the modules `entries`, and all that they load.
    pub fn reach<'e>(&mut self, entries: impl IntoIterator<Item = &'e RelPath>) -> Result<()> {
        let mut next: BTreeSet<RelPath> = entries.into_iter().cloned().collect();
        loop {
            let is_new = |path: &RelPath| !self.steps.contains_key(path) && self.snapshot.lists(path);
            let waiting: Vec<RelPath> = next.into_iter().filter(is_new).collect();
            if waiting.is_empty() {
                return Ok(());
            }
            let found = self.language.load_steps(&self.snapshot, &waiting)?;
            next = found.iter().flatten().filter_map(loaded).cloned().collect();
            self.steps.extend(waiting.into_iter().zip(found));
        }
    }

    /// Becomes the graph of the tree with `imports` laid over it, a plan that only adds imports to existing files.
    pub fn take_in(&mut self, imports: &Plan) -> Result<()> {
        if !imports.is_empty() {
            self.snapshot = self.snapshot.with(imports);
        }
        for path in imports.written() {
            self.steps.remove(path);
            self.acts.get_mut().remove(path);
        }
        self.reach(imports.written())
    }

    pub fn steps(&self, path: &RelPath) -> &[LoadStep] {
        self.steps.get(path).map_or(&[], Vec::as_slice)
    }

    pub fn acts(&self, path: &RelPath) -> Result<Rc<[LoadAct]>> {
        if let Some(known) = self.acts.borrow().get(path) {
            return Ok(known.clone());
        }
        let is_readable = self.steps.contains_key(path) && self.language.owns(path);
        let paths = if is_readable { std::slice::from_ref(path) } else { &[] };
        let acts: Rc<[LoadAct]> = self.language.load_acts(&self.snapshot, paths)?.concat().into();
        self.acts.borrow_mut().insert(path.clone(), acts.clone());
        Ok(acts)
    }

    /// Whether loading `module` may change something outside it, apart from what its imports do.
    pub fn changes_anything(&self, module: &LoadedModule) -> Result<bool> {
        match module {
            LoadedModule::Project(path) if self.steps.contains_key(path) && self.language.owns(path) => {
                Ok(self.acts(path)?.iter().any(|act| act.effects.writes_shared))
            }
            // Data does nothing. A stylesheet does, and so may a file that is not read.
            LoadedModule::Project(path) => Ok(path.extension() != "json"),
            LoadedModule::Library(_) => Ok(true),
        }
    }

    /// Whether it can matter when `module` loads.
    pub fn touches_shared_state(&self, module: &LoadedModule) -> Result<bool> {
        let reads = matches!(module, LoadedModule::Project(path) if !self.acts(path)?.is_empty());
        Ok(reads || self.changes_anything(module)?)
    }

    /// Whether `from` imports `to`, directly or not.
    pub fn leads(&self, from: &RelPath, to: &RelPath) -> bool {
        let (mut seen, mut waiting) = (HashSet::new(), vec![from]);
        while let Some(path) = waiting.pop() {
            let imports = self.steps(path).iter().filter(|step| matches!(step, LoadStep::Import { .. }));
            waiting.extend(imports.filter_map(loaded).filter(|next| seen.insert(*next)));
        }
        seen.contains(to)
    }

    /// The modules that run when `entry` is the first to be loaded, in the order in which they finish.
    pub fn order(&self, entry: &LoadedModule) -> Vec<LoadedModule> {
        self.order_with(entry, None)
    }

    /// The same, if the entry did `own_steps` in place of its steps.
    pub fn order_with(&self, entry: &LoadedModule, own_steps: Option<&[LoadStep]>) -> Vec<LoadedModule> {
        let steps_of = |module: &LoadedModule| match (module, own_steps) {
            (_, Some(own)) if module == entry => own,
            (LoadedModule::Project(path), _) => self.steps(path),
            (LoadedModule::Library(_), _) => &[],
        };
        let (mut started, mut order) = (HashSet::new(), Vec::new());
        // Each module with its next step, or with none if it has not started. Chains of imports can be very long.
        let mut stack: Vec<(LoadedModule, Option<usize>)> = vec![(entry.clone(), None)];
        while let Some((module, next)) = stack.pop() {
            let steps = steps_of(&module);
            let Some(next) = next else {
                let mut packages = packages(steps).map(|package| LoadedModule::Project(package.clone()));
                match packages.find(|package| !started.contains(package) && *package != module) {
                    _ if started.contains(&module) => {}
                    Some(package) => stack.extend([(module, None), (package, None)]),
                    None => {
                        started.insert(module.clone());
                        stack.push((module, Some(0)));
                    }
                }
                continue;
            };
            match steps.get(next) {
                None => order.push(module),
                Some(LoadStep::Import { module: imported, .. }) => {
                    stack.extend([(module, Some(next + 1)), (imported.clone(), None)]);
                }
                Some(_) => stack.push((module, Some(next + 1))),
            }
        }
        order
    }
}

/// The imports among `steps`, each with its statement.
pub(super) fn imports(steps: &[LoadStep]) -> impl Iterator<Item = (&LoadedModule, &Span)> {
    steps.iter().filter_map(|step| if let LoadStep::Import { module, at } = step { Some((module, at)) } else { None })
}

/// The packages that are loaded before a module with these steps can start.
pub(super) fn packages(steps: &[LoadStep]) -> impl Iterator<Item = &RelPath> {
    steps.iter().map_while(|step| if let LoadStep::Within(package) = step { Some(package) } else { None })
}

fn loaded(step: &LoadStep) -> Option<&RelPath> {
    match step {
        LoadStep::Within(path) | LoadStep::Import { module: LoadedModule::Project(path), .. } => Some(path),
        _ => None,
    }
}

/// As a message names it.
pub(super) fn name(module: &LoadedModule) -> String {
    match module {
        LoadedModule::Project(path) => path.to_string(),
        LoadedModule::Library(name) => format!("`{name}`"),
    }
}
