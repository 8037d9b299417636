//! Where a call stands, and how its arguments can be written into the body.

use std::collections::HashMap;

use regraft_model::{
    effects::Arrival,
    inline::{
        Anchor, AnchorKind, Assigning, CallSite, Callee, Formal, GivenValue, Manner, ParameterUse, Passed, Purpose,
        SiteUse,
    },
    placing::{Fragment, Home, Spot},
    signature::{Call, Slot},
    transform::{Obstacle, Outcome, require},
};
use regraft_plan::{Draft, Result, Span, lines};
use ruff_python_ast::{self as ast, AnyNodeRef, CmpOp, Expr, Stmt, token::parenthesized_range};
use ruff_python_parser::parse_expression;
use ruff_text_size::{Ranged, TextRange};
use ty_python_core::scope::ScopeKind;

use super::{
    annotations,
    steps::{returns_in, unpacked},
    variable::may_make_container,
};
use crate::{
    edit::place,
    knowledge::Fact,
    semantic::{
        effects::is_seen_by_functions,
        entities::{Class, Function, Value, Variable},
        program::Program,
    },
    syntax::{Module, Nodes, Part, Token, last_name, range_of, span_of, suites},
};

pub(super) fn sites(program: &Program, callee: &Callee, calls: &[Call]) -> Result<Vec<Outcome<CallSite>>> {
    let (home, module) = (program.module(&callee.name.path)?, program.module(&calls[0].site.path)?);
    let Some(function) = Function::at(home, range_of(&callee.name)) else { return Ok(Vec::new()) };
    let blocks = suites(module).into_iter().flat_map(|suite| suite.iter().map(move |it| (it.range(), (it, suite))));
    let reader = PythonSiteReader { program, module, callee, function, blocks: blocks.collect() };
    Ok(calls.iter().map(|call| reader.site(&call.site)).collect())
}

struct PythonSiteReader<'r, 'a> {
    program: &'r Program<'a>,
    module: &'a Module,
    callee: &'r Callee,
    function: Function<'a>,
    /// Each statement of the file by its range, with its block.
    blocks: HashMap<TextRange, (&'a Stmt, &'a [Stmt])>,
}

impl<'a> PythonSiteReader<'_, 'a> {
    fn site(&self, site: &Span) -> Outcome<CallSite> {
        let (module, around) = (self.module, self.module.ancestors(range_of(site)));
        let unreadable = || Obstacle::new("this call cannot be read");
        let index = around.iter().position(|up| up.is_expr_call()).ok_or_else(unreadable)?;
        let call =
            around[index].expr_call().filter(|it| it.func.end() == range_of(site).end()).ok_or_else(unreadable)?;
        let whole = match (self.callee.manner, around.get(index + 1)) {
            (Manner::Called, _) => call.range(),
            (Manner::Awaited, Some(AnyNodeRef::ExprAwait(it))) => it.range,
            (Manner::Delegated, Some(AnyNodeRef::ExprYieldFrom(it))) => it.range,
            (Manner::Awaited, _) => {
                return Err(Obstacle::new("the call is not awaited at once, so the body runs later"));
            }
            (Manner::Delegated, _) => {
                return Err(Obstacle::new("a generator's body runs here only under `yield from`"));
            }
        };
        let is_printed = |up: &AnyNodeRef| up.interpolated_element().is_some_and(|it| it.debug_text.is_some());
        require(!around.iter().any(is_printed), "this f-string prints the call")?;
        let member = call.func.as_attribute_expr();
        self.check_class(whole, member.map(|it| &*it.value))?;
        self.check_imports()?;
        let receiver = member.map(|it| {
            let enclosed = parenthesized_range((&*it.value).into(), it.into(), module.parsed.tokens());
            span_of(&site.path, enclosed.unwrap_or(it.value.range()))
        });
        let statement = around.iter().find(|up| up.is_statement()).and_then(|it| self.blocks.get(&it.range()));
        let &(statement, block) = statement.ok_or_else(unreadable)?;
        let caller = Function::around(module, whole);
        let is_last =
            caller.is_some_and(|it| it.node.body.last().is_some_and(|last| last.range() == statement.range()));
        let purpose = self.purpose(statement, whole, is_last);
        let gives_nothing = || self.function.node.body.iter().flat_map(returns_in).all(|it| it.value.is_none());
        let anchor = self.anchor(statement, block, whole);
        Ok(CallSite {
            whole: span_of(&site.path, whole),
            receiver,
            keeps_returns: match purpose {
                Purpose::Returned { .. } => anchor.is_ok(),
                Purpose::Discarded => anchor.is_ok() && is_last && gives_nothing(),
                _ => false,
            },
            purpose,
            anchor,
            scope: module.outline.scope(module.outline.function_at(statement.start())).range.into(),
            binds_result: false,
            result_annotation: self.result_annotation(whole),
            changes_result: false,
            edits: Vec::new(),
        })
    }

    /// A checker takes a variable's type from its first value, so one that several branches assign needs the function's.
    fn result_annotation(&self, at: TextRange) -> Option<String> {
        let (home, annotation) = (self.function.module, self.function.node.returns.as_deref()?);
        let is_usable = std::ptr::eq(home, self.module)
            && self.callee.manner != Manner::Delegated
            && annotations::can_copy(self.program, (home, annotation), (self.module, at));
        Some(home.text()[annotation.range()].to_owned()).filter(|text| is_usable && !text.contains('\n'))
    }

    /// `super()` and private names work only in the method's own class, and `super()` only on the caller's own object.
    fn check_class(&self, at: TextRange, receiver: Option<&'a Expr>) -> Outcome<()> {
        let (module, class) = (self.module, Class::around(self.module, at));
        let is_super = |it: &Expr| it.as_call_expr().is_some_and(|call| last_name(&call.func) == Some("super"));
        require(!receiver.is_some_and(is_super), "`super()` is not the object that the method gets")?;
        let Some(bound) = &self.callee.class_bound else { return Ok(()) };
        let own = Function::around(module, at)
            .filter(|it| it.scope == module.outline.scope_at(at.start()))
            .and_then(|it| it.receiver());
        let is_own =
            own.is_some_and(|own| receiver.and_then(Expr::as_name_expr).is_some_and(|it| it.id == own.name().id));
        let needs_own = self.function.module.text()[self.callee.extent.range()].contains("super()");
        match class.is_some() && class == self.function.class() && (is_own || !needs_own) {
            true => Ok(()),
            false => Err(Obstacle::at(bound.clone(), "this works only in a method of its own class")),
        }
    }

    fn check_imports(&self) -> Outcome<()> {
        let folder = |module: &Module| module.path.as_ref().map(|path| path.parent());
        let is_relative = |it: &&Stmt| it.as_import_from_stmt().is_some_and(|import| import.level > 0);
        match Nodes::of(&self.function.node.body).statements.into_iter().find(is_relative) {
            Some(import) if folder(self.module) != folder(self.function.module) => Err(Obstacle::at(
                self.callee.span(&import.range().into()),
                "this import is relative to its own package",
            )),
            _ => Ok(()),
        }
    }

    fn purpose(&self, statement: &'a Stmt, whole: TextRange, is_last: bool) -> Purpose {
        match statement {
            Stmt::Expr(it) if it.value.range() == whole => Purpose::Discarded,
            Stmt::Return(it) if it.value.as_ref().is_some_and(|value| value.range() == whole) => {
                Purpose::Returned { is_last }
            }
            Stmt::Assign(it)
                if let ([target], true) = (&it.targets[..], it.value.range() == whole)
                    && let Some(variables) = unpacked(target) =>
            {
                let outline = &self.module.outline;
                let binders = outline.binders_within(target.range());
                let are_unwatched =
                    binders.iter().all(|it| self.is_unwatched(&Variable::of(self.module, it), statement));
                Purpose::Assigned { variables, manner: Assigning::Either, are_unwatched }
            }
            _ => Purpose::Operand,
        }
    }

    /// Whether nothing could see a value that the variable has only on the way to the one that `statement` gives it.
    fn is_unwatched(&self, variable: &Variable<'a>, statement: &Stmt) -> bool {
        let is_handled = self.around(statement).any(|up| up.is_stmt_try() || up.is_stmt_with());
        variable.scope == self.module.outline.function_at(statement.start())
            && !is_seen_by_functions(variable)
            && (!is_handled || variable.binders().count() == 1 && !self.is_in_loop(statement))
    }

    /// The nodes between `statement` and its function.
    fn around(&self, statement: &Stmt) -> impl Iterator<Item = AnyNodeRef<'a>> {
        self.module.ancestors(statement.range()).into_iter().skip(1).take_while(|up| !up.is_stmt_function_def())
    }

    fn is_in_loop(&self, statement: &Stmt) -> bool {
        self.around(statement).any(|up| up.is_stmt_for() || up.is_stmt_while())
    }

    fn anchor(&self, statement: &'a Stmt, block: &[Stmt], whole: TextRange) -> Outcome<Anchor> {
        let (module, outline, range) = (self.module, &self.module.outline, statement.range());
        let is_simple = !Part::Statement(statement).children().iter().any(|it| it.expression().is_none());
        let has_lines = lines::before(module.text(), range.start().into()).trim().is_empty()
            && (!is_simple || lines::whole(module.text(), &range.into()).is_some());
        require(has_lines, "this statement shares its line")?;
        let kind = outline.scope(outline.scope_at(range.start())).kind;
        require(kind != ScopeKind::Class, "here they would define members of the class")?;
        // All the rounds of a loop have the same variables, and so would the closures that they make.
        let home = &self.function.module.outline;
        let mut variables =
            home.binders_within(self.function.node.range).iter().filter(|it| it.scope == self.function.scope);
        let is_shared = self.is_in_loop(statement)
            && variables.any(|it| is_seen_by_functions(&Variable::of(self.function.module, it)));
        require(!is_shared, "the closures that it makes would share its variables between the rounds of this loop")?;
        let start = match statement {
            // What is lifted out of an assertion runs under `python -O` too, which no program relies on.
            Stmt::Assert(it) if it.test.range().contains_range(whole) => Part::Expression(&it.test),
            _ => Part::Statement(statement),
        };
        let is_alone = block.len() == 1 && !std::ptr::eq(block, module.body());
        Ok(Anchor {
            range: range.into(),
            kind: if is_alone { AnchorKind::FillsBlock } else { AnchorKind::InBlock },
            approach: self.program.approach(module, vec![start], whole),
        })
    }
}

pub(super) fn pass(program: &Program, callee: &Callee, formal: &Formal, value: &GivenValue) -> Result<Passed> {
    let home = program.module(&callee.name.path)?;
    let mut given = None;
    if let Some(span) = &value.span {
        let module = program.module(&span.path)?;
        given = module.parts_within(range_of(span)).into_iter().find_map(Part::expression).map(|it| (module, it));
    }
    let is_class = |(module, it)| program.values(module, it).items.iter().any(|it| matches!(it, Value::Class(_)));
    let text = match formal.slot == Slot::Implied && !given.is_some_and(is_class) {
        true => format!("type({})", value.text),
        false => value.text.clone(),
    };
    let parsed = parse_expression(&format!("({text}\n)")).ok();
    let is_made = || given.is_some_and(|(module, it)| may_make_container(program, module, it));
    let can_stand = |at: &ParameterUse| {
        let around = home.ancestors(range_of(&callee.span(&at.token.range)));
        let is_once = formal.uses.len() == 1 && at.approach.arrival <= Arrival::AtMostOnce;
        !at.takes_only_name
            && (is_once || !is_made())
            && parsed.as_ref().is_some_and(|it| reads_well(it.expr(), around.get(1)))
    };
    let mut scratch = Draft::new(program.snapshot, "");
    let mut substitute = |at: &ParameterUse| {
        let spot = callee.span(&at.token.range);
        let placed = place(
            program,
            &Fragment::expression(&text, Home::Beside(spot.clone())),
            &Spot::Replacing(spot),
            &mut scratch,
        );
        Some((at.token.range.clone(), placed.ok()?))
    };
    let substitutions = formal.uses.iter().map(|at| if can_stand(at) { substitute(at) } else { None }).collect();
    let declared = formal.annotation.as_ref().map(|it| home.parts_within(range_of(&callee.span(it))));
    let declared = declared.into_iter().flatten().find_map(Part::expression);
    // The type of these would be inferred more narrowly than the body expects.
    let needs_annotation = given.zip(declared).is_some_and(|((module, it), declared)| {
        (it.is_none_literal_expr() || it.is_list_expr() || it.is_dict_expr() || it.is_set_expr() || it.is_lambda_expr())
            && annotations::can_copy(program, (home, declared), (module, it.range()))
    });
    Ok(Passed { text, needs_annotation, substitutions, is_steady: false })
}

/// `1 is None` draws a warning, and no person would write `None.name` or call a lambda on the spot.
fn reads_well(value: &Expr, user: Option<&AnyNodeRef>) -> bool {
    match user {
        Some(AnyNodeRef::ExprCompare(test)) if test.ops.iter().any(|it| matches!(it, CmpOp::Is | CmpOp::IsNot)) => {
            !value.is_literal_expr() && !matches!(value, Expr::Tuple(_) | Expr::UnaryOp(_))
        }
        Some(AnyNodeRef::ExprCall(_)) => !value.is_lambda_expr() && !value.is_literal_expr(),
        Some(AnyNodeRef::ExprAttribute(_) | AnyNodeRef::ExprSubscript(_)) => !value.is_none_literal_expr(),
        _ => true,
    }
}

pub(super) fn reference(program: &Program, site: &Span) -> Result<SiteUse> {
    let (module, span) = (program.module(&site.path)?, |range| span_of(&site.path, range));
    let is_patch = |call: &ast::ExprCall| {
        let facts = program.likely_facts(module, &call.func);
        facts.iter().any(|it| matches!(it, Fact::PatchesPath | Fact::PatchesKeywords | Fact::WritesMember))
    };
    let mut calls = module.ancestors(range_of(site)).into_iter().filter_map(AnyNodeRef::expr_call);
    Ok(match Token::at(module, range_of(site)) {
        Token::Name(it) if it.ctx.is_load() => SiteUse::Read { whole: span(it.range), receiver: None, is_type: false },
        Token::Attribute(it) if it.ctx.is_load() => {
            SiteUse::Read { whole: span(it.range), receiver: Some(span(it.value.range())), is_type: false }
        }
        Token::Name(_) | Token::Attribute(_) => SiteUse::Replaces,
        Token::Binder(it) if it.import().is_none() && !site.path.as_str().ends_with(".pyi") => SiteUse::Replaces,
        Token::String(_) | Token::Fragment | Token::Keyword(..) if calls.next().is_some_and(is_patch) => {
            SiteUse::Replaces
        }
        _ => SiteUse::Other,
    })
}
