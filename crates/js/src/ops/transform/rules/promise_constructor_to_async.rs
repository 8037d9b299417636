//! A function that only wraps a value in `new Promise` becomes `async`.

use oxc_ast::ast::{CallExpression, Expression, NewExpression, Statement};
use oxc_span::{GetSpan, Span};
use regraft_model::transform::{About, Obstacle, Safety, Tier};

use crate::ops::transform::{
    JsFile, JsRule, Outcome,
    functions::{Callable, Returning, TransformedBody, wrapped},
    require,
};

pub(super) const RULE: JsRule = JsRule {
    about: About {
        id: "promise_constructor_to_async",
        tier: Tier::Modernisation,
        safety: Safety::KeepsBehaviour,
        summary: "a function that only wraps a value in `new Promise` becomes `async`",
        before: "export function parse(text) {\n  return new Promise((resolve) => resolve(JSON.parse(text)));\n}\n",
        after: "export async function parse(text) {\n  return JSON.parse(text);\n}\n",
        preconditions: "ES2017. Returning the promise is all that the function does, so no error changes from a throw to a \
            rejection. The executor ends by calling `resolve`, its only use, and never uses `reject`. Nothing in the \
            project replaces the global `Promise`.",
        trigger: r"new\s+Promise",
    },
    find,
};

fn find(file: &mut JsFile) {
    for returning in file.returning_functions() {
        if let Expression::NewExpression(promise) = returning.value
            && file.is_global(&promise.callee, "Promise")
            && let Some(executor) = promise.arguments.first().and_then(|it| file.callable(it.as_expression()?))
        {
            let outcome = rewrite(file, returning, promise, executor);
            file.site(promise.span, outcome);
        }
    }
}

fn rewrite<'a>(
    file: &JsFile<'_, 'a>,
    returning: Returning<'a>,
    promise: &NewExpression<'a>,
    executor: Callable<'a>,
) -> Outcome {
    let function = returning.function;
    let (call, last) = resolution(file, executor)
        .ok_or_else(|| Obstacle::new("the executor does more than end by calling `resolve`"))?;
    let is_alone = !matches!(function.body, TransformedBody::Block(block) if block.statements.len() > 1);
    require(is_alone, "an error in an earlier statement would become a rejection")?;
    require(!function.is_async && !executor.is_async, "it is already `async`")?;
    require(
        promise.type_arguments.is_none() || file.text(function.span).matches("Promise<").count() > 1,
        "only its type argument gives the result's type",
    )?;
    if let Some(place) = file.pass.search(r"(?:^|[\s.;])Promise\s*=[^=>]").iter().find(|it| replaces_global(file, it)) {
        return Err(Obstacle::at(
            place.clone(),
            "the project replaces `Promise`, and an `async` function would not use that",
        ));
    }
    file.check_inlining(executor, function, &[])?;
    let mut edits = file.make_async(function)?;
    let value = call.arguments.first().map(GetSpan::span);
    let earlier = match executor.body {
        TransformedBody::Block(block) => Span::new(block.span.start + 1, last.start),
        TransformedBody::Value(_) => Span::empty(last.start),
    };
    file.keep_comments(returning.place, &[earlier, value.unwrap_or_default()])?;
    let mut lines = file.lines(earlier, &[])?;
    let (is_arrow, end) = (matches!(function.body, TransformedBody::Value(_)), file.terminator(returning.place));
    edits.push(match value {
        Some(value) if is_arrow && lines.is_empty() && !file.text(value).starts_with('{') => {
            file.edit(returning.place, file.text(value))
        }
        _ => {
            let end = if is_arrow { file.terminator(last) } else { end };
            lines.extend(value.map_or_else(
                || Ok(vec![format!("return{end}")]),
                |it| file.lines(it, &[]).map(|it| wrapped("return ", it, end)),
            )?);
            file.replace_return(returning, &lines)
        }
    });
    Ok(edits)
}

/// The call of `resolve` with which the executor ends, and its statement, if that is the only use of its parameters.
fn resolution<'a>(file: &JsFile<'_, 'a>, executor: Callable<'a>) -> Option<(&'a CallExpression<'a>, Span)> {
    let (last, place) = match executor.body {
        TransformedBody::Value(value) => (value, value.span()),
        TransformedBody::Block(block) => match block.statements.last()? {
            Statement::ExpressionStatement(it) => (&it.expression, it.span),
            Statement::ReturnStatement(it) => (it.argument.as_ref()?, it.span),
            _ => return None,
        },
    };
    let Expression::CallExpression(call) = last.without_parentheses() else { return None };
    let symbols: Vec<_> = executor.parameters.iter_bindings().flat_map(|pattern| pattern.get_symbol_ids()).collect();
    let is_resolve = file.parsed.symbol_of(call.callee.get_identifier_reference()?) == Some(*symbols.first()?);
    let uses = symbols.iter().flat_map(|symbol| file.references(*symbol)).count();
    let is_plain = call.arguments.len() <= 1 && call.arguments.iter().all(|it| !it.is_spread());
    (is_resolve && uses == 1 && is_plain).then_some((call, place))
}

/// Whether the assignment at `place` is not a declaration.
fn replaces_global(file: &JsFile, place: &regraft_plan::Span) -> bool {
    let text = file.pass.snapshot.text(&place.path);
    text.is_ok_and(|text| {
        !["var", "let", "const", ","].iter().any(|word| text[..place.start].trim_end().ends_with(word))
    })
}
