//! The flow of each kind of expression.

use ra_ap_syntax::{
    AstNode, SyntaxKind as K, SyntaxNode, T,
    ast::{self, BinaryOp, Expr, HasArgList, HasLoopBody},
};
use regraft_model::extract::{FlowForm, FlowId, JumpKind, Pin, Step, Timing};

use super::{LoopTarget, RustLowering};
use crate::{
    knowledge::{self, MacroBehaviour},
    syntax::{captures, is_deferred, named_argument, range, token_range, tokens},
};

impl RustLowering<'_> {
    pub(super) fn expression(&mut self, node: &SyntaxNode) {
        let Some(expression) = Expr::cast(node.clone()) else {
            let is_code =
                !ast::Type::can_cast(node.kind()) && !matches!(node.kind(), K::ATTR | K::GENERIC_ARG_LIST | K::PATH);
            return node.children().filter(|_| is_code).for_each(|child| self.expression(&child));
        };
        if let Some(inner) = ast::ParenExpr::cast(node.clone()).and_then(|it| it.expr()) {
            let own = self.flow.nodes.len();
            self.expression(inner.syntax());
            return self.flow.nodes[own].enclosed = range(node);
        }
        let form = if node.kind() == K::LET_EXPR { FlowForm::Part } else { FlowForm::Expression };
        let own = self.flow.open(range(node), form, Step::Compute);
        self.flow.nodes[own].pinned = pin(&expression);
        self.flow.nodes[own].step = self.evaluation(&expression, own);
        self.flow.close(own);
    }

    /// Adds the children of `own`, which is open, and gives its step.
    fn evaluation(&mut self, expression: &Expr, own: FlowId) -> Step {
        let (node, outer) = (expression.syntax(), self.in_scope.len());
        let step = match expression {
            Expr::Literal(_) => Step::Literal,
            Expr::PathExpr(_) if node.text() == "None" => Step::Literal,
            Expr::PathExpr(_) => self.variable(&node.to_string()).map_or(Step::Compute, Step::Read),
            Expr::PrefixExpr(it) if matches!(it.expr(), Some(Expr::Literal(_))) => Step::Literal,
            Expr::CallExpr(call) if is_wrapped_literal(call) => {
                call.arg_list().iter().for_each(|arguments| self.expression(arguments.syntax()));
                Step::Literal
            }
            // Its bindings outlive it.
            Expr::LetExpr(it) => return self.condition(it),
            Expr::BinExpr(it) => return self.binary(it),
            Expr::BlockExpr(_) | Expr::ClosureExpr(_) if is_deferred(node) => self.closure(node, own),
            Expr::BlockExpr(it) => {
                self.targets.extend(it.label().map(|_| LoopTarget { label: label(node), end: own, round: None }));
                self.body(node);
                self.targets.pop_if(|target| target.end == own);
                Step::Sequence
            }
            Expr::IfExpr(it) => self.branches(it),
            Expr::MatchExpr(it) => self.arms(it),
            Expr::ForExpr(it) => {
                it.iterable().iter().for_each(|it| self.expression(it.syntax()));
                self.flow.open_part(Step::Loop);
                self.flow.mark(Step::Compute);
                self.bind(it.pat(), node, true);
                self.loop_body(node, it.loop_body(), own)
            }
            Expr::WhileExpr(it) => {
                self.flow.open_part(Step::Loop);
                it.condition().iter().for_each(|it| self.expression(it.syntax()));
                self.loop_body(node, it.loop_body(), own)
            }
            Expr::LoopExpr(it) => {
                self.flow.open_part(Step::Endless);
                self.loop_body(node, it.loop_body(), own)
            }
            Expr::CallExpr(call) if let Some(name) = self.code.macro_name(call) => {
                self.macro_call(call, &self.code.text[name.range()])
            }
            Expr::MacroExpr(it) => {
                self.opaque(node);
                let name = it.macro_call().and_then(|it| it.path()?.segment()).map(|it| it.to_string());
                self.macro_ending(&name.unwrap_or_default())
            }
            _ => {
                node.children().for_each(|child| self.expression(&child));
                self.after_operands(expression)
            }
        };
        self.in_scope.truncate(outer);
        step
    }

    fn after_operands(&mut self, expression: &Expr) -> Step {
        let function = self.flow.open_function();
        let wanted = expression.syntax().children().find(|it| it.kind() == K::LIFETIME).map(|it| it.to_string());
        let target =
            self.targets.iter().rfind(|it| if wanted.is_some() { it.label == wanted } else { it.round.is_some() });
        match expression {
            Expr::ReturnExpr(it) if it.expr().is_some_and(|it| is_failure(&it)) => {
                Step::Jump(JumpKind::Propagate, function)
            }
            Expr::ReturnExpr(_) | Expr::BecomeExpr(_) => Step::Jump(JumpKind::Return, function),
            Expr::BreakExpr(_) => target.map_or(Step::Raise, |it| Step::Jump(JumpKind::Break, it.end)),
            Expr::ContinueExpr(_) => {
                target.and_then(|it| it.round).map_or(Step::Raise, |it| Step::Jump(JumpKind::Continue, it))
            }
            Expr::TryExpr(_) => self.may_propagate(),
            Expr::AwaitExpr(_) => Step::Await,
            _ => Step::Compute,
        }
    }

    fn may_propagate(&mut self) -> Step {
        self.flow.open_optional();
        self.flow.mark(Step::Jump(JumpKind::Propagate, self.flow.open_function()));
        Step::Compute
    }

    fn condition(&mut self, test: &ast::LetExpr) -> Step {
        test.expr().iter().for_each(|value| self.expression(value.syntax()));
        let owner = test.syntax().ancestors().find(|it| matches!(it.kind(), K::IF_EXPR | K::WHILE_EXPR | K::MATCH_ARM));
        self.bind(test.pat(), owner.as_ref().unwrap_or(test.syntax()), true);
        Step::Sequence
    }

    /// An assignment evaluates its value first.
    fn binary(&mut self, operation: &ast::BinExpr) -> Step {
        let Some((left, right)) = operation.lhs().zip(operation.rhs()) else { return Step::Compute };
        let assigned = self.variable(&left.to_string());
        match (operation.op_kind(), assigned) {
            (Some(BinaryOp::Assignment { op }), Some(variable)) => {
                self.expression(right.syntax());
                let steps = op.map(|_| Step::Read(variable)).into_iter().chain([Step::Write(variable)]);
                steps.for_each(|step| _ = self.flow.leaf(range(left.syntax()), FlowForm::Part, step));
            }
            (Some(BinaryOp::Assignment { .. }), None) => {
                [right, left].iter().for_each(|it| self.expression(it.syntax()))
            }
            (operator, _) => {
                self.expression(left.syntax());
                if matches!(operator, Some(BinaryOp::LogicOp(_))) {
                    self.flow.open_optional();
                }
                self.expression(right.syntax());
            }
        }
        Step::Compute
    }

    fn closure(&mut self, node: &SyntaxNode, own: FlowId) -> Step {
        let (step, outer) = (Step::Closure(Timing::Later), std::mem::take(&mut self.targets));
        self.flow.nodes[own].step = step;
        self.parameters(node);
        match ast::ClosureExpr::cast(node.clone()) {
            Some(closure) => closure.body().iter().for_each(|body| self.lone(body.syntax())),
            None => self.body(node),
        }
        self.targets = outer;
        step
    }

    /// A block, or an expression that could be given one.
    fn lone(&mut self, node: &SyntaxNode) {
        if node.kind() == K::BLOCK_EXPR {
            return self.expression(node);
        }
        let body = self.flow.open(range(node), FlowForm::Body, Step::Sequence);
        self.expression(node);
        self.flow.close(body);
    }

    fn branches(&mut self, branch: &ast::IfExpr) -> Step {
        let outer = self.in_scope.len();
        branch.condition().iter().for_each(|test| self.expression(test.syntax()));
        self.flow.open_part(Step::Choice);
        branch.then_branch().iter().for_each(|block| self.body(block.syntax()));
        self.in_scope.truncate(outer);
        match branch.else_branch() {
            Some(ast::ElseBranch::Block(block)) => self.body(block.syntax()),
            Some(ast::ElseBranch::IfExpr(next)) => self.lone(next.syntax()),
            None => self.flow.mark(Step::Sequence),
        }
        Step::Sequence
    }

    fn arms(&mut self, choice: &ast::MatchExpr) -> Step {
        choice.expr().iter().for_each(|value| self.expression(value.syntax()));
        self.flow.open_part(Step::Choice);
        for arm in choice.match_arm_list().iter().flat_map(|list| list.arms()) {
            let (node, outer) =
                (self.flow.open(range(arm.syntax()), FlowForm::Part, Step::Sequence), self.in_scope.len());
            self.bind(arm.pat(), arm.syntax(), true);
            arm.guard().iter().for_each(|guard| self.expression(guard.syntax()));
            arm.expr().iter().for_each(|value| self.lone(value.syntax()));
            self.in_scope.truncate(outer);
            self.flow.close(node);
        }
        Step::Sequence
    }

    fn loop_body(&mut self, whole: &SyntaxNode, body: Option<ast::BlockExpr>, end: FlowId) -> Step {
        self.targets.push(LoopTarget { label: label(whole), end, round: Some(self.flow.nodes.len()) });
        body.iter().for_each(|body| self.body(body.syntax()));
        self.targets.pop();
        Step::Sequence
    }

    fn macro_call(&mut self, call: &ast::CallExpr, name: &str) -> Step {
        let row = knowledge::standard_macro(name);
        for (index, argument) in call.arg_list().iter().flat_map(|list| list.args()).enumerate() {
            if row.is_some_and(|row| index == row.evaluates) {
                self.flow.open_optional();
            }
            let part = self.flow.open(range(argument.syntax()), FlowForm::Part, Step::Sequence);
            let reason = match row {
                None => Some("what this macro does with its arguments is unknown"),
                Some(row) if row.format == Some(index) => Some("a format string must be written in its macro"),
                Some(row)
                    if row.behaviour == MacroBehaviour::Constant
                        || row.behaviour == MacroBehaviour::Matches && index > 0 =>
                {
                    Some("the macro does not evaluate this")
                }
                Some(_) => None,
            };
            self.flow.nodes[part].pinned = reason.map(Pin::Throughout);
            if argument.syntax().kind() == K::LITERAL && row.is_none_or(|row| row.format == Some(index)) {
                self.opaque(argument.syntax());
            }
            let is_named = row.is_none_or(|row| row.format.is_some_and(|format| index > format));
            self.expression(
                named_argument(&argument).filter(|_| is_named).map_or(argument, |(_, value)| value).syntax(),
            );
            self.flow.close(part);
        }
        self.macro_ending(name)
    }

    fn macro_ending(&mut self, name: &str) -> Step {
        match name {
            "panic" | "todo" | "unimplemented" | "unreachable" => Step::Raise,
            _ if self.code.text.contains(&format!("macro_rules! {name}")) => Step::Compute,
            "bail" => Step::Jump(JumpKind::Propagate, self.flow.open_function()),
            "ensure" | "try" => self.may_propagate(),
            _ => Step::Compute,
        }
    }

    /// Takes each token that names a variable, and each name in a format string, for a read.
    fn opaque(&mut self, node: &SyntaxNode) {
        for token in tokens(node) {
            let is_member = token
                .prev_token()
                .is_some_and(|it| it.kind() == T![.] && it.prev_token().is_none_or(|it| it.kind() != T![.]));
            let is_name = matches!(token.kind(), K::IDENT | T![self]) && !is_member;
            for name in if is_name { vec![token_range(&token)] } else { captures(&token) } {
                if let Some(variable) = self.variable(&self.code.text[name.clone()]) {
                    self.flow.leaf(name, FlowForm::Part, Step::Read(variable));
                }
            }
        }
    }
}

fn label(node: &SyntaxNode) -> Option<String> {
    node.children().find_map(ast::Label::cast)?.lifetime().map(|it| it.to_string())
}

/// Such as `Ok(())` or `Some(0)`.
fn is_wrapped_literal(call: &ast::CallExpr) -> bool {
    let is_literal =
        |it: Expr| it.syntax().kind() == K::LITERAL || it.syntax().text() == "()" || it.syntax().text() == "None";
    call.expr().is_some_and(|callee| callee.syntax().text() == "Ok" || callee.syntax().text() == "Some")
        && call.arg_list().is_some_and(|list| list.args().all(is_literal))
}

/// `None` or `Err(..)`, which a caller can pass on with `?`.
fn is_failure(value: &Expr) -> bool {
    match value {
        Expr::CallExpr(call) => call.expr().is_some_and(|callee| callee.syntax().text() == "Err"),
        other => other.syntax().text() == "None",
    }
}

fn pin(expression: &Expr) -> Option<Pin> {
    let (node, parent) = (expression.syntax(), expression.syntax().parent()?);
    let is_assigned = ast::BinExpr::cast(parent.clone()).is_some_and(|it| {
        matches!(it.op_kind(), Some(BinaryOp::Assignment { .. })) && it.lhs().as_ref() == Some(expression)
    });
    let is_test = |it: &Expr| {
        let operands = |it: &Expr| if let Expr::BinExpr(it) = it { it.lhs() } else { None };
        std::iter::successors(Some(it.clone()), operands)
            .any(|it| it.syntax().kind() == K::BIN_EXPR && it.syntax().children().any(|it| it.kind() == K::LET_EXPR))
    };
    let reason = match node.kind() {
        _ if is_assigned => "this is a place that is assigned, and not a value",
        _ if is_test(expression) => "a `let` can be tested only where it stands",
        _ if parent.kind() == K::IF_EXPR && node.prev_sibling().is_some() => {
            "only a block or an `if` can follow `else`"
        }
        _ if parent.kind() == K::ARRAY_EXPR
            && parent.children_with_tokens().any(|it| it.kind() == T![;])
            && node.prev_sibling().is_some() =>
        {
            "the length of an array must be a constant"
        }
        K::RETURN_EXPR | K::BREAK_EXPR | K::CONTINUE_EXPR => "a jump has no value",
        _ => return shorthand_pin(node),
    };
    Some(Pin::Itself(reason))
}

/// For the name in `Point { x }`, as a value or a pattern.
pub(super) fn shorthand_pin(name: &SyntaxNode) -> Option<Pin> {
    let field = name.parent().filter(|it| matches!(it.kind(), K::RECORD_EXPR_FIELD | K::RECORD_PAT_FIELD))?;
    field.children().all(|it| it.kind() != K::NAME_REF).then_some(Pin::Spelling)
}
