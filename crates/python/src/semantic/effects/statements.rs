//! What each kind of statement does.

use regraft_model::effects::Raising;
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

use super::Evaluation;
use crate::{
    knowledge::loads_quietly,
    semantic::{entities::Variable, types::assigned_value},
    syntax::{BinderForm, Part, entries, never_runs_on_import},
};

impl<'a> Evaluation<'_, 'a> {
    pub(super) fn statements(&mut self, block: &'a [Stmt]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    pub(super) fn statement(&mut self, statement: &'a Stmt) {
        if self.is_settled() {
            return;
        }
        let is_loading = self.stance.loading.is_some() && self.callee.is_none();
        match statement {
            Stmt::FunctionDef(function) => self.define_function(function),
            Stmt::ClassDef(class) => self.define_class(class),
            Stmt::Assign(assignment) => self.assignment(&assignment.targets, &assignment.value),
            Stmt::AnnAssign(ast::StmtAnnAssign { target, value, .. }) => {
                value.iter().for_each(|value| self.assignment(std::slice::from_ref(target), value));
            }
            Stmt::AugAssign(update) => self.update(update),
            Stmt::If(branch) if is_loading && never_runs_on_import(self.module, &branch.test) => {
                branch.elif_else_clauses.iter().for_each(|clause| self.statements(&clause.body));
            }
            Stmt::If(_) | Stmt::While(_) | Stmt::Assert(_) => {
                for part in Part::Statement(statement).children() {
                    match part {
                        Part::Expression(condition) => self.test(condition),
                        Part::Statement(inner) => self.statement(inner),
                    }
                }
            }
            Stmt::For(each) => {
                self.iterate(&each.iter);
                self.expression(&each.target);
                [&each.body, &each.orelse].into_iter().for_each(|block| self.statements(block));
            }
            Stmt::With(block) => {
                self.children(Part::Statement(statement));
                block.items.iter().for_each(|item| self.unknown(item));
            }
            Stmt::Import(_) | Stmt::ImportFrom(_) if !is_loading => {
                let is_quiet =
                    entries(statement).iter().all(|(it, _)| it.source.level == 0 && loads_quietly(&it.source.module));
                if !is_quiet {
                    self.unknown(statement);
                }
            }
            Stmt::TypeAlias(_) => {}
            _ => self.children(Part::Statement(statement)),
        }
        match statement {
            Stmt::Raise(_) | Stmt::Assert(_) => self.raises(Raising::May),
            Stmt::For(ast::StmtFor { is_async: true, .. }) | Stmt::With(ast::StmtWith { is_async: true, .. }) => {
                self.suspend(statement);
            }
            Stmt::Match(choice) => self.operate(&choice.subject, "__eq__"),
            _ => {}
        }
        self.bind_other_names(statement);
    }

    /// The names that a statement binds without an expression for them: by `def`, `import`, `except` or a pattern.
    fn bind_other_names(&mut self, statement: &'a Stmt) {
        let binds_names = matches!(statement, Stmt::Try(_) | Stmt::Match(_));
        let inside = self.module.outline.binders_within(statement.range()).iter();
        let own =
            inside.filter(|it| it.extent == statement.range() && (binds_names || it.form != BinderForm::Assignment));
        for binder in own.filter(|binder| {
            !matches!(binder.form, BinderForm::Attribute | BinderForm::Declaration | BinderForm::TypeParameter)
        }) {
            self.assign_variable(&Variable::of(self.module, binder));
        }
    }

    fn assignment(&mut self, targets: &'a [Expr], value: &'a Expr) {
        let unpacks = targets.iter().any(|target| matches!(target, Expr::Tuple(_) | Expr::List(_)));
        if unpacks {
            self.iterate(value)
        } else {
            self.expression(value)
        }
        targets.iter().for_each(|target| self.expression(target));
    }

    /// `x += y` changes the object that `x` holds, unless that cannot change.
    fn update(&mut self, update: &'a ast::StmtAugAssign) {
        let (target, value) = (&*update.target, &*update.value);
        target.as_name_expr().into_iter().for_each(|name| self.read(name));
        self.operand(value, update.op.reflected_dunder());
        self.operand(target, update.op.in_place_dunder());
        let first_value = |name: &ast::ExprName| {
            let variable = self.program.variable(self.module, name)?;
            assigned_value(variable.module, variable.binders().next()?)
        };
        let held = target.as_name_expr().and_then(first_value).unwrap_or(target);
        let is_count = value.is_number_literal_expr() && (update.op.is_add() || update.op.is_sub());
        if !is_count && !self.program.is_immutable(self.module, held) {
            self.change(target);
        }
    }
}
