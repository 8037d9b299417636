//! An XML document as Markdown, which is what the hashes of its units cover.

use std::ops::Range;

use quick_xml::escape::escape;
use regraft_plan::Text;

use super::{
    dialect::{self, STATUS_DETAILS},
    element::{Misfit, XmlElement},
};
use crate::{
    address::is_id,
    markdown::task_box,
    outline::{KindLine, Section, SpecAnchor, SpecOutline, UnitShape, content_hash},
};

pub fn outline(source: &str) -> SpecOutline {
    let mut projection = Projection::new(source);
    match dialect::read(source) {
        Ok(root) => projection.section(&root, 1),
        Err(Misfit(offset, message)) => {
            projection.outline.malformed = true;
            projection.outline.flaw("xml-dialect", projection.source.position(offset).0, message);
        }
    }
    projection.outline.finish()
}

pub fn to_markdown(source: &str) -> Option<String> {
    let mut projection = Projection::new(source);
    projection.section(&dialect::read(source).ok()?, 1);
    Some(projection.text() + "\n")
}

pub struct Projection {
    source: Text,
    lines: Vec<String>,
    outline: SpecOutline,
}

impl Projection {
    pub fn new(source: &str) -> Self {
        Self { source: Text::new(source), lines: Vec::new(), outline: SpecOutline::default() }
    }

    pub fn text(&self) -> String {
        self.lines.join("\n").trim_end_matches('\n').into()
    }

    /// Adds a section or, at level 1, the root, whose heading is its `<title>`.
    pub fn section(&mut self, element: &XmlElement, level: usize) {
        let head = if level == 1 { element.children.iter().find(|child| child.name == "title") } else { Some(element) };
        let title = head.map_or("", |head| head.value("title").unwrap_or(&head.text).trim());
        let first = self.lines.len();
        if let Some(head) = head {
            let anchor = head.id().map(|(id, _)| format!(" {{#{id}}}")).unwrap_or_default();
            self.lines.extend([format!("{} {title}{anchor}", "#".repeat(level)), String::new()]);
        }
        for (at, child) in element.children.iter().enumerate() {
            match child.name {
                "title" => {}
                _ if child.is_section() => self.section(child, level + 1),
                _ => self.block(child, element.children.get(at + 1)),
            }
        }
        let Some(head) = head else { return };
        let (line, is_leaf) = (self.line(head), !element.children.iter().any(XmlElement::is_section));
        let (lines, anchored) = (self.lines.len() - first, head.id().is_some());
        self.outline.sections.push(Section { title: title.into(), line, lines, anchored, is_leaf });
        if let Some(mut anchor) = self.anchor(head, UnitShape::Section(level), title, first) {
            let lead = element.children.iter().find(|child| child.name != "title").filter(|child| child.name == "p");
            anchor.kind_line = lead.and_then(|lead| {
                let line = self.line(lead);
                self.outline.kind_line(&self.source[lead.inside.clone()], lead.inside.start, line)
            });
            anchor.kind_line = anchor.kind_line.or_else(|| {
                let block = element.children.iter().find(|child| !["title", "status"].contains(&child.name))?;
                let block = Some(block).filter(|block| ["p", "quote", "list", "facts"].contains(&block.name))?;
                self.unindexed_kind_line(std::iter::successors(Some(block), |outer| outer.children.first()).last()?)
            });
            self.outline.anchors.push(SpecAnchor { range: element.range.clone(), ..anchor });
        }
    }

    /// Adds a block. `next` is the element after it, which may be a fence that binds one of its facts.
    pub fn block(&mut self, element: &XmlElement, next: Option<&XmlElement>) {
        let bound = next.filter(|next| next.name == "fence");
        match element.name {
            "status" => self.lines.push(status_element(element.attributes.iter().map(|a| (a.name, a.value.as_str())))),
            "p" => self.leaf(element, "", bound),
            "quote" => self.leaf(element, "> ", bound),
            "table" => self.table(element),
            "fence" => self.fence(element),
            _ => element.children.iter().for_each(|item| self.leaf(item, list_marker(element), bound)),
        }
        self.lines.push(String::new());
    }

    pub fn leaf(&mut self, leaf: &XmlElement, marker: &str, fence: Option<&XmlElement>) {
        let fact = leaf.children.first().unwrap_or(leaf);
        let fence = fence.filter(|fence| fact.id().is_some_and(|(id, _)| fence.value("fact") == Some(id)));
        let (first, quoted) = (self.lines.len(), leaf.name == "quote");
        for (at, line) in inline(fact, fence.is_some()).split('\n').enumerate() {
            self.lines.push(if at == 0 || quoted { format!("{marker}{line}") } else { line.into() });
        }
        let shape = if quoted || fence.is_some() { UnitShape::Marker } else { UnitShape::Fact };
        let end = fence.map_or(fact.range.end, |fence| fence.range.end);
        self.fact(fact, shape, first, fact.range.start..end);
    }

    fn fact(&mut self, fact: &XmlElement, shape: UnitShape, first: usize, range: Range<usize>) {
        let Some((id, _)) = fact.id() else { return };
        let line = self.lines.get(first).and_then(|line| line.split_once(&format!(":{id}")));
        let heading = line.map_or("", |(_, rest)| rest.trim()).to_owned();
        let anchor = self.anchor(fact, shape, &heading, first);
        let kind_line = self.unindexed_kind_line(fact);
        self.outline.anchors.extend(anchor.map(|anchor| SpecAnchor { range, kind_line, ..anchor }));
    }

    fn unindexed_kind_line(&self, leaf: &XmlElement) -> Option<KindLine> {
        KindLine::unindexed(&self.source[leaf.inside.clone()], leaf.inside.start)
    }

    fn table(&mut self, table: &XmlElement) {
        for (at, row) in table.children.iter().enumerate() {
            if at == 1 {
                self.lines.push(format!("|{}", " --- |".repeat(table.children[0].children.len())));
            }
            let cells: Vec<&XmlElement> =
                row.children.iter().map(|cell| cell.children.first().unwrap_or(cell)).collect();
            let texts: Vec<String> = cells.iter().map(|cell| inline(cell, false)).collect();
            self.lines.push(format!("| {} |", texts.join(" | ")));
            for cell in cells {
                self.fact(cell, UnitShape::Marker, self.lines.len() - 1, cell.range.clone());
            }
        }
    }

    fn fence(&mut self, fence: &XmlElement) {
        let longest = fence.text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let mark = "`".repeat((longest + 1).max(3));
        self.lines.push(format!("{mark}{}", fence.value("lang").unwrap_or("")));
        self.lines.extend(fence.text.split('\n').filter(|_| !fence.text.is_empty()).map(String::from));
        self.lines.push(mark);
        self.outline.fences.push(fence.inside.clone());
    }

    /// The anchor of `element`, whose projection is the lines from `first` on.
    fn anchor(&mut self, element: &XmlElement, shape: UnitShape, heading: &str, first: usize) -> Option<SpecAnchor> {
        let ((id, name), line) = (element.id()?, self.line(element));
        if !is_id(id) {
            self.outline.flaw("invalid-anchor", line, format!("`{id}` is not a valid anchor"));
            return None;
        }
        let (range, hash) = (element.range.clone(), content_hash(self.lines[first..].iter().map(String::as_str)));
        Some(SpecAnchor { id: id.into(), shape, name, range, line, heading: heading.into(), kind_line: None, hash })
    }

    fn line(&self, element: &XmlElement) -> usize {
        self.source.position(element.inside.start).0
    }
}

/// What opens an item of `list`.
pub fn list_marker(list: &XmlElement) -> &'static str {
    if list.value("ordered") == Some("true") { "1. " } else { "- " }
}

fn inline(leaf: &XmlElement, binds: bool) -> String {
    let text = leaf.text.trim();
    if !leaf.is_fact() {
        return text.into();
    }
    let task = task_box(text);
    let marker = leaf.id().map(|(id, _)| format!("{}:{id}", if binds { "@fact/code" } else { "@fact" }));
    let status = leaf.value("status").map(|status| {
        let details: Vec<_> = STATUS_DETAILS.into_iter().filter_map(|name| Some((name, leaf.value(name)?))).collect();
        match status.split_once('/') {
            Some((stage, state)) if !details.is_empty() => {
                status_element([("stage", stage), ("state", state)].into_iter().chain(details))
            }
            _ => format!("@status:{status}"),
        }
    });
    let parts =
        [task.trim_end(), marker.as_deref().unwrap_or(""), &text[task.len()..], status.as_deref().unwrap_or("")];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

fn status_element<'a>(attributes: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let attributes: String = attributes.map(|(name, value)| format!(" {name}=\"{}\"", escape(value))).collect();
    format!("<status{attributes}/>")
}
