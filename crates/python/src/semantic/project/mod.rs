//! The project's packages: where their modules are imported from, and which environment runs them.

mod environment;
mod manifest;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

pub(crate) use environment::VirtualEnvironment;
use manifest::PythonManifest;
use regraft_plan::{Error, RelPath, Result, Snapshot};
use ruff_python_ast::PythonVersion;

use crate::knowledge::Treatment;

/// What the user's configuration says of Python. Paths are absolute.
#[derive(Clone, Debug, Default)]
pub struct PythonSettings {
    /// An environment's folder, or its interpreter.
    pub environment: Option<PathBuf>,
    /// The oldest version that the code must run on, such as `3.9`.
    pub version: Option<String>,
    /// The environments of single packages, by folder.
    pub package_environments: Vec<(RelPath, PathBuf)>,
    /// What the project says of its own decorators, bases and serialisers, by their dotted names.
    pub treatments: BTreeMap<String, Treatment>,
    /// Whether to keep the analysis of the disk beside that of a plan, for the next command.
    pub serves_many_commands: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PythonPackage {
    pub folder: RelPath,
    /// Normalised, as package indexes compare names.
    pub name: Option<String>,
    pub requires: Vec<String>,
    /// The most specific first, and the package's own folder last.
    pub import_roots: Vec<RelPath>,
    pub environment: VirtualEnvironment,
    /// The oldest version that the configuration or a manifest promises to support.
    pub declared_version: Option<PythonVersion>,
    /// The version that the tests run on.
    pub running_version: PythonVersion,
}

impl PythonPackage {
    /// The newest syntax that the code may use.
    pub fn language_version(&self) -> PythonVersion {
        self.declared_version.unwrap_or(self.running_version)
    }
}

/// Sorted by folder, so the first package is the root, with or without a manifest.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PythonLayout {
    pub packages: Vec<PythonPackage>,
    pub treatments: BTreeMap<String, Treatment>,
}

pub(crate) fn is_python(path: &RelPath) -> bool {
    matches!(path.extension(), "py" | "pyi" | "pyw")
}

pub(crate) fn is_package(snapshot: &Snapshot, folder: &RelPath) -> bool {
    folder.join("__init__.py").is_ok_and(|init| snapshot.lists(&init))
}

impl PythonLayout {
    pub fn discover(snapshot: &Snapshot, settings: &PythonSettings) -> Result<Self> {
        let configured = settings.version.as_deref().map(configured_version).transpose()?;
        let manifests = snapshot.files().iter().filter(|path| is_manifest(snapshot, path)).map(RelPath::parent);
        let named = settings.package_environments.iter().map(|(folder, _)| folder.clone());
        let folders: BTreeSet<RelPath> = manifests.chain(named).chain([RelPath::root()]).collect();
        let mut layout = Self { packages: Vec::new(), treatments: settings.treatments.clone() };
        for folder in folders {
            let manifest = PythonManifest::read(snapshot, &folder);
            let environment = VirtualEnvironment::find(snapshot.root(), &folder, settings)?;
            let inherited = layout.packages.get(layout.index_of(&folder)).and_then(|outer| outer.declared_version);
            let declared_version = configured.or(manifest.oldest_version).or(inherited);
            layout.packages.push(PythonPackage {
                import_roots: import_roots(snapshot, &folder, &manifest, &environment),
                running_version: environment.version.max(declared_version).unwrap_or_else(PythonVersion::latest_ty),
                name: manifest.name,
                requires: manifest.requires,
                declared_version,
                environment,
                folder,
            });
        }
        Ok(layout)
    }

    /// The deepest package that holds `path`.
    pub fn package_of(&self, path: &RelPath) -> &PythonPackage {
        &self.packages[self.index_of(path)]
    }

    pub fn index_of(&self, path: &RelPath) -> usize {
        self.packages.iter().rposition(|package| path.starts_with(&package.folder)).unwrap_or(0)
    }

    /// Where `package` finds the project's modules: its own roots, then those that it requires, then all the rest.
    pub fn roots_seen_by<'a>(&'a self, package: &'a PythonPackage) -> impl Iterator<Item = &'a RelPath> {
        let mut seen = BTreeSet::new();
        let packages = [package].into_iter().chain(self.required_by(package)).chain(&self.packages);
        packages.flat_map(|package| &package.import_roots).filter(move |root| seen.insert(*root))
    }

    fn required_by<'a>(&'a self, package: &'a PythonPackage) -> impl Iterator<Item = &'a PythonPackage> {
        let required = |other: &&PythonPackage| other.name.as_ref().is_some_and(|name| package.requires.contains(name));
        self.packages.iter().filter(required).filter(|other| other.folder != package.folder)
    }

    /// The packages that hold Python code, as the gates need them.
    pub fn describe(&self, snapshot: &Snapshot) -> Vec<regraft_model::Package> {
        let used: BTreeSet<usize> =
            snapshot.files().iter().filter(|path| is_python(path)).map(|path| self.index_of(path)).collect();
        let packages = used.into_iter().map(|index| &self.packages[index]);
        packages
            .map(|package| regraft_model::Package {
                folder: package.folder.clone(),
                name: package.name.clone(),
                depends_on: self.required_by(package).map(|other| other.folder.clone()).collect(),
                interpreter: package.environment.interpreter.clone(),
                import_roots: package.import_roots.clone(),
                library_folders: package.environment.site_packages.iter().map(|it| it.as_std_path().into()).collect(),
            })
            .collect()
    }
}

fn configured_version(text: &str) -> Result<PythonVersion> {
    manifest::version(text).ok_or_else(|| {
        Error::invalid("bad-config", format!("`{text}` is not a Python version"), "write it as in \"3.11\"")
    })
}

/// A `setup.py` among a package's modules is one of them.
fn is_manifest(snapshot: &Snapshot, path: &RelPath) -> bool {
    matches!(path.file_name(), "pyproject.toml" | "setup.cfg" | "setup.py") && !is_package(snapshot, &path.parent())
}

fn import_roots(
    snapshot: &Snapshot,
    folder: &RelPath,
    manifest: &PythonManifest,
    environment: &VirtualEnvironment,
) -> Vec<RelPath> {
    let holds_package = |root: &RelPath| {
        let mut files = snapshot.files_under(root).iter();
        files.any(|path| path.file_name() == "__init__.py" && path.parent().parent() == *root)
    };
    let declared = manifest.roots.iter().filter_map(|root| folder.join(root).ok());
    let usual = ["src", "lib", "python"].into_iter().filter_map(|name| folder.join(name).ok());
    let usual = usual.filter(|root| !is_package(snapshot, root) && (root.file_name() == "src" || holds_package(root)));
    let editable = environment.editable_roots.iter().filter_map(|root| RelPath::within(snapshot.root(), root));
    let editable = editable.filter(|root| root.parent() == *folder && !root.is_root());
    // Django's `manage.py` is run as a script, which puts its folder on the path.
    let managed =
        snapshot.files_under(folder).iter().filter(|path| path.file_name() == "manage.py").map(RelPath::parent);
    let managed = managed.filter(|root| root.parent() == *folder && !is_package(snapshot, root));
    let mut roots = Vec::new();
    for root in declared.chain(editable).chain(usual).chain(managed) {
        if root != *folder && !roots.contains(&root) && snapshot.files_under(&root).iter().any(is_python) {
            roots.push(root);
        }
    }
    roots.push(folder.clone());
    roots
}
