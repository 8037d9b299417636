//! The ways to build a workspace that compile the code which a plan touches.

use std::collections::{BTreeMap, BTreeSet};

use cargo_metadata::TargetKind;
use regraft_plan::{Plan, RelPath, Result, Span};

use super::CargoPackage;
use crate::{
    semantic::{Analysis, RustModule, is_rust},
    syntax::{Atom, Cfg},
};

/// One run of cargo.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Configuration {
    pub workspace: RelPath,
    /// The one package to build, with `features`; else all of them, as they are by default.
    package: Option<String>,
    no_defaults: bool,
    release: bool,
    features: BTreeSet<String>,
    /// Only libraries and programs have code that needs this run.
    pub skips_tests: bool,
}

impl Configuration {
    pub fn usual(workspace: &RelPath) -> Self {
        Self { workspace: workspace.clone(), ..Self::default() }
    }

    /// How to compile code under `guard` on this machine. `None` if it needs another target or a custom setting.
    pub fn reaching(package: &CargoPackage, guard: &Cfg, host: &BTreeSet<Atom>) -> Option<Self> {
        let defaults = package.enabled(["default"]);
        let usual = |atom: &Atom| atom.feature().map_or_else(|| host.contains(atom), |name| defaults.contains(name));
        let mut found = Self::usual(&package.workspace);
        for (atom, on) in guard.world(&|atom| Some(usual(atom)))? {
            match (atom.feature(), atom.key.as_str()) {
                (Some(name), _) if !on || package.features.contains_key(name) => {
                    found.package = Some(package.name.clone());
                    found.no_defaults |= !on;
                    found.features.extend(on.then(|| name.to_owned()));
                }
                (_, "debug_assertions") => found.release = true,
                // `--all-targets` compiles a library both with and without its tests.
                (_, "test") => {}
                _ => return None,
            }
        }
        if found.no_defaults {
            let needed = guard.world(&|atom| Some(atom.feature().is_none() && usual(atom)))?;
            found.features = needed.keys().filter_map(Atom::feature).map(str::to_owned).collect();
        }
        Some(found)
    }

    /// The runs that cover the plan's changes, in `trees`: the one before it and the one after.
    pub fn covering(plan: &Plan, trees: [&Analysis; 2], host: &BTreeSet<Atom>) -> Result<Vec<Self>> {
        let mut wanted = Vec::new();
        for (analysis, span) in touched(plan, trees)? {
            let Some(package) = analysis.package_of(&span.path)? else { continue };
            wanted.push(Self::usual(&package.workspace));
            let guard = analysis.guard(&span)?;
            let is_main = |module: &RustModule| module.krate.is_library() || module.krate.kind == TargetKind::Bin;
            let needs_tests =
                guard.implies(&Cfg::Atom(Atom::flag("test"))) || !analysis.modules()?.of_file(&span.path).all(is_main);
            let found = Self::reaching(package, &guard, host);
            wanted.extend(found.map(|run| Self { skips_tests: !needs_tests && !run.keeps_defaults(), ..run }));
        }
        // Features add up, so one run serves all that keep the default ones.
        let mut runs = BTreeMap::<Self, BTreeSet<String>>::new();
        for mut run in wanted {
            let added = if run.no_defaults { BTreeSet::new() } else { std::mem::take(&mut run.features) };
            runs.entry(run).or_default().extend(added);
        }
        let whole = |(mut run, added): (Self, BTreeSet<String>)| {
            run.features.extend(added);
            run
        };
        Ok(runs.into_iter().map(whole).collect())
    }

    pub fn is_usual(&self) -> bool {
        self.package.is_none() && !self.release
    }

    pub fn keeps_defaults(&self) -> bool {
        !self.no_defaults && !self.release
    }

    pub fn arguments(&self) -> Vec<String> {
        let mut arguments =
            vec![self.package.as_ref().map_or("--workspace".into(), |name| format!("--package={name}"))];
        arguments.extend(self.features.iter().map(|name| format!("--features={name}")));
        arguments.extend(self.no_defaults.then(|| "--no-default-features".into()));
        arguments.extend(self.release.then(|| "--release".into()));
        arguments
    }
}

/// A place under each guard that the plan touches. A rename is known site by site; of any other change, every guard
/// in the file counts.
fn touched<'a>(plan: &Plan, [before, after]: [&'a Analysis; 2]) -> Result<Vec<(&'a Analysis, Span)>> {
    let at = |path: &RelPath, offset: usize| Span::new(path, offset..offset);
    let mut found = Vec::new();
    let edits = plan.edits.iter().map(|edit| (&edit.path, edit.line, edit.column));
    for (path, line, column) in
        edits.chain(plan.undecided.iter().map(|it| (&it.site.path, it.site.line, it.site.column)))
    {
        let offset =
            before.snapshot.try_text(path)?.filter(|_| is_rust(path)).and_then(|text| text.offset(line, column));
        found.extend(offset.map(|offset| (before, at(path, offset))));
    }
    let is_renamed = |edit: &regraft_plan::Edit| plan.renames.iter().any(|(old, _)| edit.old == *old);
    for (path, change) in plan.changes() {
        let analysis = if change.after.is_some() { after } else { before };
        found.push((analysis, at(path, 0)));
        let by_site = plan.edits.iter().any(|edit| edit.path == *path && is_renamed(edit));
        if is_rust(path) && !by_site && analysis.snapshot.try_text(path)?.is_some() {
            found.extend(analysis.source(path)?.guards().iter().map(|(range, _)| (analysis, at(path, range.start))));
        } else if super::is_manifest(path) {
            let members = analysis.layout.packages.iter().filter(|package| package.workspace == path.parent());
            found.extend(members.map(|package| (analysis, at(&package.folder, 0))));
        }
    }
    Ok(found)
}
