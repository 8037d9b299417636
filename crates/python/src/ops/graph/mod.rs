//! The graph's view of Python. Names and imports are resolved; a member is reached by its name.

mod classes;
mod instances;
mod items;
mod meaning;
mod names;
pub(super) mod public;
mod reflection;
mod routes;
mod strings;
mod uses;

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use regex::Regex;

use public::PythonApi;
use regraft_model::{
    graph::{Graphing, Unit},
    is_test_path,
};
use regraft_plan::{RelPath, Result, Snapshot, pattern};

use crate::semantic::{Python, program::Program};

static FIXTURE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)@[\w.]*fixture\b.*?\bdef\s+(\w+)"));

const LOADERS: [&str; 6] =
    ["import_module(", "__import__(", "sys.modules[", "_from_spec(", "load_module(", "load_source("];

impl Graphing for Python {
    fn units(&self, snapshot: &Snapshot) -> Result<Vec<Unit>> {
        self.visit(snapshot, |program| {
            let paths: Vec<RelPath> = program.sources().iter().map(|(path, _)| path.clone()).collect();
            let context = Context::of(program)?;
            program.in_batches(&paths, |program, path| unit(program, &context, path))
        })
    }
}

fn unit(program: &Program, context: &Context, path: &RelPath) -> Result<Unit> {
    let module = program.module(path)?;
    let mut unit = Unit { is_broken: module.is_broken(), ..Unit::new(path) };
    items::read(program, context, module, &mut unit);
    uses::read(program, context, module, &mut unit);
    Ok(unit)
}

/// What reading one file needs to know of all.
struct Context {
    api: PythonApi,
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
            api: PythonApi::find(program, &modules)?,
            modules,
            stems: stems.collect(),
            fixtures: fixtures.collect(),
            loads_modules: spells(&LOADERS),
            lists_subclasses: spells(&["__subclasses__"]),
        })
    }
}
