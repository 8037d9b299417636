//! What each site of a file reaches.

use oxc_ast::{
    AstKind,
    ast::{Expression, IdentifierReference},
};
use oxc_semantic::{AstNode, NodeId};
use oxc_span::{GetSpan, Span};
use regraft_model::graph::{GraphReach, Relation, Unit, names_in_code, names_in_string};
use regraft_plan::Result;

use super::{
    items::has_plain_commonjs_exports,
    loading::Loader,
    reader::{End, UseReader},
};
use crate::{
    semantic::{
        modules::ModuleTable,
        project::{JsProject, factories_of},
    },
    syntax::{
        Parsed, is_source,
        tree::{key_of, member_of, string_of},
    },
};

/// Adds the uses and the exports to `unit`, which has its items.
pub(super) fn read(project: &JsProject, parsed: &Parsed, module: &ModuleTable, unit: Unit) -> Result<Unit> {
    let loader = Loader { project, from: parsed.path };
    let is_plain_commonjs = has_plain_commonjs_exports(module);
    let (ends, fields, factories) = Default::default();
    let mut reader = UseReader { project, parsed, module, loader, is_plain_commonjs, ends, fields, factories, unit };
    reader.imports()?;
    reader.exports()?;
    parsed.nodes().iter().try_for_each(|node| reader.node(node))?;
    reader.documented_types();
    for load in &module.globs {
        let loaded = project.snapshot.files().iter().filter(|path| is_source(path) && load.may_load(path));
        loaded.for_each(|path| {
            reader.unit.add_use(load.at.range(), GraphReach::Exports(path.clone()), Relation::Reference)
        });
    }
    Ok(reader.unit)
}

impl<'a> UseReader<'_, 'a> {
    pub(super) fn add(&mut self, at: Span, reaches: impl IntoIterator<Item = GraphReach>, relation: Relation) {
        for reach in reaches {
            self.unit.add_use(at.start as usize..at.end as usize, reach, relation);
        }
    }

    pub(super) fn add_member(&mut self, name: Option<(&str, Span)>, relation: Relation) {
        name.into_iter().for_each(|(name, at)| self.add(at, [GraphReach::Member(name.into())], relation));
    }

    fn node(&mut self, node: &AstNode<'a>) -> Result<()> {
        let (id, reference) = (node.id(), Relation::Reference);
        match node.kind() {
            AstKind::IdentifierReference(name) => self.identifier(id, name)?,
            AstKind::StaticMemberExpression(it) => {
                self.member(id, self.parsed.node_of(&it.object), &it.property.name, it.property.span)?
            }
            AstKind::TSQualifiedName(it) => self.member(id, it.left.node_id(), &it.right.name, it.right.span)?,
            AstKind::JSXMemberExpression(it) => {
                self.member(id, it.object.node_id(), &it.property.name, it.property.span)?
            }
            AstKind::ComputedMemberExpression(it) => match member_of(node.kind()) {
                Some((_, name, at)) => self.member(id, self.parsed.node_of(&it.object), name, at)?,
                None => self.computed_member(id, it)?,
            },
            AstKind::PrivateIdentifier(it) => {
                self.add_member(Some((it.name.as_str(), it.span.shrink_left(1))), reference)
            }
            AstKind::BindingProperty(it) => self.taken_apart(id, key_of(&it.key))?,
            AstKind::AssignmentTargetPropertyProperty(it) => self.taken_apart(id, key_of(&it.name))?,
            AstKind::AssignmentTargetPropertyIdentifier(it) => {
                self.taken_apart(id, Some((it.binding.name.as_str(), it.binding.span)))?
            }
            // A class needs whatever the types that it is checked against ask for.
            AstKind::TSMethodSignature(it) => self.add_member(key_of(&it.key), reference),
            AstKind::TSPropertySignature(it) => self.add_member(key_of(&it.key), reference),
            AstKind::Class(class) => self.class(id, class)?,
            AstKind::StringLiteral(it) => self.string(id, it.span.shrink(1)),
            AstKind::TemplateElement(it) => self.string(self.parsed.parent(id).id(), it.span),
            AstKind::ImportExpression(it) if string_of(&it.source).is_none() => {
                self.add(it.span, self.loader.computed(&it.source), reference)
            }
            AstKind::ImportExpression(it) => _ = self.routed(id, it.span)?,
            AstKind::CallExpression(call) => {
                self.routed(id, call.span)?;
                self.add(call.span, self.loader.call(call), reference);
                self.handed_over(&call.callee, &call.arguments)?;
            }
            AstKind::NewExpression(call) => self.handed_over(&call.callee, &call.arguments)?,
            AstKind::AssignmentExpression(assignment) => self.stored_in_library(assignment)?,
            AstKind::JSXOpeningElement(_) | AstKind::JSXOpeningFragment(_) => {
                let factories = self.factories.get_or_init(|| self.project.jsx_factories(self.parsed));
                let names: Vec<String> = factories_of(node.kind(), factories).into();
                self.add(node.kind().span(), names.into_iter().map(GraphReach::Name), reference);
            }
            _ => {}
        }
        Ok(())
    }

    fn identifier(&mut self, node: NodeId, name: &IdentifierReference) -> Result<()> {
        if self.routed(node, name.span)? {
            return Ok(());
        }
        let reaches = match self.parsed.symbol_of(name) {
            Some(symbol) => {
                let scoping = self.parsed.scoping();
                let is_top = scoping.symbol_scope_id(symbol) == scoping.root_scope_id();
                is_top.then(|| GraphReach::Definition(self.parsed.symbol_span(symbol))).into_iter().collect()
            }
            None if name.name == "eval" => {
                self.unit.items.iter().map(|it| GraphReach::Definition(it.definition.span.clone())).collect()
            }
            // A script's global, or what a framework imports by itself.
            None => vec![GraphReach::Name(name.name.to_string())],
        };
        self.add(name.span, reaches, self.relation(node));
        Ok(())
    }

    pub(super) fn relation(&self, node: NodeId) -> Relation {
        let (span, user) = (self.parsed.kind(node).span(), self.parsed.user(node));
        let is_here = |expression: &Expression| expression.span().contains_inclusive(span);
        match user.kind() {
            AstKind::CallExpression(call) if is_here(&call.callee) => Relation::Call,
            AstKind::NewExpression(call) if is_here(&call.callee) => Relation::Call,
            AstKind::JSXOpeningElement(_) | AstKind::TaggedTemplateExpression(_) => Relation::Call,
            AstKind::Class(_) | AstKind::TSClassImplements(_) | AstKind::TSInterfaceHeritage(_) => {
                Relation::Inheritance
            }
            _ if self.is_exported_at(node) => Relation::Import,
            _ => Relation::Reference,
        }
    }

    fn member(&mut self, node: NodeId, receiver: NodeId, name: &str, at: Span) -> Result<()> {
        let is_global =
            |it: &IdentifierReference| matches!(it.name.as_str(), "window" | "globalThis" | "self" | "global");
        if matches!(self.end_at(receiver)?, Some(End::Module(_)))
            || self.parsed.route_at(node).is_some_and(|it| it.is_own_exports())
        {
            self.routed(node, at)?;
        } else if self.parsed.kind(receiver).as_identifier_reference().is_some_and(is_global) {
            self.add(at, [GraphReach::Name(name.into())], self.relation(node));
        } else if let Some(class) = self.exact_class(receiver)? {
            self.add(at, [GraphReach::Inherited(class, name.into())], self.relation(node));
        } else if self.parsed.kind(receiver).as_super().is_some() {
            self.add(at, [GraphReach::Overridden(name.into())], self.relation(node));
        } else {
            self.add_member(Some((name, at)), self.relation(node));
            self.add(at, self.own_export(receiver, name), self.relation(node));
        }
        Ok(())
    }

    /// Outside a class, `this` may be the module through which the function was called.
    fn own_export(&self, receiver: NodeId, name: &str) -> Option<GraphReach> {
        let this = self.parsed.source_of_value(receiver).as_this_expression()?;
        let in_class = self.parsed.nodes().ancestor_kinds(this.node_id()).any(|up| up.as_class().is_some());
        let export = self.module.exports.iter().find(|export| export.name == name).filter(|_| !in_class)?;
        Some(GraphReach::Definition(export.local.as_ref().map_or(&export.span, |(_, token)| token).clone()))
    }

    /// A lone word reaches only members, as a module's own names are no properties of anything.
    fn string(&mut self, node: NodeId, inside: Span) {
        let user = self.parsed.user(node).kind();
        let Some(text) = self.parsed.program.source_text.get(inside.start as usize..inside.end as usize) else {
            return;
        };
        if user.as_module_declaration_kind().is_some() || member_of(user).is_some() {
            return;
        }
        self.add(inside, self.loader.named_by(self.parsed, text, user), Relation::Reference);
        let is_code = text.contains(['.', '(']) && !text.starts_with('.');
        for mut found in names_in_string(text, inside.start as usize) {
            if let (GraphReach::Name(name), false) = (&mut found.reach, is_code) {
                found.reach = GraphReach::Member(std::mem::take(name));
            }
            self.unit.uses.push(found);
        }
    }

    /// JavaScript names its types in JSDoc, between braces.
    fn documented_types(&mut self) {
        let program = self.parsed.program;
        for comment in program.comments.iter().filter(|it| it.is_jsdoc() && !program.source_type.is_typescript()) {
            let text = self.parsed.source(comment.span);
            for (start, _) in text.match_indices('{') {
                let inside = text[start..].split('}').next().filter(|inside| !inside.starts_with("{@"));
                let found = names_in_code(inside.unwrap_or_default(), comment.span.start as usize + start);
                self.unit.uses.extend(found);
            }
        }
    }
}
