//! Tokens in strings: quoted keys, names that a call looks up, and text that may be code.

use oxc_ast::AstKind;
use oxc_semantic::{AstNode, NodeId};
use regraft_model::{Role, lists};
use regraft_plan::Result;

use super::{
    read::JsTokenReader,
    token::{JsToken, Otherwise},
};
use crate::{
    knowledge::frameworks::{LISTING_NAMES, TAKING_NAMES},
    semantic::modules::{
        GlobLoad,
        reflection::{LookupSubject, subject},
    },
    syntax::{
        definitions::member_name,
        is_source,
        tree::{callee_name, dotted, key_of, member_of, string_of},
    },
};

impl<'a> JsTokenReader<'_, 'a> {
    pub fn string(&mut self, token: &mut JsToken, node: &AstNode<'a>, whole: bool) -> Result<()> {
        let parsed = self.parsed;
        // A specifier names a file, which keeps its name.
        if self.module.imports.iter().any(|import| import.span.contains(&token.span)) {
            return Ok(());
        }
        let string = match (node.kind(), parsed.parent(node.id()).kind()) {
            (AstKind::StringLiteral(_), _) => Some(node.id()),
            (_, AstKind::TemplateLiteral(template)) if template.expressions.is_empty() => Some(template.node_id()),
            _ => None,
        };
        let Some(string) = string.filter(|_| whole) else {
            self.text(token, node.id());
            return Ok(());
        };
        if self.is_quoted_name(token, string) {
            return self.property(token, string);
        }
        (token.role, token.otherwise) = (Role::String, Otherwise::Mention);
        if let Some(load) =
            self.module.globs.iter().find(|it| it.takes.as_ref().is_some_and(|(_, at)| *at == token.span))
        {
            return self.taken_by_glob(token, load);
        }
        match subject(parsed, string) {
            Some(LookupSubject::Value(subject)) => {
                (token.rule, token.otherwise) = (Some("a name that is looked up on its owner"), Otherwise::Other);
                self.access(token, subject, string)
            }
            Some(LookupSubject::Type(_)) => {
                token.rule = Some("a key of the type beside it");
                self.take_from(token, None, string)
            }
            None if self.is_given_as_name(string) => {
                token.otherwise = Otherwise::Unread { cause: "a name that a library looks up", as_member: true };
                Ok(())
            }
            None => {
                if let AstKind::ArrayExpression(list) = parsed.user(string).kind() {
                    let items = list.elements.iter().filter_map(|item| string_of(item.as_expression()?));
                    token.otherwise = Otherwise::Listed(
                        items.map(|(item, _)| item.into()).filter(|item| item != self.name).collect(),
                    );
                }
                Ok(())
            }
        }
    }

    /// Whether a framework takes the string, alone or in a list, for the name of a member.
    fn is_given_as_name(&self, string: NodeId) -> bool {
        match self.parsed.nodes().ancestor_kinds(string).find(|up| up.as_array_expression().is_none()) {
            Some(AstKind::CallExpression(call)) => lists(TAKING_NAMES, callee_name(call)),
            Some(AstKind::ObjectProperty(option)) => {
                key_of(&option.key).is_some_and(|(key, _)| lists(LISTING_NAMES, key))
            }
            _ => false,
        }
    }

    /// The export that a glob takes has one name in all the modules that it loads.
    fn taken_by_glob(&mut self, token: &mut JsToken, load: &GlobLoad) -> Result<()> {
        let project = self.project;
        let loaded = project.snapshot.containing_any(&[self.name], is_source)?;
        token.rule = Some("an export that a glob takes");
        for path in loaded.iter().filter(|path| load.may_load(path)) {
            let Some(export) = self.export_key(path)? else { continue };
            self.same(token.label.get_or_insert_with(|| export.clone()), export);
        }
        Ok(())
    }

    fn is_quoted_name(&self, token: &JsToken, string: NodeId) -> bool {
        let parent = self.parsed.parent(string).kind();
        let name = match parent {
            AstKind::ImportSpecifier(_) | AstKind::ExportSpecifier(_) => return true,
            AstKind::BindingProperty(property) => key_of(&property.key),
            AstKind::AssignmentTargetPropertyProperty(property) => key_of(&property.name),
            _ => member_name(parent).or_else(|| member_of(parent).map(|(_, name, span)| (name, span))),
        };
        name.is_some_and(|(_, span)| self.parsed.span(span) == token.span)
    }

    /// A word in a longer string. In a file that compiles strings, one that is written like code may be code.
    fn text(&self, token: &mut JsToken, node: NodeId) {
        let source = self.parsed.program.source_text;
        let (before, after) = (&source[..token.span.start], &source[token.span.end..]);
        let globals = self.parsed.scoping().root_unresolved_references();
        let calls = |global: &str| globals.keys().any(|name| name == global) && source.contains(&format!("{global}("));
        let as_member = before.ends_with('.') && !before.ends_with("..");
        let is_code =
            if as_member { calls("Function") || calls("eval") } else { calls("eval") && after.starts_with('(') };
        let is_message = |up: AstKind| match up {
            AstKind::CallExpression(call) => matches!(dotted(&call.callee).first(), Some(&("assert" | "console"))),
            _ => matches!(up, AstKind::ThrowStatement(_)),
        };
        token.role = Role::String;
        token.otherwise = if is_code && !self.parsed.nodes().ancestor_kinds(node).any(is_message) {
            Otherwise::Unread { cause: "a string that may be code", as_member }
        } else {
            Otherwise::Mention
        };
    }
}
