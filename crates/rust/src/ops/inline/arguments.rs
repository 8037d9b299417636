//! How an argument can be written into a body.
//!
//! The parameter's type may have done three things to it: decided the type of a literal or of `collect()`, coerced it, and
//! for a receiver borrowed it. An argument is written plainly only where none of that matters. Otherwise a variable with
//! the parameter's type does what the parameter did.

use ra_ap_syntax::{
    AstNode, SyntaxKind as K, SyntaxNode, T,
    ast::{self, UnaryOp},
};
use regraft_model::{
    effects::Arrival,
    inline::{Callee, Formal, GivenValue, ParameterUse, Passed, TextEdit},
    lists,
    transform::{Obstacle, Outcome, require},
};

use regraft_plan::Span;

use super::variable::{deciding_literal, erased, is_borrowed, suffixed};
use crate::{
    edit::fitted,
    knowledge::NUMBERS,
    semantic::{RustEvaluator, Type},
    syntax::{Excerpt, Source, is_deferred, range},
};

pub(super) fn pass(evaluator: &RustEvaluator, callee: &Callee, formal: &Formal, value: &GivenValue) -> Outcome<Passed> {
    let (oracle, unreadable) = (evaluator.oracle, || Obstacle::new("an argument cannot be read"));
    let span = value.span.as_ref().ok_or_else(unreadable)?;
    let code = oracle.source(&span.path).and_then(|it| Excerpt::in_place(&it, &span.range())).ok_or_else(unreadable)?;
    let home = oracle.source(&callee.name.path).ok_or_else(unreadable)?;
    let (of, declared) = (oracle.type_of(span), &home.text[formal.range.clone()]);
    let expression = ast::Expr::cast(code.node.clone()).ok_or_else(unreadable)?;
    let is_reference = of.as_ref().is_some_and(|it| it.text.starts_with('&'));
    let (text, place) = match &expression {
        _ if value.is_receiver && declared.starts_with('&') && !is_reference => (
            format!("&{}{}", if declared.contains("mut ") { "mut " } else { "" }, value.text),
            Some(expression.clone()),
        ),
        // A method that takes `self` copies what a reference leads to.
        _ if value.is_receiver
            && !declared.contains('&')
            && is_reference
            && of.as_ref().is_some_and(|it| it.coerced.is_some()) =>
        {
            (format!("*{}", value.text), None)
        }
        ast::Expr::RefExpr(borrow) if borrow.raw_token().is_none() => (value.text.clone(), borrow.expr()),
        _ => (value.text.clone(), None),
    };
    let argument = InlinedArgument { evaluator, home: &home, callee, formal, code, expression, of, text, place };
    let is_coerced = argument.is_coerced();
    let substitutions = match value.needs_type && formal.annotation.is_some() {
        true => None,
        false => formal.uses.iter().map(|at| argument.substituted(at)).collect::<Option<Vec<_>>>(),
    };
    let mut substitutions = substitutions.map(|edits| edits.concat());
    // Each use in one format string asks for the same named argument.
    substitutions.iter_mut().for_each(|edits| {
        edits.sort_by(|a, b| (a.0.start, &a.1).cmp(&(b.0.start, &b.1)));
        edits.dedup();
    });
    require(
        substitutions.is_some() || !is_coerced || formal.annotation.is_some(),
        "an argument is converted to a type that cannot be written here",
    )?;
    let is_unique = argument.place.is_none() && argument.of.as_ref().is_some_and(|it| it.text.starts_with("&mut "));
    Ok(Passed {
        is_steady: argument.is_steady(),
        needs_annotation: value.needs_type || is_coerced || !argument.has_own_type(&argument.expression),
        // A parameter borrows anew what a variable would take.
        text: if is_unique && is_place(&argument.expression) && substitutions.is_none() {
            format!("&mut *{}", argument.text)
        } else {
            argument.text
        },
        substitutions,
    })
}

struct InlinedArgument<'r> {
    evaluator: &'r RustEvaluator<'r>,
    /// The callee's file.
    home: &'r Source,
    callee: &'r Callee,
    formal: &'r Formal,
    code: Excerpt,
    expression: ast::Expr,
    of: Option<Type>,
    /// With the borrow that a receiver gets.
    text: String,
    /// What it borrows.
    place: Option<ast::Expr>,
}

impl InlinedArgument<'_> {
    /// Whether the parameter is another type than the argument, apart from references.
    fn is_coerced(&self) -> bool {
        let referent = |text: &str| erased(text).replace("&mut ", "").replace('&', "");
        self.of.as_ref().is_some_and(|it| it.coerced.as_ref().is_some_and(|to| referent(to) != referent(&it.text)))
    }

    fn is_quiet(&self) -> bool {
        self.of.as_ref().is_some_and(|it| self.evaluator.types.drops_quietly(it))
    }

    /// The borrow checker keeps a borrowed place as it is during the call, and a variable that is not `mut` never changes.
    fn is_steady(&self) -> bool {
        let is_copy = self.of.as_ref().is_none_or(|it| self.evaluator.types.is_copy(it));
        let variable =
            self.evaluator.variable(&self.code.span(&self.code.node)).filter(|_| self.code.node.kind() == K::PATH_EXPR);
        let is_fixed =
            self.text == "self" || variable.is_some_and(|it| !self.code.text[..it.start].trim_end().ends_with("mut"));
        self.place.as_ref().is_some_and(is_place)
            || is_place(&self.expression) && self.is_quiet() && (is_fixed || !is_copy)
    }

    /// Whether `value` has the same type wherever it stands.
    fn has_own_type(&self, value: &ast::Expr) -> bool {
        let is_generic = |word: Option<Span>| {
            let header =
                word.and_then(|word| self.evaluator.oracle.describe(&word)).map(|it| it.header).unwrap_or_default();
            let own = header.split_once("fn ").map(|(_, own)| own.split('(').next().unwrap_or_default());
            own.is_none_or(|own| own.contains('<') || lists("default from into try_from try_into", own))
        };
        let operands = || value.syntax().children().filter_map(ast::Expr::cast);
        let is_whole =
            || self.evaluator.oracle.type_of(&self.code.span(value.syntax())).is_some_and(|it| !it.text.contains('<'));
        match value {
            ast::Expr::Literal(_) => {
                deciding_literal(value).is_none()
                    || self.of.as_ref().is_some_and(|it| lists("i32 f64", it.text.trim_start_matches('&')))
            }
            ast::Expr::PathExpr(it) => it.to_string() != "None",
            ast::Expr::FieldExpr(_) | ast::Expr::IndexExpr(_) | ast::Expr::CastExpr(_) | ast::Expr::RecordExpr(_) => {
                true
            }
            ast::Expr::BinExpr(_) | ast::Expr::RangeExpr(_) | ast::Expr::ArrayExpr(_) => {
                operands().any(|it| self.has_own_type(&it))
            }
            ast::Expr::ParenExpr(_)
            | ast::Expr::PrefixExpr(_)
            | ast::Expr::RefExpr(_)
            | ast::Expr::TryExpr(_)
            | ast::Expr::TupleExpr(_)
            | ast::Expr::AwaitExpr(_) => operands().all(|it| self.has_own_type(&it)),
            ast::Expr::MethodCallExpr(it) => {
                it.receiver().is_some_and(|it| self.has_own_type(&it))
                    && !is_generic(it.name_ref().map(|name| self.code.word(name.syntax())))
            }
            ast::Expr::CallExpr(it) => match (self.code.macro_name(it), it.expr()) {
                (Some(name), _) => self.code.text[name.range()] == *"format",
                (None, Some(ast::Expr::PathExpr(path))) => {
                    let word = path.path().and_then(|it| self.code.last_word(&it));
                    let is_constructor =
                        word.as_ref().is_some_and(|it| self.code.text[it.range()].starts_with(char::is_uppercase));
                    is_whole() && (is_constructor || !is_generic(word))
                }
                _ => false,
            },
            _ => false,
        }
    }

    /// The edits that write the argument at one use, if it can stand there.
    fn substituted(&self, at: &ParameterUse) -> Option<Vec<TextEdit>> {
        let token = Excerpt::around(self.home, &at.token.range)?;
        let own =
            token.node.ancestors().take_while(|it| range(it) == at.token.range).last().unwrap_or(token.node.clone());
        let (spot, is_name) = (
            token.with(&own),
            self.code.node.kind() == K::PATH_EXPR && self.place.is_none() && !self.text.contains([':', '*']),
        );
        if own.kind() != K::PATH_EXPR && is_name && self.text != "self" {
            return (!self.is_coerced() || own.kind() == K::LITERAL)
                .then(|| vec![(at.token.range.clone(), self.text.clone())]);
        }
        if at.takes_only_name && !is_name
            || !self.ends_in_time(&spot, at)
            || self.is_coerced() && !self.coerces_alike(&spot)
        {
            return None;
        }
        let parent = own.parent()?;
        let is_projected = is_projected(&own);
        let is_dereferenced =
            ast::PrefixExpr::cast(parent.clone()).is_some_and(|it| it.op_kind() == Some(UnaryOp::Deref));
        let (target, text) = match self.place.as_ref().map(|it| self.code.text[range(it.syntax())].to_owned()) {
            Some(place) if is_dereferenced => (range(&parent), place),
            Some(place) if is_projected && self.borrows_receiver(&spot) => (at.token.range.clone(), place),
            _ if self.has_own_type(&self.expression) && !self.is_bare_number(is_projected)
                || self.gives_type(&spot) =>
            {
                (at.token.range.clone(), self.text.clone())
            }
            _ if let Some(text) = self.with_suffix() => (at.token.range.clone(), text),
            // Such a parameter has given the argument no type of its own.
            _ if self.formal.annotation.is_none() && self.code.node.kind() != K::CLOSURE_EXPR => {
                (at.token.range.clone(), self.text.clone())
            }
            _ => return None,
        };
        let (text, argument) = fitted(self.home, &self.callee.span(&target), text);
        Some([(target, text)].into_iter().chain(argument.map(|(offset, text)| (offset..offset, text))).collect())
    }

    /// `2.pow(3)` does not compile, although `2` would be an `i32`.
    fn is_bare_number(&self, is_receiver: bool) -> bool {
        is_receiver && deciding_literal(&self.expression).is_some()
    }

    fn with_suffix(&self) -> Option<String> {
        suffixed(&self.code, &self.of.as_ref().filter(|it| lists(NUMBERS, &it.text))?.text)
    }

    /// Whether the code around `spot` decides the type of what stands there, as the parameter did.
    fn gives_type(&self, spot: &Excerpt) -> bool {
        let (oracle, Some(parent)) = (self.evaluator.oracle, spot.node.parent()) else { return false };
        let text_of = |node: &SyntaxNode| oracle.type_of(&spot.span(node)).map(|it| it.text);
        let is_concrete = |call: SyntaxNode| {
            let name = call.descendants().take_while(|it| *it != parent).filter(|it| it.kind() == K::NAME_REF).last();
            let header = name.and_then(|name| oracle.describe(&spot.word(&name))).map(|it| it.header);
            spot.macro_taking(&spot.node).is_none()
                && header.is_some_and(|it| {
                    it.contains("fn ")
                        && !it.contains("impl ")
                        && !it.split('(').next().is_some_and(|it| it.contains('<'))
                })
        };
        match ast::BinExpr::cast(parent.clone()) {
            Some(operation) => {
                let is_shift =
                    operation.op_token().is_some_and(|it| matches!(it.kind(), T![<<] | T![>>] | T![<<=] | T![>>=]));
                let left = operation.lhs().filter(|it| *it.syntax() != spot.node && deciding_literal(it).is_none());
                !is_shift
                    && deciding_literal(&self.expression).is_some()
                    && left.is_some_and(|it| text_of(it.syntax()) == text_of(&spot.node))
            }
            None => {
                parent.kind() == K::RECORD_EXPR_FIELD
                    || parent.kind() == K::INDEX_EXPR && spot.node.prev_sibling().is_some()
                    || parent.kind() == K::ARG_LIST
                        && (self.callee.is_stand_in || parent.parent().is_some_and(is_concrete))
            }
        }
    }

    /// Whether a method that is called at `spot` is the same one for the place as for a reference to it.
    fn borrows_receiver(&self, spot: &Excerpt) -> bool {
        let method = spot.node.parent().and_then(ast::MethodCallExpr::cast).and_then(|it| it.name_ref());
        method.is_none_or(|name| {
            let header = self.evaluator.oracle.describe(&spot.word(name.syntax())).map(|it| it.header);
            header.is_none_or(|it| {
                it.contains("(&") || it.contains("&self") || it.contains("&mut self") || !it.contains(" for ")
            }) && !lists("into into_iter try_into", &name.to_string())
        })
    }

    /// Whether a `String`, a `Vec` or a `Box` serves at `spot` as what it dereferences to.
    fn coerces_alike(&self, spot: &Excerpt) -> bool {
        let is_standard = self.of.as_ref().is_some_and(|it| {
            self.evaluator.types.is_standard(it) && !it.coerced.as_ref().is_some_and(|to| to.contains("dyn "))
        });
        match spot.node.parent() {
            Some(parent) if parent.kind() == K::ARG_LIST && self.gives_type(spot) => true,
            _ if !is_standard => false,
            Some(parent) if let Some(call) = ast::MethodCallExpr::cast(parent.clone()) => {
                is_inherent(self.evaluator, spot, &call)
            }
            Some(parent) => {
                matches!(parent.kind(), K::FIELD_EXPR | K::INDEX_EXPR | K::FOR_EXPR)
                    || spot.macro_taking(&spot.node).is_some()
            }
            None => false,
        }
    }

    /// A parameter owns its value to the end of the call. Written at `spot`, the value must not end at a time that shows.
    fn ends_in_time(&self, spot: &Excerpt, at: &ParameterUse) -> bool {
        let is_made = !is_place(self.place.as_ref().unwrap_or(&self.expression))
            && self.code.node.descendants().any(|it| matches!(it.kind(), K::CALL_EXPR | K::METHOD_CALL_EXPR));
        let is_copy = self.place.is_none()
            && self.of.as_ref().is_some_and(|it| self.evaluator.types.is_copy(it) && !it.text.contains('&'));
        let is_moved = self.place.is_none()
            && self.formal.uses.len() == 1
            && at.approach.arrival == Arrival::Once
            && !is_borrowed(self.evaluator.oracle, spot);
        let outlives_statement =
            spot.node.ancestors().any(|it| it.kind() == K::LET_STMT && self.callee.extent.contains(&spot.span(&it)));
        let is_taken = spot
            .node
            .ancestors()
            .any(|it| is_deferred(&it) && it.children_with_tokens().any(|it| it.kind() == T![move]));
        let is_lone = self.place.is_none() && matches!(self.code.node.kind(), K::PATH_EXPR | K::LITERAL);
        (is_lone || !is_taken)
            && (is_moved
                || self.callee.is_stand_in
                || (self.is_quiet() || self.place.is_some()) && (is_copy || !is_made || !outlives_statement))
    }
}

/// Whether a field, an item or a method is taken from `node`, for which references are followed and made as needed.
pub(super) fn is_projected(node: &SyntaxNode) -> bool {
    let takes = |parent: SyntaxNode| matches!(parent.kind(), K::FIELD_EXPR | K::METHOD_CALL_EXPR | K::INDEX_EXPR);
    node.parent().is_some_and(takes) && node.prev_sibling().is_none()
}

/// Whether the method is the type's own, so that whatever dereferences to the type has none that differs.
pub(super) fn is_inherent(evaluator: &RustEvaluator, code: &Excerpt, call: &ast::MethodCallExpr) -> bool {
    call.name_ref().is_some_and(|name| {
        let header = evaluator.oracle.describe(&code.word(name.syntax())).map(|it| it.header);
        header.is_some_and(|it| !it.contains(" for ") && !it.contains("trait "))
            || lists("to_owned to_string", &name.to_string())
    })
}

/// Whether `value` is a variable, or a field of one.
fn is_place(value: &ast::Expr) -> bool {
    match value {
        ast::Expr::PathExpr(_) => true,
        ast::Expr::FieldExpr(it) => it.expr().is_some_and(|it| is_place(&it)),
        ast::Expr::PrefixExpr(it) => it.op_kind() == Some(UnaryOp::Deref) && it.expr().is_some_and(|it| is_place(&it)),
        _ => false,
    }
}
