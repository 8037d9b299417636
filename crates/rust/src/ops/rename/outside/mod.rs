//! Names that programs outside the project read: serialised fields and variants, command-line arguments, linker
//! symbols, and exports to other languages.

mod bindings;
mod clap;
mod serde;

use ra_ap_syntax::{AstNode, AstToken, SyntaxKind, SyntaxNode, SyntaxToken, ast};
use regraft_plan::{Basis, Draft, OutsideName, Result, Span};

use crate::{
    knowledge::{self, DeriveRole, traits},
    semantic::{Analysis, is_rust},
    syntax::{
        RustQualifiedName, Source, derives, has_attribute, name_of, next_token, paths::self_type, settings, unraw,
    },
};

/// Keeps the outside name of the definition at `span` where an attribute can, and else says that it changes.
pub(super) fn keep_outside_name(analysis: &Analysis, span: &Span, new: &str, draft: &mut Draft) -> Result<()> {
    let source = &*analysis.source(&span.path)?;
    let token =
        source.opened_token_at(span.start).filter(|it| it.parent().is_some_and(|it| it.kind() == SyntaxKind::NAME));
    let (old, new) = (&source.text[span.range()], unraw(new));
    let Some(item) = token.and_then(|token| token.parent_ancestors().nth(1)) else {
        if is_in_serialised_tokens(source, span) {
            draft.change_outside_name(OutsideName::new(span, "name that a macro may serialise", old).becoming(new));
        }
        return Ok(());
    };
    if let Some(kind) = bindings::export(&item) {
        draft.change_outside_name(OutsideName::new(span, kind, old));
        return Ok(());
    }
    let mut keeper = RustNameKeeper { source, item: &item, span, old, draft };
    match item.kind() {
        SyntaxKind::RECORD_FIELD | SyntaxKind::VARIANT => {
            keeper.serde(new);
            keeper.clap(new);
            keeper.unknown_derives(new);
        }
        SyntaxKind::STRUCT if has_key(&item, &["serde"], "tag") => keeper.serde(new),
        SyntaxKind::FN | SyntaxKind::STATIC => keeper.symbol(),
        _ => {}
    }
    keeper.shown_by_display(analysis, new)
}

/// Says that the outside name of the member at `span` goes with it, if it has one.
pub(crate) fn give_up_outside_name(analysis: &Analysis, span: &Span, draft: &mut Draft) -> Result<()> {
    let source = &*analysis.source(&span.path)?;
    let item = source.opened_token_at(span.start).and_then(|token| token.parent_ancestors().nth(1));
    if let Some(kind) = item.and_then(|item| bindings::member_export(&item).or_else(|| derived_name(&item))) {
        draft.change_outside_name(OutsideName::new(span, kind, &source.text[span.range()]));
    }
    Ok(())
}

/// The kind of outside name that a derive or a `repr` gives to a field or a variant, and that would be missed.
fn derived_name(item: &SyntaxNode) -> Option<String> {
    let is_member = matches!(item.kind(), SyntaxKind::RECORD_FIELD | SyntaxKind::VARIANT);
    let owner = item.ancestors().find(|node| is_member && ast::Adt::can_cast(node.kind()))?;
    if item.kind() == SyntaxKind::RECORD_FIELD && has_key(&owner, &["repr"], "C") {
        return Some("place in a C layout of".into());
    }
    // What reads data passes over a key that it does not know.
    let is_lenient = item.kind() == SyntaxKind::RECORD_FIELD && !has_key(&owner, &["serde"], "deny_unknown_fields");
    derives(&owner).into_iter().find_map(|(name, _)| match knowledge::derive(&name) {
        Some(DeriveRole::Private | DeriveRole::Debug) => None,
        Some(DeriveRole::Serde) if is_lenient && name.last() == "Deserialize" => None,
        Some(DeriveRole::Serde) => (!has_key(item, &["serde"], "skip")).then(|| "serialised name".into()),
        Some(DeriveRole::Arguments | DeriveRole::Values) => Some("command-line name".into()),
        None => Some(seen_by(name.last())),
    })
}

/// The kind of outside name that unknown derives may make.
fn seen_by(derives: &str) -> String {
    format!("name that `derive({derives})` may pass on")
}

fn is_in_serialised_tokens(source: &Source, span: &Span) -> bool {
    let around = source.opened_token_at(span.start).into_iter().flat_map(|token| token.parent_ancestors());
    let outermost = around.take_while(|node| node.kind() == SyntaxKind::TOKEN_TREE).last();
    outermost.is_some_and(|tree| {
        words_of(&tree)
            .filter(|word| word.starts_with(char::is_uppercase))
            .any(|word| knowledge::derive(&RustQualifiedName::at(&tree, &word)) == Some(DeriveRole::Serde))
    })
}

struct RustNameKeeper<'a, 'b> {
    source: &'a Source,
    item: &'a SyntaxNode,
    span: &'a Span,
    old: &'a str,
    draft: &'a mut Draft<'b>,
}

impl RustNameKeeper<'_, '_> {
    fn symbol(&mut self) {
        let has = |name: &str| has_attribute(self.item, name);
        let old = self.old;
        if self.item.parent().is_some_and(|list| list.kind() == SyntaxKind::EXTERN_ITEM_LIST) && !has("link_name") {
            self.add(&format!("#[link_name = {old:?}]"), "linked name");
        } else if let Some(word) = self.no_mangle().filter(|_| !has("export_name"))
            && self.keeps("exported name", "export_name")
        {
            let why = Some("the exported name stays".into());
            self.draft.replace_because(&word, format!("export_name = {old:?}"), Basis::Rule, why);
        }
    }

    /// Whether `means` is to be written, which keeps the outside name of this `kind`.
    fn keeps(&mut self, kind: &str, means: &str) -> bool {
        self.draft.keep_outside_name(OutsideName::new(self.span, kind, self.old), means)
    }

    fn no_mangle(&self) -> Option<Span> {
        let attributes = self.item.children().filter_map(ast::Attr::cast);
        let mut tokens =
            attributes.flat_map(|attr| attr.syntax().descendants_with_tokens()).filter_map(|it| it.into_token());
        tokens.find(|token| token.text() == "no_mangle").map(|token| self.source.token_span(&token))
    }

    /// The struct or enum that is the item, or holds it.
    fn owner(&self) -> Option<SyntaxNode> {
        self.item.ancestors().find(|node| ast::Adt::can_cast(node.kind()))
    }

    fn has_derive(&self, role: DeriveRole) -> bool {
        self.owner().iter().flat_map(derives).any(|(name, _)| knowledge::derive(&name) == Some(role))
    }

    /// What `Debug` prints is for programmers, unless `Display` passes it on to users.
    fn shown_by_display(&mut self, analysis: &Analysis, new: &str) -> Result<()> {
        let is_printed =
            matches!(self.item.kind(), SyntaxKind::RECORD_FIELD | SyntaxKind::VARIANT | SyntaxKind::STRUCT);
        let owner = self.owner().filter(|_| is_printed && self.has_derive(DeriveRole::Debug));
        let Some(owner) = owner.as_ref().and_then(name_of) else { return Ok(()) };
        let shows_debug = |block: &ast::Impl| {
            let (node, text) = (block.syntax(), block.to_string());
            self_type(node).as_ref() == Some(&owner)
                && block.trait_().is_some_and(|it| RustQualifiedName::at(node, &it.to_string()).can_be(traits::DISPLAY))
                && (text.contains("?}") || text.contains("Debug"))
        };
        for path in analysis.snapshot.containing_any(&[&owner], is_rust)? {
            let source = analysis.source(&path)?;
            if let Some(block) = source.opened().descendants().filter_map(ast::Impl::cast).find(shows_debug) {
                let kind = format!(
                    "text that the `Display` at {} prints",
                    analysis.snapshot.disk_place(&source.span(block.syntax()))
                );
                self.draft.change_outside_name(OutsideName::new(self.span, kind, self.old).becoming(new));
            }
        }
        Ok(())
    }

    /// A derive that has no row may make a column, a key or a text of the name.
    fn unknown_derives(&mut self, new: &str) {
        let unknown =
            self.owner().into_iter().flat_map(|it| derives(&it)).filter(|(name, _)| knowledge::derive(name).is_none());
        let others: Vec<String> = unknown.map(|(name, _)| name.last().to_owned()).collect();
        if !others.is_empty() {
            let kind = seen_by(&others.join(", "));
            self.draft.change_outside_name(OutsideName::new(self.span, kind, self.old).becoming(new));
        }
    }

    /// Puts `attribute` after the item's other attributes, on a line of its own if the item starts one.
    fn add(&mut self, attribute: &str, kind: &str) {
        if !self.keeps(kind, attribute) {
            return;
        }
        let mut parts = self.item.children_with_tokens();
        let Some(first) = parts.find(|part| !part.kind().is_trivia() && part.kind() != SyntaxKind::ATTR) else {
            return;
        };
        let start: usize = first.text_range().start().into();
        let indent = self.source.text[..start].rsplit(['\n', '\r']).next().filter(|indent| indent.trim().is_empty());
        let text = indent.map_or_else(|| format!("{attribute} "), |indent| format!("{attribute}\n{indent}"));
        let why = Some(format!("the {kind} stays"));
        self.draft.replace_because(&Span::new(&self.source.path, start..start), text, Basis::Rule, why);
    }
}

fn words_of(node: &SyntaxNode) -> impl Iterator<Item = String> + use<> {
    node.descendants_with_tokens().filter_map(|element| Some(element.into_token()?.text().to_owned()))
}

/// Whether one of the item's `attributes` has this key among its arguments.
fn has_key(item: &SyntaxNode, attributes: &[&str], key: &str) -> bool {
    settings(item, attributes).iter().any(|token| token.text() == key)
}

/// The string after `key =`, for the token `key`.
fn value_of(key: &SyntaxToken) -> Option<String> {
    let equals = next_token(key).filter(|it| it.text() == "=")?;
    Some(ast::String::cast(next_token(&equals)?)?.value().ok()?.into_owned())
}
