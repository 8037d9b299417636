//! Rust's blocks and lazy expressions as branches.

use std::ops::Range;

use ra_ap_syntax::{
    AstNode, SyntaxKind, SyntaxNode,
    ast::{self, HasLoopBody},
};
use regraft_model::marks::{BranchWay, Piece, Witness};

use super::{RustSketcher, items::conditions, macros::branching_arguments};
use crate::syntax::{range, token_range};

/// When the code at a node is evaluated.
#[derive(PartialEq)]
enum EvaluationPhase {
    Running,
    /// In a `const fn`.
    Either,
    /// In a constant, which is one piece with all its branches.
    Compiling,
}

fn phase(node: &SyntaxNode) -> EvaluationPhase {
    let decides = |outer: SyntaxNode| match outer.kind() {
        SyntaxKind::FN => {
            Some(ast::Fn::cast(outer)?.const_token().map_or(EvaluationPhase::Running, |_| EvaluationPhase::Either))
        }
        SyntaxKind::CLOSURE_EXPR => Some(EvaluationPhase::Running),
        SyntaxKind::CONST | SyntaxKind::STATIC | SyntaxKind::CONST_ARG | SyntaxKind::VARIANT => {
            Some(EvaluationPhase::Compiling)
        }
        SyntaxKind::BLOCK_EXPR => ast::BlockExpr::cast(outer)?.const_token().map(|_| EvaluationPhase::Compiling),
        _ => None,
    };
    node.ancestors().find_map(decides).unwrap_or(EvaluationPhase::Compiling)
}

/// A mark around `range`, for code at `node`. In `open` and `close`, `@` stands for the call.
fn mark(node: &SyntaxNode, range: Range<usize>, open: &str, close: &str) -> Witness {
    if phase(node) != EvaluationPhase::Running {
        return Witness::Unknown("no mark can stand in a `const fn`");
    }
    let depth = node.ancestors().filter(|outer| outer.kind() == SyntaxKind::MODULE).count();
    let call = format!("{}regraft_marks::hit({{mark}});", "super::".repeat(depth));
    Witness::around(range, open.replace('@', &call), close.replace('@', &call))
}

fn before_statement(node: &SyntaxNode) -> Witness {
    // The mark must be compiled only where the statement is. An expression statement leaves attributes to its child.
    let attributes = conditions(node).chain(node.first_child().iter().flat_map(conditions).collect::<Vec<_>>());
    let attributes: String = attributes.map(|it| it.to_string().replace(['\r', '\n'], " ")).collect();
    mark(node, range(node), &format!("{attributes}@ "), "")
}

fn header(owner: &SyntaxNode, body: &SyntaxNode) -> Range<usize> {
    range(owner).start..range(body).start
}

impl RustSketcher<'_> {
    pub(super) fn branches(&mut self, node: &SyntaxNode) -> Option<()> {
        use SyntaxKind::*;
        let branches = matches!(
            node.kind(),
            FN | BLOCK_EXPR
                | IF_EXPR
                | WHILE_EXPR
                | FOR_EXPR
                | MATCH_ARM
                | LET_ELSE
                | CLOSURE_EXPR
                | BIN_EXPR
                | MACRO_EXPR
        );
        if !branches || phase(node) == EvaluationPhase::Compiling {
            return None;
        }
        let owner = node.clone();
        match node.kind() {
            FN => self.headed(node, ast::Fn::cast(owner)?.body()?.syntax(), BranchWay::Body),
            CLOSURE_EXPR => self.headed(node, ast::ClosureExpr::cast(owner)?.body()?.syntax(), BranchWay::Body),
            WHILE_EXPR => self.headed(node, ast::WhileExpr::cast(owner)?.loop_body()?.syntax(), BranchWay::Arm),
            FOR_EXPR => self.headed(node, ast::ForExpr::cast(owner)?.loop_body()?.syntax(), BranchWay::Arm),
            LET_ELSE => {
                self.headed(&node.parent()?, ast::LetElse::cast(owner)?.block_expr()?.syntax(), BranchWay::Else)
            }
            MATCH_ARM => {
                let arm = ast::MatchArm::cast(owner)?;
                self.headed(node, arm.expr()?.syntax(), BranchWay::Arm);
                self.operand(&arm.guard()?.condition()?, 0..0);
            }
            BLOCK_EXPR => {
                let block = ast::BlockExpr::cast(owner)?;
                let is_deferred = block.async_token().is_some() || block.gen_token().is_some();
                self.block(&block.stmt_list()?, if is_deferred { BranchWay::Body } else { BranchWay::Always }, 0..0);
            }
            IF_EXPR => self.condition(&ast::IfExpr::cast(owner)?)?,
            BIN_EXPR => {
                let operation = ast::BinExpr::cast(owner)?;
                let operator = operation.op_token().filter(|it| matches!(it.text(), "&&" | "||"))?;
                self.operand(&operation.rhs()?, token_range(&operator));
            }
            _ => {
                let arguments = branching_arguments(&ast::MacroExpr::cast(owner)?.macro_call()?)?;
                let witness = Witness::Unknown("no mark can stand among the arguments of this macro");
                self.sketch.arm(range(arguments.syntax()), BranchWay::Always, 0..0, witness);
            }
        }
        Some(())
    }

    fn headed(&mut self, owner: &SyntaxNode, body: &SyntaxNode, way: BranchWay) {
        self.body(body, way, header(owner, body));
    }

    fn body(&mut self, body: &SyntaxNode, way: BranchWay, guard: Range<usize>) {
        let block = ast::BlockExpr::cast(body.clone()).filter(|block| block.modifier().is_none());
        match block.and_then(|block| block.stmt_list()) {
            Some(list) => self.block(&list, way, guard),
            None => self.sketch.arm(range(body), way, guard, mark(body, range(body), "{ @ ", " }")),
        }
    }

    /// A condition that may be a `let`, around which no braces can go.
    fn operand(&mut self, operand: &ast::Expr, guard: Range<usize>) {
        let node = operand.syntax();
        let binds = node.descendants().any(|inner| inner.kind() == SyntaxKind::LET_EXPR);
        let (open, close) = if binds { ("{ @ true } && ", "") } else { ("{ @ ", " }") };
        self.sketch.arm(range(node), BranchWay::Arm, guard, mark(node, range(node), open, close));
    }

    fn condition(&mut self, expression: &ast::IfExpr) -> Option<()> {
        let (condition, then) = (expression.condition()?, expression.then_branch()?);
        let (guard, start) = (range(condition.syntax()), token_range(&expression.if_token()?).start);
        self.body(then.syntax(), BranchWay::Then, guard.clone());
        match expression.else_branch() {
            Some(ast::ElseBranch::Block(it)) => self.body(it.syntax(), BranchWay::Else, guard),
            Some(ast::ElseBranch::IfExpr(it)) => self.body(it.syntax(), BranchWay::Else, guard),
            None => {
                let witness = mark(then.syntax(), range(then.syntax()), "", " else { @ }");
                self.sketch.branch(start..start, BranchWay::Else, guard, witness);
            }
        }
        Some(())
    }

    fn block(&mut self, list: &ast::StmtList, way: BranchWay, guard: Range<usize>) {
        let node = list.syntax();
        if !self.sketched.insert(node.clone()) {
            return;
        }
        let statements = list.statements().filter(|it| !matches!(it, ast::Stmt::Item(_)));
        let mut code: Vec<SyntaxNode> = statements.map(|it| it.syntax().clone()).collect();
        let closer = range(node).end - 1;
        let end = match (list.tail_expr(), code.last().and_then(SyntaxNode::first_child).map(|it| it.kind())) {
            (Some(tail), _) => before_statement(tail.syntax()),
            (_, Some(SyntaxKind::RETURN_EXPR | SyntaxKind::BREAK_EXPR | SyntaxKind::CONTINUE_EXPR)) => {
                Witness::Needless
            }
            _ => mark(node, closer..closer, "@", ""),
        };
        self.sketch.branch(range(node), way, guard, end);
        code.extend(list.tail_expr().map(|tail| tail.syntax().clone()));
        code.iter().for_each(|it| self.sketch.piece(Piece::code(range(it), before_statement(it))));
    }

    pub(super) fn breaks(&mut self, node: &SyntaxNode) -> Option<()> {
        match node.kind() {
            SyntaxKind::BIN_EXPR => {
                self.sketch.break_operator(token_range(&ast::BinExpr::cast(node.clone())?.op_token()?))
            }
            SyntaxKind::LITERAL => self.sketch.break_literal(range(node)),
            SyntaxKind::EXPR_STMT if node.last_token()?.kind() == SyntaxKind::SEMICOLON => {
                self.sketch.break_with(range(node), "")
            }
            SyntaxKind::IF_EXPR => {
                let condition = ast::IfExpr::cast(node.clone())?.condition()?;
                let binds = condition.syntax().descendants().any(|inner| inner.kind() == SyntaxKind::LET_EXPR);
                let range = Some(range(condition.syntax())).filter(|_| !binds)?;
                self.sketch.break_with(range.clone(), format!("!({})", &self.sketch.text[range]));
            }
            SyntaxKind::STMT_LIST => {
                let tail = ast::StmtList::cast(node.clone())?.tail_expr().filter(|tail| !tail.is_block_like())?;
                self.sketch.break_with(range(tail.syntax()), "Default::default()");
            }
            _ => {}
        }
        Some(())
    }
}
