//! `regraft.toml`, and the keys of `.refactronrc.json` that are honoured.

use std::{collections::BTreeMap, path::Path};

use regraft_plan::{Error, RelPath, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::input::{parse_json, parse_toml, read_input};

pub(crate) const CONFIG_FILE: &str = "regraft.toml";
pub(crate) const REFACTRON_FILE: &str = ".refactronrc.json";

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// Globs of files that are never edited.
    pub exclude: Vec<String>,
    /// What `transform` runs when it is given no ids.
    pub transforms: Vec<String>,
    pub tests: Tests,
    pub python: PythonConfig,
    pub dead_code: DeadCodeConfig,
    /// The packages of a monorepo, where detection is not enough.
    #[serde(rename = "package")]
    pub packages: Vec<PackageConfig>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Tests {
    /// Run by the shell, in the shadow.
    pub command: Option<String>,
    /// The time limit of the changed tree's run, in seconds.
    pub timeout: Option<u64>,
    /// The time limit of the baseline, in seconds.
    pub baseline_timeout: Option<u64>,
    /// Variables that the tests get although they look like secrets.
    pub pass_env: Vec<String>,
    /// Files and folders that the tests may write to, besides the shadow, temporary folders and caches.
    pub writable: Vec<String>,
    /// With `false`, runs are not confined, and the project is compared before and after each instead.
    pub confine: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct PythonConfig {
    /// The virtual environment, from the project root.
    pub environment: Option<String>,
    /// The oldest Python that the project supports, such as "3.10".
    pub version: Option<String>,
    /// What decorators, base classes and serialisers do with names, by their dotted names.
    pub knows: BTreeMap<String, regraft_python::Treatment>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct DeadCodeConfig {
    /// Globs of files, or targets, that something outside the project uses.
    pub entry_points: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct PackageConfig {
    pub path: RelPath,
    #[serde(default)]
    pub tests: PackageTests,
    #[serde(default)]
    pub python: PackagePython,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PackageTests {
    /// Run by the shell, in the package's folder of the shadow.
    pub command: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PackagePython {
    /// The package's virtual environment, from the project root.
    pub environment: Option<String>,
}

/// That file is another tool's, so the keys that mean nothing here are passed over.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Refactron {
    test_cmd: Option<String>,
    exclude: Vec<String>,
    transforms: Vec<String>,
    python_version: Option<String>,
}

impl Config {
    pub(crate) fn load(root: &Path) -> Result<Self> {
        let mut config: Self = load(root, CONFIG_FILE, parse_toml)?;
        let refactron: Refactron = load(root, REFACTRON_FILE, |text| {
            serde_json::from_value(parse_json(text)?).map_err(|cause| cause.to_string())
        })?;
        config.exclude.extend(refactron.exclude);
        config.tests.command = config.tests.command.or(refactron.test_cmd);
        config.python.version = config.python.version.or(refactron.python_version);
        if config.transforms.is_empty() {
            config.transforms = refactron.transforms.into_iter().filter(|id| id != "all").collect();
        }
        config.check(root)?;
        Ok(config)
    }

    fn check(&self, root: &Path) -> Result<()> {
        let commands = self.packages.iter().map(|package| &package.tests.command).chain([&self.tests.command]);
        if commands.flatten().any(|command| command.trim().is_empty()) {
            return Err(bad("the configuration", "a test command is empty, and would pass without running a test"));
        }
        if [self.tests.timeout, self.tests.baseline_timeout].contains(&Some(0)) {
            return Err(bad(CONFIG_FILE, "a time limit is at least 1 second"));
        }
        match self.packages.iter().find(|package| !package.path.under(root).is_dir()) {
            Some(package) => Err(bad(CONFIG_FILE, format!("the package {} is not a folder", package.path))),
            None => Ok(()),
        }
    }
}

fn load<T: Default>(root: &Path, name: &str, parse: impl Fn(&str) -> Result<T, String>) -> Result<T> {
    let path = root.join(name);
    let text = if path.exists() { read_input(&path)? } else { String::new() };
    if text.trim().is_empty() { Ok(T::default()) } else { parse(&text).map_err(|cause| bad(name, cause)) }
}

fn bad(file: &str, cause: impl std::fmt::Display) -> Error {
    Error::invalid("bad-config", format!("{file}: {cause}"), "correct it; `regraft schema config` lists the keys")
}
