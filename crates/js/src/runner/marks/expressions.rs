//! The walk of a script: its tokens without the types, and the expressions that run only sometimes.

use std::ops::Range;

use oxc_ast::{
    AstKind,
    ast::{ArrowFunctionBody, Expression, Statement},
};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};
use regraft_model::marks::{BranchWay, Lexeme, Witness};

use super::{MARK, ScriptSketcher, range};

pub(super) fn before_expression(expression: &Expression) -> Witness {
    Witness::around(range(expression.span()), format!("({MARK}, "), ")")
}

fn between(left: &impl GetSpan, right: &impl GetSpan) -> Range<usize> {
    left.span().end as usize..right.span().start as usize
}

impl<'a> Visit<'a> for ScriptSketcher<'_> {
    fn enter_node(&mut self, node: AstKind<'a>) {
        self.sketch.read(range(node.span()), lexeme(node, self.sketch.text));
        self.statement_branches(node);
        self.expression_branches(node);
        self.breaks(node);
    }
}

fn lexeme(node: AstKind, text: &str) -> Lexeme {
    match node {
        AstKind::StringLiteral(it) => Lexeme::atom(it.value.as_str()),
        AstKind::TemplateElement(it) => Lexeme::atom(it.value.raw.as_str()),
        AstKind::RegExpLiteral(it) => Lexeme::atom(("pattern", &text[range(it.span)])),
        AstKind::JSXText(it) if it.value.contains('\n') && it.value.trim().is_empty() => Lexeme::Ignored,
        AstKind::JSXText(it) if it.value.contains('\n') => {
            Lexeme::atom(it.value.split_whitespace().collect::<Vec<_>>())
        }
        AstKind::JSXText(it) => Lexeme::atom(it.value.as_str()),
        AstKind::ParenthesizedExpression(_)
        | AstKind::TSAsExpression(_)
        | AstKind::TSSatisfiesExpression(_)
        | AstKind::TSTypeAssertion(_)
        | AstKind::TSNonNullExpression(_)
        | AstKind::TSInstantiationExpression(_) => Lexeme::Wrapper,
        AstKind::TSTypeAnnotation(_)
        | AstKind::TSTypeParameterDeclaration(_)
        | AstKind::TSTypeParameterInstantiation(_)
        | AstKind::TSThisParameter(_) => Lexeme::Ignored,
        // Only its semicolons tell which part is missing, and those do not count.
        AstKind::ForStatement(it) => Lexeme::node((node.ty(), it.init.is_some(), it.test.is_some())),
        _ => Lexeme::node(node.ty()),
    }
}

impl ScriptSketcher<'_> {
    fn lazy(&mut self, expression: &Expression, way: BranchWay, guard: Range<usize>) {
        self.sketch.arm(range(expression.span()), way, guard, before_expression(expression));
    }

    fn repeated(&mut self, statement: Span, body: &Statement) {
        self.body(body, BranchWay::Arm, statement.start as usize..body.span().start as usize);
    }

    fn statement_branches(&mut self, node: AstKind) {
        match node {
            AstKind::BlockStatement(it) => self.block(it.span, &it.body, BranchWay::Always, 0..0),
            AstKind::StaticBlock(it) => self.block(it.span, &it.body, BranchWay::Always, 0..0),
            AstKind::TSModuleBlock(it) => self.block(it.span, &it.body, BranchWay::Always, 0..0),
            AstKind::IfStatement(it) => self.condition(it),
            AstKind::ForStatement(it) => self.repeated(it.span, &it.body),
            AstKind::ForInStatement(it) => self.repeated(it.span, &it.body),
            AstKind::ForOfStatement(it) => self.repeated(it.span, &it.body),
            AstKind::WhileStatement(it) => self.repeated(it.span, &it.body),
            AstKind::SwitchCase(it) => {
                let start = it.consequent.first().map_or(it.span.end, |first| first.span().start) as usize;
                self.list(
                    start..it.span.end as usize,
                    it.span.end,
                    &it.consequent,
                    BranchWay::Arm,
                    it.span.start as usize..start,
                );
            }
            AstKind::CatchClause(it) => self.block(it.body.span, &it.body.body, BranchWay::Arm, 0..0),
            AstKind::Function(it) => self.function(it),
            AstKind::Class(it) => self.members(it),
            _ => {}
        }
    }

    fn expression_branches(&mut self, node: AstKind) {
        match node {
            AstKind::ArrowFunctionExpression(it) => match (&it.body, it.body.as_expression()) {
                (ArrowFunctionBody::FunctionBody(body), _) => self.function_body(it.span, body),
                (_, Some(body)) => self.lazy(body, BranchWay::Body, it.span.start as usize..body.span().start as usize),
                _ => {}
            },
            AstKind::ConditionalExpression(it) => {
                self.lazy(&it.consequent, BranchWay::Then, range(it.test.span()));
                self.lazy(&it.alternate, BranchWay::Else, range(it.test.span()));
            }
            AstKind::LogicalExpression(it) => self.lazy(&it.right, BranchWay::Arm, between(&it.left, &it.right)),
            AstKind::AssignmentExpression(it) if it.operator.is_logical() => {
                self.lazy(&it.right, BranchWay::Arm, between(&it.left, &it.right));
            }
            AstKind::FormalParameter(it) => {
                it.initializer.iter().for_each(|value| self.lazy(value, BranchWay::Arm, 0..0))
            }
            AstKind::AssignmentPattern(it) => self.lazy(&it.right, BranchWay::Arm, 0..0),
            AstKind::AssignmentTargetWithDefault(it) => self.lazy(&it.init, BranchWay::Arm, 0..0),
            AstKind::AssignmentTargetPropertyIdentifier(it) => {
                it.init.iter().for_each(|value| self.lazy(value, BranchWay::Arm, 0..0))
            }
            AstKind::CallExpression(it) if it.optional || is_optional(&it.callee) => {
                it.arguments
                    .iter()
                    .filter_map(|it| it.as_expression())
                    .for_each(|value| self.lazy(value, BranchWay::Arm, 0..0));
            }
            // The type of a cast is a bare child, with no annotation around it.
            AstKind::TSAsExpression(it) => self.sketch.read(range(it.type_annotation.span()), Lexeme::Ignored),
            AstKind::TSSatisfiesExpression(it) => self.sketch.read(range(it.type_annotation.span()), Lexeme::Ignored),
            AstKind::TSTypeAssertion(it) => self.sketch.read(range(it.type_annotation.span()), Lexeme::Ignored),
            _ => {}
        }
    }

    fn breaks(&mut self, node: AstKind) {
        match node {
            AstKind::BinaryExpression(it) => self.sketch.break_operator(between(&it.left, &it.right)),
            AstKind::LogicalExpression(it) => self.sketch.break_operator(between(&it.left, &it.right)),
            AstKind::AssignmentExpression(it) => {
                self.sketch.break_operator(between(&it.left, &it.right));
                self.sketch.break_with(range(it.right.span()), "undefined");
            }
            AstKind::NumericLiteral(_) | AstKind::BooleanLiteral(_) | AstKind::StringLiteral(_) => {
                self.sketch.break_literal(range(node.span()));
            }
            AstKind::ExpressionStatement(_) | AstKind::ThrowStatement(_) => {
                self.sketch.break_with(range(node.span()), "{}")
            }
            AstKind::ReturnStatement(it) => self.break_value(it.argument.as_ref()),
            AstKind::VariableDeclarator(it) => self.break_value(it.init.as_ref()),
            _ => {}
        }
    }

    fn break_value(&mut self, value: Option<&Expression>) {
        if let Some(value) = value {
            self.sketch
                .break_with(range(value.span()), if value.is_null_or_undefined() { "true" } else { "undefined" });
        }
    }
}

/// Whether a `?.` in this callee can skip the call.
fn is_optional(callee: &Expression) -> bool {
    match (callee, callee.as_member_expression()) {
        (_, Some(member)) => member.optional() || is_optional(member.object()),
        (Expression::CallExpression(call), _) => call.optional || is_optional(&call.callee),
        _ => false,
    }
}
