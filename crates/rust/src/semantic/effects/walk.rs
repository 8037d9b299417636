//! Summing up the effects of a tree, one kind of expression at a time.

use std::collections::BTreeSet;

use ra_ap_syntax::{
    AstNode, SyntaxKind as K, SyntaxNode, T,
    ast::{self, BinaryOp, Expr, UnaryOp},
};
use regraft_model::effects::{Effects, Raising};
use regraft_plan::Span;

use super::RustEvaluator;
use crate::{
    knowledge::{self, traits},
    semantic::{Depth, Type},
    syntax::{Excerpt, captures, is_deferred, scoped_names, token_range, tokens, unraw},
};

/// What is done with the value of an expression, and so with the variable that it is a part of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    /// It is copied or moved, as its type has it.
    Take,
    /// It is moved or borrowed by `&mut`, so whoever gets it can change it.
    Lend,
    Write,
}

pub(super) struct EffectWalk<'w> {
    pub evaluator: &'w RustEvaluator<'w>,
    pub code: &'w Excerpt,
    pub effects: Effects,
    /// The variables that are moved or borrowed by `&mut`.
    pub lent: BTreeSet<Span>,
    pub moves: bool,
    /// It walks the body of a function for its caller.
    pub is_callee: bool,
}

impl<'w> EffectWalk<'w> {
    pub fn new(evaluator: &'w RustEvaluator<'w>, code: &'w Excerpt) -> Self {
        Self { evaluator, code, effects: Effects::default(), lent: BTreeSet::new(), moves: false, is_callee: false }
    }

    pub fn node(&mut self, node: &SyntaxNode, access: Access) {
        match Expr::cast(node.clone()) {
            _ if self.is_callee && self.effects.unknown.is_some() => {}
            Some(_) if is_deferred(node) => self.closure(node),
            Some(expression) => self.expression(&expression, access),
            None if matches!(node.kind(), K::EXPR_STMT | K::LET_STMT) => self.statement(node),
            None if is_deferred(node) || ast::Type::can_cast(node.kind()) || ast::Pat::can_cast(node.kind()) => {}
            None => self.children(node, Access::Take),
        }
    }

    pub fn children(&mut self, node: &SyntaxNode, access: Access) {
        node.children().for_each(|child| self.node(&child, access));
    }

    pub fn unknown(&mut self, node: &SyntaxNode) {
        self.effects.add(Effects::unknown(self.code.span(node)));
    }

    pub fn may_raise(&mut self, raising: Raising) {
        self.effects.raising = self.effects.raising.max(raising);
    }

    /// A number or a string is plain whatever its exact type, which syntax shows where no engine does.
    pub fn type_of(&self, node: &SyntaxNode) -> Option<Type> {
        if node.descendants().all(|it| matches!(it.kind(), K::LITERAL | K::PREFIX_EXPR | K::BIN_EXPR | K::PAREN_EXPR)) {
            return Some(Type { text: "i32".into(), coerced: None, parts: Vec::new() });
        }
        self.evaluator.oracle.type_of(&self.code.span(node))
    }

    /// Notes that `node` gives a new value, or moves one.
    pub fn produce(&mut self, node: &SyntaxNode) {
        let (of, types) = (self.type_of(node), &self.evaluator.types);
        if !of.as_ref().is_some_and(|it| types.is_copy(it)) {
            self.effects.makes_object = true;
            self.effects.hands_over |= !of.is_some_and(|it| types.drops_quietly(&it));
        }
    }

    /// Adds what the `traits` of the value of `node` may do.
    pub fn implicit(&mut self, node: &SyntaxNode, traits: &str) {
        self.implicit_at(self.type_of(node), self.code.span(node), traits, self.shows_closures(node));
    }

    pub fn implicit_at(&mut self, of: Option<Type>, at: Span, traits: &str, shows_closures: bool) {
        if self.effects.unknown.is_some() {
            return;
        }
        let Some(contents) = of.map(|it| self.evaluator.types.contents(&it, Depth::Reachable)) else {
            return self.effects.add(Effects::unknown(at));
        };
        let may_drop = knowledge::is_within(traits::DROP, traits);
        if contents.has_opaque || contents.has_function && !shows_closures || contents.has_guard && may_drop {
            return self.effects.add(Effects::unknown(at));
        }
        self.effects.reads_shared |= contents.has_cell;
        for name in &contents.own {
            self.effects.add(self.evaluator.implemented(name, traits, &at));
        }
    }

    /// Notes that the variables in `node` may be changed, by code of which nothing is known.
    pub fn expose(&mut self, node: &SyntaxNode) {
        let mut words = Vec::new();
        // A macro that is defined in a function sees the variables around its definition.
        let function = node.ancestors().filter(|it| it.kind() == K::FN).last();
        let local_macros = function.iter().flat_map(SyntaxNode::descendants).filter(|it| it.kind() == K::MACRO_RULES);
        for token in tokens(node).into_iter().chain(local_macros.flat_map(|it| tokens(&it))) {
            let end = token_range(&token).end;
            match token.kind() {
                K::IDENT => words.push(self.code.span_of(end - unraw(token.text()).len()..end)),
                T![self] => self.expose_variable(self.receiver(node)),
                _ => words.extend(captures(&token).into_iter().map(|name| self.code.span_of(name))),
            }
        }
        self.evaluator.oracle.answers(&words);
        for variable in words.iter().filter_map(|word| self.evaluator.variable(word)).collect::<BTreeSet<_>>() {
            self.expose_variable(variable);
        }
    }

    fn expose_variable(&mut self, variable: Span) {
        let before = self.code.text.get(..variable.start).filter(|_| variable.path == self.code.path);
        // This holds of `&mut self` too.
        let is_mutable = before.is_none_or(|text| text.trim_end_matches("r#").trim_end().ends_with("mut"));
        let lends = |it: Type| !self.evaluator.types.is_self_contained(&it);
        let is_receiver = self.code.text.get(variable.range()) == Some("self");
        if is_mutable || !is_receiver && self.evaluator.oracle.type_of(&variable).is_none_or(lends) {
            self.effects.writes.insert(variable.clone());
        }
        self.effects.reads.insert(variable);
    }

    fn expression(&mut self, expression: &Expr, access: Access) {
        let node = expression.syntax();
        let is_place = match expression {
            Expr::PrefixExpr(it) => it.op_kind() == Some(UnaryOp::Deref),
            other => matches!(other, Expr::PathExpr(_) | Expr::FieldExpr(_) | Expr::IndexExpr(_)),
        };
        let access = if is_place && access == Access::Take { self.take(node) } else { access };
        let is_typed = is_place || matches!(expression, Expr::RefExpr(_) | Expr::CallExpr(_) | Expr::MethodCallExpr(_));
        if is_typed && self.type_of(node).is_some_and(|it| self.evaluator.types.is_dereferenced(&it)) {
            self.implicit(node, traits::DEREF);
        }
        match expression {
            Expr::Literal(_) | Expr::UnderscoreExpr(_) => {}
            Expr::PathExpr(_) => self.path(node, access),
            Expr::ParenExpr(_) | Expr::FieldExpr(_) => self.children(node, access),
            Expr::TupleExpr(_) | Expr::ArrayExpr(_) if access == Access::Write => self.children(node, access),
            Expr::IndexExpr(it) => self.index(it, access),
            Expr::PrefixExpr(it) if is_place => it.expr().iter().for_each(|it| self.dereference(it.syntax(), access)),
            Expr::PrefixExpr(_) => self.operator(node, Access::Take, traits::ARITHMETIC),
            Expr::RefExpr(it) => {
                self.children(node, if it.mut_token().is_some() { Access::Lend } else { Access::Read })
            }
            Expr::BinExpr(it) => self.binary(it),
            Expr::CallExpr(it) => self.call(it),
            Expr::MethodCallExpr(it) => self.method_call(it),
            Expr::MatchExpr(_) | Expr::LetExpr(_) => self.matching(node),
            Expr::ForExpr(it) => {
                it.iterable().iter().for_each(|it| self.iteration(it.syntax()));
                node.last_child().iter().for_each(|body| self.node(body, Access::Take));
            }
            Expr::TryExpr(it) => self.question_mark(it),
            Expr::RecordExpr(_) | Expr::RangeExpr(_) => {
                self.children(node, Access::Take);
                self.produce(node);
            }
            Expr::ArrayExpr(_)
            | Expr::BlockExpr(_)
            | Expr::BreakExpr(_)
            | Expr::CastExpr(_)
            | Expr::ContinueExpr(_)
            | Expr::IfExpr(_)
            | Expr::LoopExpr(_)
            | Expr::ReturnExpr(_)
            | Expr::TupleExpr(_)
            | Expr::WhileExpr(_) => {
                self.children(node, Access::Take);
            }
            _ => {
                self.unknown(node);
                self.expose(node);
            }
        }
        if access == Access::Write && !is_place && !matches!(expression, Expr::ParenExpr(_) | Expr::UnderscoreExpr(_)) {
            self.write_through(node);
        }
    }

    /// A value with a `Drop` that a statement makes or moves may end with that statement, or with its block.
    fn statement(&mut self, node: &SyntaxNode) {
        let earlier = std::mem::take(&mut self.effects.hands_over);
        if node.kind() == K::LET_STMT {
            self.matching(node)
        } else {
            self.children(node, Access::Take)
        }
        if std::mem::replace(&mut self.effects.hands_over, earlier) {
            self.unknown(node);
        }
    }

    fn take(&mut self, place: &SyntaxNode) -> Access {
        match self.type_of(place) {
            Some(it) if self.evaluator.types.is_copy(&it) => Access::Read,
            Some(it) if it.text.starts_with("&mut ") => Access::Lend,
            _ => {
                self.produce(place);
                self.moves = true;
                Access::Lend
            }
        }
    }

    fn path(&mut self, node: &SyntaxNode, access: Access) {
        let Some(word) = node.children().find_map(ast::Path::cast).and_then(|it| self.code.last_word(&it)) else {
            return;
        };
        let variable = if node.text() == "self" { Some(self.receiver(node)) } else { self.evaluator.variable(&word) };
        let Some(variable) = variable else { return self.item(node, &word, access) };
        match access {
            Access::Lend => self.lent.extend([variable.clone()]),
            Access::Write => {
                self.effects.writes.insert(variable.clone());
                self.write_through(node);
            }
            Access::Read | Access::Take => {}
        }
        self.effects.reads.insert(variable);
    }

    fn item(&mut self, node: &SyntaxNode, word: &Span, access: Access) {
        // A macro's `$name` can be any expression.
        let is_metavariable =
            self.code.text[self.code.span(node).range()].starts_with('$') && !node.text().contains_char(':');
        let is_mutable = self.evaluator.oracle.describe(word).is_some_and(|it| it.header.contains("static mut "));
        if is_metavariable || access == Access::Write || is_mutable && access == Access::Lend {
            self.unknown(node);
        }
        self.effects.reads_shared |= is_mutable;
    }

    /// The `self` of the method around `node`.
    fn receiver(&self, node: &SyntaxNode) -> Span {
        let own = node.ancestors().find_map(ast::Fn::cast).and_then(|it| it.param_list()?.self_param());
        let name = own.and_then(|it| it.syntax().children().find(|it| it.kind() == K::NAME));
        name.map_or_else(|| Span::new(&self.code.path, 0..0), |name| self.code.span(&name))
    }

    fn write_through(&mut self, root: &SyntaxNode) {
        self.effects.writes_shared |= !self.type_of(root).is_some_and(|it| self.evaluator.types.is_self_contained(&it));
    }

    fn dereference(&mut self, pointer: &SyntaxNode, access: Access) {
        if !self.type_of(pointer).is_some_and(|it| it.text.starts_with('&') || self.evaluator.types.is_standard(&it)) {
            self.implicit(pointer, traits::DEREF);
        }
        self.node(pointer, access);
    }

    fn index(&mut self, expression: &ast::IndexExpr, access: Access) {
        let (Some(base), Some(index)) = (expression.base(), expression.index()) else { return };
        if !self.type_of(base.syntax()).is_some_and(|it| self.evaluator.types.is_standard(&it)) {
            self.implicit(base.syntax(), traits::INDEX);
        }
        self.node(base.syntax(), access);
        self.node(index.syntax(), Access::Take);
        self.implicit(index.syntax(), traits::COMPARISON);
        self.may_raise(Raising::ByFault);
    }

    fn binary(&mut self, expression: &ast::BinExpr) {
        let (node, Some(left), Some(right)) = (expression.syntax(), expression.lhs(), expression.rhs()) else { return };
        match expression.op_kind() {
            Some(BinaryOp::LogicOp(_)) => self.children(node, Access::Take),
            Some(BinaryOp::CmpOp(_)) => self.operator(node, Access::Read, traits::COMPARISON),
            Some(BinaryOp::Assignment { op }) => {
                self.node(right.syntax(), Access::Take);
                self.node(left.syntax(), Access::Write);
                match op {
                    Some(_) => [left, right].iter().for_each(|it| self.implicit(it.syntax(), traits::ARITHMETIC)),
                    None if self.type_of(left.syntax()).is_some_and(|it| self.evaluator.types.drops_quietly(&it)) => {}
                    None => self.unknown(node),
                }
            }
            _ => {
                self.operator(node, Access::Take, traits::ARITHMETIC);
                self.may_raise(Raising::ByFault);
                // `impl Mul<Metres> for f64` is found under neither type.
                let is_standard =
                    |it: &Expr| self.type_of(it.syntax()).is_some_and(|it| self.evaluator.types.is_standard(&it));
                if is_standard(&left) && !is_standard(&right) {
                    self.unknown(node);
                }
            }
        }
    }

    fn operator(&mut self, node: &SyntaxNode, access: Access, traits: &str) {
        for operand in node.children().filter(|it| Expr::can_cast(it.kind())) {
            self.node(&operand, access);
            self.implicit(&operand, traits);
        }
    }

    /// A `let` or a `match` takes its value only if a pattern binds a part of it.
    fn matching(&mut self, node: &SyntaxNode) {
        let arms = node.children().filter(|it| it.kind() == K::MATCH_ARM_LIST).flat_map(|it| it.children());
        let patterns =
            node.children().chain(arms.flat_map(|it| it.children())).filter(|it| ast::Pat::can_cast(it.kind()));
        let names: Vec<ast::IdentPat> =
            patterns.flat_map(|it| it.descendants()).filter_map(ast::IdentPat::cast).collect();
        let takes = |it: &ast::IdentPat| it.ref_token().is_none() && !it.to_string().starts_with(char::is_uppercase);
        let access = match names.iter().any(|it| it.ref_token().is_some() && it.mut_token().is_some()) {
            true => Access::Lend,
            false if names.iter().any(takes) => Access::Take,
            false => Access::Read,
        };
        self.children(node, access);
    }

    fn iteration(&mut self, iterable: &SyntaxNode) {
        let is_borrowed = self.type_of(iterable).is_some_and(|it| it.text.starts_with("&mut "));
        self.node(iterable, if is_borrowed { Access::Write } else { Access::Take });
        self.implicit(iterable, traits::ITERATION);
    }

    /// In a function that is looked into, the error may be converted by code that the operand's type does not show.
    fn question_mark(&mut self, expression: &ast::TryExpr) {
        let is_kept = |it: Type| it.text.starts_with("Option<") || it.parts.iter().any(|it| it.0 == "core::fmt::Error");
        if self.is_callee && !expression.expr().and_then(|it| self.type_of(it.syntax())).is_some_and(is_kept) {
            self.unknown(expression.syntax());
        }
        self.children(expression.syntax(), Access::Take);
    }

    /// Making a closure or a future runs none of it, but takes hold of the variables that it uses.
    fn closure(&mut self, node: &SyntaxNode) {
        let mut inner = EffectWalk::new(self.evaluator, self.code);
        inner.children(node, Access::Take);
        let (inside, takes_all) = (self.code.span(node), node.children_with_tokens().any(|it| it.kind() == T![move]));
        let mut taken: BTreeSet<Span> = inner.lent.into_iter().chain(inner.effects.writes).collect();
        if takes_all {
            taken.extend(scoped_names(&self.code.with(node)).iter().filter_map(|it| self.evaluator.variable(it)));
        }
        for variable in taken.into_iter().filter(|it| !inside.contains(it)) {
            let (of, types) = (self.evaluator.oracle.type_of(&variable), &self.evaluator.types);
            self.effects.hands_over |= !of.is_some_and(|it| types.drops_quietly(&it));
            self.lent.insert(variable);
        }
        self.effects.reads.extend(inner.effects.reads);
        self.effects.makes_object = true;
    }

    /// Whether the closures in the type of `node` are written in it, where the walk has seen them.
    fn shows_closures(&self, node: &SyntaxNode) -> bool {
        node.descendants().any(|it| it.kind() == K::CLOSURE_EXPR)
    }
}
