//! What a name means outside the project, under whatever alias a file gives it.

use oxc_ast::{
    AstKind,
    ast::{CallExpression, Expression},
};
use oxc_semantic::{NodeId, SymbolId};
use oxc_span::Span;

use super::route::{Route, Tracer};
use crate::{
    knowledge::{GLOBAL, JsBehaviour, JsQualifiedName},
    syntax::{
        Parsed,
        tree::{argument, key_of, member_of, string_of},
    },
};

impl<'a> Parsed<'a> {
    /// `None` for what this file plainly defines itself.
    pub fn qualified_name(&self, value: &Expression<'a>) -> Option<JsQualifiedName> {
        self.qualified_name_at(self.node_of(value))
    }

    pub fn qualified_name_at(&self, node: NodeId) -> Option<JsQualifiedName> {
        Tracer::new(self).name(node)
    }

    /// Whether a library's row gives `value` this behaviour.
    pub fn behaves(&self, value: &Expression<'a>, behaviour: JsBehaviour) -> bool {
        self.qualified_name(value).is_some_and(|name| name.has(behaviour))
    }

    /// The name of the global that `value` is, with its members: `Object.freeze`.
    pub fn global_name(&self, value: &Expression<'a>) -> Option<String> {
        self.qualified_name(value).filter(|name| name.module == GLOBAL).map(|name| name.path)
    }

    /// The specifier of a call that returns a module: `require` and the test libraries' kin of it.
    pub fn loaded_by(&self, call: &CallExpression<'a>) -> Option<(&'a str, Span)> {
        Tracer::new(self).loaded_by(call)
    }

    /// The specifier of a call that replaces a module in tests.
    pub fn mocked_by(&self, call: &CallExpression<'a>) -> Option<(&'a str, Span)> {
        Tracer::new(self).mocked_by(call)
    }
}

impl<'a> Tracer<'_, 'a> {
    pub(super) fn calls(self, call: &CallExpression<'a>, behaviour: JsBehaviour) -> bool {
        self.name(self.parsed.node_of(&call.callee)).is_some_and(|name| name.has(behaviour))
    }

    /// `require` goes by its spelling, since a module's wrapper takes it as a parameter.
    pub(super) fn loaded_by(self, call: &CallExpression<'a>) -> Option<(&'a str, Span)> {
        let specifier = string_of(argument(call, 0)?)?;
        (call.callee.is_specific_id("require") || self.calls(call, JsBehaviour::LoadsModule)).then_some(specifier)
    }

    pub(super) fn mocked_by(self, call: &CallExpression<'a>) -> Option<(&'a str, Span)> {
        let specifier = match argument(call, 0)? {
            Expression::ImportExpression(import) => string_of(&import.source),
            specifier => string_of(specifier),
        };
        specifier.filter(|_| self.calls(call, JsBehaviour::MocksModule))
    }

    fn name(self, node: NodeId) -> Option<JsQualifiedName> {
        let Some(next) = self.deeper() else { return Some(of_unknown_value()) };
        let result_of = |callee: &Expression<'a>| {
            let callee = next.name(self.parsed.node_of(callee)).unwrap_or_else(of_unknown_value);
            Some(JsQualifiedName { path: format!("{}()", callee.path), ..callee })
        };
        match self.parsed.kind(node) {
            AstKind::IdentifierReference(name) => match self.parsed.symbol_of(name) {
                Some(symbol) => next.name_of_symbol(symbol),
                None => Some(global(&name.name)),
            },
            AstKind::ChainExpression(chain) => next.name(chain.expression.node_id()),
            AstKind::CallExpression(call) if call.callee.is_specific_id("require") => {
                Some(next.node(node).map_or_else(of_unknown_value, of_route))
            }
            AstKind::CallExpression(call) => result_of(&call.callee),
            AstKind::NewExpression(call) => result_of(&call.callee),
            AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) | AstKind::Class(_) => None,
            AstKind::ObjectExpression(object) if !object.properties.is_empty() => None,
            kind => match member_of(kind) {
                Some((object, name, _)) => Some(next.name(self.parsed.node_of(object))?.then(name)),
                None => Some(of_unknown_value()),
            },
        }
    }

    fn name_of_symbol(self, symbol: SymbolId) -> Option<JsQualifiedName> {
        let (parsed, scoping) = (self.parsed, self.parsed.scoping());
        if let Some(route) = self.symbol(symbol).filter(|route| route.specifier.is_some()) {
            return Some(of_route(route));
        }
        if scoping.symbol_flags(symbol).is_ambient() {
            return Some(global(scoping.symbol_name(symbol)));
        }
        match (parsed.constant(symbol), parsed.kind(scoping.symbol_declaration(symbol))) {
            (Some(value), _) => self.name(parsed.node_of(value)),
            (_, AstKind::Function(_) | AstKind::Class(_)) => None,
            _ => self.name_of_part(symbol).or_else(|| Some(of_unknown_value().then(scoping.symbol_name(symbol)))),
        }
    }

    /// The name of `freeze` after `const { freeze } = Object`.
    fn name_of_part(self, symbol: SymbolId) -> Option<JsQualifiedName> {
        let parsed = self.parsed;
        let variable = parsed.kind(parsed.scoping().symbol_declaration(symbol)).as_variable_declarator()?;
        let pattern = parsed.kind(variable.id.node_id()).as_object_pattern()?;
        let binds = |node: NodeId| parsed.kind(node).as_binding_identifier().and_then(|name| name.symbol_id.get());
        let property = pattern.properties.iter().find(|it| binds(it.value.node_id()) == Some(symbol))?;
        let whole = variable.init.as_ref().filter(|_| !parsed.scoping().symbol_is_mutated(symbol))?;
        Some(self.name(parsed.node_of(whole))?.then(key_of(&property.key)?.0))
    }
}

fn global(name: &str) -> JsQualifiedName {
    JsQualifiedName { module: GLOBAL.into(), path: name.into() }
}

fn of_unknown_value() -> JsQualifiedName {
    JsQualifiedName { module: String::new(), path: "?".into() }
}

/// Another file of the project may pass on a library's value, so its members are those of an unknown one.
fn of_route(route: Route) -> JsQualifiedName {
    match route.specifier.as_deref() {
        Some(specifier) if !specifier.starts_with('.') => JsQualifiedName::exported(specifier, &route.names),
        _ => JsQualifiedName { module: String::new(), path: route.names.last().cloned().unwrap_or_else(|| "?".into()) },
    }
}
