//! Which names the users of a distribution, and the tools that load its modules, may rely on.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use regex::Regex;
use regraft_model::{is_test_path, lists};
use regraft_plan::{RelPath, Result, Snapshot, pattern};

use crate::{
    knowledge::READ_BY_NAME,
    semantic::{
        entities::Target,
        program::Program,
        project::{PythonPackage, is_python},
    },
    syntax::{Module, ScopeId},
};

static PACKAGED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^\[(project|build-system|tool\.poetry|metadata)\]|\bsetup\("));
static WITHHELD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^package(-mode)?\s*=\s*false|Private :: "));
static SCRIPTS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\[.*scripts\]|^scripts\b|console_scripts"));
static ENTRY_TABLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^\[.*(?:entry.points|plugins).*\]\s*\n((?:(?:[^\[\n].*)?\n)*)"));
static ENTRY_MODULE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?m)=\s*["']?([\w.]+)["']?\s*$"#));

/// Sphinx's and mkdocstrings' ways to show all of a module.
static DOCUMENTED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)(?:automodule(?:::|\})|^:::)[ \t]+([\w.]+)"));

/// How much of a package its users may import.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Openness {
    /// An application: only what `__all__` lists.
    Closed,
    /// A program that is installed: also what its `__init__.py` files hold.
    Declared,
    /// A library: also the modules that no `__init__.py` picks names from.
    Open,
}

#[derive(Default)]
pub(in crate::ops) struct PythonApi {
    /// In the order of the layout's packages.
    packages: Vec<Openness>,
    /// The modules whose public part an `__init__.py` has picked out.
    curated: HashSet<RelPath>,
    /// The modules that the documentation shows whole.
    documented: HashSet<RelPath>,
    /// The modules that a manifest names as plug-ins.
    plugins: HashSet<RelPath>,
}

impl PythonApi {
    pub fn find(program: &Program, modules: &HashMap<String, Vec<RelPath>>) -> Result<Self> {
        let mut api = Self::default();
        for package in &program.layout().packages {
            let manifest = manifests(program.snapshot, package);
            api.packages.push(openness(program.snapshot, package, &manifest));
            for table in ENTRY_TABLE.captures_iter(&manifest) {
                let named = ENTRY_MODULE.captures_iter(&table[1]).filter_map(|found| modules.get(&found[1]));
                api.plugins.extend(named.flatten().cloned());
            }
        }
        let is_document = |path: &RelPath| matches!(path.extension(), "rst" | "md" | "txt");
        for document in program.snapshot.containing_any(&["automodule", "::: "], is_document)? {
            let text = program.snapshot.text(&document)?;
            let shown = DOCUMENTED.captures_iter(&text).filter_map(|found| modules.get(&found[1]));
            api.documented.extend(shown.flatten().cloned());
        }
        let inits =
            program.sources().iter().map(|(path, _)| path).filter(|it| it.stem() == "__init__" && !is_test_path(it));
        let picked = program
            .in_parallel(&Vec::from_iter(inits), |program, path| Ok(picked_from(program, program.module(path)?)))?;
        api.curated.extend(picked.into_iter().flatten());
        Ok(api)
    }

    /// What the manifests alone show of the packages that they describe. It is quick to find.
    pub fn of_published(program: &Program) -> Self {
        let published = |package: &PythonPackage| match manifests(program.snapshot, package) {
            manifest if PACKAGED.is_match(&manifest) => openness(program.snapshot, package, &manifest),
            _ => Openness::Closed,
        };
        Self { packages: program.layout().packages.iter().map(published).collect(), ..Self::default() }
    }

    fn openness_of(&self, program: &Program, path: &RelPath) -> Openness {
        let (index, layout) = (program.layout().index_of(path), program.layout());
        let package = &layout.packages[index];
        let is_in_package =
            |folder: RelPath| folder.join("__init__.py").is_ok_and(|init| program.snapshot.lists(&init));
        let top = path.below(&package.folder).and_then(|below| below.split(['/', '.']).next()).unwrap_or_default();
        let is_shipped = path.ancestors().any(is_in_package)
            || package.import_roots.iter().any(|root| *root != package.folder && path.starts_with(root))
            || package.name.as_ref().is_some_and(|name| name.starts_with(&top.to_lowercase().replace('_', "-")));
        if is_shipped && !is_test_path(path) { self.packages[index] } else { Openness::Closed }
    }

    pub fn is_library(&self, program: &Program, path: &RelPath) -> bool {
        self.openness_of(program, path) == Openness::Open
    }

    /// Whether outside users may hold instances of the module's classes.
    pub fn has_users(&self, program: &Program, module: &Module, path: &RelPath) -> bool {
        match self.openness_of(program, path) {
            Openness::Open => true,
            Openness::Declared if path.stem() == "__init__" || self.curated.contains(path) => true,
            _ => module.exports().is_some() || self.documented.contains(path),
        }
    }

    /// Whether a module without `__all__` offers every name of its own that has no underscore.
    pub fn is_open(&self, program: &Program, path: &RelPath) -> bool {
        let is_offered = match self.openness_of(program, path) {
            Openness::Closed => false,
            Openness::Declared => path.stem() == "__init__",
            Openness::Open => path.stem() == "__init__" || !self.curated.contains(path),
        };
        is_offered && !is_private_module(path) || self.documented.contains(path)
    }

    pub fn is_read_by_a_tool(&self, path: &RelPath) -> bool {
        let mut names = path.parts().flat_map(|part| part.split('.'));
        self.plugins.contains(path) || names.any(|name| lists(READ_BY_NAME, name))
    }
}

pub(super) fn is_private_module(path: &RelPath) -> bool {
    path.parts().any(|part| part.starts_with('_') && !part.starts_with("__init__."))
}

/// The text of all the package's manifests.
fn manifests(snapshot: &Snapshot, package: &PythonPackage) -> String {
    let read = |name: &str| snapshot.try_text(&package.folder.join(name).ok()?).ok()?;
    let manifests = ["pyproject.toml", "setup.cfg", "setup.py"].into_iter().filter_map(read);
    manifests.fold(String::new(), |all, text| all + text.as_str() + "\n[end]\n")
}

fn openness(snapshot: &Snapshot, package: &PythonPackage, manifest: &str) -> Openness {
    let files = snapshot.files_under(&package.folder);
    let loose =
        || files.iter().filter(|path| is_python(path) && path.parent() == package.folder && !is_test_path(path));
    if !PACKAGED.is_match(manifest) {
        // With no manifest, packages that nothing starts can only be meant for import.
        let is_started =
            loose().next().is_some() || files.iter().any(|path| matches!(path.stem(), "__main__" | "main"));
        return if is_started { Openness::Closed } else { Openness::Declared };
    }
    let is_library = manifest.contains(":: Libraries") || files.iter().any(|path| path.file_name() == "py.typed");
    let is_program = SCRIPTS.is_match(manifest) || loose().any(|path| matches!(path.stem(), "main" | "manage" | "app"));
    match () {
        () if WITHHELD.is_match(manifest) => Openness::Closed,
        () if is_program && !is_library => Openness::Declared,
        () => Openness::Open,
    }
}

/// The modules that `init` takes names from, unless it offers the module itself too.
fn picked_from<'a>(program: &Program<'a>, init: &'a Module) -> Vec<RelPath> {
    let (mut picked, mut whole) = (Vec::new(), Vec::new());
    let binders = init.outline.binders.iter().filter(|it| it.scope == ScopeId::MODULE && !it.name.starts_with('_'));
    for target in binders.filter_map(|binder| program.imported(init, binder.import()?)) {
        match target {
            Target::Variable(variable) => picked.extend(variable.module.path.clone()),
            Target::Module(namespace) => whole.extend(namespace.modules.iter().filter_map(|it| it.path.clone())),
        }
    }
    let folder = init.path.as_ref().map(RelPath::parent).unwrap_or_default();
    picked.retain(|path| path.starts_with(&folder) && !whole.contains(path));
    picked
}
