//! The uses of a module as one value, after which no route shows which of its exports are read.

use oxc_ast::AstKind;
use oxc_semantic::NodeId;
use oxc_span::GetSpan;
use regraft_model::Lookup;
use regraft_plan::Span;

use super::{reflection::looks_up, route::Route};
use crate::{
    knowledge::JsBehaviour,
    syntax::{
        Parsed,
        tree::{argument, bare, member_of},
    },
};

/// The uses of routes that routes do not follow any further. Most are of plain values, which `follow` tells.
pub(super) fn unfollowed(parsed: &Parsed, loads: &[NodeId]) -> Vec<(Route, NodeId)> {
    let scoping = parsed.scoping();
    let held = scoping.symbol_ids().filter(|&symbol| parsed.symbol_route(symbol).is_some());
    let uses = held.flat_map(|symbol| scoping.get_resolved_references(symbol)).filter(|reference| reference.is_read());
    let starts = uses.map(|reference| reference.node_id()).chain(loads.iter().copied());
    let ends = starts.map(|node| outermost(parsed, node)).filter(|&node| is_handed_on(parsed, node));
    ends.filter_map(|node| Some((parsed.route_at(node)?, node))).collect()
}

/// The exports that the use at `node` takes by text, as a library does from a module that it is handed.
pub(super) fn lookup_by(parsed: &Parsed, node: NodeId) -> Option<(Lookup, Span)> {
    let mut calls = parsed.nodes().ancestor_kinds(node).filter_map(AstKind::as_call_expression);
    let callee = match parsed.user(node).kind() {
        _ if is_resolved_elsewhere(parsed, node) => return Some((Lookup::Any, parsed.span(parsed.kind(node).span()))),
        // A mock that spreads the original stands for that module.
        AstKind::SpreadElement(_) if calls.any(|call| parsed.mocked_by(call).is_some()) => return None,
        AstKind::SpreadElement(spread) => return Some((Lookup::Any, parsed.span(spread.span))),
        AstKind::CallExpression(call) => &call.callee,
        AstKind::NewExpression(call) => &call.callee,
        _ => return None,
    };
    let name = parsed.qualified_name_at(callee.node_id()).filter(|name| !name.module.is_empty())?;
    let reads_values = !name.has(JsBehaviour::OnlyLooks) && !matches!(name.path.as_str(), "expect" | "Object.keys");
    reads_values.then(|| (Lookup::Any, parsed.span(parsed.kind(node).span())))
}

fn outermost(parsed: &Parsed, mut node: NodeId) -> NodeId {
    loop {
        let user = parsed.user(node);
        match user.kind() {
            _ if is_resolved_elsewhere(parsed, node) => return node,
            AstKind::AwaitExpression(_) => node = user.id(),
            kind if member_of(kind).is_some() => node = user.id(),
            _ => return node,
        }
    }
}

fn is_handed_on(parsed: &Parsed, node: NodeId) -> bool {
    let (span, user) = (parsed.kind(node).span(), parsed.user(node));
    match user.kind() {
        _ if is_resolved_elsewhere(parsed, node) => true,
        AstKind::CallExpression(call) => {
            !call.callee.span().contains_inclusive(span)
                && !looks_up(parsed, call)
                && !parsed.behaves(&call.callee, JsBehaviour::PassesOn)
        }
        AstKind::NewExpression(call) => !call.callee.span().contains_inclusive(span),
        AstKind::AssignmentExpression(assignment) => {
            assignment.right.span().contains_inclusive(span) && !parsed.becomes_exports(node)
        }
        AstKind::VariableDeclarator(variable) => variable
            .id
            .get_binding_identifiers()
            .iter()
            .filter_map(|name| name.symbol_id.get())
            .any(|symbol| parsed.symbol_route(symbol).is_none()),
        AstKind::SpreadElement(_) => !parsed.becomes_exports(parsed.parent(user.id()).id()),
        AstKind::ObjectProperty(_)
        | AstKind::ArrayExpression(_)
        | AstKind::ReturnStatement(_)
        | AstKind::ArrowFunctionExpression(_)
        | AstKind::ConditionalExpression(_)
        | AstKind::LogicalExpression(_)
        | AstKind::PropertyDefinition(_)
        | AstKind::FormalParameter(_)
        | AstKind::AssignmentPattern(_)
        | AstKind::JSXExpressionContainer(_)
        | AstKind::TSTypeQuery(_) => true,
        _ => false,
    }
}

/// Whether `node` is the `import(..)` of `import(..).then(f)`, where `f` is not written there.
fn is_resolved_elsewhere(parsed: &Parsed, node: NodeId) -> bool {
    let user = parsed.user(node);
    let is_then =
        parsed.kind(node).as_import_expression().is_some() && matches!(member_of(user.kind()), Some((_, "then", _)));
    let callback = parsed.user(user.id()).kind().as_call_expression().and_then(|call| argument(call, 0));
    is_then && callback.is_some_and(|callback| !bare(callback).is_function())
}
