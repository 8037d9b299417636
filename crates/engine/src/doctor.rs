//! `doctor` and `engines install`: what Regraft finds, and getting what it lacks.

use std::path::PathBuf;

use regraft_model::{EngineStatus, Language};
use regraft_plan::Result;
use regraft_verify::{Runner, count};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Options, Project, Reply};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Diagnosis {
    pub version: &'static str,
    pub root: PathBuf,
    pub cache: PathBuf,
    pub languages: Vec<LanguageUse>,
    pub runners: Vec<Runner>,
    /// What would stand in the way of a change.
    pub problems: Vec<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LanguageUse {
    pub name: &'static str,
    pub files: usize,
    pub engines: Vec<EngineStatus>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct InstalledEngine {
    pub engines: Vec<EngineStatus>,
}

impl Project {
    pub fn doctor(&self) -> Result<Reply<Diagnosis>> {
        let snapshot = self.snapshot()?;
        let describe = |language: &dyn Language| LanguageUse {
            name: language.name(),
            files: snapshot.files().iter().filter(|path| language.owns(path)).count(),
            engines: language.capabilities().toolchain.map(|it| it.engines(&snapshot)).unwrap_or_default(),
        };
        let languages: Vec<LanguageUse> = self.languages.iter().map(|language| describe(&**language)).collect();
        let needed = languages.iter().filter(|language| language.files > 0).flat_map(|language| &language.engines);
        let missing = needed.filter(|engine| engine.version.is_none());
        let mut problems: Vec<String> =
            missing.map(|engine| format!("{} is missing: {}", engine.name, engine.detail)).collect();
        let runners = match self.gates(&Options::default()).runners(&snapshot) {
            Ok(runners) if runners.is_empty() => {
                Err("no test runner was found: set `command` under [tests] in regraft.toml".into())
            }
            found => found.map_err(|error| format!("{error}: {}", error.hint)),
        };
        let runners = runners.map_err(|problem| problems.push(problem)).unwrap_or_default();
        let summary = if problems.is_empty() { "Ready".into() } else { count(problems.len(), "problem") };
        let (version, root, cache) = (env!("CARGO_PKG_VERSION"), self.root().into(), self.cache.project(self.root()));
        Ok(Reply::ok(summary, Diagnosis { version, root, cache, languages, runners, problems }))
    }

    /// Installs the engines of the languages named, or of all.
    pub fn install_engines(&self, names: &[String]) -> Result<Reply<InstalledEngine>> {
        let snapshot = self.snapshot()?;
        let is_named = |language: &dyn Language| names.is_empty() || names.iter().any(|name| name == language.name());
        let mut engines = Vec::new();
        let named = self.languages.iter().filter(|language| is_named(language.as_ref()));
        for language in named.filter_map(|language| language.capabilities().toolchain) {
            language.install_engine(&snapshot)?;
            engines.extend(language.engines(&snapshot));
        }
        Ok(Reply::ok("The engines are installed", InstalledEngine { engines }))
    }
}
