//! The items and entries that go when a name is deleted.

use ra_ap_syntax::{
    AstNode, SyntaxKind, SyntaxNode,
    ast::{self, HasName},
};
use regraft_model::{
    lists,
    signature::{Holder, WhenEmpty},
};
use regraft_plan::Span;

use crate::{
    knowledge::{self, AttributeRole, DERIVES_THAT_MAKE_NO_VALUE},
    semantic::{Oracle, RustEvaluator, is_rust},
    syntax::{Excerpt, Source, attribute_names, comments, derives, extent, has_attribute, range},
};

pub(super) fn of(evaluator: &RustEvaluator, source: &Source, site: &Span) -> Option<Vec<Holder>> {
    let name = source.opened_token_at(site.start)?.parent()?;
    let comments = comments(source);
    let item =
        |node: &SyntaxNode| Holder { acts: is_registered(node), ..Holder::statement(extent(source, node, &comments)) };
    let entry = |node: &SyntaxNode, when_empty| {
        let siblings = node.parent()?.children().filter(|sibling| sibling.kind() == node.kind());
        Some(Holder::entry(range(node), siblings.map(|sibling| range(&sibling)).collect(), when_empty))
    };
    if let Some(import) = name.ancestors().find_map(ast::Use::cast) {
        let in_list =
            |tree: &SyntaxNode| tree.parent().is_some_and(|parent| parent.kind() == SyntaxKind::USE_TREE_LIST);
        let entries = name.ancestors().filter(in_list).filter_map(|tree| entry(&tree, WhenEmpty::Go));
        return Some(entries.chain([item(import.syntax())]).collect());
    }
    match (name.kind(), name.parent()?) {
        (SyntaxKind::NAME, owner) if matches!(owner.kind(), SyntaxKind::RECORD_FIELD | SyntaxKind::VARIANT) => {
            let acts = renumbers(evaluator.oracle, source, &owner) || is_made_with_effects(evaluator, source, &owner);
            Some(vec![Holder { acts, ..entry(&owner, WhenEmpty::Stay)? }])
        }
        (SyntaxKind::NAME, owner) if ast::Item::can_cast(owner.kind()) => {
            let Some(block) = owner.ancestors().nth(2).and_then(ast::Impl::cast).filter(|it| it.trait_().is_none())
            else {
                return Some(vec![item(&owner)]);
            };
            let siblings = owner.parent()?.children().map(|sibling| item(&sibling).range).collect();
            Some(vec![Holder { siblings, when_empty: WhenEmpty::Go, ..item(&owner) }, item(block.syntax())])
        }
        (SyntaxKind::NAME, owner) if owner.kind() == SyntaxKind::IDENT_PAT => {
            let statement = owner.parent().and_then(ast::LetStmt::cast)?;
            let effects = statement.initializer().map(|it| evaluator.effects(&source.span(it.syntax())));
            Some(vec![Holder {
                acts: effects.is_some_and(|it| it.acts() || it.hands_over),
                ..item(statement.syntax())
            }])
        }
        (SyntaxKind::NAME_REF, _) => implemented(&name).map(|block| vec![item(block.syntax())]),
        _ => None,
    }
}

/// The `impl` block that `name` is the type or the trait of.
fn implemented(name: &SyntaxNode) -> Option<ast::Impl> {
    let own = name.ancestors().find(|node| node.kind() == SyntaxKind::PATH_TYPE)?;
    let outer = own.ancestors().skip(1).find(|node| node.kind() != SyntaxKind::REF_TYPE)?;
    ast::Impl::cast(outer)
}

/// Whether an attribute may tell the linker or other code about the item, as `#[used]` and a route's do.
fn is_registered(item: &SyntaxNode) -> bool {
    attribute_names(item).any(|name| matches!(knowledge::attribute(&name), None | Some(AttributeRole::Binds { .. })))
}

/// Whether a derive may make a value for this field, which no code spells, and that value does more than hold data.
fn is_made_with_effects(evaluator: &RustEvaluator, source: &Source, field: &SyntaxNode) -> bool {
    let owner = field.ancestors().find(|it| field.kind() == SyntaxKind::RECORD_FIELD && ast::Adt::can_cast(it.kind()));
    owner.iter().flat_map(derives).any(|(name, _)| !lists(DERIVES_THAT_MAKE_NO_VALUE, name.last()))
        && Excerpt::around(source, &range(field)).is_none_or(|it| evaluator.field_acts(&it))
}

/// Whether the variants after this one would get other numbers, which a cast or a `repr` lets the program see.
fn renumbers(oracle: &Oracle, source: &Source, variant: &SyntaxNode) -> bool {
    let next = variant.next_sibling().and_then(ast::Variant::cast).filter(|it| it.eq_token().is_none());
    let Some(name) = next.and_then(|it| it.parent_enum().name()) else { return false };
    let (definition, word) = (source.name_span(name.syntax()), name.to_string());
    let files = oracle.analysis.snapshot.containing_any(&[&word], is_rust).unwrap_or_default();
    let operands = |code: Excerpt| {
        let casts = code.node.descendants().filter_map(|it| ast::CastExpr::cast(it)?.expr());
        casts.map(|it| code.span(it.syntax())).collect::<Vec<_>>()
    };
    let casts: Vec<Span> =
        files.iter().filter_map(|path| oracle.source(path)).flat_map(|it| operands(Excerpt::of(&it))).collect();
    name.syntax().parent().is_some_and(|it| has_attribute(&it, "repr"))
        || oracle
            .types(&casts)
            .iter()
            .flatten()
            .any(|it| it.parts.iter().any(|part| part.1.as_ref() == Some(&definition)))
}
