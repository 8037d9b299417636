//! Renaming, taking out and putting in a unit of an XML document.

use std::ops::Range;

use super::{
    dialect::{self, can_name_element},
    element::{self, XmlElement},
    projection::{Projection, list_marker},
    writer,
};
use crate::{
    format::{SpecSplice, UnitExcerpt},
    markdown,
    outline::{SpecAnchor, UnitShape},
};

pub fn rename(source: &str, anchor: &SpecAnchor, id: &str) -> Vec<SpecSplice> {
    let Ok(root) = dialect::read(source) else { return Vec::new() };
    let Some(element) = root.path_to(anchor.name.start).pop() else { return Vec::new() };
    let all = root.descendants();
    // An anchor that needed the generic form takes the document's usual one when it no longer does.
    let freed = !can_name_element(&anchor.id) && element.name != "title" && all.iter().any(|other| other.is_named());
    let mut splices = match (element.is_named(), can_name_element(id)) {
        (true, true) => retag(element, id, ""),
        (true, false) => {
            let generic = if element.is_fact() { "fact" } else { "section" };
            let flag = element.attribute("fact").map(|flag| (flag.range.clone(), String::new()));
            retag(element, generic, &format!(" id=\"{id}\"")).into_iter().chain(flag).collect()
        }
        (false, true) if freed => {
            let old = element.attribute("id").map(|old| (old.range.clone(), String::new()));
            retag(element, id, if element.is_fact() { " fact=\"true\"" } else { "" }).into_iter().chain(old).collect()
        }
        (false, _) => vec![(anchor.name.clone(), id.into())],
    };
    let bindings = all.iter().filter(|other| other.name == "fence").filter_map(|fence| fence.attribute("fact"));
    splices.extend(bindings.filter(|fact| fact.value == anchor.id).map(|fact| (fact.value_range.clone(), id.into())));
    splices
}

fn retag(element: &XmlElement, name: &str, attribute: &str) -> Vec<SpecSplice> {
    element.tag_names().zip([attribute, ""]).map(|(range, attribute)| (range, format!("{name}{attribute}"))).collect()
}

pub fn cut(source: &str, anchor: &SpecAnchor) -> Option<(UnitExcerpt, Range<usize>)> {
    let root = dialect::read(source).ok()?;
    let path = root.path_to(anchor.name.start);
    let mut projection = Projection::new(source);
    if let UnitShape::Section(level) = anchor.shape {
        let section = if level == 1 { &root } else { *path.last()? };
        projection.section(section, level);
        let range = if level == 1 { 0..source.len() } else { whole_lines(source, &section.range) };
        let xml = (level > 1).then(|| source[range.clone()].trim_end().into());
        return Some((UnitExcerpt { markdown: projection.text(), xml }, range));
    }
    let at = path.iter().rposition(|element| element.name == "spec" || element.is_section())?;
    let (owner, block, leaf) = (path[at], *path.get(at + 1)?, *path.get(at + 2)?);
    let next = owner.children.iter().find(|next| next.range.start >= block.range.end);
    let fence = next.filter(|next| next.range.end == anchor.range.end);
    match block.name {
        "list" | "facts" => projection.leaf(leaf, list_marker(block), fence),
        _ => projection.block(block, fence),
    }
    let mut markdown = projection.text();
    if let Some(fence) = fence {
        // What stays of a longer list would lie between the fact and its fence.
        (block.children.len() == 1).then_some(())?;
        let mut bound = Projection::new(source);
        bound.block(fence, None);
        markdown += &format!("\n\n{}", bound.text());
    }
    let gone = if block.children.len() == 1 { block } else { leaf };
    let range = gone.range.start..fence.unwrap_or(gone).range.end;
    Some((UnitExcerpt { markdown, xml: None }, whole_lines(source, &range)))
}

pub fn paste(source: &str, parent: Option<&SpecAnchor>, excerpt: &UnitExcerpt) -> Option<SpecSplice> {
    let root = dialect::read(source).ok()?;
    let mut path = parent.map_or_else(|| vec![&root], |parent| root.path_to(parent.name.start));
    path.retain(|element| element.name != "title");
    let (owner, depth) = (*path.last()?, path.len());
    let usual = "  ".repeat(depth);
    let indent = owner.children.first().and_then(|child| indent_at(source, child.range.start)).unwrap_or(&usual);
    let text = match &excerpt.xml {
        Some(section) => reindented(section, indent)?,
        None => writer::fragment(&excerpt.markdown, depth),
    };
    if owner.is_self_closing() {
        let indent = indent_at(source, owner.range.start).unwrap_or("");
        return Some((owner.range.end - 2..owner.range.end, format!(">\n{text}{indent}</{}>", owner.name)));
    }
    let is_section = markdown::lines(&excerpt.markdown).first()?.level().is_some();
    let subsection = owner.children.iter().find(|child| child.is_section() && !is_section);
    let at = subsection.map_or(owner.inside.end, |section| section.range.start);
    Some(match indent_at(source, at) {
        Some(indent) => (at - indent.len()..at - indent.len(), text),
        None => (at..at, format!("\n{text}")),
    })
}

/// `section` with each line that starts with a tag moved to `indent`. Text keeps its own indentation, which counts.
fn reindented(section: &str, indent: &str) -> Option<String> {
    let root = element::parse(section).ok()?;
    let old = &section[..root.range.start];
    let texts: Vec<_> = root.descendants().into_iter().filter(|element| !element.text.trim().is_empty()).collect();
    let line = |line: &markdown::Line| match line.text.strip_prefix(old) {
        Some(rest)
            if !rest.is_empty()
                && !texts.iter().any(|text| (text.inside.start..=text.inside.end).contains(&line.start)) =>
        {
            format!("{indent}{rest}\n")
        }
        _ => format!("{}\n", line.text),
    };
    Some(markdown::lines(section).iter().map(line).collect())
}

/// The blanks before `offset`, if nothing else precedes it on its line.
fn indent_at(source: &str, offset: usize) -> Option<&str> {
    let before = source[..offset].trim_end_matches([' ', '\t']);
    before.ends_with('\n').then(|| &source[before.len()..offset])
}

/// `range`, with its indentation and line end if it has its lines to itself.
fn whole_lines(source: &str, range: &Range<usize>) -> Range<usize> {
    let after = source[range.end..].trim_start_matches([' ', '\t', '\r']).strip_prefix('\n');
    match (indent_at(source, range.start), after) {
        (Some(indent), Some(after)) => range.start - indent.len()..source.len() - after.len(),
        _ => range.clone(),
    }
}
