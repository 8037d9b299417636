//! The classes of a CSS module, by tree-sitter's grammar of CSS, which reads most of Sass and Less too.

use std::ops::Range;

use regraft_model::{Definition, Kind};
use regraft_plan::{RelPath, Span};
use tree_sitter::{Node, Parser};

pub(crate) fn is_stylesheet(path: &RelPath) -> bool {
    matches!(path.extension(), "css" | "less" | "pcss" | "sass" | "scss" | "styl")
}

/// Whether scripts import its classes as members.
pub(crate) fn is_css_module(path: &RelPath) -> bool {
    is_stylesheet(path) && path.stem().ends_with(".module")
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ClassUse {
    Selector,
    /// In `composes: name`.
    Composed,
    /// Under `:global`, where it keeps its name and is no member.
    Global,
}

pub(crate) fn classes(text: &str) -> Vec<(Range<usize>, ClassUse)> {
    let mut parser = Parser::new();
    let Some(tree) =
        parser.set_language(&tree_sitter_css::LANGUAGE.into()).ok().and_then(|()| parser.parse(text, None))
    else {
        return Vec::new();
    };
    let source = |node: &Node| text.get(node.byte_range()).unwrap_or_default();
    let (mut waiting, mut found) = (vec![(tree.root_node(), false)], Vec::new());
    while let Some((node, is_global)) = waiting.pop() {
        let children: Vec<Node> = node.named_children(&mut node.walk()).collect();
        let first = children.first().map_or("", source);
        match node.kind() {
            "class_selector" => {
                let names = children.iter().filter(|it| it.kind() == "class_name").map(Node::byte_range);
                found.extend(names.map(|name| (name, if is_global { ClassUse::Global } else { ClassUse::Selector })));
            }
            "declaration" if first == "composes" && children.iter().all(|it| source(it) != "from") => {
                found.extend(children[1..].iter().map(|name| (name.byte_range(), ClassUse::Composed)));
            }
            _ => {}
        }
        for child in &children {
            let before = &text[node.start_byte()..child.start_byte()];
            // `:global(.a)`, and all that follows a bare `:global` in its selector or its block.
            let is_argument = child.kind() == "arguments" && before.ends_with(":global");
            let is_after =
                matches!(node.kind(), "descendant_selector" | "rule_set") && before.trim_end().ends_with(":global");
            waiting.push((*child, is_global || is_argument || is_after));
        }
    }
    found.sort_by_key(|(range, _)| range.start);
    found
}

pub(crate) fn class_definitions(path: &RelPath, text: &str) -> Vec<Definition> {
    let selectors = classes(text).into_iter().filter(|(_, role)| *role == ClassUse::Selector);
    let definition = |(range, _): (Range<usize>, _)| {
        let span = Span::new(path, range.clone());
        Definition { names: vec![text[range].into()], kind: Kind::Field, extent: span.clone(), span }
    };
    selectors.map(definition).collect()
}
