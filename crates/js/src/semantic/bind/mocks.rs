//! Objects and files that stand in for a module in tests.

use oxc_ast::AstKind;
use oxc_semantic::NodeId;
use regraft_plan::Result;

use super::{
    read::JsTokenReader,
    token::{Key, KeyLink},
};
use crate::{
    semantic::modules::{ResolvedTarget, Route},
    syntax::{is_source, tree::key_of},
};

impl JsTokenReader<'_, '_> {
    /// The module that the object literal at `object` replaces.
    pub fn mocked_module(&self, object: NodeId) -> Option<Route> {
        let parsed = self.parsed;
        let user = parsed.user(object);
        let factory = match user.kind() {
            AstKind::ArrowFunctionExpression(_) => Some(user),
            AstKind::ReturnStatement(_) => parsed.nodes().ancestors(object).find(|up| up.kind().is_function_like()),
            AstKind::VariableDeclarator(variable) => {
                let symbol = variable.id.get_binding_identifier()?.symbol_id.get()?;
                let uses = parsed.scoping().get_resolved_references(symbol).map(|reference| reference.node_id());
                let mut handed = uses.filter(|&node| parsed.user(node).kind().as_variable_declarator().is_none());
                return handed.find_map(|node| self.mocked_module(node));
            }
            AstKind::ObjectProperty(property) => {
                let stubs = parsed.parent(user.id()).id();
                return key_of(&property.key).and_then(|(key, _)| self.stubbed(key, stubs));
            }
            _ => None,
        };
        let call = factory.map_or(user, |factory| parsed.user(factory.id())).kind().as_call_expression();
        call.and_then(|call| parsed.mocked_by(call)).map(|(specifier, _)| Route::module(specifier))
    }

    /// The module under `key` in `proxyquire("./a", { key: .. })` or in `mock.module("./a", { namedExports: .. })`.
    fn stubbed(&self, key: &str, stubs: NodeId) -> Option<Route> {
        let call = self.parsed.user(stubs).kind().as_call_expression()?;
        if matches!(key, "namedExports" | "exports") {
            return self.parsed.mocked_by(call).map(|(specifier, _)| Route::module(specifier));
        }
        let (loaded, _) = self.parsed.loaded_by(call)?;
        if self.parsed.qualified_name(&call.callee).is_none_or(|name| name.module != "proxyquire") {
            return Some(Route::module(key));
        }
        // proxyquire's keys are specifiers as the loaded file writes them.
        let ResolvedTarget::File(loaded) = self.project.resolve(self.parsed.path, loaded) else { return None };
        let ResolvedTarget::File(stubbed) = self.project.resolve(&loaded, key) else { return None };
        Some(Route::module(&format!("./{}", stubbed.relative_to(&self.parsed.path.parent()))))
    }

    /// The exports of `__mocks__/a.js` follow those of `a.js`.
    pub fn mocked_by_folder(&mut self, export: &Key) -> Result<()> {
        let path = self.parsed.path;
        if path.parent().file_name() == "__mocks__"
            && let ResolvedTarget::File(real) = self.project.resolve(path, &format!("../{}", path.stem()))
            && is_source(&real)
            && let Some(leader) = self.export_key(&real)?
        {
            self.links.push(KeyLink::Follows(export.clone(), leader));
        }
        Ok(())
    }
}
