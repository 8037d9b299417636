//! The statements and entries that go when a name is deleted.

use std::ops::Range;

use regraft_code::{
    relocate::lines,
    signature::{Holder, WhenEmpty},
};
use regraft_plan::Span;
use ruff_python_ast::{
    AnyNodeRef, Expr, Stmt,
    helpers::any_over_expr,
    statement_visitor::{StatementVisitor, walk_body},
    token::TokenKind,
};
use ruff_text_size::{Ranged, TextRange};

use crate::{
    syntax::{Module, last_name, range_of},
    types::Class,
};

pub(super) fn of(module: &Module, sites: &[Span]) -> Vec<Vec<Holder>> {
    let comments = module.parsed.tokens().iter().filter(|token| token.kind() == TokenKind::Comment);
    let file = File { module, comments: comments.map(|token| token.range().into()).collect() };
    sites.iter().map(|site| file.holders(range_of(site)).unwrap_or_default()).collect()
}

struct File<'a> {
    module: &'a Module,
    comments: Vec<Range<usize>>,
}

impl File<'_> {
    fn holders(&self, token: TextRange) -> Option<Vec<Holder>> {
        let around = self.module.ancestors(token);
        let statement = around.iter().find(|node| node.is_statement())?;
        let is_target = |target: &Expr| {
            target.end() == token.end() && (target.is_name_expr() || self.module.outline.binder_at(token).is_some())
        };
        let is_listing = |target: &Expr| matches!(last_name(target), Some("__all__" | "__slots__"));
        let entry = |entries: Vec<TextRange>, when_empty| {
            let own = *entries.iter().find(|entry| entry.contains_range(token))?;
            Some(Holder::entry(own.into(), entries.into_iter().map(Range::from).collect(), when_empty))
        };
        let listed = || {
            around.iter().find_map(|node| match node {
                AnyNodeRef::ExprList(list) => entry(list.iter().map(Ranged::range).collect(), WhenEmpty::Stay),
                AnyNodeRef::ExprTuple(tuple) => {
                    entry(tuple.iter().map(Ranged::range).collect(), WhenEmpty::StayAsTuple)
                }
                _ => None,
            })
        };
        match *statement {
            AnyNodeRef::StmtImportFrom(import) => {
                let entry = entry(import.names.iter().map(Ranged::range).collect(), WhenEmpty::Go)?;
                Some([vec![entry], self.statement(import.range, None)].concat())
            }
            AnyNodeRef::StmtFunctionDef(it) if it.name.range == token => Some(self.statement(it.range, None)),
            AnyNodeRef::StmtClassDef(it) if it.name.range == token => Some(self.statement(it.range, None)),
            AnyNodeRef::StmtTypeAlias(it) if it.name.range() == token => Some(self.statement(it.range, None)),
            AnyNodeRef::StmtAssign(it) if matches!(&it.targets[..], [target] if is_target(target)) => {
                Some(self.statement(it.range, Some(&it.value)))
            }
            // Later fields would take its place among the constructor's arguments.
            AnyNodeRef::StmtAnnAssign(it) if is_target(&it.target) && self.precedes_record_field(it.range) => None,
            AnyNodeRef::StmtAnnAssign(it) if is_target(&it.target) => {
                Some(self.statement(it.range, it.value.as_deref()))
            }
            AnyNodeRef::StmtAssign(it) if it.targets.iter().any(is_listing) => Some(vec![listed()?]),
            AnyNodeRef::StmtAnnAssign(it) if is_listing(&it.target) => Some(vec![listed()?]),
            AnyNodeRef::StmtAugAssign(it) if is_listing(&it.target) => Some(vec![listed()?]),
            _ => None,
        }
    }

    fn precedes_record_field(&self, field: TextRange) -> bool {
        let record = Class::around(self.module, field).filter(Class::is_record);
        let body = record.iter().flat_map(|class| &class.node.body);
        body.skip_while(|statement| statement.range() != field).skip(1).any(Stmt::is_ann_assign_stmt)
    }

    /// The statement at `range`, and the `if TYPE_CHECKING:` around it, which goes when it empties.
    fn statement(&self, range: TextRange, value: Option<&Expr>) -> Vec<Holder> {
        let mut finder = Block { statement: range, found: &[] };
        finder.visit_body(self.module.body());
        let block = finder.found;
        let next = block.iter().skip_while(|statement| statement.range() != range).nth(1);
        let docstring = next
            .filter(|next| value.is_some() && next.as_expr_stmt().is_some_and(|it| it.value.is_string_literal_expr()));
        let whole = docstring.map_or(range, |docstring| range.cover(docstring.range()));
        let mut holder = Holder::statement(lines::extent(self.module.text(), whole.into(), &self.comments));
        holder.acts = value.is_some_and(|value| any_over_expr(value, Expr::is_call_expr));
        holder.siblings = block.iter().map(|statement| statement.range().into()).collect();

        let parent = self.module.ancestors(range).into_iter().find(|node| node.is_statement() && node.range() != range);
        let guard = parent
            .and_then(AnyNodeRef::stmt_if)
            .filter(|it| it.elif_else_clauses.is_empty() && last_name(&it.test) == Some("TYPE_CHECKING"));
        holder.when_empty = match (parent, guard) {
            (None, _) => WhenEmpty::Stay,
            (_, Some(_)) => WhenEmpty::Go,
            (_, None) => WhenEmpty::Fill("pass"),
        };
        [vec![holder], guard.map(|guard| self.statement(guard.range, None)).unwrap_or_default()].concat()
    }
}

/// Finds the block that holds a statement.
struct Block<'a> {
    statement: TextRange,
    found: &'a [Stmt],
}

impl<'a> StatementVisitor<'a> for Block<'a> {
    fn visit_body(&mut self, body: &'a [Stmt]) {
        if body.iter().any(|statement| statement.range() == self.statement) {
            self.found = body;
        } else if body.iter().any(|statement| statement.range().contains_range(self.statement)) {
            walk_body(self, body);
        }
    }
}
