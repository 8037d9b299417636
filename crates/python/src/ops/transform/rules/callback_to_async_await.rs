//! A function that ends by calling its callback becomes a coroutine that returns the value.

use regraft_model::transform::{About, Obstacle, Safety, Tier};
use regraft_plan::Span;
use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

use crate::{
    ops::transform::{Outcome, PythonFile, PythonRule, require},
    semantic::entities::Function,
    syntax::{Module, Nodes, ScopeId, Token},
};

pub(super) const RULE: PythonRule = PythonRule {
    about: About {
        id: "callback_to_async_await",
        tier: Tier::Modernisation,
        safety: Safety::NamedOnly(
            "these functions lose their callback and must be awaited, also by callers outside the project",
        ),
        summary: "a function that ends by calling its callback becomes a coroutine, and its callers await it",
        before: "def load(n, callback):\n    callback(n * 2)\n\n\nasync def main():\n    load(2, print)\n",
        after: "async def load(n):\n    return n * 2\n\n\nasync def main():\n    print(await load(2))\n",
        preconditions: "Python 3.5. A plain top-level function whose last parameter is `callback`, `cb` or `done` calls it \
            once, as its last statement, and returns nowhere else. Every use in the project is a call in a coroutine, \
            and each is converted with it.",
        trigger: r"(?-u:\b)(?:callback|cb|done)\s*\(",
    },
    find,
};

/// How the function ends.
struct CallbackEnding<'a> {
    statement: &'a Stmt,
    call: &'a ast::ExprCall,
}

fn find(file: &mut PythonFile) {
    for node in file.nodes().statements.into_iter().filter_map(Stmt::as_function_def_stmt).filter(|it| !it.is_async) {
        let callback =
            node.parameters.args.last().filter(|it| matches!(it.name().as_str(), "callback" | "cb" | "done"));
        if let (Some(callback), Some(function)) = (callback, Function::at(file.module, node.name.range)) {
            let outcome = rewrite(file, function, callback);
            file.site(&node.name, outcome);
        }
    }
}

fn rewrite<'a>(file: &PythonFile<'_, 'a>, function: Function<'a>, callback: &ast::ParameterWithDefault) -> Outcome {
    file.needs(5)?;
    let node = function.node;
    let is_top_level = function.variable().is_some_and(|it| it.scope == ScopeId::MODULE && it.binders().count() == 1);
    require(is_top_level && node.decorator_list.is_empty(), "it is not a plain top-level function")?;
    require(
        node.parameters.iter().last().is_some_and(|it| it.range() == callback.range),
        "the callback is not its last parameter",
    )?;
    require(!function.results().is_generator, "it is a generator")?;
    let ending = ending(file, function, callback.name())?;
    let previous = node.parameters.iter().filter(|it| it.end() <= callback.start()).last();
    require(node.parameters.posonlyargs.is_empty(), "it has positional-only parameters")?;
    let parameter = previous.map_or(node.parameters.range.add_start(1.into()).sub_end(1.into()), |it| {
        TextRange::new(it.end(), callback.end())
    });
    let stated =
        TextRange::new(node.parameters.end(), node.returns.as_ref().map_or(node.parameters.end(), |it| it.end()));
    let values = &ending.call.arguments;
    [parameter, stated, ending.statement.range()].into_iter().try_for_each(|range| file.keep_comments(range))?;
    let returned = match &values.args[..] {
        [] => "return".into(),
        [value] if !file.text(value).contains('\n') && !value.is_generator_expr() && !value.is_named_expr() => {
            format!("return {}", file.text(value))
        }
        _ => format!("return {}", file.text(values)),
    };
    let mut edits = vec![
        file.edit(TextRange::empty(node.start()), "async "),
        file.edit(parameter, ""),
        file.edit(stated, ""),
        file.edit(ending.statement, returned),
    ];
    let uses = file.program.uses(function);
    if uses.escapes || !uses.doubtful.is_empty() {
        return Err(Obstacle::at(escape(file, function), "it is used other than by calling it by its name"));
    }
    for (module, call) in &uses.calls {
        edits.push(convert_caller(module, call, function, &ending)?);
    }
    let is_nested = |(span, _): &(Span, String)| {
        edits.iter().filter(|(other, _)| !span.range().is_empty() && other.contains(span)).count() > 1
    };
    require(!edits.iter().any(is_nested), "one call of it lies inside another")?;
    Ok(edits)
}

fn ending<'a>(file: &PythonFile<'_, 'a>, function: Function<'a>, callback: &str) -> Outcome<CallbackEnding<'a>> {
    let ending = function.node.body.last().and_then(|statement| {
        let value =
            statement.as_expr_stmt().map(|it| &it.value).or_else(|| statement.as_return_stmt()?.value.as_ref())?;
        let call =
            value.as_call_expr().filter(|call| call.func.as_name_expr().is_some_and(|name| name.id == callback))?;
        Some(CallbackEnding { statement, call })
    });
    let ending = ending.ok_or_else(|| Obstacle::new("its last statement is not a call of the callback"))?;
    let values = &ending.call.arguments;
    require(
        values.keywords.is_empty() && !values.args.iter().any(Expr::is_starred_expr),
        "the callback takes keywords or unpacked values",
    )?;
    let nodes = Nodes::of(&function.node.body);
    let mut names = nodes.expressions.iter().filter_map(|it| it.as_name_expr());
    if let Some(other) = names.find(|name| name.id == callback && name.range != ending.call.func.range()) {
        return Err(file.blocked(other, "the callback is used more than once"));
    }
    let is_early = |it: &&&Stmt| {
        it.is_return_stmt()
            && it.range() != ending.statement.range()
            && Function::around(file.module, it.range()) == Some(function)
    };
    match nodes.statements.iter().find(is_early) {
        Some(early) => Err(file.blocked(*early, "it may return without calling the callback")),
        None => Ok(ending),
    }
}

/// A place that names the function without calling it.
fn escape(file: &PythonFile, function: Function) -> Option<Span> {
    file.program.spelling_any(&[function.name()]).into_iter().find_map(|module| {
        let is_value = |range: &TextRange| {
            let is_use = !matches!(Token::at(module, *range), Token::Binder(_) | Token::Comment | Token::Docstring(_));
            is_use && !module.text()[range.end().to_usize()..].starts_with('(')
        };
        module.span(module.occurrences(function.name(), module.range()).find(is_value)?)
    })
}

/// `load(2, show)` becomes `show(await load(2))`.
fn convert_caller(
    module: &Module,
    call: &ast::ExprCall,
    function: Function,
    ending: &CallbackEnding,
) -> Outcome<(Span, String)> {
    let span = module.span(call.range()).ok_or_else(|| Obstacle::new("a doctest calls it"))?;
    let blocked = |reason: &str| Obstacle::at(span.clone(), format!("a caller {reason}"));
    let around = module.ancestors(call.range());
    let mut outside = around.iter().skip_while(|up| up.range() != call.range() || !up.is_expr_call()).skip(1);
    let is_statement = outside.next().is_some_and(|up| {
        up.is_stmt_expr() || ending.statement.is_return_stmt() && (up.is_stmt_return() || up.is_stmt_assign())
    });
    let scope = outside.find(|up| up.is_stmt_function_def() || up.is_stmt_class_def());
    if !matches!(scope, Some(AnyNodeRef::StmtFunctionDef(caller)) if caller.is_async) {
        return Err(blocked("is not a coroutine, so it cannot await"));
    }
    let given: Vec<ast::ArgOrKeyword> = call.arguments.iter_source_order().collect();
    let name = function.positional().last().map_or("", |parameter| parameter.name().as_str());
    let callback = call.arguments.find_argument_value(name, function.positional().count() - 1);
    let is_last = |callback: &&Expr| given.last().is_some_and(|last| last.value().range() == callback.range());
    let (Some(callback), Some((_, rest))) = (callback.filter(is_last), given.split_last()) else {
        return Err(blocked("does not pass the callback last"));
    };
    let text = |range: TextRange| &module.text()[range];
    if !is_statement
        || ["#", ":="].iter().any(|it| text(call.range()).contains(it))
        || rest.iter().any(|it| it.is_variadic())
    {
        return Err(blocked("uses the result, unpacks arguments, or holds a comment or an assignment"));
    }
    let callback = match callback {
        Expr::Name(_) | Expr::Attribute(_) => text(callback.range()).into(),
        Expr::Lambda(_) => format!("({})", text(callback.range())),
        _ => return Err(blocked("computes its callback")),
    };
    let rest: Vec<&str> = rest.iter().map(|argument| text(argument.range())).collect();
    let awaited = format!("await {}({})", text(call.func.range()), rest.join(", "));
    match ending.call.arguments.len() {
        0 if !around.iter().any(|up| up.is_stmt_expr() && up.range() == call.range()) => {
            Err(blocked("uses the result"))
        }
        0 => Ok((span, format!("{awaited}; {callback}()"))),
        1 => Ok((span, format!("{callback}({awaited})"))),
        _ => Ok((span, format!("{callback}(*{awaited})"))),
    }
}
