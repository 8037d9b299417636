//! What evaluating Rust code does.
//!
//! The borrow checker makes most of this a matter of variables. Data can change only through the variable that owns
//! it, or through a `&mut` that was taken from that variable, so `self.items.len()` reads `self` and nothing shared.
//! What is shared is what lies in a cell or a `static mut`, and the world outside.
//!
//! Much code runs without being named: `a + b`, `*a`, `{}` in a format string and the end of a scope call whatever the
//! operand's type implements. So the walk asks rust-analyzer for types. A type of the standard library has a row, one of
//! the project has `impl` blocks that are read like any function, and every other type is unknown.
//!
//! It gives up telling the fields of a variable apart, and looking into generic code and other libraries.

mod calls;
mod regions;
mod walk;

use ra_ap_syntax::{AstNode, SyntaxKind as K, SyntaxNode, ast};
use regraft_model::{
    Kind,
    effects::{CallEffects, Effects, Evaluating, Region},
};
use regraft_plan::{Result, Snapshot, Span};
use walk::{Access, EffectWalk};

use super::{Oracle, Rust, RustTarget, TypeFacts};
use crate::{
    knowledge::traits,
    syntax::{Excerpt, exit_in, running_in, scoped_names},
};

impl Evaluating for Rust {
    fn effects(&self, snapshot: &Snapshot, spans: &[Span]) -> Result<Vec<Effects>> {
        let analysis = self.analysis(snapshot)?;
        let oracle = Oracle::new(self, &analysis);
        let evaluator = RustEvaluator::new(&oracle);
        oracle.vouch(spans.iter().map(|span| evaluator.effects(span)).collect())
    }

    fn regions(&self, snapshot: &Snapshot, from: &Span, to: &[Span]) -> Result<Vec<Option<Region>>> {
        let analysis = self.analysis(snapshot)?;
        let oracle = Oracle::new(self, &analysis);
        let evaluator = RustEvaluator::new(&oracle);
        oracle.vouch(to.iter().map(|end| evaluator.region(from, end)).collect())
    }
}

pub(crate) struct RustEvaluator<'a> {
    pub oracle: &'a Oracle<'a>,
    pub types: TypeFacts<'a>,
    calls: CallEffects<Span>,
}

impl<'a> RustEvaluator<'a> {
    pub fn new(oracle: &'a Oracle<'a>) -> Self {
        Self { oracle, types: TypeFacts::new(oracle), calls: CallEffects::default() }
    }

    /// Of an expression, or of a run of statements.
    pub fn effects(&self, span: &Span) -> Effects {
        let find = || {
            let source = self.oracle.source(&span.path)?;
            match Excerpt::expression(&source, &span.range()) {
                Some(expression) => Some(vec![expression]),
                None => Excerpt::statements(&source, &span.range()),
            }
        };
        let Some(pieces) = find() else { return Effects::unknown(span.clone()) };
        let mut effects = Effects::default();
        pieces.iter().for_each(|code| effects.add(self.effects_of(code)));
        effects
    }

    /// The name token of the variable that `word` reads, if it is a variable.
    pub fn variable(&self, word: &Span) -> Option<Span> {
        let RustTarget::Project(name) = self.oracle.target(word)? else { return None };
        let source = self.oracle.source(&name.path)?;
        let is_variable = match source.definition_at(&name) {
            Some(definition) => matches!(definition.kind, Kind::Local | Kind::Parameter),
            // In an example or among a macro's tokens.
            None => !source.text[name.range()].starts_with(char::is_uppercase) && self.oracle.describe(word).is_none(),
        };
        is_variable.then_some(name)
    }

    /// Whether making the default value of a field, or dropping it, may do anything.
    pub fn field_acts(&self, field: &Excerpt) -> bool {
        let (contents, at) = (self.types.field_contents(field), field.span(&field.node));
        !self.types.have_no_drop(&contents)
            || contents.own.iter().any(|name| self.implemented(name, traits::DEFAULT, &at).acts())
    }

    fn effects_of(&self, code: &Excerpt) -> Effects {
        self.prepare(code);
        let mut walk = EffectWalk::new(self, code);
        walk.node(&code.node, Access::Take);
        let mut effects = walk.effects;
        if effects.writes_shared {
            effects.writes.extend(walk.lent);
        }
        // A way out decides what else runs, so it must keep its place among all that acts.
        effects.writes_shared |= exit_in(&code.node).is_some();
        // Objects that are made on the way to a plain number are nobody's to share.
        let is_plain = |it: super::Type| self.types.is_copy(&it) && !it.text.contains(['&', '*', '\'']);
        if effects.makes_object && !walk.moves && self.oracle.type_of(&code.span(&code.node)).is_some_and(is_plain) {
            effects.makes_object = effects.unknown.is_some();
        }
        effects
    }

    /// Asks all that a walk of `code` will ask, in three batches.
    fn prepare(&self, code: &Excerpt) {
        let is_typed = |node: &SyntaxNode| {
            use K::{BLOCK_EXPR, CLOSURE_EXPR, IF_EXPR, LITERAL, MATCH_EXPR};
            ast::Expr::can_cast(node.kind())
                && !matches!(node.kind(), LITERAL | BLOCK_EXPR | CLOSURE_EXPR | IF_EXPR | MATCH_EXPR)
                && node.parent().is_none_or(|it| it.kind() != K::CALL_EXPR)
        };
        let callee = |node: SyntaxNode| match ast::Expr::cast(node)? {
            ast::Expr::MethodCallExpr(call) => Some(code.word(call.name_ref()?.syntax())),
            ast::Expr::CallExpr(call) => code.last_word(&ast::PathExpr::cast(call.expr()?.syntax().clone())?.path()?),
            _ => None,
        };
        self.oracle.answers(&scoped_names(code));
        self.oracle.descriptions(&running_in(&code.node).filter_map(callee).collect::<Vec<_>>());
        self.oracle.types(&code.node.descendants().filter(is_typed).map(|it| code.span(&it)).collect::<Vec<_>>());
    }
}
