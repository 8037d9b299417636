//! The version of TypeScript that a project is written for, where that is older than the engine.

use std::{fs, path::PathBuf};

use regraft_plan::RelPath;
use serde_json::Value;

use crate::semantic::project::JsProject;

/// The options whose defaults version 6 changed so that more code is in error, with the defaults that they had.
const FORMER_DEFAULTS: [(&str, &str); 3] =
    [("strict", "false"), ("types", "*"), ("noUncheckedSideEffectImports", "false")];

pub(crate) struct ProjectVersion {
    major: Option<u32>,
    /// The script of the project's own `tsc`, if that is older than the engine and takes the flags that we pass.
    pub own_compiler: Option<PathBuf>,
}

impl ProjectVersion {
    /// The version that is installed for `config`, or else the one that a manifest asks for.
    pub fn of(project: &JsProject, config: &RelPath) -> Self {
        let path = config.under(project.snapshot.root());
        let installed = path.ancestors().skip(1).find_map(|folder| {
            let package = folder.join("node_modules/typescript");
            let manifest: Value = serde_json::from_slice(&fs::read(package.join("package.json")).ok()?).ok()?;
            Some((major(&manifest["version"])?, package.join("bin/tsc")))
        });
        if let Some((major, script)) = installed {
            return Self { major: Some(major), own_compiler: (4..7).contains(&major).then_some(script) };
        }
        let mut lists = project
            .resolver
            .manifests_of(config)
            .flat_map(|it| [&it.json["devDependencies"], &it.json["dependencies"]]);
        Self { major: lists.find_map(|list| major(&list["typescript"])), own_compiler: None }
    }

    pub fn has_former_defaults(&self) -> bool {
        self.major.is_some_and(|major| major < 6)
    }
}

/// The flags that give the engine the former defaults. `shown` is what `tsc --showConfig` printed.
pub(crate) fn former_defaults(shown: &str) -> Vec<String> {
    let Ok(config) = serde_json::from_str::<Value>(shown) else { return Vec::new() };
    let unset = FORMER_DEFAULTS.iter().filter(|(name, _)| config["compilerOptions"][name].is_null());
    unset.flat_map(|(name, value)| [format!("--{name}"), (*value).into()]).collect()
}

/// The first number of a version or a range, such as `^5.4`.
fn major(version: &Value) -> Option<u32> {
    version.as_str()?.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}
