//! The names by which another language reaches Rust's items.

use ra_ap_syntax::{AstNode, SyntaxKind as K, SyntaxNode, ast};

use super::has_key;
use crate::{
    knowledge::{self, AttributeRole, BINDING_ATTRIBUTES, BOUND_NAME_KEYS},
    syntax::attribute_names,
};

/// The kind of outside name that `item` has through an attribute on it or around it, such as "export of napi".
pub(super) fn export(item: &SyntaxNode) -> Option<String> {
    if BOUND_NAME_KEYS.iter().any(|key| has_key(item, BINDING_ATTRIBUTES, key)) {
        return None;
    }
    let binder = match item.parent().filter(|parent| parent.kind() == K::PARAM) {
        Some(parameter) => {
            let function = parameter.ancestors().nth(2)?;
            own_binder(&function).or_else(|| outer_binder(&function)).filter(|it| it.takes_keywords)
        }
        None => own_binder(item).or_else(|| outer_binder(item)),
    };
    Some(format!("export of {}", binder?.name))
}

/// The same for an item that has no such attribute of its own.
pub(super) fn member_export(item: &SyntaxNode) -> Option<String> {
    export(item).filter(|_| own_binder(item).is_none())
}

struct BindingAttribute {
    name: String,
    takes_keywords: bool,
}

fn own_binder(item: &SyntaxNode) -> Option<BindingAttribute> {
    attribute_names(item).find_map(|name| match knowledge::attribute(&name)? {
        AttributeRole::Binds { takes_keywords } => Some(BindingAttribute { name: name.last().into(), takes_keywords }),
        _ => None,
    })
}

/// That of the type or the block which lists `item`. A private field is offered only if an attribute asks for it.
fn outer_binder(item: &SyntaxNode) -> Option<BindingAttribute> {
    let outer = item.ancestors().nth(2)?;
    let is_listed = match item.parent()?.kind() {
        K::ASSOC_ITEM_LIST | K::EXTERN_ITEM_LIST | K::VARIANT_LIST => true,
        K::RECORD_FIELD_LIST => {
            item.children().any(|it| ast::Visibility::can_cast(it.kind()) || it.kind() == K::ATTR)
                || has_key(&outer, BINDING_ATTRIBUTES, "get_all")
        }
        _ => false,
    };
    own_binder(&outer).filter(|_| is_listed)
}
