//! `lru_cache(maxsize=None)` becomes `cache`.

use regraft_model::transform::{About, Safety, Tier};
use ruff_python_ast::{self as ast, AnyNodeRef, Expr};
use ruff_text_size::Ranged;

use crate::ops::transform::{Outcome, PythonFile, PythonRule, require};

pub(super) const RULE: PythonRule = PythonRule {
    about: About {
        id: "lru_cache_to_cache",
        tier: Tier::Modernisation,
        safety: Safety::KeepsBehaviour,
        summary: "`lru_cache(maxsize=None)` becomes `cache`",
        before: "from functools import lru_cache\n\n\n@lru_cache(maxsize=None)\ndef square(n):\n    return n * n\n",
        after: "from functools import cache\n\n\n@cache\ndef square(n):\n    return n * n\n",
        preconditions: "Python 3.9. `maxsize=None` is the only argument. `cache` is free, here and in files that import \
            `*` from here. No other file reaches this one's `lru_cache`.",
        trigger: r"lru_cache",
    },
    find,
};

fn find(file: &mut PythonFile) {
    for call in file.nodes().expressions.into_iter().filter_map(Expr::as_call_expr) {
        let is_unbounded = call.arguments.find_argument_value("maxsize", 0).is_some_and(Expr::is_none_literal_expr);
        if is_unbounded && call.arguments.len() == 1 && file.means(&call.func, "functools.lru_cache") {
            let outcome = rewrite(file, call);
            file.site(call, outcome);
        }
    }
}

fn rewrite(file: &mut PythonFile, call: &ast::ExprCall) -> Outcome {
    file.needs(9)?;
    file.keep_comments(call.range())?;
    let is_applied =
        |up: AnyNodeRef| up.is_decorator() || up.as_expr_call().is_some_and(|it| it.func.range() == call.range());
    require(file.around(call).next().is_some_and(is_applied), "it is not applied to a function at once")?;
    let cache = file.sibling(&call.func, "functools", "cache")?;
    Ok(vec![file.edit(call, cache)])
}
