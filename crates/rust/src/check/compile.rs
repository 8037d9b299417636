//! Gate 2: what rustc and rustdoc find wrong in the shadow.

use std::{collections::BTreeSet, ffi::OsString, path::Path, sync::LazyLock};

use cargo_metadata::{
    Message,
    diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan},
};
use regex::Regex;
use regraft_lsp::engine_failed;
use regraft_model::{Output, Process, Scope, Workbench};
use regraft_plan::{Fault, Place, Plan, RelPath, Result, Snapshot, pattern};

use crate::semantic::{Configuration, Dependencies, OFFLINE, is_manifest};
use crate::{
    semantic::{Analysis, Rust, is_rust},
    syntax::words,
};

/// `#![feature]` on a stable compiler.
const UNSTABLE: &str = "E0554";
const BROKEN_LINK: &str = "rustdoc::broken_intra_doc_links";
/// Warnings that show that a renamed constant, variant or method left behind a name that now means something else.
const SIGNS_OF_REBINDING: &[&str] = &["unreachable_patterns", "bindings_with_variant_name", "unconditional_recursion"];

/// A path between brackets, or as a link's destination.
static LINK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:^|[^\w#!\])])\[[`\p{L}_&][^\[\]]*\]|\]\[`?\p{L}|\](?:\(|: *)[^/\s]+(?:\)|\s*$)"));

pub(crate) fn compile(rust: &Rust, analysis: &Analysis, scope: Scope, bench: &dyn Workbench) -> Result<Vec<Fault>> {
    let (before, after) = (rust.analysis(scope.before)?, rust.analysis(scope.after)?);
    let runs = Configuration::covering(scope.plan, [&before, &after], &before.host()?.settings)?;
    let mut faults = BTreeSet::new();
    for path in scope.plan.changes().keys() {
        let Some((folder, cause)) = analysis.layout.breakage(path) else { continue };
        if runs.is_empty() && before.layout.breakage(path).is_some() && after.layout.breakage(path).is_some() {
            return Err(analysis.layout.unbuilt(path));
        }
        faults.insert(manifest_fault(folder, cause)?);
    }
    let checker = CompileChecker { analysis, plan: scope.plan, before: scope.before, bench };
    let has_links = links_could_break(&before, scope.plan)? || links_could_break(&after, scope.plan)?;
    for run in runs.iter().cloned().chain(dependent_workspaces(&after, &runs)) {
        if !analysis.layout.packages.iter().any(|package| package.workspace == run.workspace) {
            continue;
        }
        let command: &[&str] = if run.skips_tests { &["check"] } else { &["check", "--all-targets"] };
        match checker.run(command, &run) {
            // A workspace with no changed file, such as a fuzzer's, need not be ready to build.
            Err(error) if error.code == "dependencies-missing" && !runs.contains(&run) => continue,
            found => faults.extend(found?),
        }
        if has_links && runs.contains(&run) && run.keeps_defaults() {
            faults.extend(checker.run(&["doc", "--no-deps", "--document-private-items"], &run)?);
        }
    }
    Ok(faults.into_iter().collect())
}

fn manifest_fault(folder: &RelPath, message: &str) -> Result<Fault> {
    let place = Place { path: folder.join("Cargo.toml")?, line: 1, column: 1 };
    Ok(Fault { place, code: "cargo".into(), message: message.into() })
}

/// The project's other workspaces that use a package of a changed one.
fn dependent_workspaces(analysis: &Analysis, runs: &[Configuration]) -> BTreeSet<Configuration> {
    let is_changed = |workspace: &RelPath| runs.iter().any(|run| run.workspace == *workspace);
    let layout = &analysis.layout;
    let uses_changed =
        |(folder, _): &(RelPath, String)| layout.package_of(folder).is_some_and(|it| is_changed(&it.workspace));
    let dependents = layout.packages.iter().filter(|it| !is_changed(&it.workspace) && it.uses.iter().any(uses_changed));
    dependents.map(|package| Configuration::usual(&package.workspace)).collect()
}

/// Whether rustdoc is worth running: some line links to an item and, if the plan is a rename, one of its names.
fn links_could_break(analysis: &Analysis, plan: &Plan) -> Result<bool> {
    let names: Vec<&str> = plan.renames.iter().flat_map(|(old, new)| [old.as_str(), new]).collect();
    let documents = &analysis.modules()?.documents;
    let needles = if names.is_empty() { &["["] } else { &names[..] };
    for path in analysis.snapshot.containing_any(needles, |path| is_rust(path) || documents.contains_key(path))? {
        let is_doc = |line: &str| !is_rust(&path) || ["///", "//!", "doc", "* "].iter().any(|mark| line.contains(mark));
        let is_named = |line: &str| names.is_empty() || names.iter().any(|name| words(line, name).next().is_some());
        if analysis.snapshot.text(&path)?.lines().any(|line| is_doc(line) && LINK.is_match(line) && is_named(line)) {
            return Ok(true);
        }
    }
    Ok(false)
}

struct CompileChecker<'a> {
    analysis: &'a Analysis,
    plan: &'a Plan,
    before: &'a Snapshot,
    bench: &'a dyn Workbench,
}

impl CompileChecker<'_> {
    fn run(&self, command: &[&str], configuration: &Configuration) -> Result<Vec<Fault>> {
        let arguments = configuration.arguments();
        let shown = if configuration.is_usual() { String::new() } else { format!(" {}", arguments.join(" ")) };
        self.analysis.snapshot.monitor().step(format!("Running cargo {}{shown}", command[0]));
        let words = command.iter().copied().chain(["--keep-going", "--message-format=json"]);
        let mut env: Vec<(OsString, OsString)> = OFFLINE.map(|(key, value)| (key.into(), value.into())).into();
        env.push(("CARGO_TARGET_DIR".into(), self.bench.scratch("cargo-target")?.into()));
        let process = Process {
            program: "cargo".into(),
            args: words.chain(arguments.iter().map(String::as_str)).map(OsString::from).collect(),
            folder: configuration.workspace.clone(),
            env,
            input: None,
        };
        self.read(&self.bench.run(&process)?, configuration)
    }

    fn read(&self, output: &Output, configuration: &Configuration) -> Result<Vec<Fault>> {
        let (root, workspace) = (self.bench.root()?, &configuration.workspace);
        let (mut faults, mut started, mut explained) = (Vec::new(), false, output.code == Some(0));
        for message in Message::parse_stream(output.stdout.as_bytes()).flatten() {
            started = true;
            let Message::CompilerMessage(message) = message else { continue };
            let diagnostic = &message.message;
            explained |= is_error(diagnostic);
            if self.counts(diagnostic) {
                let target = RelPath::within(root, message.target.src_path.as_std_path());
                let anywhere = Place { path: target.unwrap_or_else(|| workspace.clone()), line: 1, column: 1 };
                let place = self.place(diagnostic, root, workspace).unwrap_or(anywhere);
                let code: String = diagnostic.code.as_ref().map_or("rustc", |code| &code.code).into();
                if code != UNSTABLE || !self.was_unstable(&place.path) {
                    faults.push(Fault { place, code, message: diagnostic.message.clone() });
                }
            }
        }
        if !explained {
            let complaint = output.stderr.find("error").map_or(&*output.stderr, |at| &output.stderr[at..]);
            let complaint = complaint.replace(&format!("{}/", root.display()), "");
            let is_own_doing = self.plan.changes().keys().any(is_manifest) && !complaint.contains("offline");
            if output.code.is_none() {
                return Err(engine_failed("cargo was ended by a signal"));
            } else if !started && !is_own_doing {
                return Err(Dependencies::missing(workspace, &complaint));
            }
            faults.push(manifest_fault(workspace, complaint.lines().next().unwrap_or("cargo failed"))?);
        }
        Ok(faults)
    }

    /// Many benchmarks need a nightly compiler. Knowing that to be an old fault saves compiling the tree before.
    fn was_unstable(&self, path: &RelPath) -> bool {
        self.before.text(path).is_ok_and(|text| text.contains("#![feature("))
    }

    fn counts(&self, diagnostic: &Diagnostic) -> bool {
        let code = diagnostic.code.as_ref().map_or("", |code| code.code.as_str());
        let is_summary = diagnostic.spans.is_empty() && diagnostic.message.starts_with("aborting due to");
        is_error(diagnostic) && !is_summary
            || code == BROKEN_LINK
            || !self.plan.renames.is_empty() && SIGNS_OF_REBINDING.contains(&code)
    }

    /// The place of an old name among what the diagnostic points at, so that it can be repaired; else its start.
    fn place(&self, diagnostic: &Diagnostic, root: &Path, workspace: &RelPath) -> Option<Place> {
        let primary = diagnostic.spans.iter().find(|span| span.is_primary)?;
        let calls = std::iter::successors(Some(primary), |span| span.expansion.as_ref().map(|inside| &inside.span));
        let path = |span: &DiagnosticSpan| {
            let path = RelPath::within(root, &workspace.under(root).join(&span.file_name))?;
            self.analysis.snapshot.is_file(&path).then_some(path)
        };
        let (span, path) = calls.into_iter().find_map(|span| Some((span, path(span)?)))?;
        let text = self.analysis.snapshot.try_text(&path).ok()??;
        let start = text.offset(span.line_start, span.column_start)?;
        let pointed = text.get(start..text.offset(span.line_end, span.column_end)?)?;
        let named = self.plan.renames.iter().filter(|(old, _)| words(&diagnostic.message, old).next().is_some());
        let old = named.filter_map(|(old, _)| words(pointed, old).next()).min();
        let (line, column) = text.position(start + old.unwrap_or(0));
        Some(Place { path, line, column })
    }
}

fn is_error(diagnostic: &Diagnostic) -> bool {
    matches!(diagnostic.level, DiagnosticLevel::Error | DiagnosticLevel::Ice)
}
