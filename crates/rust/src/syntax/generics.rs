//! Generic parameters, and lists of them.

use ra_ap_syntax::ast::{self, HasName};

/// With the `'` of a lifetime.
pub(crate) fn generic_name(generic: &ast::GenericParam) -> String {
    let name = match generic {
        ast::GenericParam::LifetimeParam(it) => it.lifetime().map(|it| it.to_string()),
        ast::GenericParam::TypeParam(it) => it.name().map(|it| it.to_string()),
        ast::GenericParam::ConstParam(it) => it.name().map(|it| it.to_string()),
    };
    name.unwrap_or_default()
}

/// `<A, B>`, or nothing for no entries.
pub(crate) fn angled(entries: &[String]) -> String {
    if entries.is_empty() { String::new() } else { format!("<{}>", entries.join(", ")) }
}
