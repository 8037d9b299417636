//! A loop that only yields its items becomes `yield from`.

use regraft_code::transform::{About, Obstacle, Safety, Tier};
use ruff_python_ast::{self as ast, Expr, Stmt, comparable::ComparableExpr};
use ruff_text_size::{Ranged, TextRange};

use crate::{
    syntax::{Token, last_name},
    transform::{File, Outcome, Rule, file::Nodes, require},
    types::{Function, Ground, Value},
};

pub(super) const RULE: Rule = Rule {
    about: About {
        id: "yield_from_for_loop",
        tier: Tier::Modernisation,
        safety: Safety::NamedOnly("`send` and `throw` on these generators now reach the iterator that they loop over"),
        summary: "a loop that only yields its items becomes `yield from`",
        before: "def digits():\n    for digit in range(10):\n        yield digit\n",
        after: "def digits():\n    yield from range(10)\n",
        preconditions: "Python 3.3. The loop has no `else` and is not in a coroutine, and nothing else reads its variables. \
            The iterable is a collection or a new iterator, so closing it harms nobody. No file that names the function \
            calls `send` or `throw`.",
        trigger: r"for [^\n]*:(?:\s|#.*)*yield(?-u:\b)",
    },
    find,
};

/// Calls that give a collection, or an iterator that nothing else holds and that does not pass `close` on.
const FRESH: &[&str] = &[
    "chain",
    "enumerate",
    "filter",
    "items",
    "keys",
    "list",
    "map",
    "range",
    "reversed",
    "sorted",
    "split",
    "splitlines",
    "values",
    "zip",
];

fn find(file: &mut File) {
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

fn rewrite<'a>(file: &File<'_, 'a>, each: &'a ast::StmtFor) -> Outcome {
    file.needs(3)?;
    let function = Function::around(file.module, each.range).filter(|function| !function.node.is_async);
    let function = function.ok_or_else(|| Obstacle::new("a coroutine cannot use `yield from`"))?;
    let target = each
        .target
        .as_name_expr()
        .ok_or_else(|| Obstacle::new("the loop unpacks each item and makes a tuple of it"))?;
    check_variable(file, function, &target.id)?;
    require(
        is_fresh(file, &each.iter),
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
fn check_variable<'a>(file: &File<'_, 'a>, function: Function<'a>, name: &str) -> Outcome<()> {
    let loops = Nodes::of(&function.node.body).statements.into_iter().filter_map(Stmt::as_for_stmt);
    let loops: Vec<&ast::StmtFor> = loops.filter(|each| last_name(&each.target) == Some(name)).collect();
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

fn is_fresh<'a>(file: &File<'_, 'a>, iterable: &'a Expr) -> bool {
    let is_generator_function = |callee: &'a Expr| {
        let values = file.program.values(file.module, callee);
        let makes_one =
            |value: &Value| matches!(value, Value::Function(it) if it.is_plain() && it.results().is_generator);
        values.ground == Ground::Engine && !values.items.is_empty() && values.items.iter().all(makes_one)
    };
    iterable.is_generator_expr()
        || iterable.as_call_expr().is_some_and(|it| {
            last_name(&it.func).is_some_and(|name| FRESH.contains(&name)) || is_generator_function(&it.func)
        })
        || file.known(iterable).is_always(|_| true)
}
