//! Finding `cargo test` and nextest, by what `cargo metadata` says of the workspaces.

use std::collections::BTreeMap;

use regraft_model::{
    Language,
    testing::{BuildStep, Ground, Suite, is_sample, quote},
};
use regraft_plan::{RelPath, Result};

use super::features;
use crate::semantic::{CargoPackage, OFFLINE, Rust, is_rust};

/// One suite for each workspace, so that its members share one build, and one for each further way to build it.
pub(super) fn find(rust: &Rust, ground: &Ground, chosen: &[&regraft_model::Package]) -> Result<Vec<Suite>> {
    let analysis = rust.analysis(ground.tree)?;
    let packages = &analysis.layout.packages;
    let mut workspaces: BTreeMap<&RelPath, Vec<&CargoPackage>> = BTreeMap::new();
    for package in packages.iter().filter(|it| chosen.iter().any(|own| own.folder == it.folder && !is_sample(own))) {
        workspaces.entry(&package.workspace).or_default().push(package);
    }
    let further = ground.transition.map(|it| features::further_builds(rust, &it)).transpose()?.unwrap_or_default();

    let mut suites = Vec::new();
    for (folder, members) in workspaces {
        // A crate apart with no tests, such as a fuzzer, often cannot even be built offline.
        let is_inside = |file: &RelPath| is_rust(file) && file.starts_with(folder);
        if !folder.is_root() && ground.tree.containing_any(&["test]", "test(", "```"], is_inside)?.is_empty() {
            continue;
        }
        let uses_nextest = ground.has(folder, ".config/nextest.toml")
            && (ground.ask)(folder, "cargo nextest --version", &OFFLINE)?.is_some();
        let tools = (ground.ask)(folder, "rustc --version", &OFFLINE)?.unwrap_or_default();
        let runner = CargoRunner { language: rust.name(), folder, uses_nextest, tools };

        let size = packages.iter().filter(|package| package.workspace == *folder).count();
        let selection = if size == 1 && members[0].folder == *folder {
            String::new()
        } else if members.len() < size {
            members.iter().map(|package| format!(" -p {}", quote(&package.name))).collect()
        } else {
            " --workspace".into()
        };
        suites.push(runner.suite(&members, &selection));
        for member in members {
            for (_, flags) in further.iter().filter(|(package, _)| *package == member.folder) {
                let flags: String = flags.iter().map(|flag| format!(" {flag}")).collect();
                let arguments = format!(" -p {}{flags}", quote(&member.name));
                suites.push(Suite { is_extra: true, ..runner.suite(&[member], &arguments) });
            }
        }
    }
    Ok(suites)
}

struct CargoRunner<'a> {
    language: &'static str,
    folder: &'a RelPath,
    uses_nextest: bool,
    tools: String,
}

impl CargoRunner<'_> {
    fn suite(&self, members: &[&CargoPackage], arguments: &str) -> Suite {
        let (name, commands) = if self.uses_nextest {
            let mut commands = vec![format!("cargo nextest run --no-fail-fast --no-tests=pass{arguments}")];
            // nextest runs no doctests, and cargo fails when asked for those of a package that can have none.
            if members.iter().flat_map(|package| &package.crates).any(|krate| krate.has_doctests) {
                commands.push(format!("cargo test --doc --no-fail-fast{arguments}"));
            }
            ("nextest", commands)
        } else {
            ("cargo test", vec![format!("cargo test --no-fail-fast{arguments}")])
        };
        Suite {
            builds: vec![BuildStep { folder: self.folder.clone(), command: format!("cargo test --no-run{arguments}") }],
            tools: self.tools.clone(),
            selects: !self.uses_nextest,
            reads: is_rust,
            ..Suite::new(self.folder, name, Some(self.language), commands)
        }
    }
}
