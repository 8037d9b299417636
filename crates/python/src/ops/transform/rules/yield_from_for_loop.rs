//! A loop that only yields its items becomes `yield from`.

use regraft_model::{
    lists,
    transform::{About, Obstacle, Safety, Tier},
};
use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt, comparable::ComparableExpr, helpers::any_over_expr};
use ruff_text_size::{Ranged, TextRange};

use crate::{
    ops::transform::{Outcome, PythonFile, PythonRule, require},
    semantic::{
        entities::{Certainty, Class, Function, Value},
        types::assigned_value,
    },
    syntax::{BinderForm, Module, Nodes, Token, last_name},
};

pub(super) const RULE: PythonRule = PythonRule {
    about: About {
        id: "yield_from_for_loop",
        tier: Tier::Modernisation,
        safety: Safety::NamedOnly("`send` and `throw` on these generators now reach the iterator that they loop over"),
        summary: "a loop that only yields its items becomes `yield from`",
        before: "def digits():\n    for digit in range(10):\n        yield digit\n",
        after: "def digits():\n    yield from range(10)\n",
        preconditions: "Python 3.3. The loop has no `else` and is not in a coroutine, and nothing else reads its variables. \
            Closing the iterable harms nobody: it is a new iterator, or all that the project \
            puts there is a collection, or each caller runs the generator to its end. No file that names the function \
            calls `send` or `throw`.",
        trigger: r"for [^\n]*:(?:\s|#.*)*yield(?-u:\b)",
    },
    find,
};

/// How many assignments and calls are followed back.
const MOST_STEPS: usize = 5;
/// Calls that give a collection, or an iterator that does not pass `close` on.
const UNCLOSED: &str =
    "chain deque dict enumerate filter items keys list map range reversed set sorted split splitlines tuple values zip";

fn find(file: &mut PythonFile) {
    for each in file.nodes().statements.into_iter().filter_map(Stmt::as_for_stmt).filter(|each| is_forwarding(each)) {
        let outcome = rewrite(file, each);
        file.site(each, outcome);
    }
}

fn is_forwarding(each: &ast::StmtFor) -> bool {
    let [Stmt::Expr(only)] = &each.body[..] else { return false };
    let yielded = only.value.as_yield_expr().and_then(|it| it.value.as_deref());
    !each.is_async
        && each.orelse.is_empty()
        && yielded.is_some_and(|it| ComparableExpr::from(it) == ComparableExpr::from(&each.target))
}

fn rewrite<'a>(file: &PythonFile<'_, 'a>, each: &'a ast::StmtFor) -> Outcome {
    file.needs(3)?;
    let function = Function::around(file.module, each.range).filter(|function| !function.node.is_async);
    let function = function.ok_or_else(|| Obstacle::new("a coroutine cannot use `yield from`"))?;
    let names = variables(each).ok_or_else(|| Obstacle::new("the loop unpacks each item and makes a tuple of it"))?;
    names.into_iter().try_for_each(|name| check_variable(file, function, name))?;
    require(
        may_close(file, &each.iter) || is_always_drained(file, function),
        "the iterable may be a generator that others use, and `yield from` would close it",
    )?;
    let users = file.pass.search(&format!(r"(?-u:\b){}\(", regex::escape(function.name())));
    let senders = file.pass.search(r"\.(?:send|throw)\(");
    if let Some(sender) = senders.iter().find(|sender| users.iter().any(|user| user.path == sender.path)) {
        return Err(Obstacle::at(sender.clone(), "a value may be sent or thrown into this generator"));
    }
    let iterable = file.enclosed(&each.iter, each);
    let (head, tail) = (TextRange::new(each.start(), iterable.start()), TextRange::new(iterable.end(), each.end()));
    file.keep_comments(head).and(file.keep_comments(tail))?;
    let is_bare = each.iter.as_tuple_expr().is_some_and(|tuple| !tuple.parenthesized);
    Ok(vec![
        file.edit(head, if is_bare { "yield from (" } else { "yield from " }),
        file.edit(tail, if is_bare { ")" } else { "" }),
    ])
}

/// The variable is no longer set, so it may appear only in loops that set it themselves.
fn check_variable<'a>(file: &PythonFile<'_, 'a>, function: Function<'a>, name: &str) -> Outcome<()> {
    let loops = Nodes::of(&function.node.body).statements.into_iter().filter_map(Stmt::as_for_stmt);
    let loops: Vec<&ast::StmtFor> =
        loops.filter(|each| any_over_expr(&each.target, |it: &Expr| last_name(it) == Some(name))).collect();
    let is_in_own_loop = |range: TextRange| {
        let mut around = loops.iter().filter(|each| each.range.contains_range(range));
        let holds_another =
            |each: &ast::StmtFor| loops.iter().any(|it| it.range != each.range && each.range.contains_range(it.range));
        around.any(|each| each.orelse.is_empty() && !each.iter.range().contains_range(range) && !holds_another(each))
    };
    let is_read = |range: &TextRange| matches!(Token::at(file.module, *range), Token::Name(_) | Token::Forwarded(_));
    match file.module.occurrences(name, function.node.range).filter(is_read).find(|range| !is_in_own_loop(*range)) {
        Some(range) => Err(file.blocked(range, format!("`{name}` is read outside the loop"))),
        None => Ok(()),
    }
}

/// The names that the loop binds. It may unpack only the pairs that are known to be tuples.
fn variables(each: &ast::StmtFor) -> Option<Vec<&str>> {
    let callee = each.iter.as_call_expr().and_then(|call| last_name(&call.func));
    let targets = match &*each.target {
        Expr::Tuple(pair) if pair.len() == 2 && matches!(callee, Some("items" | "enumerate")) => &pair.elts[..],
        single => std::slice::from_ref(single),
    };
    let names: Vec<&str> = targets.iter().map(|it| Some(it.as_name_expr()?.id.as_str())).collect::<Option<_>>()?;
    (names.len() == 1 || names[0] != names[1]).then_some(names)
}

/// Whether the iterable is made for this loop, or has no `close`.
fn may_close<'a>(file: &PythonFile<'_, 'a>, iterable: &'a Expr) -> bool {
    let is_generator_function = |callee: &'a Expr| {
        let values = file.program.values(file.module, callee);
        let makes_one = |value: &Value<'a>| matches!(value, Value::Function(it) if file.program.is_plain(*it) && it.results().is_generator);
        values.ground == Certainty::Engine && !values.items.is_empty() && values.items.iter().all(makes_one)
    };
    iterable.is_generator_expr()
        || iterable.as_call_expr().is_some_and(|it| is_generator_function(&it.func))
        || lacks_close(file, file.module, iterable, MOST_STEPS)
}

/// Goes by all that the project assigns or passes.
fn lacks_close<'a>(file: &PythonFile<'_, 'a>, module: &'a Module, value: &'a Expr, steps: usize) -> bool {
    let Some(steps) = steps.checked_sub(1) else { return false };
    let variable = match value {
        _ if module == file.module && file.known(value).is_known() => return true,
        Expr::Call(call) => return last_name(&call.func).is_some_and(|name| lists(UNCLOSED, name)),
        Expr::BoolOp(choice) => return choice.values.iter().all(|it| lacks_close(file, module, it, steps)),
        Expr::Subscript(item) => return item.slice.is_slice_expr(),
        Expr::Name(name) => file.program.variable(module, name),
        Expr::Attribute(attribute) if last_name(&attribute.value) == Some("self") => {
            let stores = file.pass.search(&format!(r"(?:[^f]|[^l]f)\.{}\s*=[^=]", regex::escape(&attribute.attr)));
            let class = Class::around(module, value.range()).filter(|_| stores.is_empty());
            class.filter(|it| file.program.subclasses(*it).is_empty()).and_then(|it| it.own_member(&attribute.attr))
        }
        other => {
            return other.is_literal_expr()
                || matches!(other, Expr::List(_) | Expr::Tuple(_) | Expr::Set(_) | Expr::Dict(_));
        }
    };
    let Some(variable) = variable else { return false };
    let is_gathered = |function: Function| {
        let parameters = &function.node.parameters;
        parameters.vararg.iter().chain(&parameters.kwarg).any(|it| it.name.id == variable.name)
    };
    variable.binders().all(|binder| match binder.form {
        BinderForm::Parameter if Function::taking(&variable).is_some_and(is_gathered) => true,
        BinderForm::Parameter => file
            .passed(&variable)
            .is_some_and(|all| all.iter().all(|(module, it)| lacks_close(file, module, it, steps))),
        _ => assigned_value(variable.module, binder).is_some_and(|it| lacks_close(file, variable.module, it, steps)),
    })
}

/// Whether each generator that `function` makes is at once run to its end, so that none is ever closed early.
fn is_always_drained<'a>(file: &PythonFile<'_, 'a>, function: Function<'a>) -> bool {
    let is_drained = |(module, call): &(&Module, &ast::ExprCall)| {
        let mut around = module.ancestors(call.range()).into_iter().filter(|up| up.range() != call.range());
        match around.find(|up| !up.is_arguments()) {
            Some(AnyNodeRef::ExprCall(user)) => {
                matches!(last_name(&user.func), Some("list" | "tuple" | "sorted" | "join"))
            }
            other => other.is_some_and(|up| up.is_expr_starred()),
        }
    };
    let uses = file.program.uses(function);
    !uses.escapes && !uses.calls.is_empty() && uses.calls.iter().chain(&uses.doubtful).all(is_drained)
}
