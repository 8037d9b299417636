//! A file's blocks of statements, and the prose among them.

use std::ops::Range;

use ruff_python_ast::{
    self as ast, Stmt,
    statement_visitor::{StatementVisitor, walk_stmt},
};
use ruff_text_size::Ranged;

use super::{Module, last_name};

/// The body of an `if TYPE_CHECKING:` that has no other branch.
pub(crate) fn types_block(statement: &Stmt) -> Option<&[Stmt]> {
    let Stmt::If(block) = statement else { return None };
    (last_name(&block.test) == Some("TYPE_CHECKING") && block.elif_else_clauses.is_empty()).then_some(&block.body[..])
}

/// Every block of statements in the file, outer ones first.
pub(crate) fn suites(module: &Module) -> Vec<&[Stmt]> {
    struct Suites<'a>(Vec<&'a [Stmt]>);
    impl<'a> StatementVisitor<'a> for Suites<'a> {
        fn visit_body(&mut self, body: &'a [Stmt]) {
            self.0.push(body);
            body.iter().for_each(|statement| walk_stmt(self, statement));
        }
    }
    let mut suites = Suites(Vec::new());
    suites.visit_body(module.body());
    suites.0
}

pub(crate) fn comments(module: &Module) -> Vec<Range<usize>> {
    let tokens = module.parsed.tokens().iter();
    tokens.filter(|token| token.kind() == ast::token::TokenKind::Comment).map(|token| token.range().into()).collect()
}

pub(crate) fn is_docstring(statement: &Stmt) -> bool {
    statement.as_expr_stmt().is_some_and(|it| it.value.is_string_literal_expr())
}

/// Whether `test` holds only for a type checker, or only when the file is the main program.
pub(crate) fn never_runs_on_import(module: &Module, test: &ast::Expr) -> bool {
    let is_main =
        |it: &ast::ExprCompare| it.ops[..] == [ast::CmpOp::Eq] && module.text()[it.range].contains("__main__");
    last_name(test) == Some("TYPE_CHECKING") || test.as_compare_expr().is_some_and(is_main)
}

/// Whether `statement` is a `warnings.warn` with a category that says so.
pub(crate) fn warns_of_deprecation(module: &Module, statement: &Stmt) -> bool {
    let call = statement.as_expr_stmt().and_then(|it| it.value.as_call_expr());
    let is_category = |it: &ast::Expr| {
        last_name(it).is_some_and(|it| it.contains("Deprecat") || it.starts_with("RemovedIn") || it == "FutureWarning")
    };
    call.is_some_and(|call| {
        module.outline.original_name(&call.func) == Some("warn")
            && call.arguments.iter_source_order().any(|it| is_category(it.value()))
    })
}
