//! How each variable is passed, so that it is borrowed no more than the code needs and dropped when it was before.

use ra_ap_syntax::{
    AstNode, SyntaxKind as K, SyntaxNode,
    ast::{self, Expr},
};
use regraft_model::{
    extract::{FlowId, Step, VariableId},
    lists,
    transform::Outcome,
};

use super::access::{PlaceUse, TypedCode, is_assigned, outermost_place};
use crate::{
    semantic::Type,
    syntax::{is_deferred, is_loop, range, running_in},
};

/// The methods that mean the same on `str` as on `String`, or on a slice as on a `Vec`.
const OF_SLICES: &str = "as_bytes bytes char_indices chars chunks concat contains ends_with find first get is_empty iter \
    join last len lines parse split split_at split_whitespace starts_with strip_prefix strip_suffix to_lowercase \
    to_string to_uppercase to_vec trim trim_end trim_start windows";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ownership {
    Value,
    /// By value, to a parameter that is `mut`.
    MutableValue,
    /// The variable is a `&mut`, of which a `&` is enough.
    Weakened,
    Borrowed,
    /// A `String` or a `Vec`, of which a `str` or a slice is enough.
    Sliced,
    BorrowedMutably,
    SlicedMutably,
}

impl Ownership {
    /// What the caller writes before the variable.
    pub fn borrow(self) -> &'static str {
        match self {
            Self::Value | Self::MutableValue | Self::Weakened => "",
            Self::Borrowed | Self::Sliced => "&",
            Self::BorrowedMutably | Self::SlicedMutably => "&mut ",
        }
    }
}

pub(super) struct Loan {
    pub passing: Ownership,
    pub uses: Vec<(SyntaxNode, PlaceUse)>,
}

impl TypedCode<'_> {
    fn refuse<T>(&self, variable: VariableId, at: &SyntaxNode, reason: &str) -> Outcome<T> {
        Err(self.around.obstacle(at, reason.replace("{}", &format!("`{}`", self.around.selection.flow.name(variable)))))
    }

    pub fn is_quiet(&self, of: Option<Type>) -> bool {
        of.is_some_and(|it| self.evaluator.types.drops_quietly(&it))
    }

    /// Whether `node` takes the whole variable on every path through the selection.
    fn always_takes(&self, node: &SyntaxNode) -> bool {
        let (selection, flow) = (self.around.selection, self.around.selection.flow);
        let mut inside = node
            .ancestors()
            .skip(1)
            .take_while(|it| range(it).start >= selection.range().start && range(it).end <= selection.range().end);
        let is_branch = |it: &SyntaxNode| {
            matches!(it.kind(), K::MATCH_ARM | K::LET_ELSE)
                || it.kind() == K::BLOCK_EXPR && it.parent().is_some_and(|it| it.kind() == K::IF_EXPR || is_loop(&it))
        };
        let is_taken_apart = node.parent().is_some_and(|it| matches!(it.kind(), K::MATCH_EXPR | K::LET_EXPR));
        let leaves_first = selection.running().any(|it| {
            matches!(flow.nodes[it].step, Step::Jump(_, to) if to < selection.first)
                && flow.nodes[it].range.end <= range(node).start
        });
        outermost_place(node) == *node && !inside.any(|it| is_branch(&it)) && !is_taken_apart && !leaves_first
    }

    /// Whether nothing runs between the end of the selection and the end of the variable's scope.
    fn ends_scope(&self, variable: VariableId) -> bool {
        let (selection, flow) = (self.around.selection, self.around.selection.flow);
        let end = flow.variables[variable].scope.as_ref().map_or(0, |scope| scope.end);
        let rest = flow.text.get(selection.extent.end..end);
        rest.is_some_and(|rest| rest.chars().all(|c| c.is_whitespace() || matches!(c, '}' | ';' | ',')))
    }

    /// `gives_borrow` says that the function's result may point into what it is given.
    pub fn loan(&self, variable: VariableId, of: &str, gives_borrow: bool) -> Outcome<Loan> {
        let (selection, flow) = (self.around.selection, self.around.selection.flow);
        let uses = self.uses(variable, selection.nodes());
        let found = |wanted: PlaceUse| uses.iter().find(|(_, it)| *it == wanted).map(|(node, _)| node);
        let known = self.type_of_variable(variable);
        let is_copy = known.as_ref().is_some_and(|it| self.evaluator.types.is_copy(it));
        let is_reference = of.starts_with('&');
        let is_exclusive = is_reference && of[1..].split(' ').find(|word| !word.starts_with('\'')) == Some("mut");
        let is_itself =
            |node: &SyntaxNode| is_assigned(node) || node.parent().is_some_and(|it| it.kind() == K::REF_EXPR);
        let changes = |(node, how): &&(SyntaxNode, PlaceUse)| {
            matches!(how, PlaceUse::Mutates | PlaceUse::Unknown) && (!is_exclusive || is_itself(node))
        };
        let change = uses.iter().find(changes).filter(|_| self.is_mutable(variable)).map(|(node, _)| node);
        let captured = uses.iter().map(|(node, _)| node).find(|node| self.taking_closure(node).is_some());
        let moved = found(PlaceUse::Moves).or(captured).filter(|_| !is_copy && !is_reference);

        // A comparison borrows its operands, but nothing of that outlives it.
        let lends = |(node, how): &(SyntaxNode, PlaceUse)| {
            *how == PlaceUse::Borrows && node.parent().is_none_or(|it| it.kind() != K::BIN_EXPR)
        };

        let passing = match (moved, change) {
            (Some(node), _)
                if !self.is_quiet(known.clone()) && !self.always_takes(node) && !self.ends_scope(variable) =>
            {
                return self.refuse(
                    variable,
                    node,
                    "this moves {} only in part or sometimes, and the rest would be dropped early",
                );
            }
            (Some(node), Some(_)) => {
                let is_read_later =
                    flow.nodes[selection.nodes().end..].iter().any(|it| it.step == Step::Read(variable));
                if is_read_later || self.repeats(variable) {
                    return self.refuse(variable, node, "this moves {}, which the range then assigns for later code");
                }
                Ownership::MutableValue
            }
            (Some(_), None) => Ownership::Value,
            (None, Some(_)) if let Some(node) = captured => {
                return self.refuse(variable, node, "this closure takes a copy of {}, which the range changes");
            }
            (None, Some(_))
                if of.starts_with("Vec<")
                    && uses.iter().all(|(node, _)| node.parent().is_some_and(|it| it.kind() == K::INDEX_EXPR)) =>
            {
                Ownership::SlicedMutably
            }
            (None, Some(_)) => Ownership::BorrowedMutably,
            _ if is_exclusive && uses.iter().all(|(_, how)| matches!(how, PlaceUse::Borrows | PlaceUse::Copies)) => {
                Ownership::Weakened
            }
            _ if is_reference => Ownership::Value,
            _ if is_copy
                && (captured.is_some() || !uses.iter().any(lends) || !gives_borrow && !self.takes_addresses()) =>
            {
                Ownership::Value
            }
            _ if lists("String Vec", of.split('<').next().unwrap_or_default())
                && uses.iter().all(|(node, _)| self.suits_slice(node)) =>
            {
                Ownership::Sliced
            }
            _ => Ownership::Borrowed,
        };
        let is_lent = !passing.borrow().is_empty();
        match found(PlaceUse::Unknown)
            .filter(|it| is_lent && (it.kind() != K::PATH_EXPR || flow.name(variable) == "self"))
        {
            Some(node) => {
                self.refuse(variable, node, "{} would become a reference, and what this macro does with it is unknown")
            }
            None => Ok(Loan { passing, uses }),
        }
    }

    /// Whether a loop holds the selection and not the variable's declaration.
    fn repeats(&self, variable: VariableId) -> bool {
        let start = self.around.selection.flow.variables[variable].token.start;
        self.around.tops[0]
            .ancestors()
            .skip(1)
            .take_while(|it| range(it).start > start)
            .any(|it| is_loop(&it) || is_deferred(&it))
    }

    fn takes_addresses(&self) -> bool {
        ["ptr", "*const", "*mut", ":p}"].iter().any(|mark| self.around.text().contains(mark))
    }

    fn suits_slice(&self, node: &SyntaxNode) -> bool {
        match node.parent().and_then(Expr::cast) {
            _ if node.kind() == K::LITERAL => true,
            Some(Expr::MethodCallExpr(call)) => call.name_ref().is_some_and(|name| lists(OF_SLICES, name.text())),
            Some(Expr::IndexExpr(_)) => true,
            Some(Expr::RefExpr(borrow)) => {
                let to = self.type_of(borrow.syntax()).and_then(|it| it.coerced).unwrap_or_default();
                to.starts_with("&[")
                    || to == "&str"
                    || borrow.syntax().parent().is_some_and(|it| it.kind() == K::FOR_EXPR)
            }
            _ => self.through_reference(node, "", false).1.is_empty(),
        }
    }

    /// A temporary lives to the end of its statement, so those of the selected expression would go earlier.
    pub fn check_temporaries(&self, value: &SyntaxNode, gives_borrow: bool) -> Outcome<()> {
        let is_made = |it: &SyntaxNode| {
            matches!(
                it.kind(),
                K::CALL_EXPR | K::METHOD_CALL_EXPR | K::MACRO_EXPR | K::RECORD_EXPR | K::TRY_EXPR | K::AWAIT_EXPR
            )
        };
        let is_own =
            |it: &SyntaxNode| it.ancestors().take_while(|up| up != value).all(|up| !ast::Stmt::can_cast(up.kind()));
        let statement = value.parent().and_then(ast::LetStmt::cast).filter(|_| !gives_borrow);
        for temporary in running_in(value).skip(1).filter(|it| is_made(it) && is_own(it) && statement.is_none()) {
            let of = self.type_of(&temporary);
            let is_lent = matches!(self.use_of(&temporary), PlaceUse::Borrows | PlaceUse::Mutates)
                || outermost_place(&temporary) != temporary;
            if !is_lent
                || of.as_ref().is_some_and(|it| it.text.starts_with('&'))
                || of.is_none() && temporary.kind() == K::TRY_EXPR
            {
                continue;
            }
            if gives_borrow && of.as_ref().is_some_and(|it| !it.text.contains(['&', '\''])) {
                return Err(self
                    .around
                    .obstacle(&temporary, "the value may borrow this, which would be dropped too early"));
            }
            if !self.is_quiet(of) {
                return Err(self
                    .around
                    .obstacle(&temporary, "this would be dropped earlier, and may hold a lock or a borrow"));
            }
        }
        Ok(())
    }

    /// A result cannot point into a variable that ends with the new function.
    pub fn check_borrowed_locals(&self) -> Outcome<()> {
        let (selection, flow) = (self.around.selection, self.around.selection.flow);
        let declared = |node: FlowId| if let Step::Declare(it) = flow.nodes[node].step { Some(it) } else { None };
        for variable in selection.running().filter_map(declared) {
            let owns = |it: Type| !it.text.contains(['&', '\'']) && !self.evaluator.types.is_copy(&it);
            let uses = self.uses(variable, selection.nodes());
            let lends = |(node, how): &&(SyntaxNode, PlaceUse)| {
                let user =
                    outermost_place(node).parent().filter(|it| matches!(it.kind(), K::REF_EXPR | K::METHOD_CALL_EXPR));
                let mut made = std::iter::successors(user, |it| {
                    it.parent().filter(|up| !ast::Stmt::can_cast(up.kind()) && up.kind() != K::STMT_LIST)
                });
                *how != PlaceUse::Moves
                    && made.clone().last().is_some_and(|it| it.parent().is_some_and(|it| it.kind() != K::EXPR_STMT))
                    && made.all(|it| {
                        !Expr::can_cast(it.kind()) || self.type_of(&it).is_none_or(|it| it.text.contains(['&', '\'']))
                    })
            };
            if let Some((node, _)) =
                uses.iter().find(lends).filter(|_| self.type_of_variable(variable).is_some_and(owns))
            {
                return self.refuse(variable, node, "the result may borrow {}, which would end with the new function");
            }
        }
        Ok(())
    }
}

/// The variables of the selection whose drop would be noticed, and that now live on after it.
pub(super) fn kept_alive(code: &TypedCode) -> Outcome<Vec<VariableId>> {
    let (selection, flow) = (code.around.selection, code.around.selection.flow);
    let outlives = |variable: &VariableId| {
        flow.variables[*variable].scope.as_ref().is_some_and(|scope| scope.end > selection.range().end)
            && !code.ends_scope(*variable)
    };
    let declared = |node: FlowId| if let Step::Declare(it) = flow.nodes[node].step { Some(it) } else { None };
    let all: Vec<VariableId> = selection.running().filter_map(declared).filter(outlives).collect();
    let mut kept = Vec::new();
    for &variable in &all {
        let Some(pattern) = code.declaration(variable) else { continue };
        // `let a = &make();` keeps what it borrows alive.
        let value = pattern.ancestors().find_map(ast::LetStmt::cast).and_then(|it| it.initializer());
        let borrowed = value.and_then(|it| ast::RefExpr::cast(it.syntax().clone())?.expr());
        if let Some(temporary) = borrowed.filter(|it| {
            matches!(it, Expr::CallExpr(_) | Expr::MethodCallExpr(_) | Expr::RecordExpr(_))
                && !code.is_quiet(code.type_of(it.syntax()))
        }) {
            return code.refuse(variable, temporary.syntax(), "{} keeps this alive, and it would be dropped earlier");
        }
        if code.is_quiet(code.type_of_variable(variable)) {
            continue;
        }
        let uses = code.uses(variable, selection.nodes());
        let is_shadowed = all.iter().any(|other| *other > variable && flow.name(*other) == flow.name(variable));
        match uses.iter().find(|(node, how)| *how == PlaceUse::Moves || code.taking_closure(node).is_some()) {
            Some((node, _)) if code.always_takes(node) => {}
            Some((node, _)) => {
                return code.refuse(
                    variable,
                    node,
                    "this moves {} only in part or sometimes, and the rest would be dropped early",
                );
            }
            None if is_shadowed => {
                return code.refuse(variable, &pattern, "{} is hidden by another, and would be dropped early");
            }
            None => kept.push(variable),
        }
    }
    Ok(kept)
}
