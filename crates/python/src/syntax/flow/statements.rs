//! The flow of each kind of statement.

use regraft_model::extract::{FlowForm, FlowId, JumpKind, Pin, Step, Timing};
use ruff_python_ast::{self as ast, ExceptHandler, Expr, Stmt, helpers::map_callable, visitor::Visitor};
use ruff_text_size::{Ranged, TextRange};

use super::PythonLowering;
use crate::syntax::{Nodes, is_docstring, last_name};

impl PythonLowering<'_> {
    pub(super) fn block(&mut self, statements: &[Stmt]) {
        let block = self.flow.open_part(Step::Sequence);
        self.flow.nodes[block].form = FlowForm::Block;
        for (index, statement) in statements.iter().enumerate() {
            let node = self.flow.open(statement.range().into(), FlowForm::Statement, Step::Sequence);
            if index == 0 && is_docstring(statement) {
                self.flow.nodes[node].pinned = Some(Pin::Throughout("a docstring belongs to what it describes"));
            }
            self.flow.nodes[node].step = self.statement(statement, node);
            self.flow.close(node);
        }
        self.flow.close(block);
    }

    /// Adds the children of `node`, which is open, and gives its step.
    fn statement(&mut self, statement: &Stmt, node: FlowId) -> Step {
        match statement {
            Stmt::FunctionDef(function) => self.function(function),
            Stmt::ClassDef(class) => {
                class.decorator_list.iter().for_each(|decorator| self.expression(&decorator.expression));
                class.arguments.iter().for_each(|arguments| self.arguments(arguments, false));
                self.definition(class.range, &class.name, &class.body, Timing::AtOnce);
            }
            Stmt::Assign(assignment) => {
                self.expression(&assignment.value);
                assignment.targets.iter().for_each(|target| self.target(target));
                return Step::Assign;
            }
            Stmt::AnnAssign(assignment) => {
                if let Some(value) = &assignment.value {
                    self.expression(value);
                    self.target(&assignment.target);
                }
                self.annotation(&assignment.annotation);
                return Step::Assign;
            }
            Stmt::AugAssign(update) => self.update(update),
            Stmt::TypeAlias(alias) => {
                self.annotation(&alias.value);
                self.target(&alias.name);
            }
            Stmt::Delete(deletion) => deletion.targets.iter().for_each(|target| self.target(target)),
            Stmt::Expr(it) => self.expression(&it.value),
            Stmt::If(branch) => self.branches(branch),
            Stmt::While(repetition) => {
                let is_endless = repetition.test.as_boolean_literal_expr().is_some_and(|it| it.value);
                let round = self.flow.open_part(if is_endless { Step::Endless } else { Step::Loop });
                self.expression(&repetition.test);
                self.loop_body(node, round, &repetition.body, &repetition.orelse);
            }
            Stmt::For(each) => {
                self.expression(&each.iter);
                let round = self.flow.open_part(Step::Loop);
                self.flow.mark(if each.is_async { Step::Await } else { Step::Compute });
                self.target(&each.target);
                self.loop_body(node, round, &each.body, &each.orelse);
            }
            Stmt::With(block) => self.managed(&block.items, block),
            Stmt::Try(attempt) => self.attempt(attempt),
            Stmt::Match(choice) => self.cases(choice, node),
            Stmt::Assert(assertion) => {
                self.expression(&assertion.test);
                self.flow.open_optional();
                assertion.msg.iter().for_each(|message| self.expression(message));
                return Step::Compute;
            }
            Stmt::Import(_) | Stmt::ImportFrom(_) => self.bind_all(statement.range()),
            Stmt::Global(names) => {
                let function = self.outline.function_at(names.start());
                self.globals.extend(names.names.iter().map(|name| (function, name.id.clone())));
            }
            Stmt::Return(it) => {
                it.value.iter().for_each(|value| self.expression(value));
                return Step::Jump(JumpKind::Return, self.flow.open_function());
            }
            Stmt::Raise(it) => {
                it.exc.iter().chain(&it.cause).for_each(|value| self.expression(value));
                return Step::Raise;
            }
            Stmt::Break(_) if let Some((end, _)) = self.loops.last() => return Step::Jump(JumpKind::Break, *end),
            Stmt::Continue(_) if let Some((_, end)) = self.loops.last() => return Step::Jump(JumpKind::Continue, *end),
            _ => {}
        }
        Step::Sequence
    }

    fn function(&mut self, function: &ast::StmtFunctionDef) {
        function.decorator_list.iter().for_each(|decorator| self.expression(&decorator.expression));
        self.defaults(&function.parameters);
        let annotations = function.parameters.iter().filter_map(|parameter| parameter.annotation());
        annotations.chain(function.returns.as_deref()).for_each(|annotation| self.annotation(annotation));
        self.definition(function.range, &function.name, &function.body, Timing::Later);
    }

    fn definition(&mut self, range: TextRange, name: &ast::Identifier, body: &[Stmt], timing: Timing) {
        let closure = self.flow.open(range.into(), FlowForm::Part, Step::Closure(timing));
        self.block(body);
        self.flow.close(closure);
        self.touch(&name.id, name.range, Step::Write);
    }

    /// A type is not selected, but it may name a variable.
    fn annotation(&mut self, annotation: &Expr) {
        let mut nodes = Nodes::default();
        nodes.visit_expr(annotation);
        self.read_all(nodes);
    }

    fn read_all(&mut self, nodes: Nodes) {
        let names = nodes.expressions.into_iter().filter_map(Expr::as_name_expr);
        names.for_each(|name| self.touch(&name.id, name.range, Step::Read));
    }

    /// The target is read before the value, and assigned after it.
    fn update(&mut self, update: &ast::StmtAugAssign) {
        match &*update.target {
            Expr::Name(name) => self.touch(&name.id, name.range, Step::Read),
            target => {
                let read = self.flow.open(target.range().into(), FlowForm::Part, Step::Inspect);
                self.operands(target);
                self.flow.close(read);
            }
        }
        self.expression(&update.value);
        self.flow.mark(Step::Compute);
        update.target.as_name_expr().into_iter().for_each(|name| self.touch(&name.id, name.range, Step::Write));
    }

    /// Each later clause lies in the second child of the choice before it. All of them close with the statement.
    fn branches(&mut self, branch: &ast::StmtIf) {
        let clauses = branch.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body));
        for (test, body) in [(Some(&*branch.test), &branch.body)].into_iter().chain(clauses) {
            let Some(test) = test else { return self.block(body) };
            self.expression(test);
            self.flow.open_part(Step::Choice);
            let taken = self.flow.open_part(Step::Sequence);
            self.assigned_if_true(test);
            self.block(body);
            self.flow.close(taken);
            self.flow.open_part(Step::Sequence);
        }
    }

    /// Where `a and (b := c)` holds, `b` has been assigned.
    fn assigned_if_true(&mut self, test: &Expr) {
        match test {
            Expr::BoolOp(all) if all.op.is_and() => all.values.iter().for_each(|it| self.assigned_if_true(it)),
            Expr::Compare(comparison) => self.assigned_if_true(&comparison.left),
            Expr::Named(named) if let Expr::Name(name) = &*named.target => {
                self.touch(&name.id, name.range, Step::Known)
            }
            _ => {}
        }
    }

    fn loop_body(&mut self, statement: FlowId, round: FlowId, body: &[Stmt], otherwise: &[Stmt]) {
        self.loops.push((statement, self.flow.nodes.len()));
        self.block(body);
        self.loops.pop();
        self.flow.close(round);
        self.block(otherwise);
    }

    fn managed(&mut self, items: &[ast::WithItem], block: &ast::StmtWith) {
        let Some((item, rest)) = items.split_first() else { return self.block(&block.body) };
        self.expression(&item.context_expr);
        self.flow.mark(if block.is_async { Step::Await } else { Step::Compute });
        let name = last_name(map_callable(&item.context_expr)).unwrap_or_default();
        let step = match name {
            "open" if self.is_unbound(name, item.start()) => Step::Finally,
            _ => Step::Catch { is_doubtful: !["suppress", "raises"].iter().any(|it| name.to_lowercase().contains(it)) },
        };
        self.flow.open_part(step);
        let guarded = self.flow.open_part(Step::Sequence);
        item.optional_vars.iter().for_each(|target| self.target(target));
        self.managed(rest, block);
        self.flow.close(guarded);
        self.flow.mark(Step::Sequence);
    }

    fn attempt(&mut self, attempt: &ast::StmtTry) {
        if !attempt.finalbody.is_empty() {
            self.flow.open_part(Step::Finally);
        }
        let catch = self.flow.open_part(Step::Catch { is_doubtful: false });
        self.block(&attempt.body);
        self.block(&attempt.orelse);
        // With `except*` several handlers can run.
        self.flow.open_part(if attempt.is_star { Step::Cases } else { Step::Choice });
        for ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
            let clause = self.flow.open(handler.range.into(), FlowForm::Part, Step::Sequence);
            handler.type_.iter().for_each(|class| self.expression(class));
            handler.name.iter().for_each(|name| self.touch(&name.id, name.range, Step::Write));
            self.block(&handler.body);
            handler.name.iter().for_each(|name| self.touch(&name.id, name.range, Step::Unset));
            self.flow.close(clause);
        }
        self.flow.close(catch);
        if !attempt.finalbody.is_empty() {
            self.block(&attempt.finalbody);
        }
    }

    /// A pattern keeps what it has bound if its guard then fails.
    fn cases(&mut self, choice: &ast::StmtMatch, statement: FlowId) {
        self.expression(&choice.subject);
        for case in &choice.cases {
            let is_certain = case.pattern.is_irrefutable();
            let tried = if is_certain { self.flow.open_part(Step::Choice) } else { self.flow.open_optional() };
            self.flow.open_part(Step::Sequence);
            let mut nodes = Nodes::default();
            nodes.visit_pattern(&case.pattern);
            self.read_all(nodes);
            self.bind_all(case.pattern.range());
            if let Some(guard) = &case.guard {
                self.expression(guard);
                self.flow.open_optional();
            }
            self.block(&case.body);
            self.flow.mark(Step::Jump(JumpKind::Implied, statement));
            self.flow.close(tried);
        }
    }
}
