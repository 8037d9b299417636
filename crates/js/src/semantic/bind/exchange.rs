//! Tokens in imports and exports.

use oxc_ast::ast::{ExportSpecifier, ImportSpecifier};
use oxc_semantic::NodeId;
use oxc_span::GetSpan;
use regraft_model::Role;
use regraft_plan::Result;

use super::{
    read::JsTokenReader,
    token::{JsToken, Key, KeyLink},
};
use crate::semantic::{modules::Route, owner::Owner, project::Reached};

impl JsTokenReader<'_, '_> {
    pub fn imported(&mut self, token: &mut JsToken, import: &ImportSpecifier) -> Result<()> {
        token.role = Role::Import;
        let declaration = self.parsed.parent(import.node_id()).kind().as_import_declaration();
        self.through_specifier(token, declaration.map(|import| import.source.value.as_str()), import.node_id())
    }

    pub fn reexported(&mut self, token: &mut JsToken, export: &ExportSpecifier) -> Result<()> {
        token.role = Role::Import;
        if !self.parsed.span(export.local.span()).contains(&token.span) {
            return Ok(());
        }
        let declaration = self.parsed.parent(export.node_id()).kind().as_export_from_declaration();
        self.through_specifier(token, declaration.map(|export| export.source.value.as_str()), export.node_id())
    }

    fn through_specifier(&mut self, token: &mut JsToken, specifier: Option<&str>, node: NodeId) -> Result<()> {
        let Some(specifier) = specifier else { return Ok(()) };
        let route = Route::module(specifier);
        if matches!(self.project.follow(self.parsed.path, &route)?, Reached::Library(_))
            && self.class_key(&route).is_none()
        {
            token.outside = Some(format!("imported from `{specifier}`"));
            token.label = Some(token.member_key());
            return Ok(());
        }
        self.take_from(token, Some(&route), node)
    }

    /// A name in `import("./a").b.c`.
    pub fn in_import_type(&mut self, token: &mut JsToken, node: NodeId) -> Result<()> {
        let Some(import) = self.parsed.nodes().ancestor_kinds(node).find_map(|up| up.as_ts_import_type()) else {
            return Ok(());
        };
        let start = import.qualifier.as_ref().map_or(0, |qualifier| qualifier.span().start);
        let before = self.parsed.source(oxc_span::Span::new(start, token.span.start as u32));
        let names = before.split('.').map(str::trim).filter(|name| !name.is_empty());
        let route = names.fold(Route::module(&import.source.value), Route::then);
        self.take_from(token, Some(&route), node)
    }

    /// Ties the token that gives an export its name to the export, and that to the value if they share the name.
    pub fn export_entry(&mut self, token: &mut JsToken) -> Result<()> {
        let module = self.module;
        let Some(export) = self.exports.iter().copied().find(|export| export.span == token.span) else {
            return Ok(());
        };
        let key = Key::Export(self.parsed.path.clone());
        self.export_key(self.parsed.path)?;
        self.mocked_by_folder(&key)?;
        if self.project.is_auto_imported(self.parsed.path) {
            self.same(&key, Key::Global);
        }
        let local = export.local.as_ref().filter(|(name, _)| name == self.name && !export.aliased);
        if let Some(variable) = token.value.clone().filter(|_| token.label.is_some() && token.role == Role::Definition)
        {
            // In `export const { name } = value` the key belongs to the value.
            token.is_exported = true;
            self.same(&key, variable);
            return Ok(());
        }
        let passed_on = token.label.take().filter(|_| token.role == Role::Import);
        let same =
            local.map(|(_, span)| Key::Binding(span.clone())).into_iter().chain(passed_on).chain([token.member_key()]);
        same.for_each(|other| self.same(&key, other));
        if module.is_commonjs {
            self.commonjs_entry(&key, export.route.clone())?;
        }
        if token.role != Role::Import {
            token.member = token.member.filter(|&member| self.has_documented_type(member));
            token.role =
                if local.is_some() && token.role != Role::Definition { Role::Import } else { Role::Definition };
        }
        token.label = Some(key);
        Ok(())
    }

    /// Whether JSDoc gives a type to the `module.exports` that holds `property`, as in a library's plug-in.
    fn has_documented_type(&self, property: NodeId) -> bool {
        let statement = self.parsed.nodes().ancestor_kinds(property).find_map(|up| up.as_expression_statement());
        let comments = self.parsed.semantic.comments().iter();
        let mut attached =
            comments.filter(|comment| statement.is_some_and(|statement| comment.attached_to == statement.span.start));
        self.parsed.kind(property).as_object_property().is_some()
            && attached.any(|comment| self.parsed.source(comment.span).contains("@type "))
    }

    fn commonjs_entry(&mut self, key: &Key, route: Option<Route>) -> Result<()> {
        // After `module.exports = Router`, `exports.name` and `Router.name` are one property.
        if let Some(whole) = self.project.origin(self.parsed.path, &Route::default())? {
            self.same(key, Key::Of(Owner::value(whole)));
        }
        if let Some(mut route) = route
            && route.names.pop_if(|last| last == self.name).is_some()
            && let Reached::Module(module) = self.project.follow(self.parsed.path, &route)?
            && let Some(leader) = self.export_key(&module)?
        {
            self.links.push(KeyLink::Follows(key.clone(), leader));
        }
        Ok(())
    }
}
