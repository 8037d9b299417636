//! The salsa database that ty's queries run on.

use std::{collections::BTreeSet, ptr, sync::Arc};

use rayon::prelude::*;
use regraft_plan::{Error, RelPath, Result, Snapshot};
use ruff_db::{
    diagnostic::{Diagnostic, Severity},
    files::{File, Files},
    system::{System, SystemPath, SystemPathBuf},
    vendored::VendoredFileSystem,
};
use ty_module_resolver::{SearchPathSettings, UseDefaultStrategy};
use ty_python_core::{Program, ProgramFile, platform::PythonPlatform, program::ProgramSettings};
use ty_python_semantic::{
    AnalysisSettings, PythonVersionSource, PythonVersionWithSource, default_lint_registry,
    lint::{LintRegistry, LintSource, RuleSelection},
};

use super::system::SnapshotSystem;
use crate::semantic::{
    corpus::Corpus,
    project::{PythonLayout, PythonPackage},
};

/// The diagnostics that gate 2 counts: names that do not resolve, and calls that cannot bind their arguments.
pub(crate) const CHECKED_RULES: &[&str] = &[
    "unresolved-reference",
    "unresolved-attribute",
    "missing-argument",
    "unknown-argument",
    "too-many-positional-arguments",
    "parameter-already-assigned",
    "positional-only-parameter-as-kwarg",
    "invalid-named-tuple",
];

/// Those by which `extract` sees besides that its code has lost a type.
const TYPE_RULES: &[&str] = &[
    "call-non-callable",
    "invalid-argument-type",
    "invalid-assignment",
    "invalid-return-type",
    "not-iterable",
    "not-subscriptable",
    "unsupported-operator",
];

/// ty forgets no file, so a server would gather excerpts without end if the database were never made anew.
const MOST_EXCERPT_BYTES: usize = 8 << 20;

#[salsa::db]
#[derive(Clone)]
pub(crate) struct Database {
    storage: salsa::Storage<Self>,
    files: Files,
    system: SnapshotSystem,
    setup: Arc<Setup>,
    /// Of the snapshot that it shows.
    pub corpus: Arc<Corpus>,
}

/// What salsa does not track. When it changes, the database is made anew.
struct Setup {
    layout: PythonLayout,
    /// One for each of the layout's packages.
    programs: Vec<ProgramSettings>,
    rules: RuleSelection,
    analysis: AnalysisSettings,
}

impl Database {
    pub fn new(snapshot: &Snapshot, layout: PythonLayout) -> Result<Self> {
        let root = SystemPathBuf::from_path_buf(snapshot.root().into()).map_err(|root| {
            Error::invalid("bad-path", format!("{} is not valid UTF-8", root.display()), "rename that folder")
        })?;
        let system = SnapshotSystem::new(root, snapshot);
        let programs = layout.packages.iter().map(|package| program_settings(&system, &layout, package)).collect();
        let mut rules = RuleSelection::default();
        for rule in CHECKED_RULES.iter().chain(TYPE_RULES).filter_map(|name| default_lint_registry().get(name).ok()) {
            rules.enable(rule, Severity::Error, LintSource::Default);
        }
        // An old `type: ignore` must not hide a fault that a change adds to its line.
        let analysis = AnalysisSettings { respect_type_ignore_comments: false, ..AnalysisSettings::default() };
        let setup = Arc::new(Setup { layout, programs, rules, analysis });
        let database =
            Self { storage: salsa::Storage::default(), files: Files::default(), system, setup, corpus: Arc::default() };
        for program in &database.setup.programs {
            program.search_paths.try_register_static_roots(&database);
        }
        Ok(database)
    }

    pub fn layout(&self) -> &PythonLayout {
        &self.setup.layout
    }

    pub fn system_path(&self, path: &RelPath) -> SystemPathBuf {
        self.system.absolute(path)
    }

    /// Shows ty a file that is not on disk. Its name must follow from its content.
    pub fn add_excerpt(&self, path: &SystemPath, code: String) {
        self.system.add_excerpt(path, code);
    }

    pub fn shows(&self, snapshot: &Snapshot) -> bool {
        let shown = self.system.snapshot();
        let (shown_overlay, overlay) = (shown.overlay(), snapshot.overlay());
        let is_identical = ptr::eq(shown_overlay, overlay);
        let is_shown = shown.shares_disk(snapshot) && (is_identical || shown_overlay.changes() == overlay.changes());
        // The next question is likely to be about the same view, which then needs no comparing.
        if is_shown && !is_identical {
            self.system.show(snapshot);
        }
        is_shown
    }

    /// Turns to `snapshot`, keeping what was worked out from the files that are the same in it.
    pub fn show(&mut self, snapshot: &Snapshot, layout: PythonLayout) -> Result<()> {
        let before = self.system.snapshot();
        if layout != self.setup.layout
            || before.root() != snapshot.root()
            || self.system.excerpt_bytes() > MOST_EXCERPT_BYTES
        {
            *self = Self::new(snapshot, layout)?;
            return Ok(());
        }
        self.system.show(snapshot);
        self.corpus = Arc::default();
        // ty asks for the revisions one by one.
        snapshot
            .overlay()
            .changes()
            .par_iter()
            .filter_map(|(_, change)| change.after.as_ref())
            .for_each(|file| _ = file.hash());
        if !before.shares_disk(snapshot) {
            Files::sync_all(self);
            return Ok(());
        }
        let (was, now) = (before.overlay().changes(), snapshot.overlay().changes());
        let overlaid = was.keys().chain(now.keys()).filter(|path| was.get(*path) != now.get(*path));
        let touched: BTreeSet<RelPath> = overlaid.flat_map(|path| path.ancestors().chain([path.clone()])).collect();
        for path in touched {
            let path = self.system_path(&path);
            File::sync_path_only(self, &path);
        }
        Ok(())
    }
}

#[salsa::db]
trait Configured: ty_python_semantic::Db {
    fn settings_of(&self, file: File) -> &ProgramSettings;
}

#[salsa::db]
impl Configured for Database {
    /// A library's file is read in the first environment that holds it.
    fn settings_of(&self, file: File) -> &ProgramSettings {
        let layout = self.layout();
        let index = file.path(self).as_system_path().and_then(|path| {
            let installed =
                |package: &PythonPackage| package.environment.site_packages.iter().any(|up| path.starts_with(up));
            let own = || self.system.relative(path).map(|path| layout.index_of(&path));
            layout.packages.iter().position(installed).or_else(own)
        });
        &self.setup.programs[index.unwrap_or(0)]
    }
}

/// Remembered, since ty asks at every step, and finding the program hashes all of its search paths.
#[salsa::tracked(returns(copy))]
fn program_file(db: &dyn Configured, file: File) -> ProgramFile<'_> {
    Program::from_settings(db, db.settings_of(file)).program_file(db, file)
}

fn program_settings(system: &SnapshotSystem, layout: &PythonLayout, package: &PythonPackage) -> ProgramSettings {
    let mut src_roots: Vec<SystemPathBuf> = layout.roots_seen_by(package).map(|root| system.absolute(root)).collect();
    if system.is_file(&system.current_directory().join("__init__.py")) {
        src_roots.extend(system.current_directory().parent().map(SystemPath::to_path_buf));
    }
    let site_packages_paths = package.environment.site_packages.clone();
    let settings = SearchPathSettings { site_packages_paths, ..SearchPathSettings::new(src_roots) };
    let Ok(search_paths) = settings.to_search_paths(system, ty_vendored::file_system(), &UseDefaultStrategy);
    ProgramSettings {
        python_version: PythonVersionWithSource {
            version: package.running_version,
            source: PythonVersionSource::Default,
        },
        // Code for other platforms has references too.
        python_platform: PythonPlatform::All,
        search_paths,
    }
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl ruff_db::Db for Database {
    fn vendored(&self) -> &VendoredFileSystem {
        ty_vendored::file_system()
    }

    fn system(&self) -> &dyn System {
        &self.system
    }

    fn files(&self) -> &Files {
        &self.files
    }
}

#[salsa::db]
impl ty_module_resolver::Db for Database {}

#[salsa::db]
impl ty_python_core::Db for Database {
    fn should_check_file(&self, file: File) -> bool {
        file.path(self).as_system_path().is_some_and(|path| self.system.relative(path).is_some())
    }
}

#[salsa::db]
impl ty_python_semantic::Db for Database {
    fn check_file(&self, file: File) -> Vec<Diagnostic> {
        ty_python_semantic::check_file_unwrap(self, self.program_file(file))
    }

    fn program_file(&self, file: File) -> ProgramFile<'_> {
        program_file(self, file)
    }

    fn python_version_with_source(&self, file: File) -> &PythonVersionWithSource {
        &self.settings_of(file).python_version
    }

    fn rule_selection(&self, _: File) -> &RuleSelection {
        &self.setup.rules
    }

    fn lint_registry(&self) -> &LintRegistry {
        default_lint_registry()
    }

    fn analysis_settings(&self, _: File) -> &AnalysisSettings {
        &self.setup.analysis
    }

    fn verbose(&self) -> bool {
        false
    }

    fn is_open_file(&self, _: File) -> bool {
        false
    }

    fn dyn_clone(&self) -> Box<dyn ty_python_semantic::Db> {
        Box::new(self.clone())
    }
}
