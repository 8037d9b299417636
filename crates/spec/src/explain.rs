//! `spec explain`: a unit with the edges into it, or a symbol with the units that it cites.

use std::collections::BTreeSet;

use regraft_plan::{Place, Result, Snapshot};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    address::{self, SCHEME},
    arguments::unknown,
    edge::Edge,
    format::Format,
    index,
    outline::SpecAnchor,
    project::SpecProject,
    shelf::Document,
    tree::Tree,
};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Explanation {
    pub units: Vec<UnitReport>,
    pub edges: Vec<EdgeReport>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct UnitReport {
    pub uri: String,
    pub site: Place,
    pub heading: String,
    pub kind: Option<String>,
    pub revision: Option<u32>,
    pub content_hash: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct EdgeReport {
    pub site: Place,
    /// The tagged item. A citation in a document has none.
    pub symbol: Option<String>,
    /// The tag's verb, or `cites`.
    pub verb: &'static str,
    pub uri: String,
    pub pin: Option<u32>,
    pub reason: Option<String>,
    /// `resolved`, `suspect`, `dangling`, or `unmounted` if the unit exists but the index cannot see it.
    pub state: &'static str,
}

pub fn explain(snapshot: &Snapshot, subject: &str) -> Result<Explanation> {
    let tree = Tree::require(snapshot)?;
    let is_document = subject.starts_with(SCHEME) || tree.parse_argument(subject, None).is_ok();
    let (units, edges) = if is_document { of_address(&tree, subject)? } else { of_symbol(&tree, subject)? };
    Ok(Explanation { units, edges: edges.into_iter().map(|edge| edge_report(&tree, edge)).collect() })
}

fn of_address(tree: &Tree, address: &str) -> Result<(Vec<UnitReport>, Vec<Edge>)> {
    let (document, anchor) = tree.look_up(address, None)?;
    let is_meant = |id: Option<&str>| anchor.is_none_or(|anchor| Some(anchor.id.as_str()) == id);
    let units = document.outline()?.anchors.iter().filter(|unit| is_meant(Some(&unit.id)));
    let mut edges = tree.edges_into(document)?;
    edges.retain(|edge| edge.reach.as_ref().is_some_and(|reach| is_meant(reach.anchor.as_deref())));
    Ok((units.map(|unit| unit_report(tree, document, unit)).collect(), edges))
}

fn of_symbol(tree: &Tree, symbol: &str) -> Result<(Vec<UnitReport>, Vec<Edge>)> {
    let edges = match tagged_edges(tree, symbol) {
        Ok(edges) => edges,
        Err(error) if error.code == "unknown-target" && is_untagged_item(tree, symbol)? => Vec::new(),
        Err(error) => return Err(error),
    };
    let mut units = Vec::new();
    for reach in edges.iter().filter_map(|edge| edge.reach.as_ref()) {
        let in_slot = || tree.slot_of(&reach.file)?.shelf(&tree.snapshot).at(&reach.file);
        let Some(document) = tree.document(&reach.file).or_else(in_slot) else { continue };
        let unit = document.outline()?.find(reach.anchor.as_deref().unwrap_or(""));
        let report = unit.map(|unit| unit_report(tree, document, unit)).filter(|report| !units.contains(report));
        units.extend(report);
    }
    Ok((units, edges))
}

/// The edges of the one tagged item that `symbol` names: in full, by the end of its path, or as `file::name`.
pub(crate) fn tagged_edges(tree: &Tree, symbol: &str) -> Result<Vec<Edge>> {
    let mut files = tree.sources_containing(&[SCHEME])?;
    files.retain(|file| Format::of(file).is_none());
    let mut edges = tree.edges(&files)?;
    edges.retain(|edge| edge.tag.is_some());
    let name = |edge: &Edge| edge.tag.as_ref().map(|tag| tag.symbol.clone()).unwrap_or_default();
    let fits = |edge: &&Edge| match symbol.strip_prefix(edge.span.path.as_str()) {
        Some(rest) if rest.starts_with("::") => name(edge).ends_with(rest),
        _ => ends_with_path(&name(edge), symbol),
    };
    let fitting: BTreeSet<String> = edges.iter().filter(fits).map(name).collect();
    let meant = match fitting.first() {
        _ if fitting.contains(symbol) => symbol,
        Some(only) if fitting.len() == 1 => only,
        Some(_) => {
            let hint = format!("name one of {}", Vec::from_iter(fitting).join(", "));
            return Err(regraft_plan::Error::invalid(
                "ambiguous-target",
                format!("`{symbol}` fits several items"),
                hint,
            ));
        }
        None => return Err(unknown(format!("no tagged item is called `{symbol}`"), symbol, edges.iter().map(name))),
    };
    // Each release of a package has the item. Unless a file is named, the newest is meant.
    let names_file = edges.iter().any(|edge| symbol.starts_with(&format!("{}::", edge.span.path)));
    edges.retain(|edge| name(edge) == meant && (!names_file || symbol.starts_with(edge.span.path.as_str())));
    let project = |edge: &Edge| tree.project_of(&edge.span.path);
    let holders: Vec<&SpecProject> = edges.iter().filter_map(project).collect();
    edges.retain(|edge| {
        let Some((project, package)) = project(edge).and_then(|it| Some((it, it.package()?))) else { return true };
        let newest = tree.versions(package).into_iter().find(|it| holders.iter().any(|holder| holder.root == it.root));
        newest.is_some_and(|newest| newest.root == project.root)
    });
    Ok(edges)
}

fn is_untagged_item(tree: &Tree, symbol: &str) -> Result<bool> {
    for project in tree.projects.iter().filter(|project| project.config_file.is_some()) {
        let scans = index::scan(tree, project, &|_| true)?;
        let mut names = scans.iter().flat_map(|(_, scan)| {
            scan.items.iter().map(|item| &item.symbol).chain(scan.exports.iter().map(|export| &export.symbol))
        });
        if names.any(|name| ends_with_path(name, symbol)) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn ends_with_path(name: &str, end: &str) -> bool {
    name.strip_suffix(end).is_some_and(|start| start.is_empty() || start.ends_with("::") || start.ends_with('/'))
}

fn unit_report(tree: &Tree, document: &Document, unit: &SpecAnchor) -> UnitReport {
    let installed = tree.slot_of(&document.file).and_then(|slot| Some(slot.package.as_ref()?.to_string()));
    let namespace = installed.or_else(|| Some(tree.owner(&document.file)?.config.namespace.clone()));
    UnitReport {
        uri: address::uri(&namespace.unwrap_or_default(), &document.doc_path, Some(&unit.id)),
        site: tree.place(document, unit),
        heading: unit.heading.clone(),
        kind: unit.kind_line.as_ref().map(|line| line.kind.clone()),
        revision: unit.revision(),
        content_hash: format!("sha256:{}", unit.hash),
    }
}

fn edge_report(tree: &Tree, edge: Edge) -> EdgeReport {
    let state = match (&edge.reach, edge.outdated_by()) {
        (None, _) => "dangling",
        (_, Some(_)) => "suspect",
        _ if edge.is_unmounted => "unmounted",
        _ => "resolved",
    };
    let (site, verb) = (tree.snapshot.place(&edge.span), edge.tag.as_ref().map_or("cites", |tag| tag.verb.name()));
    let (symbol, reason) = edge.tag.map_or((None, None), |tag| (Some(tag.symbol), tag.reason));
    EdgeReport { site, symbol, verb, uri: edge.written, pin: edge.pin, reason, state }
}
