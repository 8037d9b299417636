//! `spec check`: what is wrong with the specs as they are.

use std::collections::BTreeSet;

use regraft_plan::{Fault, Place, RelPath, Result, Snapshot, Span};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    index::{self, Index},
    project::Project,
    tags::{Scan, Source},
    tree::Tree,
};

/// The reply of a check.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Findings {
    /// What makes the check fail.
    pub faults: Vec<Finding>,
    pub warnings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Finding {
    pub path: RelPath,
    pub line: usize,
    pub column: usize,
    /// The kind, such as `dangling-edge` or `stale-index`.
    pub code: String,
    pub message: String,
}

impl Finding {
    /// About a file as a whole.
    pub fn of_file(path: &RelPath, code: &str, message: impl Into<String>) -> Self {
        Self::at(Place { path: path.clone(), line: 1, column: 1 }, code, message)
    }

    /// About the first line in which the text that `path` has differs from the one that it should have.
    pub fn of_difference(path: &RelPath, saved: &str, wanted: &str, code: &str, message: &str) -> Self {
        let line = saved.lines().zip(wanted.lines()).take_while(|(saved, wanted)| saved == wanted).count() + 1;
        Self { line, ..Self::of_file(path, code, message) }
    }

    pub fn at(Place { path, line, column }: Place, code: &str, message: impl Into<String>) -> Self {
        Self { path, line, column, code: code.into(), message: message.into() }
    }

    pub fn place(&self) -> Place {
        Place { path: self.path.clone(), line: self.line, column: self.column }
    }
}

impl From<Fault> for Finding {
    fn from(fault: Fault) -> Self {
        Self::at(fault.place, &fault.code, fault.message)
    }
}

impl Findings {
    pub fn sorted(mut self) -> Self {
        for list in [&mut self.faults, &mut self.warnings] {
            list.sort();
            list.dedup();
        }
        self
    }
}

pub fn check(snapshot: &Snapshot) -> Result<Findings> {
    let (tree, mut findings) = (Tree::require(snapshot)?, Findings::default());
    let subjects: BTreeSet<&RelPath> = tree.subjects().map(|project| &project.root).collect();
    let mut files = tree.citing_files()?;
    files.retain(|file| tree.project_of(file).is_some_and(|project| subjects.contains(&project.root)));
    let edges = tree.edges(&files)?;
    findings.faults.extend(edges.iter().filter(|edge| edge.is_faulty()).map(|edge| edge.fault(&tree).into()));
    for project in tree.subjects() {
        check_project(&tree, project, &mut findings)?;
    }
    Ok(findings.sorted())
}

fn check_project(tree: &Tree, project: &Project, findings: &mut Findings) -> Result<()> {
    let scans = if project.config_file.is_some() { index::scan(tree, project)? } else { Vec::new() };
    for warning in Index::build(tree, project, &scans)?.warnings {
        let place = Place { path: project.root.join(&warning.file)?, line: warning.line.max(1), column: 1 };
        let finding = Finding::at(place, warning.code, warning.message);
        match warning.code {
            "dangling-edge" => {}
            _ if tree.is_generated(&finding.path) => {}
            "duplicate-anchor" | "pair-collision" => findings.faults.push(finding),
            _ => findings.warnings.push(finding),
        }
    }
    for (symbol, span) in orphans(project, &scans) {
        let message = format!("`{symbol}` is public and has no tag");
        findings.faults.push(Finding::at(tree.snapshot.place(&span), "orphan", message));
    }
    for file in tree.indexes(project) {
        let (saved, fresh) = (tree.snapshot.text(&file)?, index::render(tree, project, &file)?);
        if saved.as_str() != fresh {
            let message = "the index is stale; `regraft spec index` rebuilds it";
            findings.faults.push(Finding::of_difference(&file, &saved, &fresh, "stale-index", message));
            findings.warnings.extend(unbumped(project, &saved)?);
        }
    }
    Ok(())
}

/// The public items that have no edge and no disposition.
pub(crate) fn orphans<'a>(project: &Project, scans: &'a [(Source, Scan)]) -> Vec<(&'a str, Span)> {
    let scoped = scans.iter().filter(|(source, scan)| source.is_go() && scan.has_scope);
    let scoped: BTreeSet<RelPath> = scoped.map(|(source, _)| source.file.parent()).collect();
    let needy = scans.iter().filter(|(it, _)| it.needs_tags && !(it.is_go() && scoped.contains(&it.file.parent())));
    let exports = needy.flat_map(|(source, scan)| scan.exports.iter().map(|export| (&source.file, export)));
    let is_known = |symbol: &str| project.config.dispositioned.iter().any(|known| known.symbol == symbol);
    let orphans = exports.filter(|(_, export)| !export.covered && !is_known(&export.symbol));
    orphans.map(|(file, export)| (export.symbol.as_str(), Span::new(file, export.offset..export.offset))).collect()
}

/// The marked units whose text differs from what the `saved` index recorded, under the same revision.
fn unbumped(project: &Project, saved: &str) -> Result<Vec<Finding>> {
    let saved: serde_json::Value = serde_json::from_str(saved).unwrap_or_default();
    let mut findings = Vec::new();
    for row in saved["spec_units"].as_array().into_iter().flatten() {
        let (Some(revision), Some(id)) = (row["revision"].as_u64(), row["anchor"].as_str()) else { continue };
        let Some(document) = row["doc_path"].as_str().and_then(|path| project.shelf().find(path, Some(id))) else {
            continue;
        };
        let unit = document.outline()?.find(id).filter(|unit| unit.revision().map(u64::from) == Some(revision));
        if let Some(unit) = unit.filter(|unit| row["content_hash"] != format!("sha256:{}", unit.hash)) {
            let place = Place { path: document.file.clone(), line: unit.line, column: 1 };
            findings.push(Finding::at(place, "unbumped-hash", format!("`{id}` changed but is still at r{revision}")));
        }
    }
    Ok(findings)
}
