//! The walk of a Python file, and the expressions that run only sometimes.

use std::ops::Range;

use regraft_model::marks::{BranchWay, Lexeme};
use ruff_python_ast::{
    AnyNodeRef, Comprehension, Expr, NodeKind,
    visitor::source_order::{SourceOrderVisitor, TraversalSignal},
};
use ruff_text_size::Ranged;

use super::{PythonSketcher, spots::before_expression};

impl<'a> SourceOrderVisitor<'a> for PythonSketcher<'_> {
    fn visit_stmt(&mut self, statement: &'a ruff_python_ast::Stmt) {
        let depth = self.levels.len();
        self.branches(statement);
        ruff_python_ast::visitor::source_order::walk_stmt(self, statement);
        self.levels.truncate(depth);
    }

    fn enter_node(&mut self, node: AnyNodeRef<'a>) -> TraversalSignal {
        let lexeme = match node {
            AnyNodeRef::ExprStringLiteral(it) => Lexeme::atom(it.value.to_str()),
            AnyNodeRef::ExprBytesLiteral(it) => Lexeme::atom(it.value.bytes().collect::<Vec<u8>>()),
            AnyNodeRef::InterpolatedStringLiteralElement(it) => Lexeme::atom(&it.value),
            // With its annotation left out, it is an assignment like any other.
            AnyNodeRef::StmtAnnAssign(_) => Lexeme::node(NodeKind::StmtAssign),
            _ => Lexeme::node(node.kind()),
        };
        self.sketch.read(node.range().into(), lexeme);
        self.expression(node);
        TraversalSignal::Traverse
    }
}

impl PythonSketcher<'_> {
    pub(super) fn lazy(&mut self, expression: &Expr, way: BranchWay, guard: Range<usize>) {
        self.sketch.arm(expression.range().into(), way, guard, before_expression(expression));
    }

    fn expression(&mut self, node: AnyNodeRef) {
        let between = |left: &Expr, right: &Expr| left.end().to_usize()..right.start().to_usize();
        match node {
            AnyNodeRef::ExprBoolOp(it) => {
                for (left, right) in it.values.iter().zip(&it.values[1..]) {
                    self.lazy(right, BranchWay::Arm, between(left, right));
                    self.sketch.break_operator(between(left, right));
                }
            }
            AnyNodeRef::ExprIf(it) => {
                self.lazy(&it.body, BranchWay::Then, it.test.range().into());
                self.lazy(&it.orelse, BranchWay::Else, it.test.range().into());
            }
            AnyNodeRef::ExprLambda(it) => {
                self.lazy(&it.body, BranchWay::Body, it.start().to_usize()..it.body.start().to_usize());
            }
            AnyNodeRef::ExprListComp(it) => self.comprehension([&*it.elt], &it.generators),
            AnyNodeRef::ExprSetComp(it) => self.comprehension([&*it.elt], &it.generators),
            AnyNodeRef::ExprGenerator(it) => self.comprehension([&*it.elt], &it.generators),
            AnyNodeRef::ExprDictComp(it) => {
                self.comprehension(it.key.as_deref().into_iter().chain([&*it.value]), &it.generators);
            }
            AnyNodeRef::ExprCompare(it) => {
                let lefts = [&*it.left].into_iter().chain(&it.comparators);
                for (index, (left, right)) in lefts.zip(&it.comparators).enumerate() {
                    if index > 0 {
                        self.lazy(right, BranchWay::Arm, between(left, right));
                    }
                    self.sketch.break_operator(between(left, right));
                }
            }
            AnyNodeRef::ExprBinOp(it) => self.sketch.break_operator(between(&it.left, &it.right)),
            AnyNodeRef::StmtAugAssign(it) => self.sketch.break_operator(between(&it.target, &it.value)),
            AnyNodeRef::ExprNumberLiteral(_) | AnyNodeRef::ExprBooleanLiteral(_) | AnyNodeRef::ExprStringLiteral(_) => {
                self.sketch.break_literal(node.range().into());
            }
            _ => {}
        }
    }

    /// Only the first iterable is sure to be evaluated.
    fn comprehension<'e>(&mut self, elements: impl IntoIterator<Item = &'e Expr>, loops: &[Comprehension]) {
        let (Some(first), Some(last)) = (loops.first(), loops.last()) else { return };
        for element in elements.into_iter().filter(|element| !element.is_starred_expr()) {
            self.lazy(element, BranchWay::Arm, first.start().to_usize()..last.end().to_usize());
        }
        let later = loops[1..].iter().map(|it| &it.iter);
        loops.iter().flat_map(|it| &it.ifs).chain(later).for_each(|part| self.lazy(part, BranchWay::Arm, 0..0));
    }
}
