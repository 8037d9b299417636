//! A function's statements, as far as their `return`s go.

use std::ops::Range;

use oxc_ast::{
    AstKind,
    ast::{BindingPattern, Expression, IdentifierReference, ReturnStatement, Statement, SwitchStatement},
};
use oxc_semantic::NodeId;
use oxc_span::GetSpan;
use regraft_model::inline::{Body, BodyStep, StepKind, Unpacked};

use crate::syntax::{
    Parsed,
    tree::{key_of, range},
};

pub(super) struct JsStepReader<'r, 'a> {
    pub parsed: &'r Parsed<'a>,
    pub function: NodeId,
}

impl<'a> JsStepReader<'_, 'a> {
    /// The body of the function, which is the node `top`.
    pub fn body(&self, top: NodeId) -> Body {
        let whole = range(self.parsed.kind(top).span());
        match self.parsed.kind(top) {
            AstKind::FunctionBody(body) => {
                let start = body.directives.last().map_or(whole.start + 1, |last| last.span.end as usize);
                self.block(start..whole.end - 1, &body.statements)
            }
            _ => {
                let arrow = self.parsed.kind(self.function).as_arrow_function_expression();
                let kind = self.result(arrow.and_then(|arrow| arrow.get_expression()));
                Body { steps: vec![BodyStep { range: whole.clone(), kind }], range: whole }
            }
        }
    }

    /// The `return`s by which `node` leaves the function.
    pub fn returns_in(&self, node: NodeId) -> Vec<&'a ReturnStatement<'a>> {
        let own = self.parsed.subtree(node).filter(|it| self.parsed.function_of(it.id()) == Some(self.function));
        own.filter_map(|it| it.kind().as_return_statement()).collect()
    }

    fn block(&self, range: Range<usize>, statements: &[Statement<'a>]) -> Body {
        let mut steps: Vec<BodyStep> = statements.iter().map(|statement| self.step(statement)).collect();
        // A semicolon that opens a line ends the statement before, but is written with the next.
        for (index, statement) in statements.iter().enumerate().take(steps.len().saturating_sub(1)) {
            let own = self.parsed.own_range(statement.node_id());
            if own.end < steps[index].range.end && steps[index].range.end == steps[index + 1].range.start {
                steps[index].range.end = own.end;
                steps[index + 1].range.start -= 1;
            }
        }
        Body { range, steps }
    }

    fn braced(&self, span: oxc_span::Span, statements: &[Statement<'a>]) -> Body {
        self.block(range(span.shrink(1)), statements)
    }

    fn arm(&self, statement: &Statement<'a>) -> Body {
        match statement {
            Statement::BlockStatement(block) => self.braced(block.span, &block.body),
            lone => self.block(range(lone.span()), std::slice::from_ref(lone)),
        }
    }

    fn step(&self, statement: &Statement<'a>) -> BodyStep {
        let kind = match statement {
            Statement::ReturnStatement(it) => self.result(it.argument.as_ref()),
            Statement::ThrowStatement(_) => StepKind::Raise,
            _ if self.returns_in(statement.node_id()).is_empty() => StepKind::Plain,
            Statement::IfStatement(_) => {
                let (mut arms, mut next) = (Vec::new(), Some(statement));
                while let Some(Statement::IfStatement(branch)) = next {
                    arms.push((range(branch.test.span()), self.arm(&branch.consequent)));
                    next = branch.alternate.as_ref();
                }
                StepKind::Branch { arms, otherwise: next.map(|last| self.arm(last)) }
            }
            Statement::TryStatement(it)
                if it.finalizer.iter().all(|last| self.returns_in(last.node_id()).is_empty()) =>
            {
                let blocks = std::iter::once(&it.block).chain(it.handler.iter().map(|handler| &handler.body));
                StepKind::Compound {
                    arms: blocks.map(|block| self.braced(block.span, &block.body)).collect(),
                    closing: "",
                }
            }
            Statement::SwitchStatement(it) => self.switch(it).unwrap_or(StepKind::Tangled),
            _ => StepKind::Tangled,
        };
        BodyStep { range: range(statement.span()), kind }
    }

    /// One that has a default, and whose every case ends the function.
    fn switch(&self, switch: &SwitchStatement<'a>) -> Option<StepKind> {
        let mut arms = Vec::new();
        for case in switch.cases.iter().filter(|case| !case.consequent.is_empty()) {
            arms.push(match &case.consequent[..] {
                [only] => self.arm(only),
                all => self.block(all[0].span().start as usize..case.span.end as usize, all),
            });
        }
        let breaks = self.parsed.subtree(switch.node_id()).any(|it| it.kind().as_break_statement().is_some());
        let is_complete =
            switch.cases.iter().any(|it| it.test.is_none()) && !switch.cases.last()?.consequent.is_empty();
        let closing = if self.parsed.source(switch.span).contains(';') { "break;" } else { "break" };
        (is_complete && !breaks && !arms.iter().any(Body::falls_through))
            .then_some(StepKind::Compound { arms, closing })
    }

    fn result(&self, value: Option<&Expression<'a>>) -> StepKind {
        let value = value.filter(|value| !value.is_undefined());
        let bare = value.map(Expression::without_parentheses);
        // Code that has lines of its own between its parentheses keeps them, and so does a sequence.
        let keeps = |outer: &&Expression| {
            let is_apart = self.parsed.source(outer.span()).trim_start_matches(['(', ' ', '\r']).starts_with('\n');
            is_apart || matches!(bare, Some(Expression::SequenceExpression(_)))
        };
        let variables = bare.and_then(|value| self.variables(value)).unwrap_or_default();
        StepKind::Return { value: value.filter(keeps).or(bare).map(|value| range(value.span())), variables }
    }

    fn variables(&self, value: &Expression<'a>) -> Option<Vec<Unpacked>> {
        let own = |key: String, part: &Expression<'a>| match part {
            Expression::Identifier(name) => self.variable(key, name),
            _ => None,
        };
        match value {
            Expression::TSAsExpression(it) if it.type_annotation.is_const_type_reference() => {
                self.variables(&it.expression).filter(|all| all.iter().all(|it| !it.key.is_empty()))
            }
            Expression::ArrayExpression(list) => list
                .elements
                .iter()
                .enumerate()
                .map(|(index, it)| own(index.to_string(), it.as_expression()?))
                .collect(),
            Expression::ObjectExpression(record) => {
                let fields = record.properties.iter().map(|it| it.as_property().filter(|it| !it.computed));
                fields.map(|it| own(key_of(&it?.key)?.0.into(), &it?.value)).collect()
            }
            lone => Some(vec![own(String::new(), lone)?]),
        }
    }

    fn variable(&self, key: String, name: &IdentifierReference) -> Option<Unpacked> {
        let (parsed, symbol) = (self.parsed, self.parsed.symbol_of(name)?);
        let scoping = parsed.scoping();
        let nodes = scoping.get_resolved_references(symbol).map(|it| it.node_id());
        let is_own =
            nodes.chain([scoping.symbol_declaration(symbol)]).all(|it| parsed.function_of(it) == Some(self.function));
        is_own.then(|| Unpacked {
            key,
            range: range(name.span),
            is_mutable: !scoping.symbol_flags(symbol).is_const_variable(),
        })
    }
}

/// The names of `a`, `[a, b]` or `{ a, b }`.
pub(super) fn unpacked(pattern: &BindingPattern, is_mutable: bool) -> Option<Vec<Unpacked>> {
    let name = |key: String, part: &BindingPattern| match part {
        BindingPattern::BindingIdentifier(name) => Some(Unpacked { key, range: range(name.span), is_mutable }),
        _ => None,
    };
    match pattern {
        BindingPattern::ArrayPattern(list) if list.rest.is_none() => {
            list.elements.iter().enumerate().map(|(index, it)| name(index.to_string(), it.as_ref()?)).collect()
        }
        BindingPattern::ObjectPattern(record) if record.rest.is_none() => record
            .properties
            .iter()
            .map(|it| name(key_of(&it.key).filter(|_| !it.computed)?.0.into(), &it.value))
            .collect(),
        lone => Some(vec![name(String::new(), lone)?]),
    }
}
