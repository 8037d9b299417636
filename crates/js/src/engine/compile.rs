//! Gate 2's compiler: `tsc` on each tsconfig that the plan can affect.

use std::{collections::BTreeSet, path::Path, sync::LazyLock};

use regex::Regex;
use regraft_code::{Process, Scope, Workbench};
use regraft_plan::{Error, Fault, Hash, Place, RelPath, Result};

use super::Engine;
use crate::{check::is_settings, pattern, project::Project, syntax::is_source};

static DIAGNOSTIC: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^(?:(\S.*?)\((\d+),(\d+)\): )?error (TS\d+): (.*?)\r?$"));

impl Engine {
    pub fn compile(&self, project: &Project, scope: Scope, bench: &dyn Workbench) -> Result<Vec<Fault>> {
        let mut faults = BTreeSet::new();
        for config in configs(project, scope)? {
            project.snapshot.monitor().step(format!("Checking {config} with tsc"));
            faults.extend(self.check(project, &config, bench)?);
        }
        Ok(faults.into_iter().collect())
    }

    fn check(&self, project: &Project, config: &RelPath, bench: &dyn Workbench) -> Result<Vec<Fault>> {
        let program = self.require(&project.snapshot)?;
        let state = bench.scratch("tsc")?.join(format!("{}.tsbuildinfo", Hash::of(config.as_str()).short(16)));
        let flags = [
            "--project",
            &format!("./{config}"),
            "--noEmit",
            "--pretty",
            "false",
            "--incremental",
            "--tsBuildInfoFile",
        ];
        let args = flags.into_iter().map(Into::into).chain([state.into()]).collect();
        let root = bench.root()?;
        let output = bench.run(&Process { program, args, ..Process::default() })?;
        let faults: Vec<Fault> =
            DIAGNOSTIC.captures_iter(&output.stdout).map(|found| fault(project, root, config, &found)).collect();
        if output.code != Some(0) && (faults.is_empty() || output.stderr.contains("goroutine")) {
            let said: String = format!("{}{}", output.stdout, output.stderr).chars().take(600).collect();
            let hint = "run the command again; `regraft doctor` shows which engine is in use";
            return Err(Error::failed("engine-failed", format!("tsc failed on {config}: {}", said.trim()), hint));
        }
        Ok(faults)
    }
}

fn fault(project: &Project, shadow: &Path, config: &RelPath, found: &regex::Captures) -> Fault {
    let number = |group| found.get(group).and_then(|digits| digits.as_str().parse().ok()).unwrap_or(1);
    let path = found.get(1).and_then(|path| RelPath::new(path.as_str()).ok()).unwrap_or_else(|| config.clone());
    let (line, units): (usize, usize) = (number(2), number(3));
    // tsc counts columns in UTF-16.
    let column = project.snapshot.try_text(&path).ok().flatten().map_or(units, |text| {
        let ends = text.line(line).chars().scan(0, |sum, c| {
            *sum += c.len_utf16();
            Some(*sum)
        });
        ends.take_while(|&end| end < units).count() + 1
    });
    let message = found[5].replace(&format!("{}/", shadow.display()), "");
    Fault { place: Place { path, line, column }, code: found[4].into(), message }
}

/// The tsconfigs of the changed files and of all that import them, however indirectly.
fn configs(project: &Project, scope: Scope) -> Result<BTreeSet<RelPath>> {
    let snapshot = &project.snapshot;
    let is_config = |path: &RelPath| path.file_name() == "tsconfig.json";
    if !snapshot.files().iter().any(is_config) {
        return Ok(BTreeSet::new());
    }
    let changes = scope.plan.changes();
    let everything =
        changes.iter().any(|(path, change)| is_settings(path) || change.before.is_none() || change.after.is_none());
    let mut waiting: Vec<RelPath> =
        if everything { snapshot.files().to_vec() } else { changes.keys().cloned().collect() };
    waiting.retain(is_source);
    let mut reached: BTreeSet<RelPath> = waiting.iter().cloned().collect();
    while let Some(path) = waiting.pop() {
        waiting.extend(project.importers(&path)?.into_iter().filter(|importer| reached.insert(importer.clone())));
    }
    let configs = reached.iter().filter_map(|path| project.resolver.config(path));
    let configs = configs.filter_map(|config| RelPath::within(snapshot.root(), config.path()));
    Ok(configs.filter(|config| config.file_name() != "jsconfig.json" && snapshot.lists(config)).collect())
}
