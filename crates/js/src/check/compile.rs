//! Gate 2's compiler: `tsc` on each tsconfig that the plan can affect.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    sync::LazyLock,
};

use regex::Regex;
use regraft_lsp::{Location, engine_failed, utf16_offset};
use regraft_model::{Process, Scope, Workbench};
use regraft_plan::{Fault, Hash, Place, RelPath, Result, Span, pattern};
use serde_json::json;

use super::checkers::FrameworkChecker;
use crate::{
    semantic::{
        project::JsProject,
        server::{
            NativeEngine,
            version::{ProjectVersion, former_defaults},
        },
    },
    syntax::{is_settings, is_source, is_typed},
};

static DIAGNOSTIC: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^(?:(\S.*?)\((\d+),(\d+)\): )?error (TS\d+): (.*?)\r?$"));

impl NativeEngine {
    pub fn compile(&self, project: &JsProject, scope: Scope, bench: &dyn Workbench) -> Result<Vec<Fault>> {
        let mut faults = BTreeSet::new();
        for (config, files) in affected(project, scope)? {
            if let Some(checker) = FrameworkChecker::for_files(project, &files)?
                && let Some(found) = checker.run(project, &config, bench)?
            {
                faults.extend(found);
                continue;
            }
            project.snapshot.monitor().step(format!("Checking {config} with tsc"));
            let found = self.check(project, &config, scope, bench)?;
            if stopped_early(&found) {
                faults.extend(self.diagnose(project, scope.only.unwrap_or(&files))?);
            }
            faults.extend(found);
        }
        Ok(faults.into_iter().collect())
    }

    /// The server's errors in `files`. Unlike `tsc` it checks types whatever else is wrong.
    fn diagnose(&self, project: &JsProject, files: &[RelPath]) -> Result<Vec<Fault>> {
        let files: Vec<&RelPath> = files.iter().filter(|file| is_typed(file) && project.snapshot.lists(file)).collect();
        self.serve(project, files.iter().copied(), |server| {
            let documents = files.iter().map(|file| server.at(&Span::new(file, 0..0))).collect::<Result<Vec<_>>>()?;
            let mut faults = Vec::new();
            for (document, report) in
                documents.iter().zip(server.connection.batch("textDocument/diagnostic", &documents)?)
            {
                for error in report["items"].as_array().into_iter().flatten().filter(|item| item["severity"] == 1) {
                    let location = json!({"uri": document["textDocument"]["uri"], "range": error["range"]});
                    let Some(Location::Project(span)) = server.locations(location)?.pop() else { continue };
                    let message = error["message"].as_str().and_then(|text| text.lines().next()).unwrap_or_default();
                    let (place, code) = (project.snapshot.place(&span), format!("TS{}", error["code"]));
                    faults.push(Fault { place, code, message: message.into() });
                }
            }
            Ok(faults)
        })
    }

    /// The engine is many times quicker than a project's older compiler, but only that one can say what is a fault.
    /// So it is asked as soon as the engine finds anything, and then for the tree before as well.
    fn check(&self, project: &JsProject, config: &RelPath, scope: Scope, bench: &dyn Workbench) -> Result<Vec<Fault>> {
        let version = ProjectVersion::of(project, config);
        let own = version.own_compiler.clone().zip(which::which("node").ok());
        let own = own.map(|(script, node)| Process { program: node, args: vec![script.into()], ..Process::default() });
        if let Some(own) = own.clone().filter(|_| scope.only.is_some()) {
            return run_compiler(own, project, config, bench);
        }
        let mut engine = Process { program: self.require(&project.snapshot)?, ..Process::default() };
        if version.has_former_defaults() {
            let args = vec!["--project".into(), format!("./{config}").into(), "--showConfig".into()];
            let shown = bench.run(&Process { args, ..engine.clone() })?;
            engine.args.extend(former_defaults(&shown.stdout).into_iter().map(Into::into));
        }
        let faults = run_compiler(engine, project, config, bench)?;
        match own {
            Some(own) if !faults.is_empty() => run_compiler(own, project, config, bench),
            _ => Ok(faults),
        }
    }
}

pub(super) fn run_compiler(
    mut tsc: Process,
    project: &JsProject,
    config: &RelPath,
    bench: &dyn Workbench,
) -> Result<Vec<Fault>> {
    let compiler =
        tsc.args.first().filter(|it| Path::new(it).is_absolute()).map_or(tsc.program.as_os_str(), |script| script);
    let key = Hash::of_parts([compiler.as_encoded_bytes(), config.as_str().as_bytes()]);
    let state = bench.scratch("tsc")?.join(format!("{}.tsbuildinfo", key.short(16)));
    tsc.args.extend(["--project".into(), format!("./{config}").into()]);
    tsc.args.extend(["--noEmit", "--pretty", "false", "--incremental", "--tsBuildInfoFile"].map(Into::into));
    tsc.args.push(state.into());
    let (reader, output) =
        (Diagnostic { project, shadow: bench.root()?, folder: RelPath::root(), config }, bench.run(&tsc)?);
    let faults: Vec<Fault> = DIAGNOSTIC.captures_iter(&output.stdout).map(|found| reader.fault(&found)).collect();
    if output.code != Some(0) && (faults.is_empty() || output.stderr.contains("goroutine")) {
        let said: String = format!("{}{}", output.stdout, output.stderr).chars().take(600).collect();
        return Err(engine_failed(format!("tsc failed on {config}: {}", said.trim())));
    }
    Ok(faults)
}

/// `tsc` checks no types after an error in the settings or in syntax, such as an option that version 7 dropped.
fn stopped_early(faults: &[Fault]) -> bool {
    let is_syntax = |fault: &Fault| fault.code.len() == "TS1000".len() && fault.code.starts_with("TS1");
    !faults.is_empty() && faults.iter().all(|fault| !is_source(&fault.place.path) || is_syntax(fault))
}

/// Reads what a checker printed when it ran in `folder` of the `shadow`.
pub(super) struct Diagnostic<'d> {
    pub project: &'d JsProject,
    pub shadow: &'d Path,
    pub folder: RelPath,
    pub config: &'d RelPath,
}

impl Diagnostic<'_> {
    /// The groups are the path, the line, the column, the code and the message.
    pub fn fault(&self, found: &regex::Captures) -> Fault {
        let Self { project, shadow, folder, config } = self;
        let number = |group| -> u32 { found.get(group).and_then(|digits| digits.as_str().parse().ok()).unwrap_or(1) };
        let path = found.get(1).and_then(|path| folder.join(path.as_str()).ok()).unwrap_or_else(|| (*config).clone());
        let (line, column) = match project.snapshot.try_text(&path) {
            Ok(Some(text)) => text.position(utf16_offset(&text, number(2), number(3))),
            _ => (number(2) as usize, number(3) as usize),
        };
        let message = found[5].replace(&format!("{}/", shadow.display()), "");
        Fault { place: Place { path, line, column }, code: found[4].into(), message }
    }
}

/// The changed files and all that import them, however indirectly, by tsconfig.
fn affected(project: &JsProject, scope: Scope) -> Result<BTreeMap<RelPath, Vec<RelPath>>> {
    let snapshot = &project.snapshot;
    let is_config = |path: &RelPath| path.file_name() == "tsconfig.json";
    if !snapshot.files().iter().any(is_config) {
        return Ok(BTreeMap::new());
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
    let mut by_config: BTreeMap<RelPath, Vec<RelPath>> = BTreeMap::new();
    let mut stale = BTreeSet::new();
    for path in reached.iter().filter(|path| snapshot.lists(path)) {
        let config = project.resolver.config(path).and_then(|config| RelPath::within(snapshot.root(), config.path()));
        let Some(config) = config.filter(|config| config.file_name() != "jsconfig.json" && snapshot.lists(config))
        else {
            continue;
        };
        if reads_stale_output(project, path, scope)? {
            stale.insert(config.clone());
        }
        by_config.entry(config).or_default().push(path.clone());
    }
    by_config.retain(|config, _| !stale.contains(config));
    Ok(by_config)
}

/// Whether `path` imports what was built from a package that the plan changes. `tsc` would judge it by the old build.
fn reads_stale_output(project: &JsProject, path: &RelPath, scope: Scope) -> Result<bool> {
    let resolver = &project.resolver;
    if resolver.manifests.len() < 2 {
        return Ok(false);
    }
    let table = project.module(path)?;
    let built = table.imports.iter().filter_map(|import| resolver.built_file(path, &import.specifier));
    let mut packages = built.filter_map(|file| resolver.manifests_of(&file).next());
    Ok(packages.any(|package| scope.plan.changes().keys().any(|changed| changed.starts_with(&package.folder))))
}
