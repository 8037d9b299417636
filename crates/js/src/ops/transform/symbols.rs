//! Who can use a symbol: only the calls in this file, or also code that is out of sight.

use oxc_ast::{
    AstKind,
    ast::{CallExpression, Expression},
};
use oxc_semantic::{NodeId, SymbolId};
use oxc_span::GetSpan;

use super::JsFile;

impl<'a> JsFile<'_, 'a> {
    /// The calls of the function at `node`, if nothing else is done with it.
    pub fn only_calls(&self, node: NodeId) -> Option<Vec<&'a CallExpression<'a>>> {
        let call = |node: NodeId| match self.parsed.user(node).kind() {
            AstKind::CallExpression(call) if call.callee.span().contains_inclusive(self.span_of(node)) => {
                call.arguments.iter().all(|argument| !argument.is_spread()).then_some(call)
            }
            _ => None,
        };
        let is_nameless = self.parsed.kind(node).as_function().is_none_or(|function| function.id.is_none());
        if let Some(at_once) = call(node).filter(|_| is_nameless) {
            return Some(vec![at_once]);
        }
        let symbol = self.function_symbol(node).filter(|&symbol| !self.is_open(symbol) && !self.is_exported(symbol))?;
        let calls: Vec<_> =
            self.references(symbol).map(|reference| call(reference.node_id())).collect::<Option<_>>()?;
        (!calls.is_empty() && self.parsed.scoping().symbol_redeclarations(symbol).is_empty()).then_some(calls)
    }

    /// The one name by which the function at `node` is known.
    pub fn function_symbol(&self, node: NodeId) -> Option<SymbolId> {
        match (self.parsed.kind(node), self.parsed.user(node).kind()) {
            (AstKind::Function(function), _) if function.id.is_some() => {
                function.id.as_ref().filter(|_| function.is_declaration())?.symbol_id.get()
            }
            (_, AstKind::VariableDeclarator(variable)) => variable.id.get_binding_identifier()?.symbol_id.get(),
            _ => None,
        }
    }

    pub fn is_exported(&self, symbol: SymbolId) -> bool {
        let mut around = self.parsed.nodes().ancestor_kinds(self.parsed.scoping().symbol_declaration(symbol));
        let holder = around.find(|up| !matches!(up, AstKind::VariableDeclaration(_)));
        matches!(holder, Some(AstKind::ExportDeclaration(_) | AstKind::ExportDefaultDeclaration(_)))
    }

    /// Whether code that the scopes do not show may use or assign the symbol.
    pub fn is_open(&self, symbol: SymbolId) -> bool {
        let scoping = self.parsed.scoping();
        let scope = scoping.symbol_scope_id(symbol);
        let is_top = scope == scoping.root_scope_id();
        let flags = scoping.symbol_flags(symbol);
        // A constant cannot be assigned from outside, but a constant's function can be called from there.
        let is_fixed = flags.is_const_variable() && !self.parsed.constant(symbol).is_some_and(Expression::is_function);
        scoping.scope_flags(scope).contains_direct_eval()
            || self.has_with()
            || is_top
                && !is_fixed
                && (self.parsed.component.is_some()
                    || self.is_script() && self.shares_global(scoping.symbol_name(symbol)))
    }
}
