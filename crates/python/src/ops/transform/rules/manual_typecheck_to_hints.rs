//! A parameter that a ladder of `isinstance` tests sorts out is annotated with those types.

use regraft_model::transform::{About, Safety, Tier};
use ruff_python_ast::{self as ast, Expr, Stmt, helpers::body_without_leading_docstring};
use ruff_text_size::{Ranged, TextRange};

use crate::{
    ops::transform::{Outcome, PythonFile, PythonRule, require},
    semantic::entities::Function,
    syntax::ScopeId,
};

pub(super) const RULE: PythonRule = PythonRule {
    about: About {
        id: "manual_typecheck_to_hints",
        tier: Tier::Modernisation,
        safety: Safety::NamedOnly("these parameters gain annotations, which type checkers and `inspect` will see"),
        summary: "a parameter that a ladder of `isinstance` tests sorts out is annotated",
        before: "def size(x):\n    if isinstance(x, int):\n        return x\n    elif isinstance(x, str):\n        return len(x)\n    raise TypeError(x)\n",
        after: "def size(x: int | str):\n    if isinstance(x, int):\n        return x\n    elif isinstance(x, str):\n        return len(x)\n    raise TypeError(x)\n",
        preconditions: "The ladder is the function's whole body, has two or more types, and leaves other values to an \
            exception or to nothing. Each type is a class that exists when the `def` runs. No decorator or other code in sight may read the \
            annotation. The ladder stays.",
        trigger: r"(?s)isinstance\(.*isinstance\(",
    },
    find,
};

fn find(file: &mut PythonFile) {
    for node in file.nodes().statements.into_iter().filter_map(Stmt::as_function_def_stmt) {
        let Some((name, types)) = ladder(file, body_without_leading_docstring(&node.body)) else { continue };
        let parameter = node.parameters.find(name).filter(|parameter| parameter.annotation().is_none());
        if let (Some(parameter), Some(function)) = (parameter, Function::at(file.module, node.name.range)) {
            let outcome = rewrite(file, function, parameter, &types);
            file.site(parameter, outcome);
        }
    }
}

/// The name that `body` tests, and the types.
fn ladder<'a>(file: &PythonFile, body: &'a [Stmt]) -> Option<(&'a str, Vec<&'a Expr>)> {
    let rungs = if body.last()?.is_raise_stmt() { &body[..body.len() - 1] } else { body };
    let mut tests: Vec<&Expr> = Vec::new();
    for rung in rungs {
        let rung = rung.as_if_stmt()?;
        tests.push(&rung.test);
        for clause in &rung.elif_else_clauses {
            match &clause.test {
                Some(test) => tests.push(test),
                None => _ = clause.body.last()?.as_raise_stmt()?,
            }
        }
    }
    let (mut name, mut types) = (None, Vec::new());
    for test in &tests {
        let call = test.as_call_expr().filter(|call| file.means(&call.func, "isinstance"))?;
        let [Expr::Name(tested), classes] = &call.arguments.args[..] else { return None };
        (*name.get_or_insert(tested.id.as_str()) == tested.id).then_some(())?;
        types.extend(classes.as_tuple_expr().map_or(std::slice::from_ref(classes), |tuple| &tuple.elts));
    }
    name.filter(|_| tests.len() > 1).map(|name| (name, types))
}

fn rewrite<'a>(
    file: &mut PythonFile<'_, 'a>,
    function: Function<'a>,
    parameter: &'a ast::ParameterWithDefault,
    types: &[&'a Expr],
) -> Outcome {
    file.needs(5)?;
    require(file.program.is_plain(function), "a decorator may read the annotation")?;
    file.annotation_evaluation()?;
    let mut members: Vec<&str> = Vec::new();
    for class in types {
        if !file.is_class(file.module, class) || !exists_before(file, function, class) {
            return Err(file.blocked(*class, "this is not known to be a class that exists when the `def` runs"));
        }
        members.extend(Some(file.text(*class)).filter(|member| !members.contains(member)));
    }
    members.extend(parameter.default().filter(|default| default.is_none_literal_expr()).map(|_| "None"));
    let annotation = if file.needs(10).is_ok() || file.defers_annotations() {
        members.join(" | ")
    } else {
        file.import_at_top_level("typing", "Union", function.node.start())?;
        format!("Union[{}]", members.join(", "))
    };
    let (end, equals) = match parameter.default() {
        Some(default) => (file.enclosed(default, parameter).start(), " = "),
        None => (parameter.name().end(), ""),
    };
    file.keep_comments(parameter.range)?;
    Ok(vec![file.edit(TextRange::new(parameter.name().end(), end), format!(": {annotation}{equals}"))])
}

fn exists_before(file: &PythonFile, function: Function, class: &Expr) -> bool {
    let outline = &file.module.outline;
    let name = file.text(class).split('.').next().unwrap_or_default();
    outline.outward(function.scope).all(|scope| {
        let mut binders = outline.binders_of(scope, name);
        binders.all(|binder| scope == ScopeId::MODULE && binder.extent.end() < function.node.start())
    })
}
