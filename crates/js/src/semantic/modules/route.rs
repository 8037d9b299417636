//! Values that syntax alone shows to be a module, or something taken from one by name.

use oxc_ast::{
    AstKind,
    ast::{CallExpression, Expression, Statement, TSModuleReference, TSType, TSTypeQueryExprName},
};
use oxc_semantic::{NodeId, SymbolId};
use regraft_model::lists;

use crate::{
    knowledge::{JsBehaviour, packages::INTEROP_HELPERS},
    syntax::{
        Parsed,
        tree::{argument, callee_name, dotted, key_of, member_of, string_of},
    },
};

/// Variables that name each other in a ring would otherwise be followed for ever.
const DEPTH: u8 = 24;

/// `require("./a").b.c` is the specifier `./a` and the names `b`, `c`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Route {
    /// `None` for the file's own exports.
    pub specifier: Option<String>,
    pub names: Vec<String>,
}

impl Route {
    pub fn module(specifier: &str) -> Self {
        Self { specifier: Some(specifier.into()), names: Vec::new() }
    }

    pub fn then(mut self, name: &str) -> Self {
        self.names.push(name.into());
        self
    }

    pub fn is_own_exports(&self) -> bool {
        *self == Self::default()
    }
}

impl<'a> Parsed<'a> {
    pub fn route(&self, expression: &Expression<'a>) -> Option<Route> {
        self.route_at(self.node_of(expression))
    }

    /// The route of an expression, of a name in a type, or of the value that a pattern takes apart.
    pub fn route_at(&self, node: NodeId) -> Option<Route> {
        Tracer::new(self).node(node)
    }

    pub fn symbol_route(&self, symbol: SymbolId) -> Option<Route> {
        Tracer::new(self).symbol(symbol)
    }

    /// The symbol in `export = name`, if it is a namespace: its members are then the file's exports.
    pub fn exported_namespace(&self) -> Option<SymbolId> {
        let symbol = self.program.body.iter().find_map(|statement| match statement {
            Statement::TSExportAssignment(export) => self.symbol_of(export.expression.get_identifier_reference()?),
            _ => None,
        })?;
        let mut declarations = self.scoping().symbol_declarations(symbol);
        declarations.any(|node| matches!(self.kind(node), AstKind::TSNamespaceDeclaration(_))).then_some(symbol)
    }

    /// Whether the value of `node` is assigned to `module.exports`.
    pub fn becomes_exports(&self, node: NodeId) -> bool {
        let user = self.user(node);
        match user.kind() {
            AstKind::AssignmentExpression(assignment) => {
                let target = assignment.left.as_member_expression();
                target.is_some_and(|target| target.is_specific_member_access("module", "exports"))
                    || self.becomes_exports(user.id())
            }
            AstKind::CallExpression(call) => match dotted(&call.callee)[..] {
                ["Object", "freeze"] => self.becomes_exports(user.id()),
                ["Object", "assign"] => {
                    let onto = argument(call, 0).map(dotted).unwrap_or_default();
                    matches!(onto[..], ["exports"] | ["module", "exports"]) || self.becomes_exports(user.id())
                }
                _ => false,
            },
            _ => false,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Tracer<'p, 'a> {
    pub parsed: &'p Parsed<'a>,
    depth: u8,
}

impl<'p, 'a> Tracer<'p, 'a> {
    pub(super) fn new(parsed: &'p Parsed<'a>) -> Self {
        Self { parsed, depth: DEPTH }
    }

    pub(super) fn deeper(self) -> Option<Self> {
        Some(Self { depth: self.depth.checked_sub(1)?, ..self })
    }

    fn expression(self, expression: &Expression<'a>) -> Option<Route> {
        self.node(self.parsed.node_of(expression))
    }

    pub(super) fn node(self, node: NodeId) -> Option<Route> {
        let next = self.deeper()?;
        match self.parsed.kind(node) {
            AstKind::IdentifierReference(name) => match self.parsed.symbol_of(name) {
                Some(symbol) => next.symbol(symbol),
                None => (name.name == "exports").then(Route::default),
            },
            AstKind::ThisExpression(_) => next.this(node),
            AstKind::ImportExpression(import) => Some(Route::module(string_of(&import.source)?.0)),
            AstKind::AwaitExpression(wait) => next.expression(&wait.argument),
            AstKind::ChainExpression(chain) => next.node(chain.expression.node_id()),
            AstKind::CallExpression(call) => next.call(call),
            AstKind::AssignmentExpression(assignment) if self.parsed.becomes_exports(assignment.right.node_id()) => {
                Some(Route::default())
            }
            AstKind::TSQualifiedName(name) => Some(next.node(name.left.node_id())?.then(&name.right.name)),
            AstKind::JSXMemberExpression(name) => Some(next.node(name.object.node_id())?.then(&name.property.name)),
            AstKind::ObjectPattern(_) | AstKind::ObjectAssignmentTarget(_) | AstKind::BindingIdentifier(_) => {
                next.bound(node)
            }
            kind => match member_of(kind)? {
                (receiver, "exports", _) if receiver.is_specific_id("module") => Some(Route::default()),
                (receiver, name, _) => Some(next.expression(receiver)?.then(name)),
            },
        }
    }

    fn call(self, call: &CallExpression<'a>) -> Option<Route> {
        if let Some((specifier, _)) = self.loaded_by(call) {
            return Some(Route::module(specifier));
        }
        if let Some(module) = argument(call, 0).and_then(|given| self.expression(given)) {
            let is_helper = lists(INTEROP_HELPERS, callee_name(call));
            return (is_helper || self.calls(call, JsBehaviour::PassesOn)).then_some(module);
        }
        if let Some((specifier, _)) = argument(call, 0).and_then(string_of) {
            let maker = self.parsed.source_of_value(self.parsed.node_of(&call.callee)).as_call_expression()?;
            return self.calls(maker, JsBehaviour::MakesLoader).then(|| Route::module(specifier));
        }
        // vitest hands a mock's factory a function that loads the original.
        let loader = self.parsed.symbol_of(call.callee.get_identifier_reference()?)?;
        let factory = self.first_parameter_of(self.parsed.scoping().symbol_declaration(loader))?;
        Some(Route::module(self.mocked_by(factory)?.0))
    }

    /// The call that is given the function whose first parameter is `node`.
    fn first_parameter_of(self, node: NodeId) -> Option<&'a CallExpression<'a>> {
        let list = self.parsed.parent(node);
        if list.kind().as_formal_parameters()?.items.first()?.node_id() != node {
            return None;
        }
        self.parsed.user(self.parsed.parent(list.id()).id()).kind().as_call_expression()
    }

    fn this(self, node: NodeId) -> Option<Route> {
        let function = self.parsed.this_scope(node)?;
        let holder = self.parsed.user(function.id());
        let is_export = match holder.kind() {
            AstKind::ObjectProperty(_) => self.parsed.becomes_exports(self.parsed.parent(holder.id()).id()),
            AstKind::AssignmentExpression(assignment) => {
                let target = assignment.left.as_member_expression()?;
                // A capital marks a constructor, whose `this` is the new object.
                !target.static_property_name()?.starts_with(char::is_uppercase)
                    && self.expression(target.object())?.is_own_exports()
            }
            _ => false,
        };
        is_export.then(Route::default)
    }

    pub(super) fn symbol(self, symbol: SymbolId) -> Option<Route> {
        let (parsed, scoping) = (self.parsed, self.parsed.scoping());
        let declaration = scoping.symbol_declaration(symbol);
        let source = || Some(Route::module(&parsed.parent(declaration).kind().as_import_declaration()?.source.value));
        match parsed.kind(declaration) {
            AstKind::ImportSpecifier(import) => Some(source()?.then(&import.imported.name())),
            AstKind::ImportDefaultSpecifier(_) => Some(source()?.then("default")),
            AstKind::ImportNamespaceSpecifier(_) => source(),
            AstKind::TSImportEqualsDeclaration(import) => match &import.module_reference {
                TSModuleReference::ExternalModuleReference(module) => Some(Route::module(&module.expression.value)),
                name => self.node(name.node_id()),
            },
            _ if parsed.program.source_type.is_typescript_definition() => {
                (parsed.exported_namespace() == Some(symbol)).then(Route::default)
            }
            AstKind::VariableDeclarator(variable) if variable.init.is_none() || scoping.symbol_is_mutated(symbol) => {
                self.reassigned(symbol, variable.init.as_ref())
            }
            AstKind::VariableDeclarator(variable) => {
                let names = variable.id.get_binding_identifiers();
                self.node(names.iter().find(|name| name.symbol_id.get() == Some(symbol))?.node_id())
            }
            AstKind::FormalParameter(parameter) => {
                let names = parameter.pattern.get_binding_identifiers();
                self.node(names.iter().find(|name| name.symbol_id.get() == Some(symbol))?.node_id())
            }
            _ => None,
        }
    }

    /// A variable has a route if every value that it is given has that one, as when tests reload a module.
    fn reassigned(self, symbol: SymbolId, first: Option<&Expression<'a>>) -> Option<Route> {
        // Each write is followed, so the depth must fall quickly or the work would grow by powers.
        let next = Self { depth: self.depth / 3, ..self };
        let writes = self.parsed.scoping().get_resolved_references(symbol).filter(|reference| reference.is_write());
        let values = writes.map(|write| self.parsed.assigned_to(write.node_id())).chain(first.map(Some));
        let mut routes = values.map(|value| next.expression(value?));
        let route = routes.next()??;
        routes.all(|other| other.as_ref() == Some(&route)).then_some(route)
    }

    /// The route of the value that reaches a pattern or a declared name.
    fn bound(self, pattern: NodeId) -> Option<Route> {
        let parent = self.parsed.parent(pattern);
        match parent.kind() {
            AstKind::VariableDeclarator(variable) => self.expression(variable.init.as_ref()?),
            AstKind::AssignmentExpression(assignment) => self.expression(&assignment.right),
            AstKind::AssignmentPattern(_) => self.bound(parent.id()),
            AstKind::BindingProperty(property) => {
                Some(self.node(self.parsed.parent(parent.id()).id())?.then(key_of(&property.key)?.0))
            }
            AstKind::FormalParameter(parameter) => match parameter.type_annotation.as_ref() {
                Some(annotation) => type_route(&annotation.type_annotation),
                None => {
                    let callee = &self.first_parameter_of(parent.id())?.callee;
                    let (promise, "then", _) = member_of(self.parsed.kind(self.parsed.node_of(callee)))? else {
                        return None;
                    };
                    matches!(promise, Expression::ImportExpression(_)).then(|| self.expression(promise))?
                }
            },
            _ => None,
        }
    }
}

/// The route of `typeof import("./a")`.
fn type_route(annotation: &TSType) -> Option<Route> {
    let TSType::TSTypeQuery(query) = annotation else { return None };
    let TSTypeQueryExprName::TSImportType(import) = &query.expr_name else { return None };
    import.qualifier.is_none().then(|| Route::module(&import.source.value))
}
