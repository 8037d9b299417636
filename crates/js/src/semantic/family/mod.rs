//! Growing a symbol's family. Types are asked for only when it has a member, or is an export of a module that is
//! passed around.

pub(crate) mod escaped;

use regraft_model::{Definition, Role, Site};
use regraft_plan::Result;

use super::{
    bind::{JsToken, Key, NameAnalysis, Otherwise},
    members,
    project::{JsProject, escapes},
    server::NativeEngine,
};
use crate::syntax::{is_declaration_file, is_typed};

impl<'p> NameAnalysis<'p> {
    /// With the family grown from `symbols`, and the members that are left judged by the rules.
    pub fn bound(
        project: &'p JsProject,
        engine: &NativeEngine,
        symbols: &'p [Definition],
        sites: &[Site],
    ) -> Result<Self> {
        let mut analysis = Self::of_sites(project, symbols[0].name(), sites)?;
        if let Some(facts) = analysis.join(engine, symbols)? {
            members::rule(&mut analysis, &facts, engine)?;
        }
        Ok(analysis)
    }

    /// Grows the family from `symbols`. Gives the facts about members, if those had to be read.
    pub fn join(&mut self, engine: &NativeEngine, symbols: &[Definition]) -> Result<Option<members::Facts>> {
        self.start_family(symbols);
        self.join_described_exports()?;
        self.needs_types()?.then(|| members::join(self, engine)).transpose()
    }

    /// Makes the family what scopes and modules alone tie to `symbols`.
    pub fn start_family(&mut self, symbols: &[Definition]) {
        for symbol in symbols {
            let Some(token) = self.token_at(&symbol.span) else { continue };
            let (value, label) = (token.value.clone(), token.label.clone());
            if let Some(key) = if symbol.kind.is_member() { label.or(value) } else { value.or(label) } {
                self.groups.join(&self.family, &key);
            }
        }
        self.groups.gather_followers(&self.family);
    }

    /// The declarations of a CommonJS module may describe its exports as the members of one type.
    fn join_described_exports(&mut self) -> Result<()> {
        for exporter in self.exporters().iter().filter(|path| !is_typed(path)) {
            for twin in self.project.with_twins(exporter).into_iter().filter(is_declaration_file) {
                let table = self.project.module(&twin)?;
                let in_twin =
                    self.tokens.iter().filter(|token| token.span.path == twin && token.role == Role::Definition);
                let members: Vec<Key> =
                    in_twin.filter(|token| token.member.is_some()).map(JsToken::member_key).collect();
                if let [member] = &members[..]
                    && table.is_commonjs
                    && !table.exports.iter().any(|export| export.name == self.name)
                {
                    self.groups.join(member, &self.family);
                }
            }
        }
        Ok(())
    }

    fn needs_types(&self) -> Result<bool> {
        if self.has_members()
            || !self.facets().is_empty()
            || self.tokens.iter().any(|token| self.is_attribute_of_family(token))
        {
            return Ok(true);
        }
        let exporters = self.exporters();
        let mut uses = self.tokens.iter().filter(|token| token.may_read_an_export());
        if exporters.is_empty() || uses.clone().next().is_none() {
            return Ok(false);
        }
        let is_static = |token: &JsToken| token.on_unknown_module || self.has_owner_of_exports(token);
        Ok(uses.any(is_static) || !escapes(self.project, &exporters, self.name)?.is_empty())
    }

    fn is_attribute_of_family(&self, token: &JsToken) -> bool {
        matches!(token.otherwise, Otherwise::Attribute(..))
            && token.label.as_ref().is_some_and(|key| self.is_family(key))
    }

    /// Whether the file of `token` gives a value to `module.exports`, whose members are then exports too.
    fn has_owner_of_exports(&self, token: &JsToken) -> bool {
        let path = &token.span.path;
        self.is_family(&Key::Export(path.clone()))
            && self.project.module(path).is_ok_and(|table| table.is_commonjs && table.is_open)
    }
}
