//! The elements and attributes of a template, by tree-sitter's grammar of HTML.

use std::ops::Range;

use tree_sitter::{Node, Parser};

use super::{
    Dialect,
    holes::{Masked, mask},
};

pub(super) struct Markup {
    pub elements: Vec<Element>,
    /// Those that are in no tag.
    holes: Vec<Range<usize>>,
    /// What the grammar could not read.
    pub unread: Vec<Range<usize>>,
}

pub(super) struct Element {
    pub name: Range<usize>,
    /// The name in its end tag.
    pub closing_name: Option<Range<usize>>,
    pub attributes: Vec<Attribute>,
    pub start_tag: Range<usize>,
    /// What stands between its tags.
    pub content: Range<usize>,
    pub end: usize,
    /// The name of the element around it.
    pub parent: Option<Range<usize>>,
}

pub(super) struct Attribute {
    pub name: Range<usize>,
    /// Without its quotes.
    pub value: Option<Range<usize>>,
    pub is_quoted: bool,
    pub holes: Vec<Range<usize>>,
}

pub(super) enum ComponentEvent<'m> {
    Element(&'m Element),
    Hole(Range<usize>),
}

impl ComponentEvent<'_> {
    pub fn start(&self) -> usize {
        match self {
            Self::Element(element) => element.start_tag.start,
            Self::Hole(hole) => hole.start,
        }
    }
}

impl Element {
    pub fn attribute(&self, text: &str, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| text[attribute.name.clone()] == *name)
    }

    pub fn value<'t>(&self, text: &'t str, name: &str) -> Option<&'t str> {
        Some(&text[self.attribute(text, name)?.value.clone()?])
    }

    /// The extension of the language that a `<script>` is in, or `None` if it holds data.
    pub fn script_language(&self, text: &str) -> Option<&'static str> {
        match self.value(text, "lang").or(self.value(text, "type")).unwrap_or_default() {
            "ts" | "typescript" | "text/typescript" => Some("ts"),
            "tsx" => Some("tsx"),
            other if other.contains("json") => None,
            _ => Some("js"),
        }
    }
}

impl Markup {
    /// `text` starts at `offset` in its file, and all ranges are the file's.
    pub fn read(text: &str, offset: usize, dialect: Dialect) -> Self {
        let Masked { html, holes, unclosed } = mask(text, dialect);
        let unread = unclosed.map(|start| offset + start..offset + text.len()).into_iter().collect();
        let mut markup = Self { elements: Vec::new(), holes: Vec::new(), unread };
        let mut parser = Parser::new();
        match parser.set_language(&tree_sitter_html::LANGUAGE.into()).ok().and_then(|()| parser.parse(&html, None)) {
            Some(tree) => markup.add_elements(tree.root_node(), offset),
            None => markup.unread.push(offset..offset + text.len()),
        }
        holes.into_iter().for_each(|hole| markup.add_hole(offset + hole.start..offset + hole.end));
        markup
    }

    /// The elements and holes that start in `range`, in order.
    pub fn events(&self, range: Range<usize>) -> Vec<ComponentEvent<'_>> {
        let all = self
            .elements
            .iter()
            .map(ComponentEvent::Element)
            .chain(self.holes.iter().cloned().map(ComponentEvent::Hole));
        let mut events: Vec<ComponentEvent> = all.filter(|event| range.contains(&event.start())).collect();
        events.sort_by_key(ComponentEvent::start);
        events
    }

    /// The elements of this name that are in no other.
    pub fn blocks<'m>(&'m self, text: &'m str, name: &'m str) -> impl Iterator<Item = &'m Element> {
        self.elements.iter().filter(move |element| element.parent.is_none() && text[element.name.clone()] == *name)
    }

    fn add_elements(&mut self, root: Node, offset: usize) {
        let range = |node: Node| offset + node.start_byte()..offset + node.end_byte();
        let mut waiting = vec![(root, None)];
        while let Some((node, parent)) = waiting.pop() {
            let children = children(node);
            let is_markup = |child: &Node| child.kind().contains("tag") || child.kind().contains("attribute");
            if node.is_error() && children.iter().any(is_markup) {
                self.unread.push(range(node));
            }
            let tag = children.first().filter(|_| node.kind() == "element");
            let element = tag.and_then(|tag| element(node, *tag, parent.clone(), &range));
            let parent = element.as_ref().map(|element| element.name.clone()).or(parent);
            self.elements.extend(element);
            waiting.extend(children.into_iter().rev().map(|child| (child, parent.clone())));
        }
    }

    fn add_hole(&mut self, hole: Range<usize>) {
        let before = self.elements.partition_point(|element| element.start_tag.start <= hole.start);
        match self.elements[..before].last_mut().filter(|element| element.start_tag.contains(&hole.start)) {
            Some(element) => {
                let index = element.attributes.partition_point(|attribute| attribute.name.start <= hole.start);
                element.attributes[..index].last_mut().into_iter().for_each(|it| it.holes.push(hole.clone()));
            }
            None => self.holes.push(hole),
        }
    }
}

fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

fn element(
    whole: Node,
    tag: Node,
    parent: Option<Range<usize>>,
    range: &impl Fn(Node) -> Range<usize>,
) -> Option<Element> {
    let name_of = |tag: Node| tag.named_child(0).filter(|name| name.kind() == "tag_name").map(range);
    let end_tag = children(whole).pop().filter(|last| last.kind() == "end_tag");
    let attribute = |node: Node| {
        let value = node.named_child(1);
        let is_quoted = value.is_some_and(|value| value.kind() == "quoted_attribute_value");
        let unquoted = |it: Range<usize>| if is_quoted && it.len() >= 2 { it.start + 1..it.end - 1 } else { it };
        Some(Attribute {
            name: range(node.named_child(0)?),
            value: value.map(range).map(unquoted),
            is_quoted,
            holes: Vec::new(),
        })
    };
    Some(Element {
        name: name_of(tag)?,
        closing_name: end_tag.and_then(name_of),
        attributes: children(tag).into_iter().filter(|node| node.kind() == "attribute").filter_map(attribute).collect(),
        start_tag: range(tag),
        content: range(tag).end..end_tag.map_or(range(whole).end, |end_tag| range(end_tag).start),
        end: range(whole).end,
        parent,
    })
}
