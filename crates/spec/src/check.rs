//! `spec check`: what is wrong with the specs as they are.

use std::collections::BTreeSet;

use regraft_plan::{Place, RelPath, Result, Snapshot, Span};

use crate::{
    address::{Address, SCHEME},
    edge::Edge,
    facts::is_fact_file,
    findings::{SpecFinding, SpecFindings},
    index::{self, SpecIndex},
    project::SpecProject,
    tags::{Scan, ScannedSource},
    tree::{Tree, samples_around},
};

pub fn check(snapshot: &Snapshot) -> Result<SpecFindings> {
    let (tree, mut findings) = (Tree::require(snapshot)?, SpecFindings::default());
    let subjects: BTreeSet<&RelPath> = tree.subjects().map(|project| &project.root).collect();
    let mut files = tree.citing_files()?;
    files.retain(|file| tree.project_of(file).is_some_and(|project| subjects.contains(&project.root)));
    files.retain(|file| tree.project_of(file).is_some_and(|it| samples_around(file) == samples_around(&it.root)));
    let edges = tree.edges(&files)?;
    for edge in edges.iter().filter(|edge| edge.is_faulty()) {
        let list = if is_binding(&tree, edge)? { &mut findings.faults } else { &mut findings.warnings };
        list.push(edge.fault(&tree).into());
    }
    findings.warnings.extend(edges.iter().filter_map(|edge| odd_pin(&tree, edge)).chain(unmounted(&tree, &edges)));
    for project in tree.subjects() {
        check_project(&tree, project, &mut findings)?;
    }
    Ok(findings.sorted())
}

/// Whether a broken `edge` is a fault. Change logs, reports and copied articles cite what was true when they were
/// written, so in prose it is one only within a spec, or where the reader is told to load the target.
pub(crate) fn is_binding(tree: &Tree, edge: &Edge) -> Result<bool> {
    let file = &edge.span.path;
    let text = tree.snapshot.text(file)?;
    let line = text[..edge.span.start].rsplit('\n').next().unwrap_or("").trim_start();
    let is_directive = line.ends_with('@') || ["#use ", "#embed ", "#source "].iter().any(|it| line.starts_with(it));
    let is_quoted = line.matches('`').count() % 2 == 1;
    Ok(match (tree.document(file), Address::whole(&edge.written)) {
        _ if edge.tag.is_some() || is_fact_file(file) || is_directive && !is_quoted => true,
        (None, _) => false,
        // A quoted address of no document at all shows the form, as `spec://com.acme/shop/x/y#a` does.
        (Some(_), Some(address)) => {
            !is_quoted || tree.resolve(tree.locator(&edge.written[address.locator], file), None, file).is_some()
        }
        (Some(document), None) => !document.outline()?.anchors.is_empty(),
    })
}

/// A tag's pin that its unit's revision does not account for.
fn odd_pin(tree: &Tree, edge: &Edge) -> Option<SpecFinding> {
    let (pin, revision, _) = (edge.pin?, edge.reach.as_ref()?.revision, edge.tag.as_ref()?);
    let (code, state) = match revision {
        None => ("pin-into-unmarked-unit", "has no revision".into()),
        Some(current) if current < pin => ("pin-ahead-of-unit", format!("is at r{current}")),
        Some(_) => return None,
    };
    let message = format!("{} pins r{pin} of {}, which {state}", edge.source(), edge.written);
    Some(SpecFinding::at(tree.snapshot.place(&edge.span), code, message))
}

/// One warning for each namespace that a project's tags cite and its index cannot see.
fn unmounted(tree: &Tree, edges: &[Edge]) -> BTreeSet<SpecFinding> {
    let warning = |edge: &Edge| {
        let config = tree.scanner(&edge.span.path)?.0.config_file.as_ref()?;
        let namespace = tree.locator(edge.written.strip_prefix(SCHEME)?, &edge.span.path).namespace;
        let message = format!(
            "tags cite `{namespace}`, but no root in `external_specs` holds it, so the index records them as dangling"
        );
        Some(SpecFinding::of_file(&config.path, "unmounted-namespace", message))
    };
    edges.iter().filter(|edge| edge.is_unmounted).filter_map(warning).collect()
}

fn check_project(tree: &Tree, project: &SpecProject, findings: &mut SpecFindings) -> Result<()> {
    let indexes = tree.indexes(project);
    let is_scanned = project.config_file.is_some() || !indexes.is_empty();
    let scans = index::scan(tree, project, &|_| is_scanned)?;
    for warning in SpecIndex::build(tree, project, &scans, &|_| true)?.warnings {
        let place = Place { path: project.root.join(&warning.file)?, line: warning.line.max(1), column: 1 };
        let finding = SpecFinding::at(place, warning.code, warning.message);
        match warning.code {
            // The edges say these more exactly: they see revisions and packages that the index does not.
            "dangling-edge" | "pin-into-unmarked-unit" | "pin-ahead-of-unit" => {}
            _ if tree.is_generated(&finding.path) => {}
            "duplicate-anchor" | "pair-collision" => findings.faults.push(finding),
            _ => findings.warnings.push(finding),
        }
    }
    for (symbol, span) in orphans(project, &scans).into_iter().filter(|_| project.config_file.is_some()) {
        let message = format!("`{symbol}` is public and has no tag");
        findings.faults.push(SpecFinding::at(tree.snapshot.place(&span), "orphan", message));
    }
    for file in indexes {
        let (saved, fresh) = (tree.snapshot.text(&file)?, index::render(tree, project, &file, &scans)?);
        if saved.as_str() != fresh {
            let message = "the index is stale; `regraft spec index` rebuilds it";
            findings.faults.push(SpecFinding::of_difference(&file, &saved, &fresh, "stale-index", message));
            findings.warnings.extend(unbumped(project, &saved)?);
        }
    }
    Ok(())
}

/// The public items that have no edge and no disposition.
pub(crate) fn orphans<'a>(project: &SpecProject, scans: &'a [(ScannedSource, Scan)]) -> Vec<(&'a str, Span)> {
    let scoped = scans.iter().filter(|(source, scan)| source.is_go() && scan.has_scope);
    let scoped: BTreeSet<RelPath> = scoped.map(|(source, _)| source.file.parent()).collect();
    let needy = scans.iter().filter(|(it, _)| it.needs_tags && !(it.is_go() && scoped.contains(&it.file.parent())));
    let exports = needy.flat_map(|(source, scan)| scan.exports.iter().map(|export| (&source.file, export)));
    let is_known = |symbol: &str| project.config.dispositioned.iter().any(|known| known.symbol == symbol);
    // The tag of a module may stand on its declaration, in the parent's file.
    let tagged: BTreeSet<&str> = scans.iter().flat_map(|(_, scan)| &scan.tags).map(|tag| tag.symbol.as_str()).collect();
    let has_tagged_module = |symbol: &str| symbol.rsplit_once("::").is_some_and(|(module, _)| tagged.contains(module));
    let orphans = exports.filter(|(file, it)| {
        !(it.covered || is_known(&it.symbol) || file.extension() == "rs" && has_tagged_module(&it.symbol))
    });
    orphans.map(|(file, export)| (export.symbol.as_str(), Span::new(file, export.offset..export.offset))).collect()
}

/// The marked units whose text differs from what the `saved` index recorded, under the same revision.
fn unbumped(project: &SpecProject, saved: &str) -> Result<Vec<SpecFinding>> {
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
            findings.push(SpecFinding::at(
                place,
                "unbumped-hash",
                format!("`{id}` changed but is still at r{revision}"),
            ));
        }
    }
    Ok(findings)
}
