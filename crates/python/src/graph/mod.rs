//! The graph's view of Python. Names and imports are resolved; a member is reached by its name.

mod classes;
mod items;
mod public;
mod reflection;
mod strings;
mod uses;

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use regex::Regex;
use regraft_code::{
    Kind,
    graph::{Graphing, Reach, Standing, Unit},
    is_test_path,
};
use regraft_plan::{RelPath, Result, Snapshot, Span};

use crate::{Python, program::Program, syntax::pattern};
use public::Api;

static FIXTURE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)@[\w.]*fixture\b.*?\bdef\s+(\w+)"));

/// Neighbours ask about the same classes and modules, and a batch remembers the answers.
const FILES_PER_BATCH: usize = 64;

/// What hosts, servers and tools look for in a module that they load.
const LOADED_NAMES: &str = "main app application handler handle lambda_handler create_app make_app setup register load \
    upgrade downgrade";

impl Graphing for Python {
    fn units(&self, snapshot: &Snapshot) -> Result<Vec<Unit>> {
        self.visit(snapshot, |program| {
            let paths: Vec<RelPath> = program.sources().iter().map(|(path, _)| path.clone()).collect();
            let context = Context::of(program)?;
            let batches: Vec<&[RelPath]> = paths.chunks(FILES_PER_BATCH).collect();
            let read = program.in_parallel(&batches, |program, batch| {
                program.memo.keeps_to_near_callers.set(true);
                batch.iter().map(|path| unit(program, &context, path)).collect::<Result<Vec<Unit>>>()
            })?;
            let mut units: Vec<Unit> = read.into_iter().flatten().collect();
            keep_what_loaders_take(&mut units);
            Ok(units)
        })
    }
}

fn unit(program: &Program, context: &Context, path: &RelPath) -> Result<Unit> {
    program.snapshot.monitor().check()?;
    let module = program.module(path)?;
    let mut unit = Unit { is_broken: module.is_broken(), ..Unit::new(path) };
    items::read(program, context, module, &mut unit);
    uses::read(program, context, module, &mut unit);
    Ok(unit)
}

/// What reading one file needs to know of all.
struct Context {
    api: Api,
    /// The files that each dotted name can mean.
    modules: HashMap<String, Vec<RelPath>>,
    /// The last parts of those names.
    stems: HashSet<String>,
    fixtures: HashSet<String>,
    /// The program gets hold of modules as it runs, so any `value.name` could be a module's.
    loads_modules: bool,
    /// The program asks classes for their subclasses.
    lists_subclasses: bool,
}

impl Context {
    fn of(program: &Program) -> Result<Self> {
        let sources = program.sources();
        let spells = |needles: &[&str]| {
            let mut own = sources.iter().filter(|(path, _)| !is_test_path(path));
            own.any(|(_, text)| {
                needles.iter().any(|needle| memchr::memmem::find(text.as_bytes(), needle.as_bytes()).is_some())
            })
        };
        let mut modules: HashMap<String, Vec<RelPath>> = HashMap::new();
        for (path, _) in sources {
            program.module_names(path).into_iter().for_each(|name| modules.entry(name).or_default().push(path.clone()));
        }
        let fixtures =
            sources.iter().flat_map(|(_, text)| FIXTURE.captures_iter(text)).map(|found| found[1].to_owned());
        let stems = sources.iter().flat_map(|(path, _)| [path.stem().to_owned(), path.parent().file_name().to_owned()]);
        Ok(Self {
            api: Api::find(program, &modules)?,
            modules,
            stems: stems.collect(),
            fixtures: fixtures.collect(),
            loads_modules: spells(&[
                "import_module(",
                "__import__(",
                "sys.modules[",
                "_from_spec(",
                "load_module(",
                "load_source(",
            ]),
            lists_subclasses: spells(&["__subclasses__"]),
        })
    }
}

/// A module that no code imports is dead, or is loaded from outside. Its settings and its usual hooks are kept.
fn keep_what_loaders_take(units: &mut [Unit]) {
    let mut imported = HashSet::new();
    for unit in units.iter().filter(|unit| !is_test_path(&unit.path)) {
        for found in &unit.uses {
            if let Reach::Definition(Span { path, .. }) | Reach::Exports(path) = &found.reach
                && *path != unit.path
            {
                imported.insert(path.clone());
            }
        }
    }
    for unit in units.iter_mut().filter(|unit| !imported.contains(&unit.path)) {
        for item in unit.items.iter_mut().filter(|item| item.owner.is_none() && !item.is_private) {
            let is_setting = item.definition.kind == Kind::Variable && !unit.is_program;
            if is_setting || LOADED_NAMES.split(' ').any(|name| name == item.definition.name()) {
                unit.roots.push((Reach::Definition(item.definition.span.clone()), Standing::Entry));
            }
        }
    }
}
