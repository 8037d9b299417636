//! Where a call stands, and what the body must not rely on there.

use ra_ap_syntax::{
    AstNode, SyntaxKind as K, SyntaxNode, T,
    ast::{self, HasAttrs},
};
use regraft_model::{
    inline::{Anchor, AnchorKind, Assigning, CallSite, Callee, Manner, Purpose, SiteUse, TextEdit, Unpacked},
    lists,
    signature::Call,
    transform::{Obstacle, Outcome, require},
};
use regraft_plan::{Result, Span};

use super::{
    arguments::{is_inherent, is_projected},
    callee::generics_around,
    name_at,
    steps::{holds_guard, returns_in, success_in, unpacked},
    variable::{erased, suffixed},
};
use crate::{
    knowledge::{self, MacroBehaviour, NUMBERS},
    semantic::{Routes, RustEvaluator, RustTarget},
    syntax::{Excerpt, Source, call_at, is_deferred, range, running_in, token_range, tokens, visibility_of},
};

pub(super) fn sites(evaluator: &RustEvaluator, callee: &Callee, calls: &[Call]) -> Result<Vec<Outcome<CallSite>>> {
    let (routes, source) = (Routes::of(evaluator.oracle)?, evaluator.oracle.analysis.source(&calls[0].site.path)?);
    let site = |call: &Call| {
        let name = name_at(evaluator.oracle, &callee.name)?;
        let function = name.node.parent().and_then(ast::Fn::cast).ok_or_else(|| Obstacle::new("it is no function"))?;
        let list = function.body().and_then(|it| it.stmt_list()).ok_or_else(|| Obstacle::new("it has no body"))?;
        let body = name.with(list.syntax());
        RustSiteReader { evaluator, routes: &routes, callee, function, list, body }.site(&source, &call.site)
    };
    Ok(calls.iter().map(site).collect())
}

struct RustSiteReader<'r> {
    evaluator: &'r RustEvaluator<'r>,
    routes: &'r Routes<'r>,
    callee: &'r Callee,
    function: ast::Fn,
    list: ast::StmtList,
    body: Excerpt,
}

impl RustSiteReader<'_> {
    fn site(&self, source: &Source, site: &Span) -> Outcome<CallSite> {
        let unreadable = || Obstacle::new("this call is among the tokens of a macro");
        let name =
            Excerpt::around(source, &site.range()).filter(|it| it.node.kind() == K::NAME_REF).ok_or_else(unreadable)?;
        let call = name
            .node
            .ancestors()
            .find(|it| matches!(it.kind(), K::CALL_EXPR | K::METHOD_CALL_EXPR))
            .ok_or_else(unreadable)?;
        let is_quoted = |argument: SyntaxNode| {
            let row = name.macro_taking(&argument).and_then(|(_, name)| self.evaluator.macro_row(&name));
            row.is_some_and(|row| row.behaviour == MacroBehaviour::Constant)
        };
        require(!call.ancestors().any(is_quoted), "the macro does not evaluate this")?;
        let mut whole = match (self.callee.manner, call.parent()) {
            (Manner::Awaited, Some(parent)) if parent.kind() == K::AWAIT_EXPR => name.with(&parent),
            (Manner::Awaited, _) => {
                return Err(Obstacle::new("the call is not awaited at once, so the body runs later"));
            }
            _ => name.with(&call),
        };
        self.check_visibility(site)?;
        let mut edits = self.own_type(&whole)?;
        let is_returned = self.is_returned(&whole);
        let passes_errors = self.passes_errors_on(&whole);
        if let (false, false, Some(exit)) =
            (is_returned, passes_errors, self.fixed_exit().filter(|_| !self.callee.is_stand_in))
        {
            return Err(Obstacle::at(exit, "this would leave the caller, which does not pass the result on as it is"));
        }
        let result = self.list.tail_expr();
        let inner = result.as_ref().and_then(success_in).filter(|_| passes_errors);
        if let (Some(result), Some(inner), Some(parent)) = (&result, &inner, whole.node.parent()) {
            let (outer, inner) = (range(result.syntax()), range(inner.syntax()));
            edits.extend([(outer.start..inner.start, String::new()), (inner.end..outer.end, String::new())]);
            whole = whole.with(&parent);
        }
        edits.extend(self.literal_results());
        edits.extend(result.as_ref().and_then(|result| self.needless_borrow(result, &whole)));
        let changes_result = self.is_changed(&whole);
        let statement = whole
            .node
            .ancestors()
            .take_while(|it| !is_deferred(it))
            .find(|it| it.parent().is_some_and(|it| it.kind() == K::STMT_LIST));
        let is_wrapped = result.as_ref().is_some_and(|it| success_in(it).is_some()) && inner.is_none();
        let purpose = statement.as_ref().map_or(Purpose::Operand, |it| self.purpose(it, &whole, is_wrapped));
        let function = whole.node.ancestors().find(|it| ast::Item::can_cast(it.kind()));
        Ok(CallSite {
            whole: whole.span(&whole.node),
            receiver: ast::MethodCallExpr::cast(call.clone())
                .and_then(|it| it.receiver())
                .map(|it| whole.span(it.syntax())),
            anchor: self.anchor(statement.as_ref(), &whole, &call, &purpose),
            scope: function.map_or(0..source.text.len(), |it| range(&it)),
            keeps_returns: is_returned || passes_errors,
            binds_result: result.is_some_and(|it| self.needs_variable(&it, &whole, statement.as_ref(), changes_result)),
            result_annotation: None,
            changes_result,
            purpose,
            edits,
        })
    }

    /// Fields and methods are not reached by a path, so nothing else says whether the call's module sees them.
    fn check_visibility(&self, site: &Span) -> Outcome<()> {
        let (oracle, Some(user)) = (self.evaluator.oracle, self.routes.around(site)) else { return Ok(()) };
        if self.routes.around(&self.callee.name).is_some_and(|home| user.place.is_within(&home.place)) {
            return Ok(());
        }
        let members: Vec<Span> =
            self.body.node.descendants().filter(|it| it.kind() == K::NAME_REF).map(|it| self.body.word(&it)).collect();
        for (word, answer) in members.iter().zip(oracle.answers(&members)) {
            for target in answer.field.iter().flatten().chain(&answer.targets) {
                let RustTarget::Project(name) = target else { continue };
                let found = oracle.source(&name.path).and_then(|it| Excerpt::around(&it, &name.range()));
                let item = found.and_then(|it| {
                    it.node
                        .ancestors()
                        .find(|it| {
                            matches!(it.kind(), K::RECORD_FIELD | K::TUPLE_FIELD) || ast::Item::can_cast(it.kind())
                        })
                        .filter(|_| !self.callee.extent.contains(name))
                });
                let has_own_visibility = |item: &SyntaxNode| {
                    let holder = item.ancestors().nth(2);
                    holder.is_some_and(|it| {
                        it.kind() == K::STRUCT || ast::Impl::cast(it).is_some_and(|it| it.trait_().is_none())
                    })
                };
                let is_hidden = item
                    .filter(has_own_visibility)
                    .zip(self.routes.around(name))
                    .is_some_and(|(item, home)| !user.place.sees(&home.place, &visibility_of(&item)));
                if is_hidden {
                    return Err(Obstacle::at(word.clone(), "this is not visible from the call's module"));
                }
            }
        }
        Ok(())
    }

    /// The edits that keep `Self` where it is the same type. Elsewhere it is spelled out, as any outer name is.
    fn own_type(&self, call: &Excerpt) -> Outcome<Vec<TextEdit>> {
        let block = |node: &SyntaxNode| node.ancestors().find_map(ast::Impl::cast);
        let Some(own) = block(self.function.syntax()) else { return Ok(Vec::new()) };
        let (written, generics) =
            (own.self_ty().map(|it| it.to_string()).unwrap_or_default(), generics_around(own.syntax()));
        let receiver =
            call.node.descendants().find_map(ast::Expr::cast).map(|it| call.text[range(it.syntax())].to_owned());
        let is_on_self = receiver.is_some_and(|it| it.starts_with("self.") || it.starts_with("Self::"));
        let is_same = block(&call.node).and_then(|it| it.self_ty()).is_some_and(|it| it.to_string() == written);
        if is_same && (generics.is_empty() || is_on_self) {
            let own = tokens(self.function.syntax()).into_iter().filter(|token| token.kind() == T![Self]);
            return Ok(own.map(|token| (token_range(&token), "Self".to_owned())).collect());
        }
        let body = tokens(&self.body.node);
        if let Some(generic) = body.iter().find(|token| generics.iter().any(|it| it == token.text())) {
            return Err(Obstacle::at(
                self.body.span_of(token_range(generic)),
                "this names a parameter of the method's type",
            ));
        }
        Ok(Vec::new())
    }

    /// The first `?`, or macro that may return. Neither can be made to leave only the body.
    fn fixed_exit(&self) -> Option<Span> {
        let may_return = |node: &SyntaxNode| {
            let name = ast::CallExpr::cast(node.clone()).and_then(|call| self.body.macro_name(&call));
            let name = name.or_else(|| self.body.last_word(&ast::MacroCall::cast(node.clone())?.path()?));
            let holds_exit =
                node.kind() == K::MACRO_CALL && tokens(node).iter().any(|it| matches!(it.kind(), T![return] | T![?]));
            holds_exit || name.is_some_and(|name| self.macro_may_return(&name))
        };
        running_in(&self.body.node).find(|it| it.kind() == K::TRY_EXPR || may_return(it)).map(|it| self.body.span(&it))
    }

    /// One of the project's own does not if its rules have no way out and call no other macro than the standard ones.
    fn macro_may_return(&self, name: &Span) -> bool {
        if let Some(row) = self.evaluator.macro_row(name) {
            return row.behaviour == MacroBehaviour::Returns;
        }
        let Some(RustTarget::Project(definition)) = self.evaluator.oracle.target(name) else { return true };
        let rules = name_at(self.evaluator.oracle, &definition).ok().and_then(|it| it.node.parent());
        rules.is_none_or(|rules| {
            tokens(&rules).iter().skip(3).any(|token| match token.kind() {
                T![return] => true,
                // After a repetition, `?` belongs to the rule.
                T![?] => !rules.to_string().contains("$("),
                _ => call_at(token).is_some() && knowledge::standard_macro(token.text()).is_none(),
            })
        })
    }

    fn caller(&self, call: &Excerpt) -> Option<ast::Fn> {
        call.node.ancestors().find(is_deferred).and_then(ast::Fn::cast)
    }

    /// Whether the call's value is at once the caller's result, and of the same type.
    fn is_returned(&self, call: &Excerpt) -> bool {
        let (Some(caller), Some(parent)) = (self.caller(call), call.node.parent()) else { return false };
        let last = caller.body().and_then(|body| body.stmt_list()?.syntax().last_child());
        let gives_nothing = caller.ret_type().is_none() && self.function.ret_type().is_none();
        let is_last = last.as_ref() == Some(&call.node)
            || gives_nothing && last.as_ref() == Some(&parent) && parent.kind() == K::EXPR_STMT;
        let is_kept = || self.evaluator.oracle.type_of(&call.span(&call.node)).is_some_and(|it| it.coerced.is_none());
        (is_last || parent.kind() == K::RETURN_EXPR) && (gives_nothing || is_kept())
    }

    /// Whether the call has a `?`, and each of the body's ways out gives an error of the caller's own type.
    fn passes_errors_on(&self, call: &Excerpt) -> bool {
        let failure = |function: &ast::Fn, code: &Excerpt| {
            let ast::Type::PathType(written) = function.ret_type()?.ty()? else { return None };
            let path = written.path()?;
            let arguments = ast::HasGenericArgs::generic_arg_list(&path.segment()?);
            let error = arguments.and_then(|list| list.generic_args().nth(1));
            let names = error
                .iter()
                .flat_map(|it| it.syntax().descendants())
                .filter(|it| it.kind() == K::NAME_REF)
                .map(|it| code.word(&it));
            let targets =
                code.last_word(&path).into_iter().chain(names).map(|word| self.evaluator.oracle.target(&word));
            Some((targets.collect::<Vec<_>>(), error.map(|it| erased(&it.to_string()))))
        };
        let fails = |exit: &ast::ReturnExpr| {
            exit.expr().is_some_and(|it| it.to_string() == "None" || it.to_string().starts_with("Err("))
        };
        call.node.parent().is_some_and(|it| it.kind() == K::TRY_EXPR)
            && returns_in(&self.body.node).iter().all(fails)
            && self
                .caller(call)
                .and_then(|it| failure(&it, call))
                .is_some_and(|own| Some(own) == failure(&self.function, &self.body))
    }

    /// The edits that give the function's type to results that are only literals.
    fn literal_results(&self) -> Vec<TextEdit> {
        let number = self.function.ret_type().and_then(|it| it.ty()).map(|it| it.to_string());
        let Some(number) = number.filter(|it| lists(NUMBERS, it) && !lists("i32 f64", it)) else { return Vec::new() };
        let edit =
            |result: ast::Expr| Some((range(result.syntax()), suffixed(&self.body.with(result.syntax()), &number)?));
        Vec::from_iter(self.list.tail_expr().and_then(edit))
    }

    fn purpose(&self, statement: &SyntaxNode, whole: &Excerpt, is_wrapped: bool) -> Purpose {
        let parent = whole.node.parent();
        let assigned = |variables, manner| Purpose::Assigned { variables, manner, are_unwatched: !is_wrapped };
        if let Some(own) =
            ast::LetStmt::cast(statement.clone()).filter(|it| it.ty().is_none() && it.let_else().is_none())
            && parent.as_ref() == Some(statement)
            && let Some(variables) = own.pat().and_then(|it| unpacked(&it))
        {
            return assigned(variables, Assigning::Declares);
        }
        if let Some(assignment) =
            parent.clone().and_then(ast::BinExpr::cast).filter(|it| it.syntax().parent().as_ref() == Some(statement))
            && assignment.op_token().is_some_and(|it| it.kind() == T![=])
            && let Some(ast::Expr::PathExpr(name)) = assignment.lhs()
        {
            return assigned(
                vec![Unpacked { key: String::new(), range: range(name.syntax()), is_mutable: true }],
                Assigning::Overwrites,
            );
        }
        let is_statement = statement.kind() == K::EXPR_STMT && parent.as_ref() == Some(statement);
        let gives_nothing = self.function.ret_type().is_none() && !self.callee.is_stand_in;
        if is_statement || *statement == whole.node && gives_nothing { Purpose::Discarded } else { Purpose::Operand }
    }

    fn anchor(
        &self,
        statement: Option<&SyntaxNode>,
        whole: &Excerpt,
        call: &SyntaxNode,
        purpose: &Purpose,
    ) -> Outcome<Anchor> {
        let statement = statement.ok_or_else(|| Obstacle::new("no statement can stand here"))?;
        require(
            ast::AnyHasAttrs::cast(statement.clone()).is_none_or(|it| it.attrs().next().is_none())
                && !statement.to_string().starts_with('#'),
            "an attribute covers this statement",
        )?;
        let (oracle, types) = (self.evaluator.oracle, &self.evaluator.types);
        let is_quiet = |span: &Span| oracle.type_of(span).is_some_and(|it| types.drops_quietly(&it));
        let lets = self.list.statements().filter(|it| it.syntax().kind() == K::LET_STMT);
        let names = lets
            .flat_map(|it| it.syntax().children().find_map(ast::Pat::cast))
            .flat_map(|it| it.syntax().descendants());
        let variables = names.filter(|it| it.kind() == K::NAME).map(|it| self.body.word(&it));
        let mut values = call
            .children()
            .filter(|it| it.kind() == K::ARG_LIST)
            .flat_map(|it| it.children())
            .map(|it| whole.span(&it));
        let takes_self = self.callee.receiver().is_some_and(|it| !self.body.text[it.range.clone()].contains('&'));
        let receiver =
            call.first_child().filter(|_| takes_self && call.kind() == K::METHOD_CALL_EXPR).map(|it| whole.span(&it));
        let has_items = self.list.statements().any(|it| matches!(it, ast::Stmt::Item(_)));
        let is_free = !has_items
            && values.all(|it| is_quiet(&it))
            && variables.chain(receiver).all(|it| is_quiet(&it))
            && !holds_guard(self.evaluator, &whole.with(call), 1);
        require(is_free || matches!(purpose, Purpose::Discarded), "its variables would be dropped later")?;
        let first = statement.children_with_tokens().find(|it| !it.kind().is_trivia());
        Ok(Anchor {
            range: first.map_or(range(statement).start, |it| it.text_range().start().into())..range(statement).end,
            kind: if is_free { AnchorKind::InBlock } else { AnchorKind::Unbraced },
            approach: self.evaluator.approach(statement, whole),
        })
    }

    /// A call gives a value, where the body's result may be a place that the caller then changes. And the result's
    /// temporaries end with the call, where they would now last as long as the caller's statement.
    fn needs_variable(
        &self,
        result: &ast::Expr,
        whole: &Excerpt,
        statement: Option<&SyntaxNode>,
        is_changed: bool,
    ) -> bool {
        let is_whole_value = statement.is_some_and(|it| {
            matches!(it.kind(), K::LET_STMT | K::EXPR_STMT) && whole.node.parent().as_ref() == Some(it)
        });
        let is_place = matches!(result, ast::Expr::PathExpr(_) | ast::Expr::FieldExpr(_) | ast::Expr::IndexExpr(_))
            || result.to_string().starts_with('*');
        is_place && is_changed || !is_whole_value && holds_guard(self.evaluator, &self.body.with(result.syntax()), 1)
    }

    /// Whether the caller borrows the call's own value, or a part of it, to change it.
    fn is_changed(&self, whole: &Excerpt) -> bool {
        let is_lent = |node: SyntaxNode| {
            let is_borrowed = node.parent().and_then(ast::RefExpr::cast).is_some_and(|it| it.mut_token().is_some());
            let of = self.evaluator.oracle.type_of(&whole.span(&node));
            is_borrowed
                || of.is_some_and(|it| !it.text.starts_with('&') && it.coerced.is_some_and(|it| it.starts_with("&mut")))
        };
        let is_reference =
            self.function.ret_type().and_then(|it| it.ty()).is_some_and(|it| it.syntax().kind() == K::REF_TYPE);
        let parts = whole
            .node
            .ancestors()
            .skip(1)
            .take_while(|it| matches!(it.kind(), K::FIELD_EXPR | K::INDEX_EXPR | K::PAREN_EXPR));
        !is_reference && std::iter::once(whole.node.clone()).chain(parts).any(is_lent)
    }

    /// The edit that turns `(&self.name).len()` into `self.name.len()`.
    fn needless_borrow(&self, result: &ast::Expr, whole: &Excerpt) -> Option<TextEdit> {
        let ast::Expr::RefExpr(borrow) = result else { return None };
        let (oracle, place) = (self.evaluator.oracle, borrow.expr().filter(|_| is_projected(&whole.node))?);
        let of = oracle.type_of(&self.body.span(borrow.syntax()))?;
        let method = whole.node.parent().and_then(ast::MethodCallExpr::cast);
        let is_alike = (of.coerced.is_none() || self.evaluator.types.is_standard(&of))
            && method.is_none_or(|call| is_inherent(self.evaluator, whole, &call));
        (is_alike && returns_in(&self.body.node).is_empty())
            .then(|| (range(borrow.syntax()).start..range(place.syntax()).start, String::new()))
    }
}

pub(super) fn reference(source: &Source, site: &Span) -> SiteUse {
    let Some(name) = Excerpt::around(source, &site.range()).filter(|it| it.node.kind() == K::NAME_REF) else {
        return SiteUse::Other;
    };
    let (start, receiver) = match name.node.parent() {
        Some(parent) if let Some(segment) = ast::PathSegment::cast(parent.clone()) => {
            let path = segment.parent_path();
            (range(path.syntax()).start, path.qualifier().map(|it| it.syntax().clone()))
        }
        Some(parent) if matches!(parent.kind(), K::METHOD_CALL_EXPR | K::FIELD_EXPR) => {
            (range(&parent).start, parent.first_child())
        }
        _ => return SiteUse::Other,
    };
    SiteUse::Read { whole: name.span_of(start..site.end), receiver: receiver.map(|it| name.span(&it)), is_type: false }
}
