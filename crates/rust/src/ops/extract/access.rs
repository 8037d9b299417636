//! What code does with a place: looks at it, changes it, or moves from it.

use ra_ap_syntax::{
    AstNode, SyntaxKind as K, SyntaxNode, T,
    ast::{self, BinaryOp, Expr, HasName, UnaryOp},
};
use regraft_model::extract::{FlowId, VariableId};
use regraft_plan::Span;

use super::homes::Enclosure;
use crate::{
    knowledge::MacroBehaviour,
    semantic::{RustEvaluator, Type},
    syntax::{is_deferred, range},
};

/// A selection, and the engine to ask about it.
pub(super) struct TypedCode<'a> {
    pub around: Enclosure<'a>,
    pub evaluator: RustEvaluator<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PlaceUse {
    Copies,
    Borrows,
    Mutates,
    Moves,
    /// It is among the tokens of a macro.
    Unknown,
}

impl TypedCode<'_> {
    pub fn type_of(&self, node: &SyntaxNode) -> Option<Type> {
        self.evaluator.oracle.type_of(&self.around.code.span(node))
    }

    pub fn type_of_variable(&self, variable: VariableId) -> Option<Type> {
        let flow = self.around.selection.flow;
        self.evaluator.oracle.type_of(&Span::new(&flow.path, flow.variables[variable].token.clone()))
    }

    /// The pattern or the `self` parameter that declares `variable`.
    pub fn declaration(&self, variable: VariableId) -> Option<SyntaxNode> {
        let start = self.around.selection.flow.variables[variable].token.start as u32;
        let token = self.around.code.node.token_at_offset(start.into()).right_biased()?;
        token.parent_ancestors().find(|it| matches!(it.kind(), K::IDENT_PAT | K::SELF_PARAM))
    }

    /// Whether the variable itself can change, as opposed to what it points at.
    pub fn is_mutable(&self, variable: VariableId) -> bool {
        let has = |node: &SyntaxNode, kind| node.children_with_tokens().any(|it| it.kind() == kind);
        self.declaration(variable).is_some_and(|it| has(&it, T![mut]) && !has(&it, T![&]) && !has(&it, T![ref]))
    }

    /// Each use of `variable` among `nodes`, with what it does.
    pub fn uses(&self, variable: VariableId, nodes: impl Iterator<Item = FlowId>) -> Vec<(SyntaxNode, PlaceUse)> {
        let flow = self.around.selection.flow;
        let mut found: Vec<SyntaxNode> = nodes
            .filter(|it| flow.nodes[*it].step.variable() == Some(variable))
            .map(|it| self.around.syntax(it))
            .collect();
        found.retain(|node| node.kind() != K::IDENT_PAT);
        found.dedup();
        let classify = |node: SyntaxNode| match node.kind() {
            K::PATH_EXPR => (node.clone(), self.use_of(&node)),
            K::LITERAL => (node, PlaceUse::Borrows),
            _ => (node, PlaceUse::Unknown),
        };
        found.into_iter().map(classify).collect()
    }

    /// What is done with the place `node`, or with the part of it that the code around it takes.
    pub fn use_of(&self, node: &SyntaxNode) -> PlaceUse {
        let place = outermost_place(node);
        let Some(user) = place.parent() else { return PlaceUse::Borrows };
        let is_first = place.prev_sibling().is_none_or(|it| it.kind() == K::ATTR);
        let found = match Expr::cast(user.clone()) {
            Some(Expr::RefExpr(it)) if it.mut_token().is_some() => PlaceUse::Mutates,
            Some(Expr::RefExpr(_)) => PlaceUse::Borrows,
            Some(Expr::BinExpr(it)) => match it.op_kind() {
                Some(BinaryOp::Assignment { .. }) if is_first => PlaceUse::Mutates,
                Some(BinaryOp::CmpOp(_)) => PlaceUse::Borrows,
                _ => self.by_value(&place),
            },
            Some(Expr::MethodCallExpr(call)) => self.as_receiver(&place, &call),
            Some(Expr::CallExpr(_)) => match self.type_of(&place).map(|it| it.text).unwrap_or_default() {
                text if text.contains("FnOnce") => PlaceUse::Moves,
                text if text.contains("Fn(") => PlaceUse::Borrows,
                _ => PlaceUse::Mutates,
            },
            Some(Expr::MatchExpr(_) | Expr::LetExpr(_)) => self.as_scrutinee(&place, &user),
            Some(Expr::TupleExpr(_)) if is_assigned(&user) => PlaceUse::Mutates,
            None if ast::LetStmt::cast(user.clone()).is_some_and(|it| !is_simple(it.pat())) => {
                self.as_scrutinee(&place, &user)
            }
            _ => self.as_argument(&place).unwrap_or_else(|| self.by_value(&place)),
        };
        // Nothing can be moved from behind a reference or out of a list, so the type is `Copy` though that does not show.
        let mut on_the_way = node.ancestors().take_while(|it| *it != place);
        let is_behind = |it: SyntaxNode| {
            it.parent().is_some_and(|it| it.kind() == K::INDEX_EXPR)
                || self.type_of(&it).is_some_and(|it| it.text.starts_with('&'))
        };
        if found == PlaceUse::Moves && on_the_way.any(is_behind) { PlaceUse::Copies } else { found }
    }

    fn by_value(&self, place: &SyntaxNode) -> PlaceUse {
        match self.type_of(place) {
            Some(it) if it.text.starts_with("&mut ") => {
                let is_shared = it.coerced.is_some_and(|to| to.starts_with('&') && !to.starts_with("&mut "));
                if is_shared { PlaceUse::Borrows } else { PlaceUse::Mutates }
            }
            Some(it) if self.evaluator.types.is_copy(&it) => PlaceUse::Copies,
            _ => PlaceUse::Moves,
        }
    }

    /// How `call` takes `self`: as `&`, as `&mut`, or else by value.
    pub fn receiver_prefix(&self, call: &ast::MethodCallExpr) -> Option<&'static str> {
        let header = self.evaluator.oracle.describe(&self.around.code.word(call.name_ref()?.syntax()))?.header;
        let before = header.split_once("fn ")?.1.split_once("self")?.0.rsplit('(').next()?;
        Some(match (before.contains('&'), before.contains("mut ")) {
            (true, true) => "&mut ",
            (true, false) => "&",
            (false, _) => "",
        })
    }

    fn as_receiver(&self, place: &SyntaxNode, call: &ast::MethodCallExpr) -> PlaceUse {
        let adjusted = self.type_of(place).and_then(|it| it.coerced).unwrap_or_default();
        match self.receiver_prefix(call) {
            Some("&") => PlaceUse::Borrows,
            Some("") if !adjusted.starts_with('&') => self.by_value(place),
            Some("") if !adjusted.starts_with("&mut ") => PlaceUse::Borrows,
            _ => PlaceUse::Mutates,
        }
    }

    /// A pattern takes from its value only what it binds.
    fn as_scrutinee(&self, place: &SyntaxNode, user: &SyntaxNode) -> PlaceUse {
        let arms = user.children().filter(|it| it.kind() == K::MATCH_ARM_LIST).flat_map(|it| it.children());
        let patterns =
            user.children().chain(arms.flat_map(|it| it.children())).filter(|it| ast::Pat::can_cast(it.kind()));
        let names = patterns.flat_map(|it| it.descendants()).filter_map(ast::IdentPat::cast);
        let names: Vec<_> = names.filter(|it| !it.to_string().starts_with(char::is_uppercase)).collect();
        let is_copied = |it: &ast::IdentPat| {
            let of = it.name().and_then(|name| self.type_of(name.syntax()));
            it.ref_token().is_some() || of.is_some_and(|it| self.evaluator.types.is_copy(&it))
        };
        match self.by_value(place) {
            _ if names.iter().any(|it| it.ref_token().is_some() && it.mut_token().is_some()) => PlaceUse::Mutates,
            PlaceUse::Mutates if names.is_empty() => PlaceUse::Borrows,
            PlaceUse::Moves if names.iter().all(is_copied) => PlaceUse::Borrows,
            other => other,
        }
    }

    /// For an argument of a macro that does not take it as a function would.
    pub fn as_argument(&self, place: &SyntaxNode) -> Option<PlaceUse> {
        let argument = place
            .parent()
            .filter(|it| it.kind() == K::BIN_EXPR && is_assigned(&it.first_child().unwrap_or(it.clone())));
        let (_, name) = self.around.code.macro_taking(argument.as_ref().unwrap_or(place))?;
        let Some(row) = self.evaluator.macro_row(&name) else { return Some(PlaceUse::Unknown) };
        match row.behaviour {
            MacroBehaviour::Writes if place.prev_sibling().is_none() => Some(PlaceUse::Mutates),
            MacroBehaviour::Builds if row.format.is_none() => None,
            // The condition of an `assert!` is a value.
            _ if row.format == Some(1) && place.prev_sibling().is_none() => None,
            _ => Some(PlaceUse::Borrows),
        }
    }

    /// The `move` closure or block of the selection that takes the variable at `node`.
    pub fn taking_closure(&self, node: &SyntaxNode) -> Option<SyntaxNode> {
        let mut inside = node.ancestors().take_while(|it| range(it).start >= self.around.selection.range().start);
        inside.find(|it| is_deferred(it) && it.children_with_tokens().any(|it| it.kind() == T![move]))
    }

    /// What replaces `node`, or the borrow around it, once `name` is a reference to the place that `node` was.
    pub fn through_reference(&self, node: &SyntaxNode, name: &str, is_mutable: bool) -> (SyntaxNode, String) {
        let Some(user) = node.parent() else { return (node.clone(), name.into()) };
        let text = match Expr::cast(user.clone()) {
            _ if node.kind() == K::LITERAL => node.to_string(),
            Some(Expr::FieldExpr(_) | Expr::CallExpr(_)) => name.into(),
            Some(Expr::IndexExpr(_)) if node.prev_sibling().is_none() => name.into(),
            Some(Expr::MethodCallExpr(call)) => {
                let is_own = self.type_of(node).is_some_and(|it| !it.coerced.is_some_and(|to| to.starts_with('&')));
                // Of a reference to a reference, `clone` would give the inner one.
                let is_pointer = self.type_of(node).is_some_and(|it| it.text.starts_with('&'));
                let is_ambiguous = is_pointer
                    && call.name_ref().is_some_and(|it| matches!(it.text(), "clone" | "to_owned" | "borrow"));
                if self.receiver_prefix(&call) == Some("") && is_own || is_ambiguous {
                    format!("(*{name})")
                } else {
                    name.into()
                }
            }
            Some(Expr::RefExpr(borrow)) if borrow.raw_token().is_none() => {
                match (borrow.mut_token().is_some(), is_mutable) {
                    (false, false) => return (user, name.into()),
                    (true, _) if self.is_reborrowed(&user) => return (user, name.into()),
                    _ => format!("*{name}"),
                }
            }
            Some(Expr::TryExpr(_) | Expr::AwaitExpr(_)) => format!("(*{name})"),
            _ if self.around.code.macro_taking(node).is_some_and(|(_, it)| {
                !self.around.code.text[it.range()].contains("assert") && &self.around.code.text[it.range()] != "matches"
            }) && self.as_argument(node).is_some() =>
            {
                name.into()
            }
            _ => format!("*{name}"),
        };
        (node.clone(), text)
    }

    /// Whether a `&mut` that is passed as `argument` can be used again, as it can unless the parameter is generic.
    fn is_reborrowed(&self, argument: &SyntaxNode) -> bool {
        let call = argument.parent().filter(|it| it.kind() == K::ARG_LIST).and_then(|it| Expr::cast(it.parent()?));
        let name = match call {
            Some(Expr::MethodCallExpr(call)) => call.name_ref().map(|it| self.around.code.word(it.syntax())),
            Some(Expr::CallExpr(call)) => call
                .expr()
                .and_then(|it| self.around.code.last_word(&ast::PathExpr::cast(it.syntax().clone())?.path()?)),
            _ => None,
        };
        let header =
            name.and_then(|name| self.evaluator.oracle.describe(&name)).map(|it| it.header).unwrap_or_default();
        let given = argument
            .parent()
            .iter()
            .flat_map(SyntaxNode::children)
            .filter(|it| it.to_string().starts_with("&mut "))
            .count();
        header.matches(": &mut ").count() >= given
    }
}

/// The largest place that starts with `node`, as `a.b[1]` does with `a`.
pub(super) fn outermost_place(node: &SyntaxNode) -> SyntaxNode {
    let outer = |it: &SyntaxNode| {
        it.parent().filter(|parent| match Expr::cast(parent.clone()) {
            Some(Expr::PrefixExpr(prefix)) => prefix.op_kind() == Some(UnaryOp::Deref),
            Some(Expr::IndexExpr(_)) => it.prev_sibling().is_none(),
            _ => matches!(parent.kind(), K::FIELD_EXPR | K::PAREN_EXPR),
        })
    };
    std::iter::successors(Some(node.clone()), outer).last().unwrap_or_else(|| node.clone())
}

pub(super) fn is_assigned(node: &SyntaxNode) -> bool {
    let assignment = node.parent().and_then(ast::BinExpr::cast);
    assignment
        .is_some_and(|it| matches!(it.op_kind(), Some(BinaryOp::Assignment { .. })) && node.prev_sibling().is_none())
}

fn is_simple(pattern: Option<ast::Pat>) -> bool {
    matches!(pattern, Some(ast::Pat::IdentPat(it)) if it.ref_token().is_none())
}
