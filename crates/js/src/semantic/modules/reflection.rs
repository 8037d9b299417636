//! Strings that name a member of the value or type beside them.

use crate::{
    knowledge::JsBehaviour,
    syntax::{
        Parsed,
        tree::{argument, dotted, member_of},
    },
};
use oxc_ast::{
    AstKind,
    ast::{CallExpression, Expression, TSType},
};
use oxc_semantic::NodeId;
use oxc_span::GetSpan;

/// What a string is looked up on as a member's name.
pub(crate) enum LookupSubject<'a> {
    Value(&'a Expression<'a>),
    Type(&'a TSType<'a>),
}

/// The subject of the string at `node`, as in `vi.spyOn(subject, "name")` and `Pick<Subject, "name">`.
pub(crate) fn subject<'a>(parsed: &Parsed<'a>, node: NodeId) -> Option<LookupSubject<'a>> {
    let span = parsed.kind(node).span();
    let is_here = |expression: &Expression| expression.span().contains_inclusive(span);
    let user = parsed.user(node);
    match user.kind() {
        AstKind::BinaryExpression(test) if test.operator.is_in() && is_here(&test.left) => {
            Some(LookupSubject::Value(&test.right))
        }
        AstKind::CallExpression(call) if argument(call, 1).is_some_and(is_here) => {
            looks_up(parsed, call).then(|| argument(call, 0).map(LookupSubject::Value))?
        }
        AstKind::CallExpression(call) if argument(call, 0).is_some_and(is_here) => {
            match member_of(parsed.kind(parsed.node_of(&call.callee)))? {
                (receiver, "hasOwnProperty" | "propertyIsEnumerable" | "__defineGetter__", _) => {
                    Some(LookupSubject::Value(receiver))
                }
                (receiver, "toHaveProperty" | "property", _) => expected(parsed, receiver).map(LookupSubject::Value),
                _ => None,
            }
        }
        AstKind::TSLiteralType(_) => {
            let in_union = |up: &AstKind| matches!(up, AstKind::TSUnionType(_) | AstKind::TSParenthesizedType(_));
            let first = match parsed.nodes().ancestor_kinds(user.id()).find(|up| !in_union(up))? {
                AstKind::TSIndexedAccessType(indexed) => &indexed.object_type,
                AstKind::TSTypeParameterInstantiation(arguments) => arguments.params.first()?,
                _ => return None,
            };
            let object = if let TSType::TSTypeOperatorType(keys) = first { &keys.type_annotation } else { first };
            (!object.span().contains_inclusive(span)).then_some(LookupSubject::Type(object))
        }
        _ => None,
    }
}

/// Whether `call` takes an object and then the name of one of its members.
pub(crate) fn looks_up<'a>(parsed: &Parsed<'a>, call: &CallExpression<'a>) -> bool {
    takes_name(parsed, call, JsBehaviour::LooksUp) || takes_name(parsed, call, JsBehaviour::Defines)
}

/// Whether it calls a library's function of this behaviour, or one of the file's own that hands such a function its
/// first two parameters.
pub(crate) fn takes_name<'a>(parsed: &Parsed<'a>, call: &CallExpression<'a>, behaviour: JsBehaviour) -> bool {
    if call.arguments.len() < 2 {
        return false;
    }
    let Some(function) = parsed.declaration_of(parsed.node_of(&call.callee)) else {
        return parsed.behaves(&call.callee, behaviour);
    };
    let Some(parameters) = parsed.children(function).find_map(|it| it.kind().as_formal_parameters()) else {
        return false;
    };
    let passes = |inner: &CallExpression<'a>, index: usize| {
        let name = parameters.items.get(index).and_then(|it| it.pattern.get_identifier_name());
        name.zip(argument(inner, index)).is_some_and(|(name, given)| given.is_specific_id(&name))
    };
    let mut calls = parsed.subtree(function).filter_map(|it| it.kind().as_call_expression());
    calls.any(|inner| passes(inner, 0) && passes(inner, 1) && parsed.behaves(&inner.callee, behaviour))
}

/// The `value` in `expect(value).not` and the like.
pub(crate) fn expected<'a>(parsed: &Parsed<'a>, chain: &Expression<'a>) -> Option<&'a Expression<'a>> {
    match parsed.kind(parsed.node_of(chain)) {
        AstKind::CallExpression(call) if dotted(&call.callee).first() == Some(&"expect") => argument(call, 0),
        AstKind::StaticMemberExpression(member) if member.property.name == "should" => Some(&member.object),
        AstKind::StaticMemberExpression(member) => expected(parsed, &member.object),
        _ => None,
    }
}
