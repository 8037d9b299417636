//! The statements and entries that go when a name is deleted.

use std::ops::Range;

use oxc_ast::{AstKind, ast::Expression};
use oxc_semantic::{AstNode, NodeId};
use oxc_span::GetSpan;
use regraft_model::{
    relocate::LastComma,
    signature::{Holder, WhenEmpty},
};
use regraft_plan::{Span, lines};

use crate::{
    semantic::project::JsProject,
    syntax::{
        Parsed,
        definitions::member_name,
        tree::{member_of, range},
    },
};

pub(super) fn of(project: &JsProject, parsed: &Parsed, site: &Span) -> Option<Vec<Holder>> {
    let token = parsed.node_at(site);
    let start = start(parsed, token, site)?;
    let mut holders = Vec::new();
    for node in std::iter::once(start).chain(parsed.nodes().ancestors(start.id())) {
        let parent = parsed.parent(node.id());
        let when_empty = match node.kind() {
            // One statement that assigns several names is not the holder of one.
            AstKind::AssignmentExpression(it)
                if matches!(it.right, Expression::AssignmentExpression(_))
                    || !matches!(parent.kind(), AstKind::ExpressionStatement(_)) =>
            {
                return None;
            }
            AstKind::ObjectProperty(_) | AstKind::TSEnumMember(_) => WhenEmpty::Stay,
            AstKind::ImportSpecifier(_)
                if parsed.children(parent.id()).any(|it| matches!(it.kind(), AstKind::ImportDefaultSpecifier(_))) =>
            {
                WhenEmpty::Stay
            }
            AstKind::ImportDefaultSpecifier(_)
                if parent.kind().as_import_declaration()?.specifiers.as_ref()?.len() > 1 =>
            {
                let (text, own) = (parsed.program.source_text, range(node.kind().span()));
                let rest = text[own.end..].trim_start().strip_prefix(',')?.trim_start();
                return Some(vec![Holder::statement(own.start..text.len() - rest.len())]);
            }
            AstKind::BindingProperty(_)
            | AstKind::ExportSpecifier(_)
            | AstKind::ImportSpecifier(_)
            | AstKind::VariableDeclarator(_) => WhenEmpty::Go,
            _ if is_block(parent.kind()) => {
                holders
                    .push(Holder { acts: acts(project, parsed, node), ..Holder::statement(parsed.extent(node.id())) });
                return Some(holders);
            }
            _ if is_part_of_statement(parent.kind()) => continue,
            _ => return None,
        };
        let siblings = parsed
            .children(parent.id())
            .filter(|it| it.kind().ty() == node.kind().ty())
            .map(|it| with_docs(parsed, range(it.kind().span())));
        let entry = Holder::entry(with_docs(parsed, range(node.kind().span())), siblings.collect(), when_empty);
        holders.push(match node.kind() {
            AstKind::VariableDeclarator(_) => {
                Holder { list: Some(LastComma::Forbidden), acts: acts(project, parsed, node), ..entry }
            }
            _ => Holder { acts: acts(project, parsed, node), ..entry },
        });
        if when_empty == WhenEmpty::Stay {
            break;
        }
    }
    Some(holders)
}

/// The node from which holders are sought, if the site defines, imports or exports its name.
fn start<'p, 'a>(parsed: &'p Parsed<'a>, token: &'p AstNode<'a>, site: &Span) -> Option<&'p AstNode<'a>> {
    let parent = parsed.parent(token.id());
    let is_export = |node: &AstNode| parsed.becomes_exports(node.id());
    let is_assigned = || {
        member_of(parent.kind()).is_some_and(|(_, _, name)| range(name).end == site.end)
            && parsed.assigned_to(parent.id()).is_some()
    };
    let is_ours = match (token.kind(), parent.kind()) {
        (_, AstKind::BindingProperty(_)) => parsed.route_at(parent.id()).is_some() || !parsed.in_function(parent.id()),
        (AstKind::BindingIdentifier(_), _)
        | (_, AstKind::ExportSpecifier(_) | AstKind::ImportSpecifier(_) | AstKind::ExportDefaultDeclaration(_)) => true,
        (AstKind::IdentifierReference(_), AstKind::ObjectProperty(_)) => is_export(parsed.parent(parent.id())),
        (AstKind::IdentifierReference(_), _) => false,
        _ if member_of(parent.kind()).is_some() => is_assigned(),
        (_, kind) => member_name(kind).is_some(),
    };
    is_ours.then_some(parent)
}

fn is_block(kind: AstKind) -> bool {
    matches!(
        kind,
        AstKind::BlockStatement(_)
            | AstKind::ClassBody(_)
            | AstKind::FunctionBody(_)
            | AstKind::Program(_)
            | AstKind::TSInterfaceBody(_)
            | AstKind::TSModuleBlock(_)
            | AstKind::TSTypeLiteral(_)
    )
}

fn is_part_of_statement(kind: AstKind) -> bool {
    matches!(
        kind,
        AstKind::AssignmentExpression(_)
            | AstKind::ExportDeclaration(_)
            | AstKind::ExportDefaultDeclaration(_)
            | AstKind::ExpressionStatement(_)
            | AstKind::ImportDeclaration(_)
            | AstKind::VariableDeclarator(_)
    )
}

/// Whether running `holder` does more than give its name a value. What an import loads is judged with the other loads.
fn acts(project: &JsProject, parsed: &Parsed, holder: &AstNode) -> bool {
    let acts = |node: NodeId| parsed.route_at(node).is_none() && project.effects(parsed, node).acts();
    match holder.kind() {
        AstKind::ExpressionStatement(it) if let Expression::AssignmentExpression(it) = &it.expression => {
            // The assignment itself goes with its name, unless a setter takes it.
            let target = member_of(parsed.kind(it.left.node_id()));
            acts(it.right.node_id())
                || target.is_some_and(|(receiver, name, _)| {
                    project.members().setters.contains_key(name) || acts(receiver.node_id())
                })
        }
        AstKind::ExportDeclaration(_) | AstKind::VariableDeclaration(_) => {
            parsed.children(holder.id()).any(|inner| self::acts(project, parsed, inner))
        }
        AstKind::VariableDeclarator(it) if it.init.as_ref().is_some_and(|value| parsed.route(value).is_some()) => false,
        AstKind::PropertyDefinition(it) => {
            acts(holder.id()) || it.value.as_ref().is_some_and(|value| acts(value.node_id()))
        }
        AstKind::TSEnumMember(_) => {
            let next = parsed.children(parsed.parent(holder.id()).id()).skip_while(|it| it.id() != holder.id()).nth(1);
            let is_counted =
                |next: &AstNode| next.kind().as_ts_enum_member().is_some_and(|it| it.initializer.is_none());
            next.is_some_and(is_counted) || acts(holder.id())
        }
        _ => acts(holder.id()),
    }
}

/// An entry with the comments on the lines above it.
fn with_docs(parsed: &Parsed, entry: Range<usize>) -> Range<usize> {
    let text = parsed.program.source_text;
    let start = lines::extent(text, entry.clone(), parsed.comments()).start;
    (text.len() - text[start..].trim_start().len()).min(entry.start)..entry.end
}
