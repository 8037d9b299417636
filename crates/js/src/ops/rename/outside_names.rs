//! Fields whose names are data: other programs and stored rows read them, and no test here does.

use oxc_ast::{
    AstKind,
    ast::{CallExpression, Decorator, Expression},
};
use oxc_span::GetSpan;
use regraft_model::{Census, Kind, lists};
use regraft_plan::{Draft, OutsideName, Result, Span};

use crate::{
    knowledge::{JsBehaviour, wire::DESCRIBING},
    semantic::{
        literals::{self, MARKER},
        project::JsProject,
        server::NativeEngine,
        wire::{self, Sought},
    },
    syntax::{Parsed, is_source, tree::key_of},
};

/// Keeps the outside names of a member where its library has a way, and lists those that must change.
pub(crate) fn account(
    project: &JsProject,
    engine: &NativeEngine,
    census: &Census,
    new: &str,
    draft: &mut Draft,
) -> Result<()> {
    let (symbol, old) = (census.symbol(), census.name());
    let is_literal = literals::is_literal(project, symbol);
    if symbol.kind != Kind::Field && !is_literal || !is_source(&symbol.span.path) {
        return Ok(());
    }
    let mut is_accounted = false;
    for span in census.binding.family.iter().filter(|span| is_source(&span.path)) {
        is_accounted |= project.parse(&span.path, |parsed| decorated(project, parsed, span, new, draft))?;
    }
    let sites = census.references().map(|site| site.span.clone()).collect();
    let sought = match is_literal {
        true => Sought { name: MARKER, sites: &sites, marks: literals::marks(project, &census.symbols)? },
        false => Sought { name: old, sites: &sites, marks: Vec::new() },
    };
    if !is_accounted && let Some(crossing) = wire::crossing(project, engine, &sought)? {
        let kind = if is_literal { "value in data" } else { crossing.kind };
        draft.change_outside_name(OutsideName::new(&crossing.span, kind, old).becoming(new));
    }
    Ok(())
}

/// Lists the key that data loses when a field is deleted. The field of a mere type puts nothing into data.
pub(crate) fn give_up(project: &JsProject, engine: &NativeEngine, census: &Census, draft: &mut Draft) -> Result<()> {
    let (symbol, name) = (census.symbol(), census.name());
    let is_in_type = |parsed: &Parsed| {
        matches!(parsed.parent(parsed.node_at(&symbol.span).id()).kind(), AstKind::TSPropertySignature(_))
    };
    if symbol.kind != Kind::Field || !is_source(&symbol.span.path) || project.parse(&symbol.span.path, is_in_type)? {
        return Ok(());
    }
    let sites = census.references().map(|site| site.span.clone()).collect();
    if let Some(crossing) = wire::crossing(project, engine, &Sought { name, sites: &sites, marks: Vec::new() })? {
        draft.change_outside_name(OutsideName::new(&crossing.span, crossing.kind, name));
    }
    Ok(())
}

/// Accounts for what the decorators of the field at `span` make of its name. Says whether they settle its key in JSON.
fn decorated(project: &JsProject, parsed: &Parsed, span: &Span, new: &str, draft: &mut Draft) -> bool {
    let mut fields = parsed.nodes().iter().filter_map(|node| node.kind().as_property_definition());
    let Some(field) = fields.find(|field| parsed.span(field.key.span()).contains(span)) else { return false };
    let old = &parsed.program.source_text[span.range()];
    let name = |kind: &str| OutsideName::new(span, kind, old).becoming(new);
    let (mut is_exposed, mut is_described) = (false, false);
    for decorator in &field.decorators {
        let call = parsed.kind(decorator.expression.node_id()).as_call_expression();
        let library = call
            .and_then(|call| project.name_at(parsed, call.callee.node_id()))
            .map(|it| it.module)
            .unwrap_or_default();
        is_described |= lists(DESCRIBING, &library);
        let Some(call) = naming_call(project, parsed, decorator) else { continue };
        is_exposed |= library == "class-transformer";
        let kind = if library.contains("orm") { "column" } else { "JSON key" };
        if let Some((offset, text)) = name_option(parsed, call, old)
            && draft.keep_outside_name(name(kind), "name:")
        {
            draft.insert(&span.path, offset as usize, text);
        }
    }
    if is_described && !is_exposed {
        draft.change_outside_name(name("JSON key"));
    }
    is_exposed || is_described
}

fn naming_call<'d, 'a>(
    project: &JsProject,
    parsed: &Parsed<'a>,
    decorator: &'d Decorator<'a>,
) -> Option<&'d CallExpression<'a>> {
    let Expression::CallExpression(call) = &decorator.expression else { return None };
    project.decorator_has(parsed, decorator, JsBehaviour::NamesField).then_some(call)
}

/// Where and how to add `name`, unless the call has it.
fn name_option(parsed: &Parsed, call: &CallExpression, old: &str) -> Option<(u32, String)> {
    let source = parsed.program.source_text;
    let quote = if source.matches('\'').count() > source.matches('"').count() { '\'' } else { '"' };
    let option = format!("name: {quote}{old}{quote}");
    let Some(last) = call.arguments.last() else { return Some((call.span.end - 1, format!("{{ {option} }}"))) };
    let AstKind::ObjectExpression(options) = parsed.kind(last.node_id()) else {
        return Some((last.span().end, format!(", {{ {option} }}")));
    };
    let mut keys = options.properties.iter().filter_map(|property| key_of(&property.as_property()?.key));
    match options.properties.first() {
        _ if keys.any(|(key, _)| matches!(key, "name" | "fieldName")) => None,
        Some(first) => Some((first.span().start, format!("{option}, "))),
        None => Some((options.span.start + 1, format!(" {option} "))),
    }
}
