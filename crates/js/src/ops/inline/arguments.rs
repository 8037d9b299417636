//! How an argument can be written into a body.

use oxc_ast::{AstKind, ast::TSType};
use oxc_semantic::NodeId;
use oxc_syntax::identifier::{is_identifier_name, is_identifier_part};
use regraft_model::{
    effects::Arrival,
    inline::{Callee, Formal, GivenValue, ParameterUse, Passed},
    lists,
    placing::{Fragment, Home, Placing, Spot},
    signature::Slot,
    transform::{Obstacle, Outcome},
};
use regraft_plan::{Draft, Result, Snapshot};

use crate::{
    semantic::TypeScript,
    syntax::{Parsed, is_typed},
};

pub(super) fn pass(
    language: &TypeScript,
    snapshot: &Snapshot,
    callee: &Callee,
    formal: &Formal,
    value: &GivenValue,
) -> Result<Outcome<Passed>> {
    let (project, source) = (language.project(snapshot), snapshot.text(&callee.name.path)?);
    let (mut text, mut needs_variable) = (value.text.clone(), false);
    // A default also stands in for an argument that is `undefined`.
    if let Some((default, span)) = formal.default.as_ref().zip(value.span.as_ref())
        && !project.parse(&span.path, |parsed| is_defined(parsed, parsed.node_at(span).id()))?
    {
        let is_closed = !callee.outer_names.iter().any(|name| default.contains(&name.range.start));
        if !is_closed || !text.split('.').all(is_identifier_name) {
            return Ok(Err(Obstacle::at(
                span.clone(),
                "this may be `undefined`, for which the parameter has a default",
            )));
        }
        let default = &source[default.clone()];
        text = if text == "undefined" { default.into() } else { format!("{text} === undefined ? {default} : {text}") };
        needs_variable = true;
    }
    let is_literal = text.starts_with(|c: char| c.is_ascii_digit() || "\"'`".contains(c))
        || lists("false null true undefined", &text);
    let is_name = is_identifier_name(&text) && !is_literal && text != "this";
    let is_function = text.contains("=>") || text.starts_with("function");
    let reads_this = text.split(|c| !is_identifier_part(c)).any(|word| lists("arguments super this", word));
    let can_stand = |at: &ParameterUse| {
        let (before, after) = (source[..at.token.range.start].trim_end(), source[at.token.range.end..].trim_start());
        // TypeScript rejects a test whose outcome a literal's type shows, and a member of `undefined`.
        let is_tested = before.ends_with(['!'])
            || before.ends_with("==")
            || before.ends_with("if (")
            || before.ends_with("switch (")
            || ["==", "!=", "?", "||", "&&"].iter().any(|it| after.starts_with(it));
        let is_missing = lists("null undefined", &text) && after.starts_with(['.', '[', '(']);
        let is_rebound = reads_this && formal.slot != Slot::Instance && at.approach.arrival == Arrival::Later;
        let is_narrowed = is_literal && is_tested && is_typed(&callee.name.path);
        (is_name || !at.takes_only_name) && !is_rebound && !is_missing && !is_narrowed
    };
    let mut substitutions = Vec::new();
    for at in formal.uses.iter().take_while(|at| !needs_variable && can_stand(at)) {
        let (spot, mut scratch) = (callee.span(&at.token.range), Draft::new(snapshot, ""));
        let placed =
            language.place(&Fragment::expression(&text, Home::Anywhere), &Spot::Replacing(spot), &mut scratch)?;
        // All that placing can have added is the semicolon that ends the statement before.
        let guard = if scratch.into_splices().is_empty() { "" } else { ";" };
        substitutions.push((at.token.range.clone(), format!("{guard}{placed}")));
    }
    let takes_context =
        is_function || formal.pattern.is_none() && (text.starts_with(['[', '{']) || text.starts_with("new "));
    let substitutions = Some(substitutions).filter(|all| all.len() == formal.uses.len());
    Ok(Ok(Passed {
        text,
        needs_annotation: is_literal || takes_context || formal.is_assigned,
        substitutions,
        is_steady: false,
    }))
}

/// Whether syntax shows that the value is not `undefined`.
fn is_defined(parsed: &Parsed, value: NodeId) -> bool {
    let is_declared = |name| {
        let annotation = match parsed.symbol_of(name).map(|it| parsed.kind(parsed.scoping().symbol_declaration(it))) {
            Some(AstKind::FormalParameter(it)) if it.pattern.is_binding_identifier() && !it.optional => {
                it.type_annotation.as_ref()
            }
            Some(AstKind::VariableDeclarator(it)) if it.id.is_binding_identifier() => it.type_annotation.as_ref(),
            _ => None,
        };
        annotation.is_some_and(|it| {
            matches!(
                it.type_annotation,
                TSType::TSArrayType(_)
                    | TSType::TSBooleanKeyword(_)
                    | TSType::TSNumberKeyword(_)
                    | TSType::TSStringKeyword(_)
                    | TSType::TSTypeLiteral(_)
            )
        })
    };
    match parsed.source_of_value(value) {
        AstKind::IdentifierReference(name) => is_declared(name),
        AstKind::UnaryExpression(it) => !it.operator.is_void(),
        kind => {
            kind.is_literal()
                || kind.is_function_like()
                || matches!(
                    kind,
                    AstKind::ArrayExpression(_)
                        | AstKind::BinaryExpression(_)
                        | AstKind::NewExpression(_)
                        | AstKind::ObjectExpression(_)
                        | AstKind::TemplateLiteral(_)
                        | AstKind::ThisExpression(_)
                )
        }
    }
}
