//! A parameter that every call gives the same primitive is annotated with it.

use oxc_ast::{
    AstKind,
    ast::{CallExpression, FormalParameter},
};
use regraft_model::transform::{About, Obstacle, Safety, Tier};

use crate::{
    ops::transform::{JsFile, JsRule, Outcome, functions::Callable, kinds::Kinds, require},
    syntax::{is_typed, tree::argument},
};

pub(super) const RULE: JsRule = JsRule {
    about: About {
        id: "implicit_any",
        tier: Tier::Debt,
        safety: Safety::NamedOnly("these parameters are now checked, so other arguments will no longer compile"),
        summary: "a parameter that every call gives the same primitive is annotated with it",
        before: "function twice(n) {\n  return n * 2;\n}\nexport const four = twice(2);\n",
        after: "function twice(n: number) {\n  return n * 2;\n}\nexport const four = twice(2);\n",
        preconditions: "A TypeScript file. The function is not exported and is only ever called, at least once. Every call \
            passes a string, or every call a number or a boolean. The parameter is a plain name that is never assigned.",
        trigger: r"function|=>",
    },
    find,
};

const PRIMITIVES: [(Kinds, &str); 3] =
    [(Kinds::STRING, "string"), (Kinds::NUMBER, "number"), (Kinds::BOOLEAN, "boolean")];

fn find(file: &mut JsFile) {
    if !is_typed(file.parsed.path) {
        return;
    }
    let functions = file.nodes().filter_map(|(node, kind)| Callable::of(node, kind));
    // Any other function takes the types of its parameters from where it stands.
    let takes_no_context = |function: &Callable| {
        let variable = file.parsed.user(function.node).kind().as_variable_declarator();
        file.function_symbol(function.node).is_some() && variable.is_none_or(|it| it.type_annotation.is_none())
    };
    for function in functions.filter(takes_no_context).collect::<Vec<_>>() {
        let parameters = function.parameters.items.iter().enumerate();
        for (index, parameter) in parameters.filter(|(_, it)| it.type_annotation.is_none() && it.initializer.is_none())
        {
            let outcome = rewrite(file, function, index, parameter);
            file.site(parameter.span, outcome);
        }
    }
}

fn rewrite<'a>(
    file: &JsFile<'_, 'a>,
    function: Callable<'a>,
    index: usize,
    parameter: &FormalParameter<'a>,
) -> Outcome {
    let name = parameter.pattern.get_binding_identifier().filter(|_| parameter.pattern.is_binding_identifier());
    let symbol =
        name.and_then(|name| name.symbol_id.get()).ok_or_else(|| Obstacle::new("the parameter is destructured"))?;
    require(file.references(symbol).all(|reference| !reference.is_write()), "the parameter is assigned")?;
    let calls = file.only_calls(function.node);
    let calls = calls.ok_or_else(|| {
        Obstacle::new("not all of its callers are in sight: it is exported, handed on or never called")
    })?;
    let has_big_integers =
        file.nodes().any(|(_, kind)| matches!(kind, AstKind::BigIntLiteral(_) | AstKind::TSBigIntKeyword(_)));
    let passes = |call: &CallExpression<'a>, kinds: Kinds| {
        argument(call, index).is_some_and(|it| file.evident_kinds(it).is_within(kinds))
            && !(kinds == Kinds::NUMBER && has_big_integers)
    };
    let first = PRIMITIVES.into_iter().find(|(kinds, _)| passes(calls[0], *kinds));
    let (kinds, annotation) = first
        .ok_or_else(|| file.blocked(calls[0].span, "a call passes something that is not known to be one primitive"))?;
    if let Some(other) = calls.iter().find(|call| !passes(call, kinds)) {
        return Err(file.blocked(other.span, format!("a call passes something that is not known to be a {annotation}")));
    }
    let text = format!("{}: {annotation}", file.text(parameter.span));
    let is_bare = !file.text(function.parameters.span).starts_with('(');
    Ok(vec![file.edit(parameter.span, if is_bare { format!("({text})") } else { text })])
}
