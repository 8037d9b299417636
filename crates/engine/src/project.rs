//! One project: its root, its configuration and its languages.

use std::{
    env,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use regraft_model::{Language, Languages};
use regraft_plan::{Disk, Error, Memory, Monitor, Plan, RealPath, RelPath, Result, Snapshot, Unsaved};
use regraft_refactor::graph::KeptGraphs;
use regraft_verify::{Gates, Settings};

use crate::{
    Cache, Config, Options,
    config::{CONFIG_FILE, PackageConfig},
    specs,
};

/// Cheap to clone; clones share the languages' warm engines and the graphs.
#[derive(Clone)]
pub struct Project {
    root: PathBuf,
    pub(crate) config: Arc<Config>,
    pub(crate) cache: Cache,
    pub(crate) languages: Languages,
    pub(crate) monitor: Monitor,
    pub(crate) memory: Option<Memory>,
    pub(crate) graphs: Arc<KeptGraphs>,
    /// Set for an editor, which makes the changes itself.
    pub(crate) unsaved: Option<Unsaved>,
}

impl Project {
    /// `folder` when given; else the nearest ancestor with `regraft.toml`, else with `.git`, else the current folder.
    pub fn find_root(folder: Option<&Path>) -> Result<PathBuf> {
        let here = env::current_dir().map_err(|cause| Error::io("open", ".", &cause));
        let Some(folder) = folder else {
            let here = here?;
            return Ok(Self::marked_root(&here).unwrap_or(&here).into());
        };
        folder.real().ok().filter(|root| root.is_dir()).ok_or_else(|| {
            Error::invalid(
                "bad-root",
                format!("{} is not a folder", folder.display()),
                "give the project's root folder",
            )
        })
    }

    /// The nearest ancestor of `folder` with `regraft.toml`, else with `.git`.
    pub fn marked_root(folder: &Path) -> Option<&Path> {
        let marked = |mark: &str| folder.ancestors().find(|folder| folder.join(mark).exists());
        marked(CONFIG_FILE).or_else(|| marked(".git"))
    }

    /// For one command.
    pub fn open(root: &Path) -> Result<Self> {
        Self::load(root, None)
    }

    /// For many commands. It spends memory so that each reads and parses only what has changed since the last.
    pub(crate) fn open_warm(root: &Path) -> Result<Self> {
        Self::load(root, Some(Memory::default()))
    }

    /// The project as it is configured now. Its engines stay warm unless the configuration changed.
    pub(crate) fn reopen(&self) -> Result<Self> {
        if Config::load(&self.root)? == *self.config {
            Ok(self.clone())
        } else {
            Self::load(&self.root, self.memory.clone())
        }
    }

    fn load(root: &Path, memory: Option<Memory>) -> Result<Self> {
        let (config, cache) = (Config::load(root)?, Cache::locate()?);
        let languages = Languages::new(languages(root, &config, &cache, memory.is_some()));
        Ok(Self {
            root: root.into(),
            config: Arc::new(config),
            cache,
            languages,
            monitor: Monitor::default(),
            memory,
            graphs: Arc::default(),
            unsaved: None,
        })
    }

    pub fn monitored(self, monitor: Monitor) -> Self {
        Self { monitor, ..self }
    }

    /// The project as an editor has it.
    pub fn with_unsaved(self, unsaved: Unsaved) -> Self {
        Self { unsaved: Some(unsaved), ..self }
    }

    /// The project as it was before the editor made `plan`. It reads every file anew, and leaves the memory of them
    /// to the editor's next request.
    pub fn before(&self, plan: &Plan) -> Self {
        let unsaved = self.unsaved.clone().unwrap_or_default().holding_before(plan);
        Self { memory: None, ..self.clone() }.with_unsaved(unsaved)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    /// The tree as it is now.
    pub(crate) fn snapshot(&self) -> Result<Snapshot> {
        self.snapshot_without(None)
    }

    /// The same, as if the file `hidden` were ignored.
    pub(crate) fn snapshot_without(&self, hidden: Option<RelPath>) -> Result<Snapshot> {
        let disk = Disk::open(&self.root, &self.config.exclude)?.hiding(hidden).remembering(self.memory.clone());
        let languages = self.languages.clone();
        let saved =
            Snapshot::from(disk).monitored(self.monitor.clone()).with_code(move |it| languages.of(it).is_some());
        match &self.unsaved {
            Some(unsaved) => saved.with_unsaved(unsaved),
            None => Ok(saved),
        }
    }

    /// The gates as the configuration sets them; `options` win over it.
    pub(crate) fn gates(&self, options: &Options) -> Gates<'_> {
        let (tests, packages) = (&self.config.tests, self.config.packages.iter());
        let package_commands =
            packages.filter_map(|package| Some((package.path.clone(), package.tests.command.clone()?)));
        let settings = Settings {
            cache: self.cache.project(&self.root),
            command: options.test_cmd.clone().or_else(|| tests.command.clone()),
            package_commands: package_commands.filter(|_| options.test_cmd.is_none()).collect(),
            timeout: options.timeout.or(tests.timeout).map(Duration::from_secs),
            baseline_timeout: tests.baseline_timeout.map(Duration::from_secs),
            skip_tests: options.skip_tests,
            allow_failing_baseline: options.allow_failing_baseline,
            allow_untested: options.allow_untested,
            change_outside_names: options.change_outside_names,
            mutants: options.mutants.unwrap_or(0),
            pass_env: tests.pass_env.clone(),
            writable: tests.writable.clone(),
            unconfined: tests.confine == Some(false),
            ..Settings::default()
        };
        Gates { languages: &self.languages, references: &[&specs::SpecReferences], settings }
    }
}

fn languages(root: &Path, config: &Config, cache: &Cache, is_warm: bool) -> Vec<Arc<dyn Language>> {
    let environment =
        |package: &PackageConfig| Some((package.path.clone(), root.join(package.python.environment.as_ref()?)));
    let python = regraft_python::PythonSettings {
        environment: config.python.environment.as_ref().map(|folder| root.join(folder)),
        version: config.python.version.clone(),
        package_environments: config.packages.iter().filter_map(environment).collect(),
        treatments: config.python.knows.clone(),
        serves_many_commands: is_warm,
    };
    vec![
        Arc::new(regraft_python::Python::new(python)),
        Arc::new(regraft_js::TypeScript::new(cache.engines())),
        Arc::new(regraft_rust::Rust::new(cache.engines(), cache.project(root))),
    ]
}
