//! The flow of each kind of statement.

use oxc_ast::{
    AstKind,
    ast::{Expression, LabelIdentifier, Statement, SwitchStatement, TryStatement, VariableDeclaration},
};
use oxc_semantic::NodeId;
use regraft_model::extract::{FlowForm, FlowId, JumpKind, Start, Step};

use super::{JumpTarget, ScriptLowering};

impl<'a> ScriptLowering<'_, 'a> {
    pub(super) fn block(&mut self, statements: &[Statement<'a>]) {
        let block = self.flow.open_part(Step::Sequence);
        self.flow.nodes[block].form = FlowForm::Block;
        statements.iter().for_each(|statement| self.statement(statement.node_id(), FlowForm::Statement));
        self.flow.close(block);
    }

    fn statement(&mut self, statement: NodeId, form: FlowForm) {
        let node = self.flow.open(self.parsed.own_range(statement), form, Step::Sequence);
        self.flow.nodes[node].step = self.execution(statement, node);
        self.flow.close(node);
    }

    /// Adds the children of `node`, which is open, and gives its step.
    fn execution(&mut self, statement: NodeId, node: FlowId) -> Step {
        match self.parsed.kind(statement) {
            AstKind::BlockStatement(block) => self.block(&block.body),
            AstKind::ExpressionStatement(it) => match &it.expression {
                Expression::AssignmentExpression(it)
                    if it.operator.is_assign() && self.named(it.left.node_id()).is_some() =>
                {
                    self.node(it.right.node_id());
                    self.target(it.left.node_id());
                    return Step::Assign;
                }
                other => self.node(other.node_id()),
            },
            AstKind::VariableDeclaration(declaration) => {
                self.declaration(declaration);
                let [only] = &declaration.declarations[..] else { return Step::Sequence };
                let is_plain = only.type_annotation.is_none() && !declaration.kind.is_using();
                return if is_plain && only.id.is_binding_identifier() { Step::Assign } else { Step::Sequence };
            }
            AstKind::IfStatement(branch) => {
                self.node(branch.test.node_id());
                self.flow.open_part(Step::Choice);
                self.statement(branch.consequent.node_id(), FlowForm::Statement);
                match &branch.alternate {
                    Some(other) => self.statement(other.node_id(), FlowForm::Statement),
                    None => self.flow.mark(Step::Sequence),
                }
            }
            AstKind::WhileStatement(it) => {
                self.loop_head(Some(&it.test));
                self.loop_body(statement, node, &it.body);
            }
            AstKind::DoWhileStatement(it) => {
                self.flow.open_part(if is_true(&it.test) { Step::Endless } else { Step::Loop });
                self.flow.open_part(Step::Sequence);
                self.loop_body(statement, node, &it.body);
                self.node(it.test.node_id());
            }
            AstKind::ForStatement(it) => {
                it.init.iter().for_each(|init| self.node(init.node_id()));
                self.loop_head(it.test.as_ref());
                self.loop_body(statement, node, &it.body);
                it.init.iter().for_each(|init| self.renew_variables(init.node_id()));
                it.update.iter().for_each(|update| self.node(update.node_id()));
            }
            AstKind::ForInStatement(it) => {
                self.each(it.left.node_id(), &it.right, Step::Inspect);
                self.loop_body(statement, node, &it.body);
            }
            AstKind::ForOfStatement(it) => {
                self.each(it.left.node_id(), &it.right, if it.r#await { Step::Await } else { Step::Inspect });
                self.loop_body(statement, node, &it.body);
            }
            AstKind::LabeledStatement(it) => {
                self.targets.push(JumpTarget { statement, end: node, round: None });
                // Nothing may come between a loop and its label.
                self.statement(it.body.node_id(), FlowForm::Part);
                self.targets.pop();
            }
            AstKind::SwitchStatement(it) => self.cases(it, node),
            AstKind::TryStatement(it) => self.attempt(it),
            AstKind::WithStatement(it) => {
                self.node(it.object.node_id());
                self.statement(it.body.node_id(), FlowForm::Statement);
            }
            AstKind::BreakStatement(it) => return self.jump(JumpKind::Break, it.label.as_ref()),
            AstKind::ContinueStatement(it) => return self.jump(JumpKind::Continue, it.label.as_ref()),
            AstKind::ReturnStatement(_) => {
                self.children(statement);
                return Step::Jump(JumpKind::Return, self.flow.open_function());
            }
            AstKind::ThrowStatement(_) => {
                self.children(statement);
                return Step::Raise;
            }
            _ => self.node(statement),
        }
        Step::Sequence
    }

    pub(super) fn declaration(&mut self, declaration: &VariableDeclaration<'a>) {
        for variable in &declaration.declarations {
            variable.init.iter().for_each(|value| self.node(value.node_id()));
            variable.type_annotation.iter().for_each(|annotation| self.read_all(annotation.node_id()));
            self.declare(variable.id.node_id(), declaration.kind.is_var());
            variable.init.iter().for_each(|_| self.target(variable.id.node_id()));
        }
        if declaration.kind.is_await() {
            self.flow.mark(Step::Await);
        }
    }

    /// Declares the names of a pattern. A `var` that repeats a parameter or a function declares nothing.
    pub(super) fn declare(&mut self, pattern: NodeId, is_var: bool) {
        let parsed = self.parsed;
        let is_own = |name: &NodeId| {
            let is_inner = |up: NodeId| parsed.kind(up).is_function_like() || parsed.kind(up).as_class().is_some();
            parsed.kind(*name).as_binding_identifier().is_some()
                && !parsed.nodes().ancestor_ids(*name).take_while(|up| *up >= pattern).any(is_inner)
        };
        for name in parsed.subtree(pattern).map(|node| node.id()).filter(is_own) {
            if !is_var || self.named(name).is_some_and(|it| self.flow.variables[it].start == Start::Empty) {
                self.touch(name, Step::Declare);
            }
        }
    }

    fn loop_head(&mut self, test: Option<&Expression<'a>>) {
        self.flow.open_part(if test.is_none_or(is_true) { Step::Endless } else { Step::Loop });
        match test {
            Some(test) => self.node(test.node_id()),
            None => self.flow.mark(Step::Sequence),
        }
    }

    fn each(&mut self, left: NodeId, right: &Expression<'a>, next: Step) {
        self.node(right.node_id());
        self.flow.open_part(Step::Loop);
        self.flow.mark(next);
        let Some(declaration) = self.parsed.kind(left).as_variable_declaration() else { return self.target(left) };
        for variable in &declaration.declarations {
            self.declare(variable.id.node_id(), declaration.kind.is_var());
            self.target(variable.id.node_id());
        }
    }

    fn loop_body(&mut self, statement: NodeId, end: FlowId, body: &Statement<'a>) {
        self.targets.push(JumpTarget { statement, end, round: Some(self.flow.nodes.len()) });
        self.statement(body.node_id(), FlowForm::Statement);
        self.targets.pop();
    }

    fn jump(&self, kind: JumpKind, label: Option<&LabelIdentifier>) -> Step {
        let label_of = |it: &JumpTarget| self.parsed.kind(it.statement).as_labeled_statement().map(|it| it.label.name);
        let labelled = label.and_then(|label| self.targets.iter().rposition(|it| label_of(it) == Some(label.name)));
        let target = match (kind, labelled) {
            (JumpKind::Break, Some(index)) => Some(self.targets[index].end),
            (JumpKind::Break, None) => self.targets.iter().rfind(|it| label_of(it).is_none()).map(|it| it.end),
            (_, Some(index)) => self.targets[index..].iter().find_map(|it| it.round),
            (_, None) => self.targets.iter().rev().find_map(|it| it.round),
        };
        target.map_or(Step::Raise, |target| Step::Jump(kind, target))
    }

    fn cases(&mut self, switch: &SwitchStatement<'a>, end: FlowId) {
        self.node(switch.discriminant.node_id());
        for test in switch.cases.iter().filter_map(|case| case.test.as_ref()) {
            let tried = self.flow.open_optional();
            self.node(test.node_id());
            self.flow.close(tried);
        }
        self.targets.push(JumpTarget { statement: switch.node_id(), end, round: None });
        self.flow.open_part(Step::Cases);
        switch.cases.iter().for_each(|case| self.block(&case.consequent));
        if switch.cases.iter().all(|case| case.test.is_some()) {
            self.flow.mark(Step::Sequence);
        }
        self.targets.pop();
    }

    fn attempt(&mut self, attempt: &TryStatement<'a>) {
        if attempt.finalizer.is_some() {
            self.flow.open_part(Step::Finally);
        }
        let catch = self.flow.open_part(Step::Catch { is_doubtful: false });
        self.block(&attempt.block.body);
        self.flow.mark(Step::Sequence);
        self.flow.open_part(Step::Choice);
        if let Some(handler) = &attempt.handler {
            self.flow.open_part(Step::Sequence);
            if let Some(parameter) = &handler.param {
                self.declare(parameter.pattern.node_id(), false);
                self.target(parameter.pattern.node_id());
            }
            self.block(&handler.body.body);
        }
        self.flow.close(catch);
        attempt.finalizer.iter().for_each(|last| self.block(&last.body));
    }
}

fn is_true(test: &Expression) -> bool {
    matches!(test, Expression::BooleanLiteral(it) if it.value)
}
