//! `specmap.json`, byte for byte in its recorded format.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use regraft_plan::{Error, RelPath, Result, Text, pattern};
use serde::Serialize;
use serde_json::Value;

use crate::{
    address,
    config::{CONFIG, Grain},
    index_rows,
    outline::Flaw,
    project::SpecProject,
    shelf::Document,
    tags::{self, Scan, ScannedSource, Tag, Verb},
    toml_file::unknown_schema,
    tree::Tree,
};

pub const INDEX: &str = "specmap.json";
/// The index that a package ships, addressed under its identity.
pub const PACKAGE_INDEX: &str = "package.specmap.json";
const SCHEMA: i64 = 3;
/// It lacks `end_line`, `fingerprint` and commands. A project that has it keeps it.
const OLD_SCHEMA: i64 = 2;

#[derive(Default, Serialize)]
pub(crate) struct SpecIndex {
    code_items: Vec<CodeItem>,
    edges: Vec<IndexEdge>,
    schema: i64,
    spec_units: Vec<IndexUnit>,
    suspects: Vec<Suspect>,
    pub warnings: Vec<Warning>,
}

#[derive(Serialize)]
struct CodeItem {
    crate_name: String,
    file: String,
    item_kind: &'static str,
    line: usize,
    symbol: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    end_line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fingerprint: Option<String>,
}

#[derive(Serialize)]
struct IndexEdge {
    file: String,
    from_symbol: String,
    line: usize,
    provenance: &'static str,
    uri: String,
    verb: Verb,
    #[serde(skip_serializing_if = "Option::is_none")]
    pinned_r: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

#[derive(Serialize)]
struct IndexUnit {
    anchor: String,
    content_hash: String,
    doc_path: String,
    file: String,
    heading: String,
    line: usize,
    uri: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    disputes: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    revision: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<&'static str>,
}

#[derive(Serialize)]
struct Suspect {
    current_r: u32,
    file: String,
    from_symbol: String,
    line: usize,
    pinned_r: u32,
    uri: String,
}

#[derive(Serialize)]
pub(crate) struct Warning {
    pub code: &'static str,
    pub file: String,
    pub line: usize,
    pub message: String,
}

/// Which files to read.
pub(crate) type Wanted<'a> = &'a (dyn Fn(&RelPath) -> bool + Sync);

/// What each file that `project` scans says.
pub(crate) fn scan(tree: &Tree, project: &SpecProject, wanted: Wanted) -> Result<Vec<(ScannedSource, Scan)>> {
    let scan = |source: ScannedSource| {
        tree.snapshot.monitor().check()?;
        source.scan(&tree.snapshot).map(|scan| (source, scan))
    };
    tags::sources(tree, project).into_par_iter().filter(|source| wanted(&source.file)).map(scan).collect()
}

/// The text that the index at `file` should have, in the schema, the words and the line ends that it has now.
pub(crate) fn render(
    tree: &Tree,
    project: &SpecProject,
    file: &RelPath,
    scans: &[(ScannedSource, Scan)],
) -> Result<String> {
    let saved = tree.snapshot.try_text(file)?.unwrap_or_else(|| Text::new("").into());
    let mut rows = SpecIndex::build(tree, project, scans, &|_| true)?.into_saved_form(project, file, &saved)?;
    index_rows::keep_wording(&mut rows, &serde_json::from_str(&saved).unwrap_or_default());
    Ok(saved.with_newlines(&pretty(&rows)?).into())
}

pub(crate) fn pretty(rows: &Value) -> Result<String> {
    serde_json::to_string_pretty(rows).map(|json| json + "\n").map_err(|cause| Error::bug(cause.to_string()))
}

impl SpecIndex {
    /// The index of `scans` and of the `wanted` documents.
    pub fn build(tree: &Tree, project: &SpecProject, scans: &[(ScannedSource, Scan)], wanted: Wanted) -> Result<Self> {
        let mut index = Self { schema: SCHEMA, ..Self::default() };
        index.add_documents(project, wanted)?;
        for (source, scan) in scans {
            let file = project.relative(&source.file);
            let siblings =
                scans.iter().filter(|(other, _)| other.crate_name == source.crate_name).map(|(_, scan)| scan);
            for item in scan.items.iter().cloned().chain(tags::command_items(&source.crate_name, scan, siblings)) {
                let tags::IndexItem { symbol, kind: item_kind, line, end_line, fingerprint } = item;
                let (crate_name, file) = (source.crate_name.clone(), file.into());
                index.code_items.push(CodeItem { crate_name, file, item_kind, line, symbol, end_line, fingerprint });
            }
            scan.flaws.iter().for_each(|flaw| index.warn(file, flaw.clone()));
            scan.tags.iter().try_for_each(|tag| index.add_edge(tree, project, file, tag))?;
        }
        index.sort();
        if let Some(limit) = project.config.connection_limit() {
            index.warn_of_overloads(limit);
        }
        index
            .warnings
            .sort_by(|a, b| (&a.file, a.line, a.code, &a.message).cmp(&(&b.file, b.line, b.code, &b.message)));
        Ok(index)
    }

    /// Its rows as the file `file`, whose text is `saved`, would hold them.
    pub fn into_saved_form(mut self, project: &SpecProject, file: &RelPath, saved: &Text) -> Result<Value> {
        if file.file_name() == PACKAGE_INDEX {
            self.readdress(&project.config.namespace, project.public_name());
        }
        let stated = pattern(r#"(?m)^(?:  |\{ ?)?"schema": ?([0-9]+)"#).captures(saved).and_then(|found| found.get(1));
        match stated.map(|digits| (digits.as_str().parse(), digits.range())) {
            None | Some((Ok(SCHEMA), _)) => {}
            Some((Ok(OLD_SCHEMA), _)) => self.downgrade(),
            Some((_, at)) => return Err(unknown_schema(file, saved, at, SCHEMA)),
        }
        serde_json::to_value(self).map_err(|cause| Error::bug(cause.to_string()))
    }

    fn add_documents(&mut self, project: &SpecProject, wanted: Wanted) -> Result<()> {
        let (mut matched, mut documents) = (BTreeSet::new(), Vec::new());
        for document in &project.shelf().documents {
            let exclusions = project.exclusions(&document.file);
            documents.extend((exclusions.is_empty() && wanted(&document.file)).then_some(document));
            matched.extend(exclusions);
        }
        for (_, glob) in project.config.spec_exclude.iter().enumerate().filter(|(at, _)| !matched.contains(at)) {
            let advice = "a stale exclusion protects nothing; remove it from specmap.toml";
            let message = format!("exclude pattern `{glob}` matched no spec file — {advice}");
            self.warn(CONFIG, Flaw { code: "stale-exclude", line: 0, message });
        }
        documents.par_iter().try_for_each(|document| document.outline().map(|_| ()))?;
        documents.into_iter().try_for_each(|document| self.add_document(project, document))
    }

    fn add_document(&mut self, project: &SpecProject, document: &Document) -> Result<()> {
        let (outline, file, config) = (document.outline()?, project.relative(&document.file), &project.config);
        if document.collides {
            let message = format!("{} is the same document; both are skipped", document.format.other().name(file));
            self.warn(file, Flaw { code: "pair-collision", line: 0, message });
            return Ok(());
        }
        outline.flaws.iter().for_each(|flaw| self.warn(file, flaw.clone()));
        let measured =
            outline.sections.iter().filter(|it| it.anchored && (it.is_leaf || config.section_grain == Grain::All));
        // The recorded indexes never call a section of a `root_spec_docs` document long.
        let is_extra = project.paths(&config.root_spec_docs).any(|extra| extra == document.file);
        for section in measured.filter(|_| !is_extra) {
            if let Some(limit) = config.section_limit().filter(|&limit| section.lines >= limit) {
                let advice = "long sections read poorly and churn often; split into smaller leaves";
                let message =
                    format!("section `{}` spans {} lines (threshold {limit}) — {advice}", section.title, section.lines);
                self.warn(file, Flaw { code: "long-section", line: section.line, message });
            }
        }
        self.spec_units.extend(outline.units().map(|unit| {
            let kind_line = unit.indexed_kind_line();
            IndexUnit {
                anchor: unit.id.clone(),
                content_hash: format!("sha256:{}", unit.hash),
                doc_path: document.doc_path.clone(),
                file: file.into(),
                heading: unit.heading.clone(),
                line: unit.line,
                uri: address::uri(&config.namespace, &document.doc_path, Some(&unit.id)),
                disputes: kind_line.and_then(|line| line.disputes.clone()),
                kind: kind_line.map(|line| line.kind.clone()),
                revision: kind_line.map(|line| line.revision),
                status: kind_line.and_then(|line| line.status),
            }
        }));
        Ok(())
    }

    fn add_edge(&mut self, tree: &Tree, project: &SpecProject, file: &str, tag: &Tag) -> Result<()> {
        let Tag { symbol, uri, line, .. } = tag.clone();
        let mut warn = |code, what: String| self.warn(file, Flaw { code, line, message: format!("`{symbol}` {what}") });
        match (tree.tagged(project, &uri)?.map(|(_, unit)| unit.indexed_kind_line().map(|line| line.revision)), tag.pin)
        {
            (None, _) => warn("dangling-edge", format!("{} `{uri}`, which is no unit", tag.verb.name())),
            (Some(None), Some(pin)) => {
                warn("pin-into-unmarked-unit", format!("pins r{pin} of `{uri}`, which has no revision"))
            }
            (Some(Some(current)), Some(pin)) if pin > current => {
                warn("pin-ahead-of-unit", format!("pins r{pin} of `{uri}`, which is at r{current}"));
            }
            (Some(Some(current_r)), Some(pinned_r)) if pinned_r < current_r => {
                let (file, from_symbol, uri) = (file.into(), symbol.clone(), uri.clone());
                self.suspects.push(Suspect { current_r, file, from_symbol, line, pinned_r, uri });
            }
            _ => {}
        }
        let (file, verb, pinned_r, reason) = (file.into(), tag.verb, tag.pin, tag.reason.clone());
        self.edges.push(IndexEdge {
            file,
            from_symbol: symbol,
            line,
            provenance: "authored",
            uri,
            verb,
            pinned_r,
            reason,
        });
        Ok(())
    }

    fn warn_of_overloads(&mut self, limit: usize) {
        let mut by_symbol: BTreeMap<&str, Vec<&IndexEdge>> = BTreeMap::new();
        self.edges.iter().for_each(|edge| by_symbol.entry(&edge.from_symbol).or_default().push(edge));
        for (symbol, edges) in by_symbol {
            let count = edges.iter().map(|edge| &edge.uri).collect::<BTreeSet<_>>().len();
            let first = edges.iter().map(|edge| (&edge.file, edge.line)).min();
            if let Some((file, line)) = first.filter(|_| count >= limit) {
                let message = format!("`{symbol}` connects to {count} units (threshold {limit})");
                self.warnings.push(Warning { code: "overloaded-item", file: file.clone(), line, message });
            }
        }
    }

    fn warn(&mut self, file: &str, Flaw { code, line, message }: Flaw) {
        self.warnings.push(Warning { code, file: file.into(), line, message });
    }

    fn sort(&mut self) {
        self.code_items.sort_by_cached_key(|it| (it.symbol.clone(), it.file.clone(), it.line));
        self.code_items.dedup_by(|a, b| (&a.symbol, &a.file, a.line) == (&b.symbol, &b.file, b.line));
        self.edges.sort_by_cached_key(|it| (it.from_symbol.clone(), it.verb, it.uri.clone(), it.file.clone(), it.line));
        self.spec_units.sort_by(|a, b| (&a.doc_path, a.line).cmp(&(&b.doc_path, b.line)));
        self.suspects.sort_by_cached_key(|it| (it.uri.clone(), it.from_symbol.clone(), it.file.clone(), it.line));
    }

    fn readdress(&mut self, from: &str, to: &str) {
        let (from, to) = (address::uri(from, "", None), address::uri(to, "", None));
        let units = self.spec_units.iter_mut().map(|unit| &mut unit.uri);
        let edges = self.edges.iter_mut().map(|edge| &mut edge.uri);
        let uris = units.chain(edges).chain(self.suspects.iter_mut().map(|suspect| &mut suspect.uri));
        uris.filter(|uri| uri.starts_with(&from)).for_each(|uri| uri.replace_range(..from.len(), &to));
        self.sort();
    }

    fn downgrade(&mut self) {
        self.schema = OLD_SCHEMA;
        self.code_items.retain(|item| item.item_kind != "command");
        self.code_items.iter_mut().for_each(|item| (item.end_line, item.fingerprint) = (None, None));
    }
}

impl Tree {
    /// The index files that `project` has.
    pub(crate) fn indexes(&self, project: &SpecProject) -> Vec<RelPath> {
        let names = [(INDEX, project.config_file.is_some()), (PACKAGE_INDEX, project.fqid().is_some())];
        let files = names.into_iter().filter(|(_, can)| *can).filter_map(|(name, _)| project.root.join(name).ok());
        files.filter(|file| self.snapshot.is_file(file)).collect()
    }

    /// The project whose index has the tags of `file`.
    pub(crate) fn scanner(&self, file: &RelPath) -> Option<(&SpecProject, ScannedSource)> {
        let mut configured = self.around(file).filter(|project| project.config_file.is_some());
        configured.find_map(|project| Some((project, ScannedSource::of(self, project, file)?)))
    }
}
