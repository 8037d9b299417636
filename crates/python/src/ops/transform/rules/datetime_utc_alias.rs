//! `timezone.utc` becomes `UTC`.

use regraft_model::transform::{About, Safety, Tier};
use ruff_python_ast::{self as ast, Expr};

use crate::ops::transform::{Outcome, PythonFile, PythonRule};

pub(super) const RULE: PythonRule = PythonRule {
    about: About {
        id: "datetime_utc_alias",
        tier: Tier::Style,
        safety: Safety::KeepsBehaviour,
        summary: "`timezone.utc` becomes `UTC`",
        before: "from datetime import datetime, timezone\n\nEPOCH = datetime.fromtimestamp(0, timezone.utc)\n",
        after: "from datetime import UTC, datetime\n\nEPOCH = datetime.fromtimestamp(0, UTC)\n",
        preconditions: "Python 3.11. `UTC` is free, here and in files that import `*` from here. No other file imports or \
            patches this one's `timezone` or `datetime`.",
        trigger: r"\.\s*utc(?-u:\b)",
    },
    find,
};

fn find(file: &mut PythonFile) {
    for utc in file.nodes().expressions.into_iter().filter_map(Expr::as_attribute_expr) {
        if utc.attr.id == "utc" && utc.ctx.is_load() && file.means(&utc.value, "datetime.timezone") {
            let outcome = rewrite(file, utc);
            file.site(utc, outcome);
        }
    }
}

fn rewrite(file: &mut PythonFile, utc: &ast::ExprAttribute) -> Outcome {
    file.needs(11)?;
    file.keep_comments(utc.range)?;
    let alias = file.sibling(&utc.value, "datetime", "UTC")?;
    Ok(vec![file.edit(utc, alias)])
}
