//! Tokens that declare a name, and what else each declaration is one with.

use oxc_ast::{
    AstKind,
    ast::{BindingIdentifier, ClassElement},
};
use oxc_semantic::{NodeId, SymbolId};
use oxc_span::GetSpan;
use regraft_model::Role;
use regraft_plan::Result;

use super::{
    read::JsTokenReader,
    token::{JsToken, Key, KeyLink},
};
use crate::{
    semantic::{modules::Route, project::Reached},
    syntax::{
        definitions::{is_exported, is_named_by_holder, member_name},
        tree::member_of,
    },
};

impl<'a> JsTokenReader<'_, 'a> {
    pub fn enclosing_block(&self, node: NodeId) -> Option<AstKind<'a>> {
        let block = self.parsed.nodes().ancestors(node).find(|up| matches!(up.kind(), AstKind::TSModuleBlock(_)))?;
        Some(self.parsed.parent(block.id()).kind())
    }

    /// The export that a declaration inside `declare module "specifier"` merges with.
    pub fn augmented(&mut self, specifier: &str) -> Result<Option<Key>> {
        match self.project.follow(self.parsed.path, &Route::module(specifier))? {
            Reached::Module(module) => self.export_key(&module),
            _ => Ok(None),
        }
    }

    pub fn binding(&mut self, token: &mut JsToken, binding: &BindingIdentifier) -> Result<()> {
        let Some(symbol) = binding.symbol_id.get() else { return Ok(()) };
        let key = self.symbol_key(symbol);
        (token.value, token.role) = (Some(key.clone()), Role::Definition);
        let parent = self.parsed.parent(binding.node_id());
        match parent.kind() {
            AstKind::ImportSpecifier(import) if import.imported.span() == binding.span => {
                token.role = Role::Import;
                // The name of the export came first, and left its key as the label.
                if let Some(export) = token.label.take() {
                    self.same(&key, export);
                }
                return Ok(());
            }
            AstKind::FormalParameter(parameter) if parameter.has_modifier() => self.also_member(token, parent.id()),
            AstKind::Function(_) | AstKind::Class(_) if is_named_by_holder(self.parsed, parent.id()) => {
                self.named_by_holder(token, &key, parent.id());
            }
            _ => {}
        }
        self.borrowed_name(token, &key, symbol)?;
        self.declared_in(token, &key, symbol)
    }

    fn also_member(&mut self, token: &mut JsToken, node: NodeId) {
        token.member = Some(node);
        self.links.extend(token.value.clone().map(|value| KeyLink::Same(value, token.member_key())));
    }

    /// `a.name = function name() {}` keeps the two alike.
    fn named_by_holder(&mut self, token: &mut JsToken, key: &Key, function: NodeId) {
        let holder = match self.parsed.user(function).kind() {
            AstKind::VariableDeclarator(variable) => {
                variable.id.get_binding_identifier().and_then(|id| id.symbol_id.get()).map(|id| self.symbol_key(id))
            }
            AstKind::AssignmentExpression(assignment) => member_of(self.parsed.kind(assignment.left.node_id()))
                .map(|(.., span)| Key::Member(self.parsed.span(span))),
            kind => member_name(kind).map(|(_, span)| Key::Member(self.parsed.span(span))),
        };
        token.rule = Some("a function named after what holds it");
        self.links.extend(holder.map(|holder| KeyLink::Same(key.clone(), holder)));
    }

    /// A default import, or a variable filled from a module, that repeats the name of what it holds.
    fn borrowed_name(&mut self, token: &mut JsToken, key: &Key, symbol: SymbolId) -> Result<()> {
        let Some(mut route) = self.parsed.symbol_route(symbol).filter(|route| route.specifier.is_some()) else {
            return Ok(());
        };
        let declaration = self.parsed.scoping().symbol_declaration(symbol);
        let leader = match self.parsed.kind(declaration) {
            AstKind::ImportSpecifier(_) | AstKind::ImportNamespaceSpecifier(_) => None,
            _ if is_exported(self.parsed, declaration) => None,
            _ if route.names.pop_if(|last| last == self.name).is_some() => {
                match self.project.follow(self.parsed.path, &route)? {
                    Reached::Module(module) => self.export_key(&module)?,
                    _ => None,
                }
            }
            _ if route.names.iter().all(|name| name == "default") => {
                self.project.origin(self.parsed.path, &route)?.map(Key::Binding)
            }
            _ => None,
        };
        if let Some(leader) = leader {
            token.role = Role::Import;
            self.links.push(KeyLink::Follows(key.clone(), leader));
        }
        Ok(())
    }

    /// Links a declaration that is seen beyond its scope: a global, a namespace's member, an augmentation.
    fn declared_in(&mut self, token: &mut JsToken, key: &Key, symbol: SymbolId) -> Result<()> {
        let scoping = self.parsed.scoping();
        let declaration = scoping.symbol_declaration(symbol);
        match self.parsed.kind(scoping.get_node_id(scoping.symbol_scope_id(symbol))) {
            AstKind::Program(program) if self.module.is_script => {
                self.links.push(if program.source_type.is_typescript() {
                    KeyLink::Same(Key::Global, key.clone())
                } else {
                    // Two scripts that declare one name are seldom loaded together.
                    KeyLink::Follows(Key::Global, key.clone())
                })
            }
            AstKind::TSGlobalDeclaration(_) => self.same(key, Key::Global),
            AstKind::TSExternalModuleDeclaration(block) => match self.augmented(&block.id.value)? {
                Some(export) => self.same(key, export),
                None if self.parsed.symbol_route(symbol).is_some() => {}
                None => token.outside = Some(format!("declared for the module `{}`", block.id.value)),
            },
            AstKind::TSNamespaceDeclaration(_)
                if !self.module.exports.iter().any(|export| export.span == token.span) =>
            {
                self.also_member(token, declaration);
            }
            _ => {}
        }
        Ok(())
    }

    /// A name that has no symbol: the label of a statement, of a tuple's element or of an index signature.
    pub fn label(&self, token: &mut JsToken, node: NodeId) {
        let is_jump =
            matches!(self.parsed.parent(node).kind(), AstKind::BreakStatement(_) | AstKind::ContinueStatement(_));
        let mut labels = self.parsed.nodes().ancestor_kinds(node).filter_map(|up| up.as_labeled_statement());
        if is_jump {
            let target = labels.find(|statement| statement.label.name == self.name);
            token.value = target.map(|statement| Key::Binding(self.parsed.span(statement.label.span)));
        } else {
            (token.value, token.role) = (Some(Key::Binding(token.span.clone())), Role::Definition);
        }
    }

    pub fn private(&self, token: &mut JsToken, node: NodeId) {
        let declares = |element: &ClassElement| {
            element
                .property_key()
                .filter(|key| key.private_name().is_some_and(|name| name == self.name))
                .map(GetSpan::span)
        };
        let mut bodies = self.parsed.nodes().ancestor_kinds(node).filter_map(|up| up.as_class_body());
        let first = bodies.find_map(|body| body.body.iter().find_map(declares));
        token.value = first.map(|span| Key::Binding(self.parsed.span(span.shrink_left(1))));
        if matches!(self.parsed.parent(self.parsed.parent(node).id()).kind(), AstKind::ClassBody(_)) {
            token.role = Role::Definition;
        }
    }
}
