//! What runs between a statement and a later expression.
//!
//! The way there is followed down the tree: the statements in between, then at each level what Python evaluates before
//! the part that holds the expression. An expression outside the rest of the statement's own block has no region.

use std::ops::Range;

use regraft_model::effects::{Arrival, Region};
use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

use super::Evaluation;
use crate::{
    semantic::{entities::Value, program::Program},
    syntax::{Module, Part, suites},
};

struct PythonWay<'p, 'a> {
    evaluation: Evaluation<'p, 'a>,
    goal: TextRange,
    arrival: Arrival,
    handler: Option<TextRange>,
    passed: Vec<Range<usize>>,
}

impl<'a> Program<'a> {
    pub fn region(&self, module: &'a Module, from: TextRange, goal: TextRange) -> Option<Region> {
        let rest = suites(module).into_iter().find_map(|suite| {
            let index = suite.iter().position(|statement| statement.range() == from)?;
            Some(&suite[index + 1..])
        })?;
        rest.iter().find(|statement| statement.range().contains_range(goal))?;
        let mut way = PythonWay::along(self, module, rest.iter().map(Part::Statement).collect(), goal);
        if way.arrival == Arrival::Later {
            way.all_that_follows(from);
        }
        Some(way.finish())
    }

    /// What runs between the start of `parts`, which follow each other, and the expression `goal` in one of them.
    pub fn approach(&self, module: &'a Module, parts: Vec<Part<'a>>, goal: TextRange) -> Region {
        PythonWay::along(self, module, parts, goal).finish()
    }

    /// Whether the context manager is known to handle no error of its block.
    pub fn lets_errors_pass(&self, module: &'a Module, manager: &'a Expr) -> bool {
        let is_plain = |value: &Value| matches!(value, Value::Instance(class) if matches!(class.module.standard_name(), Some("_io" | "io" | "threading" | "_thread" | "tempfile")));
        let managers = self.values(module, manager).items;
        !managers.is_empty() && managers.iter().all(is_plain)
    }
}

impl<'p, 'a> PythonWay<'p, 'a> {
    fn along(program: &'p Program<'a>, module: &'a Module, parts: Vec<Part<'a>>, goal: TextRange) -> Self {
        let evaluation = Evaluation::new(program, module);
        let mut way = Self { evaluation, goal, arrival: Arrival::Once, handler: None, passed: Vec::new() };
        let mut next = way.through(parts);
        while let Some(part) = next.filter(|part| part.range() != goal) {
            next = way.enter(part);
        }
        way
    }

    fn finish(self) -> Region {
        let Self { evaluation, arrival, handler, passed, .. } = self;
        let span = |range: TextRange| evaluation.span(range);
        let (suspends, handler) = (evaluation.suspends.map(span), handler.map(span));
        Region { effects: evaluation.effects, arrival, suspends, handler, passed }
    }

    fn pass(&mut self, part: Part<'a>) {
        self.evaluation.part(part);
        self.passed.push(part.range().into());
    }

    fn holds(&self, node: impl Ranged) -> bool {
        node.range().contains_range(self.goal)
    }

    fn arrives(&mut self, arrival: Arrival) {
        self.arrival = self.arrival.max(arrival);
    }

    /// Runs `parts`, which are in the order of evaluation, up to the one that holds the goal, and gives that.
    fn through(&mut self, parts: Vec<Part<'a>>) -> Option<Part<'a>> {
        for part in parts {
            if self.holds(part) {
                return Some(part);
            }
            self.pass(part);
            if may_leave(part) {
                self.arrives(Arrival::AtMostOnce);
            }
        }
        None
    }

    /// Runs what `part` does before its child that holds the goal, and gives that child.
    fn enter(&mut self, part: Part<'a>) -> Option<Part<'a>> {
        let mut children = part.children();
        let child = children.iter().copied().find(|child| self.holds(*child))?;
        let is_first = children[0].range() == child.range();
        match part {
            Part::Statement(statement) => self.enter_statement(statement, child, &mut children),
            Part::Expression(expression) => self.enter_expression(expression, is_first, &mut children),
        }
        self.through(children).or(Some(child))
    }

    fn enter_statement(&mut self, statement: &'a Stmt, child: Part<'a>, children: &mut Vec<Part<'a>>) {
        let is_in_block = child.expression().is_none();
        match statement {
            Stmt::FunctionDef(_) if is_in_block || self.evaluation.module.is_in_annotation(self.goal) => {
                self.later(children)
            }
            Stmt::TypeAlias(_) => self.later(children),
            Stmt::For(each) if self.holds(&*each.iter) => children.clear(),
            Stmt::For(_) | Stmt::While(_) => self.repeat(Part::Statement(statement), children),
            Stmt::Assign(_) | Stmt::AnnAssign(_) => children.rotate_right(1),
            Stmt::AugAssign(update) if self.holds(&*update.value) => {
                // The target is read before the value, and assigned only after it.
                children.clear();
                Part::Expression(&update.target).children().into_iter().for_each(|it| self.pass(it));
                self.passed.push(update.target.range().into());
                self.evaluation.effects.reads_shared = true;
                update.target.as_name_expr().into_iter().for_each(|name| self.evaluation.read(name));
            }
            Stmt::If(branch) if !self.holds(&*branch.test) => {
                let mut blocks = [&branch.body].into_iter().chain(branch.elif_else_clauses.iter().map(|it| &it.body));
                let taken = blocks.find(|block| block.iter().any(|it| self.holds(it)));
                let is_taken =
                    |part: &Part| taken.is_some_and(|block| block.iter().any(|it| it.range() == part.range()));
                children.retain(|part| part.expression().is_some() || is_taken(part));
                self.arrives(Arrival::AtMostOnce);
            }
            Stmt::Match(choice) if !self.holds(&*choice.subject) => {
                self.pass(Part::Statement(statement));
                self.arrives(Arrival::AtMostOnce);
            }
            Stmt::Assert(_) => self.arrives(Arrival::AtMostOnce),
            Stmt::Try(attempt) => {
                let is_in_body = attempt.body.iter().any(|it| self.holds(it));
                self.handler = self.handler.or((is_in_body || !attempt.finalbody.is_empty()).then_some(attempt.range));
                if !is_in_body {
                    self.pass(Part::Statement(statement));
                    self.arrives(Arrival::AtMostOnce);
                }
            }
            Stmt::With(block) => self.enter_managers(block),
            _ => {}
        }
    }

    fn enter_managers(&mut self, block: &'a ast::StmtWith) {
        let Evaluation { program, module, .. } = self.evaluation;
        for item in block.items.iter().filter(|item| item.context_expr.end() <= self.goal.start()) {
            if !program.lets_errors_pass(module, &item.context_expr) {
                self.handler = self.handler.or(Some(item.range));
            }
            if block.is_async { self.evaluation.suspend(item) } else { self.evaluation.unknown(item) }
        }
    }

    fn enter_expression(&mut self, expression: &'a Expr, is_first: bool, children: &mut Vec<Part<'a>>) {
        let generators = match expression {
            Expr::ListComp(ast::ExprListComp { generators, .. })
            | Expr::SetComp(ast::ExprSetComp { generators, .. })
            | Expr::DictComp(ast::ExprDictComp { generators, .. })
            | Expr::Generator(ast::ExprGenerator { generators, .. }) => &generators[..],
            _ => &[],
        };
        match expression {
            _ if generators.first().is_some_and(|first| self.holds(&first.iter)) => children.clear(),
            Expr::Generator(_) => self.later(children),
            _ if !generators.is_empty() => self.repeat(Part::Expression(expression), children),
            Expr::Lambda(lambda) if self.holds(&*lambda.body) => self.later(children),
            Expr::Named(_) => children.clear(),
            Expr::If(choice) => {
                *children = vec![Part::Expression(&choice.test)];
                self.arrives(if self.holds(&*choice.test) { Arrival::Once } else { Arrival::AtMostOnce });
            }
            Expr::BoolOp(_) if !is_first => self.arrives(Arrival::AtMostOnce),
            Expr::Compare(chain) if chain.comparators.iter().skip(1).any(|it| self.holds(it)) => {
                self.arrives(Arrival::AtMostOnce);
            }
            Expr::Call(call) if !is_first => {
                self.evaluation.callee(&call.func);
                self.passed.push(call.func.range().into());
                // Positional arguments run first, even those that are unpacked after a keyword.
                let keywords = call.arguments.keywords.iter().map(|keyword| &keyword.value);
                *children = call.arguments.args.iter().chain(keywords).map(Part::Expression).collect();
            }
            _ => {}
        }
    }

    fn later(&mut self, children: &mut Vec<Part<'a>>) {
        children.clear();
        self.arrives(Arrival::Later);
    }

    fn repeat(&mut self, whole: Part<'a>, children: &mut Vec<Part<'a>>) {
        children.clear();
        self.pass(whole);
        self.arrives(Arrival::Repeatedly);
    }

    /// A closure may run after any assignment that follows the statement at `from`, in a later round of a loop too.
    fn all_that_follows(&mut self, from: TextRange) {
        let module = self.evaluation.module;
        let scope = module.outline.scope(module.outline.function_at(from.start())).range;
        let around = module.ancestors(from).into_iter().filter(|up| scope.contains_range(up.range()));
        let outermost = around.rev().find(|up| matches!(up, AnyNodeRef::StmtFor(_) | AnyNodeRef::StmtWhile(_)));
        let start = outermost.map_or(from.end(), |up| up.start());
        module.parts_within(TextRange::new(start, scope.end())).into_iter().for_each(|it| self.evaluation.part(it));
    }
}

/// Whether running `part` may go on somewhere else than after it, other than by an exception.
fn may_leave(part: Part) -> bool {
    match part {
        Part::Statement(Stmt::Return(_) | Stmt::Break(_) | Stmt::Continue(_)) => true,
        Part::Statement(Stmt::FunctionDef(_) | Stmt::ClassDef(_)) | Part::Expression(_) => false,
        Part::Statement(_) => part.children().into_iter().any(may_leave),
    }
}
