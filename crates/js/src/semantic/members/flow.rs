//! Values that are handed to something typed. Types are structural, so nothing else ties the two members together.

use std::collections::BTreeSet;

use oxc_ast::{AstKind, ast::CallExpression};
use oxc_semantic::{AstNode, NodeId};
use oxc_span::GetSpan;
use oxc_syntax::identifier::is_identifier_name;
use regraft_plan::Span;

use crate::{
    semantic::{
        owner::{Owner, Owners},
        server::ServerQuestion,
    },
    syntax::{
        Parsed,
        tree::{argument, member_of},
    },
};

/// A question whose answer is the member that the receiving type has, and the owner whose member must match it.
pub(super) struct MemberFlow {
    pub owner: Owner,
    pub question: ServerQuestion,
}

/// The variables, the members, the new instances and the objects that a function of the file returns, which stand where a type may be expected.
pub(super) fn handed_over<'a>(parsed: &Parsed<'a>, owners: Owners<'_, 'a>) -> Vec<(Owner, Span)> {
    let is_value = |node: &&AstNode| {
        matches!(
            node.kind(),
            AstKind::IdentifierReference(_)
                | AstKind::StaticMemberExpression(_)
                | AstKind::NewExpression(_)
                | AstKind::ThisExpression(_)
        ) || returned_literal(parsed, node).is_some()
    };
    // These questions add no parentheses, and `??` mixes with no other operator.
    let stands_alone = |node: &&AstNode| match parsed.parent(node.id()).kind() {
        AstKind::ObjectProperty(property) => !property.shorthand,
        parent => !matches!(parent, AstKind::LogicalExpression(_) | AstKind::TSSatisfiesExpression(_)),
    };
    let is_expected = |node: &&AstNode| has_expected_type(parsed, node) || is_spread(parsed, node);
    let values = parsed.nodes().iter().filter(is_value).filter(stands_alone).filter(is_expected);
    let owner = |node: &AstNode<'a>| match returned_literal(parsed, node) {
        Some(literal) => Some(owners.of_literal(literal)),
        None => owners.of_node(node.id()),
    };
    values.filter_map(|node| Some((owner(node)?, parsed.span(node.kind().span())))).collect()
}

/// The object that is all that the call at `node` returns. In TypeScript, handovers find it by its type.
fn returned_literal<'a>(parsed: &Parsed<'a>, node: &AstNode<'a>) -> Option<NodeId> {
    let call = node.kind().as_call_expression().filter(|_| !parsed.program.source_type.is_typescript())?;
    if !matches!(parsed.parent(node.id()).kind(), AstKind::CallExpression(_) | AstKind::NewExpression(_)) {
        return None;
    }
    let [result] = parsed.results_of(parsed.declaration_of(parsed.node_of(&call.callee))?)[..] else { return None };
    parsed.kind(result).as_object_expression().map(|_| result)
}

/// The values of a file from which a built-in reads the member `name`, where no type may say so: the `length` of what is
/// used as an array, and the `handleEvent` of a listener.
pub(super) fn read_by_built_ins<'a>(parsed: &Parsed<'a>, owners: Owners<'_, 'a>, name: &str) -> Vec<Owner> {
    if !matches!(name, "length" | "handleEvent") {
        return Vec::new();
    }
    let taken = |call: &'a CallExpression<'a>| {
        let (receiver, method, _) = member_of(parsed.kind(parsed.node_of(&call.callee)))?;
        let lender = parsed.source(parsed.source_of_value(parsed.node_of(receiver)).span());
        match method {
            "addEventListener" if name == "handleEvent" => argument(call, 1),
            _ if name != "length" => None,
            "from" if lender.ends_with("Array") => argument(call, 0),
            "call" if lender.starts_with("Array.prototype.") || lender.starts_with("[].") => argument(call, 0),
            "apply" => argument(call, 1),
            _ => None,
        }
    };
    let calls = parsed.nodes().iter().filter_map(|node| node.kind().as_call_expression());
    calls.filter_map(|call| owners.of_value(taken(call)?)).collect()
}

/// Whether the value is spread into an object, whose expected type is then expected of it.
pub(super) fn is_spread(parsed: &Parsed, node: &AstNode) -> bool {
    let parent = parsed.parent(node.id());
    parent.kind().as_spread_element().is_some() && parsed.user(parent.id()).kind().as_object_expression().is_some()
}

pub(crate) fn has_expected_type(parsed: &Parsed, node: &AstNode) -> bool {
    let span = node.kind().span();
    match parsed.parent(node.id()).kind() {
        AstKind::CallExpression(call) => call.callee.span() != span,
        AstKind::NewExpression(call) => call.callee.span() != span,
        AstKind::VariableDeclarator(variable) => variable.type_annotation.is_some(),
        AstKind::AssignmentExpression(assignment) => assignment.right.span() == span,
        AstKind::ObjectProperty(property) => property.value.span() == span,
        AstKind::PropertyDefinition(field) => field.type_annotation.is_some() && field.key.span() != span,
        AstKind::ArrowFunctionExpression(_) | AstKind::JSXSpreadAttribute(_) | AstKind::TSSatisfiesExpression(_) => {
            true
        }
        AstKind::ConditionalExpression(choice) => choice.test.span() != span,
        AstKind::LogicalExpression(choice) => !choice.operator.is_and() || choice.right.span() == span,
        AstKind::ReturnStatement(_) | AstKind::ArrayExpression(_) | AstKind::JSXExpressionContainer(_) => true,
        _ => false,
    }
}

/// The flows of the values that have the member, or hold an object that has it. `owners` are those that have it.
pub(super) fn flows(owners: &BTreeSet<&Owner>, handed_over: &[(Owner, Span)], name: &str) -> Vec<MemberFlow> {
    let of_value = |(value, span): &(Owner, Span)| -> Vec<MemberFlow> {
        let inside = owners.range::<&Owner, _>(value..).map_while(|owner| Some((*owner, owner.below(value)?)));
        let plain = inside.filter(|(_, way)| way.iter().all(|key| key != "prototype" && is_identifier_name(key)));
        plain.map(|(owner, way)| MemberFlow { owner: owner.clone(), question: question(span, way, name) }).collect()
    };
    handed_over.iter().flat_map(of_value).collect()
}

/// `value ?? { name: 0 }` has the type of `value`, and its key has the member that is expected of it. TypeScript passes
/// over an expected type that the key's value contradicts, so that value is cast to `never`.
fn question(value: &Span, way: &[String], name: &str) -> ServerQuestion {
    let opening: String = way.iter().map(|key| format!("{key}: {{ ")).collect();
    let mut question = ServerQuestion::at(value);
    question.ask_in(
        value.end,
        &format!(" ?? {{ {opening}"),
        &format!("{name}: 0 as never {}}}", "} ".repeat(way.len())),
    );
    question
}
