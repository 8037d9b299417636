//! The tree as statements and expressions alone, without the clauses and lists that hold them.

use ruff_python_ast::{
    AnyNodeRef, Expr, Stmt,
    visitor::{self, Visitor, source_order::SourceOrderVisitor},
};
use ruff_text_size::{Ranged, TextRange};

use super::Module;

#[derive(Clone, Copy)]
pub(crate) enum Part<'a> {
    Statement(&'a Stmt),
    Expression(&'a Expr),
}

impl<'a> Part<'a> {
    /// The parts directly inside it, in source order.
    pub fn children(self) -> Vec<Self> {
        struct Children<'a>(Vec<Part<'a>>);
        impl<'a> SourceOrderVisitor<'a> for Children<'a> {
            fn visit_stmt(&mut self, statement: &'a Stmt) {
                self.0.push(Part::Statement(statement));
            }

            fn visit_expr(&mut self, expression: &'a Expr) {
                self.0.push(Part::Expression(expression));
            }
        }
        let mut children = Children(Vec::new());
        match self {
            Self::Statement(statement) => AnyNodeRef::from(statement).visit_source_order(&mut children),
            Self::Expression(expression) => AnyNodeRef::from(expression).visit_source_order(&mut children),
        }
        children.0
    }

    pub fn expression(self) -> Option<&'a Expr> {
        if let Self::Expression(expression) = self { Some(expression) } else { None }
    }
}

impl Ranged for Part<'_> {
    fn range(&self) -> TextRange {
        match self {
            Self::Statement(statement) => statement.range(),
            Self::Expression(expression) => expression.range(),
        }
    }
}

impl Module {
    /// The largest parts that lie within `range`, in order.
    pub fn parts_within(&self, range: TextRange) -> Vec<Part<'_>> {
        let from = &self.body()[self.body().partition_point(|it| it.end() < range.start())..];
        let near = &from[..from.partition_point(|it| it.start() <= range.end())];
        let mut waiting: Vec<Part> = near.iter().rev().map(Part::Statement).collect();
        let mut found = Vec::new();
        while let Some(part) = waiting.pop() {
            // An expression that is a statement of its own counts as the expression.
            if range.contains_range(part.range()) && !matches!(part, Part::Statement(Stmt::Expr(_))) {
                found.push(part);
            } else if part.range().intersect(range).is_some_and(|shared| !shared.is_empty()) {
                waiting.extend(part.children().into_iter().rev());
            }
        }
        found
    }
}

/// The statements and expressions of a body at any depth, each before those inside it.
#[derive(Default)]
pub(crate) struct Nodes<'a> {
    pub statements: Vec<&'a Stmt>,
    pub expressions: Vec<&'a Expr>,
}

impl<'a> Nodes<'a> {
    pub fn of(body: &'a [Stmt]) -> Self {
        let mut nodes = Self::default();
        Visitor::visit_body(&mut nodes, body);
        nodes
    }
}

impl<'a> Visitor<'a> for Nodes<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        self.statements.push(statement);
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        self.expressions.push(expression);
        visitor::walk_expr(self, expression);
    }
}

/// Every expression of the file, outer ones first.
pub(crate) fn expressions(module: &Module) -> Vec<&Expr> {
    Nodes::of(module.body()).expressions
}
