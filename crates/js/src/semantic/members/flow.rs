//! Values that are handed to something typed. Types are structural, so nothing else ties the two members together.

use std::collections::BTreeSet;

use oxc_ast::AstKind;
use oxc_semantic::AstNode;
use oxc_span::GetSpan;
use oxc_syntax::identifier::is_identifier_name;
use regraft_plan::Span;

use crate::{
    semantic::{
        owner::{Owner, Owners},
        server::ServerQuestion,
    },
    syntax::Parsed,
};

/// A question whose answer is the member that the receiving type has, and the owner whose member must match it.
pub(super) struct MemberFlow {
    pub owner: Owner,
    pub question: ServerQuestion,
}

/// The variables and new instances of a file that stand where a type may be expected.
pub(super) fn handed_over<'a>(parsed: &Parsed<'a>, owners: Owners<'_, 'a>) -> Vec<(Owner, Span)> {
    let is_value = |node: &&AstNode| {
        matches!(node.kind(), AstKind::IdentifierReference(_) | AstKind::NewExpression(_) | AstKind::ThisExpression(_))
    };
    // These questions add no parentheses, and `??` mixes with no other operator.
    let stands_alone = |node: &&AstNode| match parsed.parent(node.id()).kind() {
        AstKind::ObjectProperty(property) => !property.shorthand,
        parent => !matches!(parent, AstKind::LogicalExpression(_) | AstKind::TSSatisfiesExpression(_)),
    };
    let values =
        parsed.nodes().iter().filter(is_value).filter(stands_alone).filter(|node| has_expected_type(parsed, node));
    values.filter_map(|node| Some((owners.of_node(node.id())?, parsed.span(node.kind().span())))).collect()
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

/// `value ?? { name: 0 }` has the type of `value`, and its key has the member that is expected of it.
fn question(value: &Span, way: &[String], name: &str) -> ServerQuestion {
    let opening: String = way.iter().map(|key| format!("{key}: {{ ")).collect();
    let mut question = ServerQuestion::at(value);
    question.ask_in(value.end, &format!(" ?? {{ {opening}"), &format!("{name}: 0 {}}}", "} ".repeat(way.len())));
    question
}
