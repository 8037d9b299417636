//! What running a piece of code does. This is the only place that says so.
//!
//! Almost anything in Python can run code: `a.b` a property, `a + b` an overload, `for x in a` a generator. So the
//! analysis asks what each value is. For the project's own functions and classes it reads their bodies, for a library's
//! it asks `knowledge`, and any other call or iteration is unknown.
//!
//! It gives up one thing, or it could say nothing of code without annotations. An operator or an attribute of a value
//! of unknown type is taken to only read, unless a class of the project has a property of that name, or an overload
//! that plainly changes something.

mod calls;
mod definitions;
mod expressions;
mod members;
mod regions;
mod statements;
mod variables;

use regraft_model::effects::{Effects, Raising};
use regraft_plan::Span;
use ruff_python_ast::{Expr, Stmt, helpers::any_over_expr};
use ruff_python_parser::parse_expression;
use ruff_text_size::{Ranged, TextRange};

pub(crate) use self::variables::is_seen_by_functions;
use super::program::{Program, Stance};
use crate::{
    semantic::entities::Function,
    syntax::{Module, Part, span_of},
};

/// One walk over some code, which sums up what it does.
struct Evaluation<'p, 'a> {
    program: &'p Program<'a>,
    module: &'a Module,
    /// The function whose call is being summed up. Its own variables are nothing to its caller.
    callee: Option<Function<'a>>,
    stance: Stance,
    effects: Effects,
    suspends: Option<TextRange>,
}

impl<'a> Program<'a> {
    /// What evaluating the expressions and the statements within `range` does.
    pub fn effects_within(&self, module: &'a Module, range: TextRange) -> Effects {
        let (mut evaluation, parts) = (Evaluation::new(self, module), module.parts_within(range));
        if parts.is_empty() {
            return effects_of_example(&module.text()[range], evaluation.span(range));
        }
        evaluation.effects.reads_shared = module.text()[range].starts_with("**");
        parts.into_iter().for_each(|part| evaluation.part(part));
        evaluation.effects
    }

    pub fn effects(&self, module: &'a Module, expression: &'a Expr) -> Effects {
        let mut evaluation = Evaluation::new(self, module);
        evaluation.expression(expression);
        evaluation.effects
    }

    pub fn changes_anything(&self, module: &'a Module, expression: &'a Expr) -> bool {
        let mut evaluation = Evaluation::new(self, module);
        evaluation.stance.seeks_acts = true;
        evaluation.expression(expression);
        evaluation.effects.changes_anything()
    }

    /// What a top-level statement does that another module could tell.
    pub fn effects_of_loading(&self, module: &'a Module, statement: &'a Stmt) -> Effects {
        let stance = Stance { loading: Some(module.file), ..Stance::default() };
        let mut evaluation = Evaluation { stance, ..Evaluation::new(self, module) };
        evaluation.statement(statement);
        evaluation.effects
    }

    /// Whether a definition or an assignment does more than bind its name, so that removing it would be noticed.
    pub fn does_more_than_define(&self, module: &'a Module, statement: &'a Stmt) -> bool {
        let mut evaluation = Evaluation::new(self, module);
        evaluation.stance = Stance { discards: true, seeks_acts: true, ..Stance::default() };
        match statement {
            Stmt::Assign(assignment) => evaluation.expression(&assignment.value),
            Stmt::AnnAssign(assignment) => assignment.value.iter().for_each(|value| evaluation.expression(value)),
            Stmt::FunctionDef(function) if evaluation.is_filed_with_class(function) => return true,
            Stmt::FunctionDef(function) => evaluation.define_function(function),
            Stmt::ClassDef(class) => evaluation.define_class(class),
            _ => {}
        }
        // A definition that raises does so whenever it runs, and no working program has one.
        let is_assignment = matches!(statement, Stmt::Assign(_) | Stmt::AnnAssign(_));
        evaluation.effects.changes_anything() || is_assignment && evaluation.effects.acts()
    }
}

/// What an argument does that stands in a doctest or a document, where no name can be looked up.
pub(crate) fn effects_of_example(argument: &str, at: Span) -> Effects {
    let lines: Vec<&str> = argument.lines().map(|line| line.trim_start().trim_start_matches("... ")).collect();
    let runs = |part: &Expr| {
        !part.is_literal_expr()
            && !matches!(
                part,
                Expr::Name(_)
                    | Expr::Attribute(_)
                    | Expr::UnaryOp(_)
                    | Expr::BinOp(_)
                    | Expr::Tuple(_)
                    | Expr::List(_)
                    | Expr::Set(_)
                    | Expr::Dict(_)
                    | Expr::Lambda(_)
            )
    };
    let is_plain = parse_expression(&format!("f({})", lines.join("\n"))).is_ok_and(|parsed| {
        let mut given = parsed.expr().as_call_expr().into_iter().flat_map(|call| call.arguments.iter_source_order());
        !given.any(|argument| any_over_expr(argument.value(), runs))
    });
    if is_plain { Effects::default() } else { Effects::unknown(at) }
}

impl<'p, 'a> Evaluation<'p, 'a> {
    fn new(program: &'p Program<'a>, module: &'a Module) -> Self {
        Self { program, module, callee: None, stance: Stance::default(), effects: Effects::default(), suspends: None }
    }

    fn part(&mut self, part: Part<'a>) {
        match part {
            Part::Expression(expression) => self.expression(expression),
            Part::Statement(statement) => self.statement(statement),
        }
    }

    /// Whether the code is known to do anything at all by now, so that the rest of it need not be read.
    fn is_settled(&self) -> bool {
        (self.callee.is_some() || self.stance.seeks_acts) && self.effects.unknown.is_some()
    }

    fn span(&self, node: impl Ranged) -> Span {
        span_of(&self.module.path.clone().unwrap_or_default(), node.range())
    }

    fn unknown(&mut self, node: impl Ranged) {
        if !self.stance.skips_unknown {
            self.effects.add(Effects::unknown(self.span(node)));
        }
    }

    fn raises(&mut self, raising: Raising) {
        self.effects.raising = self.effects.raising.max(raising);
    }

    fn suspend(&mut self, node: impl Ranged) {
        self.suspends = self.suspends.or(Some(node.range()));
        self.unknown(node);
    }
}
