//! `Object.assign` onto a literal becomes spread.

use oxc_ast::{
    AstKind,
    ast::{CallExpression, Expression, ObjectExpression, PropertyKind},
};
use oxc_semantic::NodeId;
use oxc_span::{GetSpan, Span};
use regraft_model::transform::{About, Obstacle, Safety, Tier};

use crate::{
    edit::placing::parenthesised,
    ops::transform::{JsFile, JsRule, Outcome, require},
    syntax::{is_typed, tree::argument},
};

pub(super) const RULE: JsRule = JsRule {
    about: About {
        id: "object_assign_to_spread",
        tier: Tier::Modernisation,
        safety: Safety::KeepsBehaviour,
        summary: "`Object.assign` onto a literal becomes spread",
        before: "export const withPort = (options) => Object.assign({}, options, { port: 80 });\n",
        after: "export const withPort = (options) => ({ ...options, port: 80 });\n",
        preconditions: "ES2018. The target is a literal and no argument is spread. No literal has an accessor or uses \
            `super`, the file does not spell `__proto__`, and no argument can change a source that comes before it.",
        trigger: r"Object\s*\.\s*assign",
    },
    find,
};

fn find(file: &mut JsFile) {
    for (node, kind) in file.nodes() {
        if let AstKind::CallExpression(call) = kind
            && let Expression::StaticMemberExpression(method) = &call.callee
            && method.property.name == "assign"
            && file.is_global(&method.object, "Object")
            && call.arguments.len() > 1
            && matches!(argument(call, 0), Some(Expression::ObjectExpression(_)))
        {
            let outcome = rewrite(file, node, call);
            file.site(call.span, outcome);
        }
    }
}

fn rewrite<'a>(file: &JsFile<'_, 'a>, node: NodeId, call: &CallExpression<'a>) -> Outcome {
    file.needs(2018)?;
    require(call.type_arguments.is_none(), "it has type arguments")?;
    if let Some(at) = file.parsed.program.source_text.find("__proto__") {
        return Err(
            file.blocked(Span::empty(at as u32), "`Object.assign` sets a prototype where spread makes a property")
        );
    }
    let mut pieces: Vec<(&str, Span)> = Vec::new();
    let mut has_shared_source = false;
    for source in &call.arguments {
        let source = source.as_expression().ok_or_else(|| Obstacle::new("its arguments are spread"))?;
        let effects = file.project.effects(file.parsed, source.node_id());
        if has_shared_source && effects.changes_anything() {
            return Err(file.blocked(source.span(), "a later argument may change an earlier one before it is copied"));
        }
        if has_shared_source
            && reads_state(source)
            && let Some(getter) = acting_getter(file)
        {
            return Err(file.blocked(getter, "this getter may change what a later argument reads"));
        }
        match source {
            Expression::ObjectExpression(literal) => pieces.extend(contents(file, literal)?.map(|span| ("", span))),
            other => {
                has_shared_source = true;
                pieces.push(("...", other.span()));
            }
        }
    }
    if is_typed(file.parsed.path) {
        check_keys(file, call)?;
    }
    file.keep_comments(call.span, &pieces.iter().map(|(_, span)| *span).collect::<Vec<_>>())?;
    file.allow_bracket(node)?;
    let literal = layout(file, call.span, &pieces);
    Ok(vec![file.edit(call.span, parenthesised(file.parsed, node, literal))])
}

fn reads_state(source: &Expression) -> bool {
    let Expression::ObjectExpression(literal) = source else { return false };
    literal.properties.iter().any(|it| it.as_property().is_none_or(|it| !it.value.is_literal()))
}

fn acting_getter(file: &JsFile) -> Option<Span> {
    let mut getters =
        file.nodes().filter_map(|(_, kind)| kind.as_object_property()).filter(|it| it.kind == PropertyKind::Get);
    let acts = |getter: NodeId| {
        file.parsed.children(getter).any(|part| file.project.effects(file.parsed, part.id()).changes_anything())
    };
    getters.find(|getter| acts(getter.value.node_id())).map(|getter| getter.span)
}

/// From the first property to the last.
fn contents<'a>(file: &JsFile<'_, 'a>, literal: &ObjectExpression<'a>) -> Outcome<Option<Span>> {
    if let Some(accessor) =
        literal.properties.iter().filter_map(|it| it.as_property()).find(|it| it.kind != PropertyKind::Init)
    {
        return Err(file.blocked(accessor.span, "an accessor would no longer run when the object is made"));
    }
    require(!file.within(literal.span).any(|(_, kind)| matches!(kind, AstKind::Super(_))), "a method uses `super`")?;
    Ok(literal.properties.first().zip(literal.properties.last()).map(|(first, last)| first.span().merge(last.span())))
}

/// TypeScript refuses a literal that gives one key twice.
fn check_keys<'a>(file: &JsFile<'_, 'a>, call: &CallExpression<'a>) -> Outcome<()> {
    let literals = call
        .arguments
        .iter()
        .filter_map(|it| if let Some(Expression::ObjectExpression(it)) = it.as_expression() { Some(it) } else { None });
    let mut seen = Vec::new();
    for property in literals.flat_map(|literal| &literal.properties).filter_map(|it| it.as_property()) {
        let name = property.key.static_name();
        if name.is_some() && seen.contains(&name) {
            return Err(file.blocked(property.span, "two literals have the same key"));
        }
        seen.push(name);
    }
    Ok(())
}

fn layout(file: &JsFile, call: Span, pieces: &[(&str, Span)]) -> String {
    let texts: Vec<String> = pieces.iter().map(|(dots, span)| format!("{dots}{}", file.text(*span))).collect();
    let outer = file.indentation(call.start);
    let on_later_line = pieces.iter().find(|(_, span)| file.text(Span::new(call.start, span.start)).contains('\n'));
    match on_later_line.map(|(_, span)| file.indentation(span.start)) {
        _ if texts.is_empty() => "{}".into(),
        Some(inner) => format!("{{\n{inner}{},\n{outer}}}", texts.join(&format!(",\n{inner}"))),
        None => format!("{{ {} }}", texts.join(", ")),
    }
}
