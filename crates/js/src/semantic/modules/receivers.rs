//! How a CommonJS module reaches its own exports.

use oxc_ast::AstKind;
use oxc_semantic::NodeId;

use super::ModuleTable;
use crate::syntax::{Parsed, tree::dotted};

impl ModuleTable {
    /// Whether the node is `exports`, `module.exports`, or the `this` of a function that is called as an export.
    pub fn is_exports_object(&self, parsed: &Parsed, node: NodeId) -> bool {
        match parsed.kind(node) {
            AstKind::IdentifierReference(name) => name.name == "exports" && parsed.symbol_of(name).is_none(),
            AstKind::StaticMemberExpression(it) => it.property.name == "exports" && dotted(&it.object) == ["module"],
            AstKind::ThisExpression(_) if self.is_commonjs => {
                parsed.route_at(node).is_some_and(|route| route.is_own_exports())
                    || parsed.this_scope(node).is_some_and(|scope| self.lists_function(parsed, scope.id()))
            }
            _ => false,
        }
    }

    /// Whether the function is exported by name. A capital marks a constructor, whose `this` is the new object.
    fn lists_function(&self, parsed: &Parsed, function: NodeId) -> bool {
        let named = self.exports.iter().filter(|export| export.name != "default");
        let mut locals = named.filter_map(|export| export.local.as_ref());
        locals.any(|(name, token)| !name.starts_with(char::is_uppercase) && parsed.value_at(token) == Some(function))
    }
}
