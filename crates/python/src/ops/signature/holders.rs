//! The statements and entries that go when a name is deleted.

use std::ops::Range;

use regraft_model::{
    relocate::LastComma,
    signature::{Holder, WhenEmpty},
};
use regraft_plan::{Span, lines};
use ruff_python_ast::{AnyNodeRef, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

use crate::{
    semantic::{entities::Variable, frameworks::declared, program::Program},
    syntax::{Module, comments, is_docstring, last_name, range_of, suites, types_block},
};

pub(super) fn of<'a>(program: &Program<'a>, module: &'a Module, sites: &[Span]) -> Vec<Vec<Holder>> {
    let file = HolderFinder { program, module, comments: comments(module), suites: suites(module) };
    sites.iter().map(|site| file.holders(range_of(site)).unwrap_or_default()).collect()
}

struct HolderFinder<'p, 'a> {
    program: &'p Program<'a>,
    module: &'a Module,
    comments: Vec<Range<usize>>,
    suites: Vec<&'a [Stmt]>,
}

impl HolderFinder<'_, '_> {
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
                AnyNodeRef::ExprSet(set) => entry(set.iter().map(Ranged::range).collect(), WhenEmpty::Stay),
                AnyNodeRef::ExprTuple(tuple) => {
                    let entry = entry(tuple.iter().map(Ranged::range).collect(), WhenEmpty::Stay)?;
                    Some(Holder { list: Some(LastComma::NeededIfAlone), ..entry })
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
            AnyNodeRef::StmtAnnAssign(it) if is_target(&it.target) => {
                Some(self.statement(it.range, it.value.as_deref()))
            }
            AnyNodeRef::StmtAssign(it) if it.targets.iter().any(is_listing) => Some(vec![listed()?]),
            AnyNodeRef::StmtAnnAssign(it) if is_listing(&it.target) => Some(vec![listed()?]),
            AnyNodeRef::StmtAugAssign(it) if is_listing(&it.target) => Some(vec![listed()?]),
            _ => None,
        }
    }

    /// What the field of a model or a schema does is to give its class an outside name, which is judged apart.
    fn declares_field(&self, statement: &Stmt) -> bool {
        let (program, module) = (self.program, self.module);
        let field = module.outline.binders_within(statement.range()).first().map(|it| Variable::of(module, it));
        let field = field.filter(|it| program.is_schema_field(it) || program.column_store(it).is_some());
        field.as_ref().and_then(declared).and_then(|it| it.call()).is_some_and(|call| {
            let mut arguments = call.arguments.iter_source_order().map(|it| program.effects(module, it.value()));
            program.makes_library_object(module, call) && !arguments.any(|it| it.changes_anything())
        })
    }

    /// The statement at `range`, and the `if TYPE_CHECKING:` around it, which goes when it empties.
    fn statement(&self, range: TextRange, value: Option<&Expr>) -> Vec<Holder> {
        let holds = |suite: &&[Stmt]| suite.iter().any(|statement| statement.range() == range);
        let block = self.suites.iter().copied().find(holds).unwrap_or_default();
        let next = block.iter().skip_while(|statement| statement.range() != range).nth(1);
        let docstring = next.filter(|next| value.is_some() && is_docstring(next));
        let whole = docstring.map_or(range, |docstring| range.cover(docstring.range()));
        let mut holder = Holder::statement(lines::extent(self.module.text(), whole.into(), &self.comments));
        let own = block.iter().find(|statement| statement.range() == range);
        holder.acts =
            own.is_some_and(|own| !self.declares_field(own) && self.program.does_more_than_define(self.module, own));
        holder.acts |= self.program.numbers_next_variant(self.module, range);
        holder.siblings = block.iter().map(|statement| statement.range().into()).collect();

        let mut statements = self.suites.iter().copied().flatten();
        let guard = statements.find(|it| types_block(it).is_some_and(|body| std::ptr::eq(body, block)));
        holder.when_empty = match guard {
            Some(_) => WhenEmpty::Go,
            None if std::ptr::eq(block, self.module.body()) => WhenEmpty::Stay,
            None => WhenEmpty::Fill("pass"),
        };
        [vec![holder], guard.map(|guard| self.statement(guard.range(), None)).unwrap_or_default()].concat()
    }
}
