//! Tokens in JSDoc: types, parameter names and links.

use std::sync::LazyLock;

use oxc_ast::AstKind;
use oxc_semantic::{AstNode, NodeId, SymbolId};
use oxc_span::{GetSpan, SPAN};
use oxc_syntax::identifier::is_identifier_part;
use regex::Regex;
use regraft_model::Role;
use regraft_plan::{RelPath, Result, Span, pattern};

use super::{
    read::JsTokenReader,
    token::{JsToken, Key},
};
use crate::{
    semantic::modules::Route,
    syntax::{component::closing_brace, is_typed},
};

pub(crate) const JSDOC: &str = "JSDoc";

static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\s*{]@"));
// Each of these is matched against the comment from its last tag up to the site.
static PARAMETER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"@(?:param|arg|argument|template|typeParam)\s+(?:\{(?s:.*)\}\s*)?\[?(?:\.\.\.)?(?:[\w$]+,\s*)*$")
});
static LINK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:\{@link(?:code|plain)?|@(?:see|extends|augments|implements|memberof|throws|this|jsx|jsxFrag))\s+(?:[\w$]+[.#])*$",
    )
});
static PROPERTY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"@(?:(?:property|prop)\s+(?:\{(?s:.*)\}\s*)?\[?|param\s+(?:\{(?s:.*)\}\s*)?\[?[\w$\[\]]+\.)(?:[\w$]+\.)*$")
});
static TYPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[\s*]@\w+\s*(\{(?s:.*))$"));
static QUALIFIER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:import\(\s*["']([^"']+)["']\s*\)\.)?((?:[\w$]+[.#])*)$"#));
static TYPEDEF: LazyLock<Regex> = LazyLock::new(|| pattern(r"@(?:typedef|callback)\s"));
static IMPORTED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"@import\s*\{([^}]*)\}\s*from\s*["']([^"']+)["']"#));

impl<'a> JsTokenReader<'_, 'a> {
    pub fn comment(&mut self, token: &mut JsToken) -> Result<()> {
        let Some(comment) = self.parsed.semantic.get_comment_at(token.span.start as u32) else { return Ok(()) };
        let source = self.parsed.program.source_text;
        let before = &source[comment.span.start as usize..token.span.start];
        if !before.starts_with("/**") {
            return Ok(());
        }
        let before = &before[TAG.find_iter(before).last().map_or(before.len(), |tag| tag.start())..];
        let (after, end) = (source[token.span.end..].trim_start(), comment.span.end);
        let in_type = TYPE.captures(before).is_some_and(|found| closing_brace(&found[1][1..]).is_none());
        if typedef_name(before.get(1..).unwrap_or_default()) == Some("") {
            (token.value, token.role) = (Some(Key::Binding(token.span.clone())), Role::Definition);
        } else if PROPERTY.is_match(before) || in_type && (after.starts_with(':') || after.starts_with("?:")) {
            if PROPERTY.is_match(before) && TYPEDEF.is_match(self.parsed.source(comment.span)) {
                token.role = Role::Definition;
            }
            self.take_from(token, None, NodeId::ROOT)?;
        } else if PARAMETER.is_match(before) && !in_type {
            token.value = self.in_documented(end).map(|symbol| self.symbol_key(symbol));
        } else if LINK.is_match(before) || in_type && !before.ends_with(['"', '\'']) {
            self.documented_name(token, before, end)?;
        }
        if token.keys().next().is_some() {
            token.rule = Some(JSDOC);
        }
        Ok(())
    }

    fn documented_name(&mut self, token: &mut JsToken, before: &str, end: u32) -> Result<()> {
        let Some(found) = QUALIFIER.captures(before) else { return Ok(()) };
        let mut names = found[2].split(['.', '#']).filter(|name| !name.is_empty()).peekable();
        let scope = self.documented(end).map_or(self.parsed.scoping().root_scope_id(), AstNode::scope_id);
        let find = |name: &str| self.parsed.scoping().find_binding(scope, name.into());
        let start = match found.get(1) {
            Some(specifier) => Some(Route::module(specifier.as_str())),
            None if names.peek().is_some() => {
                names.next().and_then(find).and_then(|symbol| self.parsed.symbol_route(symbol))
            }
            None => {
                token.value = self.in_documented(end).or_else(|| find(self.name)).map(|symbol| self.symbol_key(symbol));
                if token.value.is_none() {
                    token.value = self.typedef_in(self.parsed.path)?;
                }
                if token.value.is_some() {
                    return Ok(());
                }
                return self.take_from(token, self.imported_in_jsdoc().as_ref(), NodeId::ROOT);
            }
        };
        self.take_from(token, start.map(|start| names.fold(start, Route::then)).as_ref(), NodeId::ROOT)
    }

    /// The type of this name that a `@typedef` or `@callback` of `path` declares, and so exports.
    pub fn typedef_in(&self, path: &RelPath) -> Result<Option<Key>> {
        let Some(text) = self.project.snapshot.try_text(path)?.filter(|_| !is_typed(path)) else { return Ok(None) };
        let mut rests = TYPEDEF.find_iter(&text).filter_map(|tag| typedef_name(&text[tag.start()..]));
        let found =
            rests.find(|rest| rest.strip_prefix(self.name).is_some_and(|rest| !rest.starts_with(is_identifier_part)));
        let start = found.map(|rest| text.len() - rest.len());
        Ok(start.map(|start| Key::Binding(Span::new(path, start..start + self.name.len()))))
    }

    /// The module that an `@import` of this file takes the name from.
    fn imported_in_jsdoc(&self) -> Option<Route> {
        let mut imports = IMPORTED.captures_iter(self.parsed.program.source_text);
        let takes_name = |list: &str| {
            list.split(',').any(|item| item.split_whitespace().find(|word| *word != "*") == Some(self.name))
        };
        imports.find(|import| takes_name(&import[1])).map(|import| Route::module(&import[2]))
    }

    /// The node that a comment ending at `end` stands before.
    fn documented(&self, end: u32) -> Option<&AstNode<'a>> {
        // Nodes are numbered in the order in which they start.
        let nodes = self.parsed.nodes();
        let (mut low, mut high) = (1, self.parsed.script_nodes);
        while low < high {
            let middle = low.midpoint(high);
            if nodes.kind(NodeId::new(middle)).span().start < end { low = middle + 1 } else { high = middle }
        }
        (low < self.parsed.script_nodes).then(|| nodes.get_node(NodeId::new(low)))
    }

    /// The parameters and type parameters of the documented item: those of its first signature.
    fn signature(&self, end: u32) -> impl Iterator<Item = &AstNode<'a>> {
        let nodes = self.parsed.nodes();
        let (first, item) =
            self.documented(end).map_or((nodes.len(), SPAN), |item| (item.id().index(), item.kind().span()));
        let from_item = (first..nodes.len()).map(|index| nodes.get_node(NodeId::new(index)));
        let inside = from_item.take_while(move |node| item.contains_inclusive(node.kind().span()));
        inside.take_while(|node| {
            !matches!(node.kind(), AstKind::FunctionBody(_) | AstKind::ClassBody(_) | AstKind::TSInterfaceBody(_))
        })
    }

    fn in_documented(&self, end: u32) -> Option<SymbolId> {
        let is_parameter = |node: NodeId| {
            self.parsed.nodes().ancestor_kinds(node).take(3).any(|up| {
                matches!(
                    up,
                    AstKind::FormalParameter(_) | AstKind::FormalParameterRest(_) | AstKind::TSTypeParameter(_)
                )
            })
        };
        let mut names = self.signature(end).filter_map(|node| node.kind().as_binding_identifier());
        names.find(|binding| binding.name == self.name && is_parameter(binding.node_id()))?.symbol_id.get()
    }
}

/// If `text` starts with a tag that declares a type, the rest of it from that type's name.
fn typedef_name(text: &str) -> Option<&str> {
    let rest = text[TYPEDEF.find(text).filter(|tag| tag.start() == 0)?.end()..].trim_start();
    let end = match rest.strip_prefix('{') {
        Some(inside) => closing_brace(inside)? + 2,
        None => 0,
    };
    Some(rest[end..].trim_start_matches(|c: char| c.is_whitespace() || c == '*'))
}
