//! Tags and citations alike as edges, each with the unit that it reaches.

use std::ops::Range;

use rayon::prelude::*;
use regraft_plan::{Fault, RelPath, Result, Span};

use crate::{
    address::{Address, SCHEME, last_segment},
    citation::{Citation, CitationForm, link_target},
    facts::is_fact_file,
    format::Format,
    outline::SpecAnchor,
    project::SpecProject,
    shelf::Document,
    tags::{self, Tag},
    tree::Tree,
};

#[derive(Clone, Debug)]
pub(crate) struct Edge {
    /// The address or the link's destination.
    pub span: Span,
    pub written: String,
    /// `None` for a citation.
    pub tag: Option<Tag>,
    pub pin: Option<u32>,
    pub pin_digits: Vec<Range<usize>>,
    /// `None` if it dangles.
    pub reach: Option<EdgeReach>,
    /// A tag whose unit exists, but not under a root that its project's index reads.
    pub is_unmounted: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct EdgeReach {
    pub file: RelPath,
    pub anchor: Option<String>,
    pub revision: Option<u32>,
    /// A link reaches a heading by its words, and no anchor.
    pub by_slug: bool,
}

impl Edge {
    /// The revision of its unit, if the pin is below that.
    pub fn outdated_by(&self) -> Option<u32> {
        self.reach.as_ref()?.revision.filter(|&current| self.pin.is_some_and(|pin| pin < current))
    }

    pub fn is_faulty(&self) -> bool {
        self.reach.is_none() || self.outdated_by().is_some()
    }

    pub fn source(&self) -> String {
        match self.tag.as_ref().map(|tag| tag.symbol.trim_start_matches("::")) {
            None => "the citation".into(),
            // A file that no index scans has no module path.
            Some("") => "the tag".into(),
            Some(symbol) => format!("the tag of `{symbol}`"),
        }
    }

    pub fn fault(&self, tree: &Tree) -> Fault {
        let (source, written) = (self.source(), &self.written);
        let (code, message) = match self.outdated_by().zip(self.pin) {
            Some((current, pin)) => ("suspect", format!("{source} pins r{pin} of {written}, which is at r{current}")),
            None if self.is_unmounted => {
                let cause = "which no root in its `specmap.toml` holds under that namespace";
                ("unmounted-edge", format!("{source} points at {written}, {cause}"))
            }
            None => ("dangling-edge", format!("{source} points at {written}, which does not exist")),
        };
        Fault { place: tree.snapshot.place(&self.span), code: code.into(), message }
    }
}

impl Tree {
    /// The edges of `files`, in order.
    pub(crate) fn edges(&self, files: &[RelPath]) -> Result<Vec<Edge>> {
        let each: Result<Vec<_>> = files.par_iter().map(|file| self.edges_of(file)).collect();
        Ok(each?.into_iter().flatten().collect())
    }

    /// The files of the projects that may hold edges.
    pub(crate) fn citing_files(&self) -> Result<Vec<RelPath>> {
        self.sources_containing(&[SCHEME, "](", "]: ", "href="])
    }

    /// The edges that reach `document`.
    pub(crate) fn edges_into(&self, document: &Document) -> Result<Vec<Edge>> {
        let mut files = self.sources_containing(&[last_segment(&document.doc_path)])?;
        if let Err(at) = files.binary_search(&document.file) {
            files.insert(at, document.file.clone());
        }
        let mut edges = self.edges(&files)?;
        edges.retain(|edge| edge.reach.as_ref().is_some_and(|reach| reach.file == document.file));
        Ok(edges)
    }

    fn edges_of(&self, file: &RelPath) -> Result<Vec<Edge>> {
        let Some(text) = self.snapshot.try_text(file)?.filter(|_| !self.is_generated(file)) else {
            return Ok(Vec::new());
        };
        if Format::of(file).is_some() || is_fact_file(file) {
            return self.citations(file, &text);
        }
        if !text.contains(SCHEME) {
            return Ok(Vec::new());
        }
        let mut edges = Vec::new();
        if let Some((project, source)) = self.scanner(file) {
            for tag in source.scan(&self.snapshot)?.tags {
                let mounted = self.tagged(project, &tag.uri)?;
                let found = if mounted.is_some() { mounted } else { self.unmounted(project, &tag.uri, file)? };
                let reach = found.map(|(document, unit)| {
                    let file = self.source_document(document).file.clone();
                    EdgeReach { file, anchor: Some(unit.id.clone()), revision: unit.revision(), by_slug: false }
                });
                edges.push(Edge { is_unmounted: mounted.is_none() && found.is_some(), ..tag_edge(file, tag, reach) });
            }
            return Ok(edges);
        }
        // No index has these tags, so they resolve as a document's citations do.
        for tag in tags::scan_file(file, &text).tags {
            let Some(address) = Address::whole(&tag.uri) else { continue };
            let locator = self.locator(&tag.uri[address.locator.clone()], file);
            if self.knows(locator.namespace, file) {
                let anchors: Vec<&str> = address.anchors.into_iter().map(|anchor| &tag.uri[anchor]).collect();
                let reach =
                    reach(self.resolve(locator, anchors.last().copied(), file), &anchors)?.filter(|it| !it.by_slug);
                edges.push(tag_edge(file, tag, reach));
            }
        }
        Ok(edges)
    }

    /// The unit that a tag of `project` would reach if its namespace had an external root.
    fn unmounted(&self, project: &SpecProject, uri: &str, file: &RelPath) -> Result<Option<(&Document, &SpecAnchor)>> {
        let Some(address) = Address::whole(uri).filter(|it| it.pin.is_none() && it.anchors.len() == 1) else {
            return Ok(None);
        };
        let (locator, anchor) = (self.locator(&uri[address.locator], file), &uri[address.anchors[0].clone()]);
        let has_root = locator.namespace == project.config.namespace
            || project.external(locator.namespace).iter().any(|shelf| !shelf.documents.is_empty());
        let document = self.resolve(locator, Some(anchor), file).filter(|it| it.doc_path == locator.doc_path);
        let Some(document) = document.filter(|_| !has_root && locator.version.is_none()) else { return Ok(None) };
        Ok(document.outline()?.find(anchor).filter(|unit| unit.is_unit()).map(|unit| (document, unit)))
    }

    fn citations(&self, file: &RelPath, text: &str) -> Result<Vec<Edge>> {
        let (mut edges, mut fences) = (Vec::new(), None);
        for citation in Citation::all(text, file).into_iter().filter(|citation| self.is_edge(citation, text, file)) {
            if fences.is_none() {
                fences = Some(self.fences(file)?);
            }
            if fences.iter().flatten().any(|fence| fence.contains(&citation.range.start)) {
                continue;
            }
            let anchors: Vec<&str> = citation.anchors.iter().map(|anchor| &text[anchor.clone()]).collect();
            let is_link = matches!(citation.form, CitationForm::Link { .. });
            let (pin, written) = (citation.pin().cloned(), &text[citation.range.clone()]);
            edges.push(Edge {
                span: Span::new(file, citation.range.clone()),
                written: written.split_once("~r").map_or(written, |(unpinned, _)| unpinned).into(),
                tag: None,
                pin: pin.as_ref().map(|(pin, _)| *pin),
                pin_digits: pin.into_iter().map(|(_, digits)| digits).collect(),
                reach: reach(self.cited(&citation, text, file), &anchors)?.filter(|it| is_link || !it.by_slug),
                is_unmounted: false,
            });
        }
        Ok(edges)
    }

    /// Whether `citation` claims that a spec document or unit exists. Examples and other links claim nothing.
    fn is_edge(&self, citation: &Citation, text: &str, file: &RelPath) -> bool {
        let before = &text[..citation.range.start];
        match &citation.form {
            CitationForm::Address(address) => {
                let locator = self.locator(&text[address.locator.clone()], file);
                let is_cut_short = locator.doc_path.is_empty()
                    || locator.doc_path.ends_with('/')
                    || address.anchors.is_empty() && self.names_folder(locator, file);
                // Nothing is known of a package that is required but not installed.
                let is_absent = || {
                    let mut packages = self.around(file).flat_map(|project| self.closure(project).keys());
                    packages.any(|package| package.as_str() == locator.namespace)
                };
                let is_foreign = locator.namespace.contains('.') && !locator.namespace.contains('*');
                !is_cut_short
                    && (self.knows(locator.namespace, file) || is_foreign && !before.ends_with('`') && !is_absent())
            }
            CitationForm::Link { path } => {
                let target = link_target(&text[path.clone()], file).filter(|target| Format::of(target).is_some());
                !citation.is_in_code_span(text)
                    && target.is_some_and(|target| !self.is_generated(&target) && self.owner(&target).is_some())
            }
            CitationForm::Local | CitationForm::Dispute | CitationForm::Mention => false,
        }
    }
}

fn tag_edge(file: &RelPath, tag: Tag, reach: Option<EdgeReach>) -> Edge {
    let (span, written) = (Span::new(file, tag.uri_range.clone()), tag.uri.clone());
    let (pin, pin_digits) = (tag.pin, tag.pins.iter().map(|pin| pin.digits.clone()).collect());
    Edge { span, written, tag: Some(tag), pin, pin_digits, reach, is_unmounted: false }
}

fn reach(document: Option<&Document>, anchors: &[&str]) -> Result<Option<EdgeReach>> {
    let Some(document) = document else { return Ok(None) };
    let (file, anchor) = (document.file.clone(), anchors.last().map(|&anchor| anchor.to_owned()));
    let Some(last) = anchors.last() else {
        return Ok(Some(EdgeReach { file, anchor, revision: None, by_slug: false }));
    };
    let outline = document.outline()?;
    let revision = outline.find(last).and_then(|unit| unit.revision());
    let by_slug = anchors.iter().any(|anchor| outline.find(anchor).is_none());
    Ok(anchors.iter().all(|anchor| outline.has_fragment(anchor)).then_some(EdgeReach {
        file,
        anchor,
        revision,
        by_slug,
    }))
}
