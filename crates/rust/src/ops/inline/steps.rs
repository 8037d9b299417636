//! A function's statements, as far as their `return`s go.

use ra_ap_syntax::{AstNode, SyntaxKind as K, SyntaxNode, ast};
use regraft_model::inline::{Body, BodyStep, StepKind, Unpacked};

use super::variable::{is_borrowed, is_temporary};
use crate::{
    semantic::RustEvaluator,
    syntax::{Excerpt, is_deferred, range, running_in, scoped_names},
};

pub(super) struct RustStepReader<'r> {
    pub evaluator: &'r RustEvaluator<'r>,
    /// The function.
    pub code: &'r Excerpt,
}

impl RustStepReader<'_> {
    /// With `is_result`, the value of `list` is the function's.
    pub fn body(&self, list: &ast::StmtList, is_result: bool) -> Body {
        let whole = range(list.syntax());
        let statements = list.syntax().children().filter(|it| it.kind() != K::ATTR);
        let count = statements.clone().count();
        let steps = statements.enumerate().map(|(index, it)| self.step(&it, is_result && index + 1 == count));
        Body { range: whole.start + 1..whole.end - 1, steps: steps.collect() }
    }

    fn arm(&self, value: &ast::Expr, is_result: bool) -> Option<Body> {
        match value {
            ast::Expr::BlockExpr(block) if block.modifier().is_none() => {
                Some(self.body(&block.stmt_list()?, is_result))
            }
            _ => Some(Body { range: range(value.syntax()), steps: vec![self.step(value.syntax(), is_result)] }),
        }
    }

    fn step(&self, node: &SyntaxNode, is_last: bool) -> BodyStep {
        let tail = ast::Expr::cast(node.clone());
        let is_result = is_last && tail.is_some();
        let kind = match ast::ExprStmt::cast(node.clone()).and_then(|it| it.expr()).or(tail.clone()) {
            Some(ast::Expr::ReturnExpr(it)) if it.expr().is_none_or(|it| returns_in(it.syntax()).is_empty()) => {
                self.result(it.expr())
            }
            Some(value) if is_result && returns_in(node).is_empty() => self.result(Some(value)),
            // What follows an arm's closing expression would need a semicolon before it.
            Some(value) if tail.is_some() && !value.is_block_like() && !is_result => StepKind::Tangled,
            _ if returns_in(node).is_empty() => StepKind::Plain,
            Some(ast::Expr::IfExpr(it)) => self.branch(it, is_result).unwrap_or(StepKind::Tangled),
            Some(ast::Expr::MatchExpr(it)) if is_result => self.matching(&it).unwrap_or(StepKind::Tangled),
            _ => StepKind::Tangled,
        };
        // The parser gives a statement the comments above it.
        let first = node.children_with_tokens().find(|it| !it.kind().is_trivia());
        BodyStep { range: first.map_or(range(node).start, |it| it.text_range().start().into())..range(node).end, kind }
    }

    fn branch(&self, first: ast::IfExpr, is_result: bool) -> Option<StepKind> {
        let (mut arms, mut next) = (Vec::new(), Some(ast::ElseBranch::IfExpr(first)));
        while let Some(ast::ElseBranch::IfExpr(branch)) = &next {
            let test = self.code.with(branch.condition()?.syntax());
            // The temporaries of an `if let` live to the end of its `else`.
            let is_let = test.node.descendants().any(|it| it.kind() == K::LET_EXPR);
            if !returns_in(&test.node).is_empty() || is_let && holds_guard(self.evaluator, &test, 0) {
                return None;
            }
            arms.push((range(&test.node), self.body(&branch.then_branch()?.stmt_list()?, is_result)));
            next = branch.else_branch();
        }
        let otherwise = match next {
            Some(ast::ElseBranch::Block(block)) => Some(self.body(&block.stmt_list()?, is_result)),
            _ => None,
        };
        Some(StepKind::Branch { arms, otherwise })
    }

    fn matching(&self, choice: &ast::MatchExpr) -> Option<StepKind> {
        let list =
            choice.match_arm_list().filter(|_| choice.expr().is_some_and(|it| returns_in(it.syntax()).is_empty()))?;
        let arms: Vec<Body> = list.arms().map(|arm| self.arm(&arm.expr()?, true)).collect::<Option<_>>()?;
        let gives_value =
            |arm: &Body| arm.all_steps().iter().all(|it| !matches!(it.kind, StepKind::Return { value: None, .. }));
        arms.iter().all(gives_value).then_some(StepKind::Compound { arms, closing: "" })
    }

    fn result(&self, value: Option<ast::Expr>) -> StepKind {
        let value = value.filter(|it| it.to_string() != "()");
        let variables = value.as_ref().and_then(|value| self.variables(value)).unwrap_or_default();
        StepKind::Return { value: value.map(|it| range(it.syntax())), variables }
    }

    /// Those in `Ok(..)` count too: only a call with `?` can assign them, and there the `Ok` goes.
    fn variables(&self, value: &ast::Expr) -> Option<Vec<Unpacked>> {
        let own = |key: String, part: &ast::Expr| {
            let word = self.code.span(ast::PathExpr::cast(part.syntax().clone())?.syntax());
            let name = self.evaluator.variable(&word)?;
            let closures = self.code.node.descendants().skip(1).filter(is_deferred);
            let mut captured = closures.flat_map(|it| scoped_names(&self.code.with(&it)));
            let is_mutable = self.code.text[..name.start].trim_end().ends_with("mut");
            let is_free = !captured.any(|it| self.code.text[it.range()] == self.code.text[word.range()]);
            is_free.then(|| Unpacked { key, range: word.range(), is_mutable })
        };
        match value {
            ast::Expr::TupleExpr(tuple) => {
                tuple.fields().enumerate().map(|(index, it)| own(index.to_string(), &it)).collect()
            }
            _ if let Some(inner) = success_in(value) => self.variables(&inner).filter(|_| success_in(&inner).is_none()),
            lone => Some(vec![own(String::new(), lone)?]),
        }
    }
}

/// The `value` of `Ok(value)` or `Some(value)`.
pub(super) fn success_in(whole: &ast::Expr) -> Option<ast::Expr> {
    let ast::Expr::CallExpr(call) = whole else { return None };
    let is_success = matches!(call.expr()?.to_string().as_str(), "Ok" | "Some");
    ast::HasArgList::arg_list(call)?.args().next().filter(|_| is_success)
}

pub(super) fn returns_in(node: &SyntaxNode) -> Vec<ast::ReturnExpr> {
    running_in(node).filter_map(ast::ReturnExpr::cast).collect()
}

/// Whether `code`, but for its first `skipped` nodes, makes a temporary whose end may do something, as a lock's does.
pub(super) fn holds_guard(evaluator: &RustEvaluator, code: &Excerpt, skipped: usize) -> bool {
    let is_quiet = |node: &SyntaxNode| {
        evaluator.oracle.type_of(&code.span(node)).is_none_or(|it| evaluator.types.drops_quietly(&it))
    };
    let is_own = |node: &SyntaxNode| {
        !node.ancestors().take_while(|it| *it != code.node).any(|it| matches!(it.kind(), K::EXPR_STMT | K::LET_STMT))
    };
    let mut temporaries = running_in(&code.node).skip(skipped).filter(|it| is_temporary(it) && is_own(it));
    temporaries.any(|it| is_borrowed(evaluator.oracle, &code.with(&it)) && !is_quiet(&it))
}

/// The names of the pattern `a` or `(a, b)`.
pub(super) fn unpacked(pattern: &ast::Pat) -> Option<Vec<Unpacked>> {
    let name = |key: String, part: &ast::Pat| match part {
        ast::Pat::IdentPat(it) if it.ref_token().is_none() && it.pat().is_none() => {
            Some(Unpacked { key, range: range(ast::HasName::name(it)?.syntax()), is_mutable: it.mut_token().is_some() })
        }
        _ => None,
    };
    match pattern {
        ast::Pat::TuplePat(tuple) => {
            tuple.fields().enumerate().map(|(index, it)| name(index.to_string(), &it)).collect()
        }
        lone => Some(vec![name(String::new(), lone)?]),
    }
}
