//! A function's statements, as far as their `return`s go.

use std::ops::Range;

use regraft_model::inline::{Body, BodyStep, StepKind, Unpacked};
use regraft_plan::lines;
use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt, token::parenthesized_range};
use ruff_text_size::Ranged;

use crate::{
    semantic::{effects::is_seen_by_functions, entities::Function, program::Program},
    syntax::{Part, comments, is_docstring},
};

pub(super) struct PythonStepReader<'p, 'a> {
    program: &'p Program<'a>,
    function: Function<'a>,
    comments: Vec<Range<usize>>,
}

impl<'p, 'a> PythonStepReader<'p, 'a> {
    pub fn new(program: &'p Program<'a>, function: Function<'a>) -> Self {
        Self { program, function, comments: comments(function.module) }
    }

    /// The function's statements but for its docstring and any `pass`.
    pub fn statements(&self) -> &'a [Stmt] {
        match &self.function.node.body[..] {
            [first, rest @ ..] if is_docstring(first) => rest,
            [only] if only.is_pass_stmt() => &[],
            all => all,
        }
    }

    pub fn body(&self, statements: &'a [Stmt]) -> Body {
        let (text, steps) = (self.function.module.text(), statements.iter().map(|it| self.step(it)).collect());
        let Some((first, last)) = statements.first().zip(statements.last()) else { return Body { range: 0..0, steps } };
        let start = lines::extent(text, first.range().into(), &self.comments).start;
        Body { range: start..self.line_end(last), steps }
    }

    fn line_end(&self, statement: &Stmt) -> usize {
        let text = self.function.module.text();
        text[..lines::next(text, statement.end().into())].trim_end().len()
    }

    fn step(&self, statement: &'a Stmt) -> BodyStep {
        let kind = match statement {
            Stmt::Return(it) => {
                let value = it.value.as_deref().filter(|value| !value.is_none_literal_expr());
                let variables = value.and_then(|value| self.variables(value)).unwrap_or_default();
                let value = value.map(|value| self.enclosed(value, statement.into()));
                return BodyStep { range: it.range.into(), kind: StepKind::Return { value, variables } };
            }
            Stmt::Raise(it) => return BodyStep { range: it.range.into(), kind: StepKind::Raise },
            _ if returns_in(statement).is_empty() => {
                return BodyStep { range: statement.range().into(), kind: StepKind::Plain };
            }
            Stmt::If(branch) => self.branch(branch),
            _ => match self.arms(statement) {
                Some(arms) => {
                    StepKind::Compound { arms: arms.into_iter().map(|arm| self.body(arm)).collect(), closing: "" }
                }
                None => StepKind::Tangled,
            },
        };
        // The comment on its last line belongs to its last arm.
        BodyStep { range: statement.start().into()..self.line_end(statement), kind }
    }

    fn branch(&self, branch: &'a ast::StmtIf) -> StepKind {
        let mut arms = vec![(self.enclosed(&branch.test, branch.into()), self.body(&branch.body))];
        let mut otherwise = None;
        for clause in &branch.elif_else_clauses {
            match &clause.test {
                Some(test) => arms.push((self.enclosed(test, clause.into()), self.body(&clause.body))),
                None => otherwise = Some(self.body(&clause.body)),
            }
        }
        StepKind::Branch { arms, otherwise }
    }

    /// The blocks of which one is the last to run, if the statement has no other way to end.
    fn arms(&self, statement: &'a Stmt) -> Option<Vec<&'a [Stmt]>> {
        let returns = |block: &'a [Stmt]| block.iter().any(|it| !returns_in(it).is_empty());
        match statement {
            Stmt::Try(it) if !returns(&it.finalbody) && (it.orelse.is_empty() || !returns(&it.body)) => {
                let handlers = it.handlers.iter().map(|ast::ExceptHandler::ExceptHandler(handler)| &handler.body[..]);
                Some(match it.orelse.is_empty() {
                    true => std::iter::once(&it.body[..]).chain(handlers).collect(),
                    false => handlers.chain([&it.orelse[..]]).collect(),
                })
            }
            Stmt::With(it) => {
                let mut managers = it.items.iter().map(|item| &item.context_expr);
                managers.all(|it| self.program.lets_errors_pass(self.function.module, it)).then(|| vec![&it.body[..]])
            }
            Stmt::Match(it) => {
                let is_complete =
                    it.cases.last().is_some_and(|last| last.guard.is_none() && last.pattern.is_irrefutable());
                is_complete.then(|| it.cases.iter().map(|case| &case.body[..]).collect())
            }
            _ => None,
        }
    }

    /// The range of `value`, with its parentheses if it has lines of its own in them.
    fn enclosed(&self, value: &'a Expr, parent: AnyNodeRef) -> Range<usize> {
        let module = self.function.module;
        let outer = parenthesized_range(value.into(), parent, module.parsed.tokens());
        outer.filter(|_| module.text()[value.range()].contains('\n')).unwrap_or(value.range()).into()
    }

    fn variables(&self, value: &'a Expr) -> Option<Vec<Unpacked>> {
        let is_own = |name: &Unpacked| {
            let variable = self.function.local(&self.function.module.text()[name.range.clone()]);
            variable.binders().next().is_some() && !is_seen_by_functions(&variable)
        };
        unpacked(value).filter(|names| names.iter().all(is_own))
    }
}

/// The names of `a` or of `a, b`.
pub(super) fn unpacked(value: &Expr) -> Option<Vec<Unpacked>> {
    let name =
        |key: String, part: &Expr| Some(Unpacked { key, range: part.as_name_expr()?.range.into(), is_mutable: true });
    match value {
        Expr::Tuple(tuple) => tuple.iter().enumerate().map(|(index, part)| name(index.to_string(), part)).collect(),
        other => Some(vec![name(String::new(), other)?]),
    }
}

/// The `return`s by which `statement` leaves its function.
pub(super) fn returns_in(statement: &Stmt) -> Vec<&ast::StmtReturn> {
    let inner = |part| if let Part::Statement(inner) = part { returns_in(inner) } else { Vec::new() };
    match statement {
        Stmt::Return(own) => vec![own],
        Stmt::FunctionDef(_) | Stmt::ClassDef(_) => Vec::new(),
        _ => Part::Statement(statement).children().into_iter().flat_map(inner).collect(),
    }
}
