//! An item's attributes and derives, under the names that they have in their libraries.

use ra_ap_syntax::{
    AstNode, SyntaxKind, SyntaxNode, SyntaxToken, T,
    ast::{self, HasAttrs},
};

use super::{leaves, token_range};

/// A path with its first segment replaced by what the `use` items around it import under that name.
/// It serves where no engine can be asked: of attributes, which are gone once they are expanded.
#[derive(Clone, Debug)]
pub(crate) struct RustQualifiedName(Vec<String>);

impl RustQualifiedName {
    /// What the `written` path means at `node`.
    pub fn at(node: &SyntaxNode, written: &str) -> Self {
        let mut names: Vec<String> = written.split("::").map(|name| name.trim().to_owned()).collect();
        names.retain(|name| !name.is_empty());
        let imports = node.ancestors().flat_map(|list| list.children().filter_map(ast::Use::cast));
        let mut leaves = imports.flat_map(|item| leaves::of(&item, node));
        if let Some(leaf) = leaves.find(|leaf| leaf.name().is_some_and(|name| names.first() == Some(&name))) {
            names.splice(..1, leaf.names());
        }
        Self(names)
    }

    pub fn last(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }

    /// Whether it is the item with this public path, in which `*` stands for any library or any name.
    ///
    /// A name that a glob, `#[macro_use]` or the project's own re-export brings can be any library's. A library is
    /// also known under a longer name and through another, as in `serde_derive` and `rocket::serde`.
    pub fn can_be(&self, path: &str) -> bool {
        let way = &self.0[..self.0.len().saturating_sub(1)];
        let is_open = way.first().is_none_or(|first| matches!(first.as_str(), "crate" | "self" | "super"));
        match path.split_once("::") {
            None => way.is_empty() && self.last() == path,
            Some((tool, "*")) => way.first().is_some_and(|first| first == tool),
            Some((library, name)) => {
                self.last() == name && (is_open || library == "*" || way.iter().any(|it| it.starts_with(library)))
            }
        }
    }
}

/// An item's attributes, with those inside `cfg_attr`.
fn metas(item: &SyntaxNode) -> impl Iterator<Item = ast::Meta> + use<> {
    ast::AnyHasAttrs::cast(item.clone()).into_iter().flat_map(|it| it.attrs()).flat_map(|attr| attr.skip_cfg_attrs())
}

pub(crate) fn attribute_names(item: &SyntaxNode) -> impl Iterator<Item = RustQualifiedName> + use<> {
    metas(item).map(|meta| name_of_meta(&meta))
}

/// Its own name, or those inside it if it is a `cfg_attr`.
pub(crate) fn names_in(attribute: &ast::Attr) -> impl Iterator<Item = RustQualifiedName> + use<> {
    attribute.skip_cfg_attrs().into_iter().map(|meta| name_of_meta(&meta))
}

fn name_of_meta(meta: &ast::Meta) -> RustQualifiedName {
    let text = meta.to_string();
    let text = text.strip_prefix("unsafe(").unwrap_or(&text);
    RustQualifiedName::at(meta.syntax(), text.split(['(', ')', '=', '[', '{']).next().unwrap_or_default())
}

/// Whether the item has the attribute with this public path.
pub(crate) fn has_attribute(item: &SyntaxNode, path: &str) -> bool {
    attribute_names(item).any(|name| name.can_be(path))
}

/// The tokens directly among the arguments of the item's attributes with one of these `names`.
pub(crate) fn settings(item: &SyntaxNode, names: &[&str]) -> Vec<SyntaxToken> {
    let calls = metas(item).filter_map(|meta| meta.as_simple_call()).filter(|(name, _)| names.contains(&name.as_str()));
    calls.flat_map(|(_, tree)| tree.syntax().children_with_tokens()).filter_map(|it| it.into_token()).collect()
}

/// The derived traits, each with its offset.
pub(crate) fn derives(item: &SyntaxNode) -> Vec<(RustQualifiedName, usize)> {
    let tokens = settings(item, &["derive"]);
    let derive = |entry: &[SyntaxToken]| {
        let names: Vec<&SyntaxToken> = entry.iter().filter(|it| it.kind() == SyntaxKind::IDENT).collect();
        let written = names.iter().map(|name| name.text()).collect::<Vec<_>>().join("::");
        Some((RustQualifiedName::at(item, &written), token_range(names.last()?).start))
    };
    tokens.split(|token| matches!(token.kind(), T![,] | T![')'])).filter_map(derive).collect()
}
