//! Uses that go through imports and exports.

use oxc_ast::AstKind;
use oxc_semantic::NodeId;
use oxc_span::Span;
use regraft_model::graph::{GraphReach, Relation};
use regraft_plan::Result;

use super::reader::{End, UseReader};
use crate::{
    semantic::{
        modules::{ImportKind, Route, reflection::looks_up},
        project::Reached,
    },
    syntax::{
        component::is_component,
        tree::{argument, dotted, member_of, string_of},
    },
};

impl UseReader<'_, '_> {
    fn end(&mut self, route: &Route) -> Result<End> {
        let key = (route.specifier.clone(), route.names.clone());
        if let Some(known) = self.ends.get(&key) {
            return Ok(known.clone());
        }
        let end = match (self.project.follow(self.parsed.path, route)?, route.names.split_last()) {
            (Reached::Module(path), _) => End::Module(path),
            (Reached::Item(token), _) => End::Item(token),
            (Reached::Library(_), _) => End::Library,
            (_, None) => End::Open(self.loader.unresolved(route.specifier.as_deref().unwrap_or_default())),
            (_, Some((name, before))) => match self.end(&Route { names: before.into(), ..route.clone() })? {
                End::Module(path) => End::Open(vec![GraphReach::Exports(path), GraphReach::Member(name.clone())]),
                other => End::Open(other.reaches()),
            },
        };
        self.ends.insert(key, end.clone());
        Ok(end)
    }

    pub(super) fn end_at(&mut self, node: NodeId) -> Result<Option<End>> {
        self.parsed.route_at(node).map(|route| self.end(&route)).transpose()
    }

    pub(super) fn imports(&mut self) -> Result<()> {
        let relation = if is_component(self.parsed.path) { Relation::Reference } else { Relation::Import };
        for import in self.module.imports.iter().filter(|import| import.kind != ImportKind::Named) {
            let module = Route::module(&import.specifier);
            if let End::Module(path) = self.end(&module)? {
                // The tables do not say which type `import("./a").B` takes.
                let relation = if import.kind == ImportKind::Type { Relation::Reference } else { Relation::Import };
                self.unit.add_use(import.span.range(), GraphReach::Exports(path), relation);
            }
            for (name, token) in &import.names {
                for reach in self.end(&module.clone().then(name))?.reaches() {
                    self.unit.add_use(token.range(), reach, relation);
                }
            }
        }
        Ok(())
    }

    pub(super) fn exports(&mut self) -> Result<()> {
        let module = self.module;
        let own = module.exports.iter().map(|export| export.local.as_ref().map_or(&export.span, |(_, token)| token));
        let globals = self.unit.items.iter().filter(|_| module.is_script).map(|item| &item.definition.span);
        self.unit.exports = own.chain(globals).cloned().map(GraphReach::Definition).collect();
        for route in module.stars.iter().chain(module.exports.iter().flat_map(|export| &export.route)) {
            let reaches = self.end(route)?.reaches();
            self.unit.exports.extend(reaches);
        }
        Ok(())
    }

    /// Records what `node` reaches if it has a route, and says whether it has.
    pub(super) fn routed(&mut self, node: NodeId, at: Span) -> Result<bool> {
        let Some(end) = self.end_at(node)? else { return Ok(false) };
        let is_followed = matches!(end, End::Module(_)) && self.is_followed(node)?;
        if !is_followed && self.parsed.assigned_to(node).is_none() {
            let relation = self.relation(node);
            if let (End::Module(_), Some(route)) = (&end, self.parsed.route_at(node)) {
                let value = self.project.origin(self.parsed.path, &route)?;
                self.add(at, value.map(GraphReach::Definition), relation);
            }
            self.add(at, end.reaches(), relation);
        }
        Ok(true)
    }

    /// Whether the module that `node` is goes only where routes follow it. Otherwise any of its exports may be used.
    fn is_followed(&mut self, node: NodeId) -> Result<bool> {
        let user = self.parsed.user(node);
        Ok(match user.kind() {
            AstKind::AwaitExpression(_) => self.is_followed(user.id())?,
            AstKind::TSQualifiedName(_) | AstKind::JSXMemberExpression(_) | AstKind::ExpressionStatement(_) => true,
            AstKind::VariableDeclarator(variable) => {
                let mut symbols = variable.id.get_binding_identifiers().into_iter().filter_map(|it| it.symbol_id.get());
                symbols.all(|symbol| self.parsed.symbol_route(symbol).is_some())
            }
            AstKind::CallExpression(call) if looks_up(self.parsed, call) => {
                let Some(((name, at), route)) = argument(call, 1).and_then(string_of).zip(self.parsed.route_at(node))
                else {
                    return Ok(false);
                };
                let reaches = self.end(&route.then(name))?.reaches();
                self.add(at, reaches, Relation::Reference);
                true
            }
            kind => member_of(kind).is_some(),
        })
    }

    /// Whether `node` does no more than give an export its value, which the tables then lead to.
    pub(super) fn is_exported_at(&self, node: NodeId) -> bool {
        let (parsed, user) = (self.parsed, self.parsed.user(node));
        let is_traced =
            parsed.kind(node).as_identifier_reference().is_some_and(|name| parsed.symbol_of(name).is_some())
                || parsed.kind(node).as_call_expression().is_some();
        let is_export = match user.kind() {
            AstKind::ExportSpecifier(_) | AstKind::ExportDefaultDeclaration(_) => {
                parsed.nodes().ancestor_kinds(user.id()).take(2).any(|up| up.as_program().is_some())
            }
            _ if !self.is_plain_commonjs || parsed.in_function(node) => false,
            AstKind::ObjectProperty(it) => !it.computed && parsed.becomes_exports(parsed.parent(user.id()).id()),
            AstKind::AssignmentExpression(assignment) => {
                let target =
                    assignment.left.as_member_expression().map(|it| parsed.kind(it.node_id())).and_then(member_of);
                let is_own = target
                    .is_some_and(|(to, ..)| matches!(dotted(to)[..], ["module"] | ["exports"] | ["module", "exports"]));
                is_own && parsed.user(user.id()).kind().as_expression_statement().is_some()
            }
            _ => false,
        };
        is_traced && is_export && !is_component(parsed.path)
    }

    pub(super) fn taken_apart(&mut self, property: NodeId, key: Option<(&str, Span)>) -> Result<()> {
        let pattern = self.parsed.parent(property).id();
        match (key, self.parsed.route_at(pattern)) {
            (Some((name, at)), Some(route)) if matches!(self.end(&route)?, End::Module(_)) => {
                let is_import =
                    self.module.imports.iter().flat_map(|it| &it.names).any(|(_, it)| it.start == at.start as usize);
                let reaches = self.end(&route.then(name))?.reaches();
                self.add(at, reaches, if is_import { Relation::Import } else { Relation::Reference });
            }
            _ => self.add_member(key, Relation::Reference),
        }
        Ok(())
    }

    /// The name of the project's definition that `node` names.
    pub(super) fn definition_of(&mut self, node: NodeId) -> Result<Option<regraft_plan::Span>> {
        let parsed = self.parsed;
        match parsed.route_at(node) {
            Some(route) => self.project.origin(parsed.path, &route),
            None => {
                let symbol = parsed.kind(node).as_identifier_reference().and_then(|name| parsed.symbol_of(name));
                let is_top = |symbol: &_| parsed.scoping().symbol_scope_id(*symbol) == parsed.scoping().root_scope_id();
                Ok(symbol.filter(is_top).map(|symbol| parsed.symbol_span(symbol)))
            }
        }
    }
}
