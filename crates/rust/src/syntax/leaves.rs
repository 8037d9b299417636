//! `use` items, flattened to one full path for each name that they bind.

use std::ops::Range;

use ra_ap_syntax::{
    AstNode, SyntaxNode,
    ast::{self, HasAttrs, HasName},
};

use super::range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Segment {
    pub name: String,
    pub range: Range<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct UseLeaf {
    /// Without a last `self`.
    pub segments: Vec<Segment>,
    pub alias: Option<String>,
    pub is_glob: bool,
    /// Its own part of the tree.
    pub range: Range<usize>,
    /// The whole `use` item.
    pub item: Range<usize>,
    pub visibility: String,
    pub attributes: Vec<String>,
    /// The block that it is confined to, unless it is its module's.
    pub block: Option<Range<usize>>,
}

impl UseLeaf {
    pub fn names(&self) -> Vec<String> {
        names(&self.segments)
    }

    /// The name that it binds. A trait that is imported `as _` gets one that no code can spell.
    pub fn name(&self) -> Option<String> {
        let last = &self.segments.last().filter(|_| !self.is_glob)?.name;
        Some(match self.alias.as_deref() {
            Some("_") => format!("{last} as _"),
            alias => alias.unwrap_or(last).into(),
        })
    }

    /// Its `cfg` attributes.
    pub fn conditions(&self) -> impl Iterator<Item = &String> {
        self.attributes.iter().filter(|it| it.starts_with("#[cfg("))
    }

    /// What follows the path.
    pub fn ending(&self) -> String {
        match &self.alias {
            _ if self.is_glob => "::*".into(),
            Some(alias) => format!(" as {alias}"),
            None => String::new(),
        }
    }

    /// How many of its segments it shares with the other leaves of its group.
    pub fn shared(&self) -> usize {
        self.segments.iter().take_while(|segment| segment.range.start < self.range.start).count()
    }
}

pub(crate) fn names(segments: &[Segment]) -> Vec<String> {
    segments.iter().map(|segment| segment.name.clone()).collect()
}

pub(crate) fn name_of(item: &SyntaxNode) -> Option<String> {
    Some(ast::AnyHasName::cast(item.clone())?.name()?.text().to_string())
}

/// Empty for a private item.
pub(crate) fn visibility_of(item: &SyntaxNode) -> String {
    item.children().find_map(ast::Visibility::cast).map(|it| it.to_string()).unwrap_or_default()
}

/// The leaves of the module whose items are the children of `list`, those in its blocks too.
pub(crate) fn within(list: &SyntaxNode) -> Vec<UseLeaf> {
    let is_own = |item: &ast::Use| {
        let mut around = item.syntax().ancestors().take_while(|node| node != list);
        !around.any(|node| ast::Module::can_cast(node.kind()) && node.parent().as_ref() == Some(list))
    };
    list.descendants().filter_map(ast::Use::cast).filter(is_own).flat_map(|item| of(&item, list)).collect()
}

pub(super) fn of(item: &ast::Use, list: &SyntaxNode) -> Vec<UseLeaf> {
    let trunk = UseLeaf {
        segments: Vec::new(),
        alias: None,
        is_glob: false,
        range: 0..0,
        item: range(item.syntax()),
        visibility: visibility_of(item.syntax()),
        attributes: item.attrs().map(|attribute| attribute.syntax().text().to_string()).collect(),
        block: item.syntax().parent().filter(|parent| parent != list).map(|parent| range(&parent)),
    };
    item.use_tree().map(|tree| flatten(&tree, trunk)).unwrap_or_default()
}

fn flatten(tree: &ast::UseTree, mut leaf: UseLeaf) -> Vec<UseLeaf> {
    for name in tree.path().iter().flat_map(ast::Path::segments).filter_map(|segment| segment.name_ref()) {
        if name.text() != "self" || leaf.segments.is_empty() {
            leaf.segments.push(Segment { name: name.text().to_string(), range: range(name.syntax()) });
        }
    }
    if let Some(list) = tree.use_tree_list() {
        return list.use_trees().flat_map(|inner| flatten(&inner, leaf.clone())).collect();
    }
    let alias = tree.rename().map(|rename| rename.name().map_or_else(|| "_".into(), |name| name.text().to_string()));
    vec![UseLeaf { alias, is_glob: tree.star_token().is_some(), range: range(tree.syntax()), ..leaf }]
}
