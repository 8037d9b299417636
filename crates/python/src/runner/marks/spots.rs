//! Where a mark can stand in Python code.

use regraft_model::marks::{MarkSpot, Witness};
use regraft_plan::lines;
use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::Ranged;

pub(super) const MARK: &str = "__regraft__[{mark}]";

pub(super) fn before_expression(expression: &Expr) -> Witness {
    Witness::around(expression.range().into(), format!("({MARK} or ("), "))")
}

/// An `else` cannot be added on the same line, so the condition itself logs when it is false.
pub(super) fn when_false(condition: &Expr) -> Witness {
    Witness::around(condition.range().into(), "((", format!(") or {MARK})"))
}

pub(super) fn before_statement(statement: &Stmt) -> Witness {
    match statement {
        Stmt::If(it) => before_expression(&it.test),
        Stmt::While(it) => before_expression(&it.test),
        Stmt::For(it) => before_expression(&it.iter),
        Stmt::Match(it) => before_expression(&it.subject),
        Stmt::With(it) => it.items.first().map_or(Witness::Next, |item| before_expression(&item.context_expr)),
        Stmt::Try(it) => {
            it.body.iter().map(before_statement).find(|it| matches!(it, Witness::Mark(_))).unwrap_or(Witness::Next)
        }
        Stmt::FunctionDef(_) | Stmt::ClassDef(_) => Witness::Next,
        _ if is_preamble(statement) => Witness::Next,
        _ => Witness::around(statement.range().into(), format!("{MARK}; "), ""),
    }
}

pub(super) fn after_block(text: &str, body: &[Stmt]) -> Witness {
    match body.last() {
        Some(last) if !leaves(last) => {
            let indent = lines::indent(text, last.start().to_usize());
            let separator = if is_compound(last) { format!("\n{indent}") } else { "; ".into() };
            Witness::around(last.range().into(), "", separator + MARK)
        }
        _ => Witness::Needless,
    }
}

/// Ahead of all that runs. It adds a line only to a file that starts with a compound statement.
pub(super) fn logger(text: &str, body: &[Stmt]) -> MarkSpot {
    let (start, code) = match (body.iter().take_while(|it| is_preamble(it)).last(), body.first()) {
        (Some(preamble), _) => (preamble.end().to_usize(), "; {logger}"),
        (None, Some(first)) => (first.start().to_usize(), if is_compound(first) { "{logger}\n" } else { "{logger}; " }),
        (None, None) => (text.len(), "\n{logger}"),
    };
    MarkSpot::around(start..text.len(), code, "")
}

pub(super) fn is_docstring(statement: &Stmt) -> bool {
    statement.as_expr_stmt().is_some_and(|it| it.value.is_string_literal_expr())
}

/// Whether nothing may be put before it.
fn is_preamble(statement: &Stmt) -> bool {
    let module = statement.as_import_from_stmt().and_then(|import| import.module.as_deref());
    is_docstring(statement) || module == Some("__future__")
}

fn is_compound(statement: &Stmt) -> bool {
    use Stmt::{ClassDef, For, FunctionDef, If, Match, Try, While, With};
    matches!(statement, ClassDef(_) | For(_) | FunctionDef(_) | If(_) | Match(_) | Try(_) | While(_) | With(_))
}

/// Whether control never goes on to the next statement.
fn leaves(statement: &Stmt) -> bool {
    let all_leave = |body: &[Stmt]| body.last().is_some_and(leaves);
    match statement {
        Stmt::Return(_) | Stmt::Raise(_) | Stmt::Break(_) | Stmt::Continue(_) => true,
        Stmt::If(it) => {
            let has_else = it.elif_else_clauses.last().is_some_and(|clause| clause.test.is_none());
            has_else && all_leave(&it.body) && it.elif_else_clauses.iter().all(|clause| all_leave(&clause.body))
        }
        Stmt::Try(it) => {
            let mut handlers = it.handlers.iter().filter_map(|handler| handler.as_except_handler());
            (all_leave(&it.body) || all_leave(&it.orelse)) && handlers.all(|handler| all_leave(&handler.body))
        }
        _ => false,
    }
}
