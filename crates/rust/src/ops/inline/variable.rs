//! What Rust adds to the rules for inlining a variable or a constant.
//!
//! A variable does more here than name a value. It decides the value's type, which may rest on an annotation or on
//! another use. It decides when the value is dropped, and its statement decides when the value's temporaries are.

use ra_ap_syntax::{
    AstNode, SyntaxKind as K, SyntaxNode, T,
    ast::{self, HasAttrs},
};
use regraft_model::{
    inline::Assignment,
    lists,
    placing::{Fragment, Home, Placing, Spot},
    transform::{Obstacle, Outcome, require},
};
use regraft_plan::{Draft, Result, Span};

use crate::{
    knowledge::{MacroBehaviour, NUMBERS, OWN_PLACE_MACROS},
    semantic::{Oracle, RustEvaluator, Type},
    syntax::{
        Excerpt, exit_in, has_attribute, is_deferred, is_loop, named_argument, running_in, scoped_names, suspension_in,
    },
};

pub(super) fn readings(oracle: &Oracle, assignment: &Assignment, sites: &[Span]) -> Result<Vec<Outcome<Span>>> {
    let source = oracle.analysis.source(&assignment.value.path)?;
    let Some(value) = Excerpt::in_place(&source, &assignment.value.range()) else {
        return Ok(vec![Err(Obstacle::new("its value cannot be read")); sites.len()]);
    };
    let inliner = Inliner { evaluator: RustEvaluator::new(oracle), assignment, value };
    let readings: Vec<Outcome<Span>> = oracle.vouch(sites.iter().map(|site| inliner.reading(site)).collect())?;
    match readings.iter().cloned().collect::<Outcome<Vec<Span>>>() {
        Ok(all) => inliner.with_same_types(all),
        Err(_) => Ok(readings),
    }
}

pub(super) fn assignment(oracle: &Oracle, name: &Excerpt) -> Outcome<Assignment> {
    let owner = name.node.parent().ok_or_else(|| Obstacle::new("it has no definition"))?;
    let statement = match ast::IdentPat::cast(owner.clone()) {
        Some(pattern) => {
            require(pattern.mut_token().is_none(), "it is declared `mut`, so its value may change")?;
            let statement = owner.parent().and_then(ast::LetStmt::cast).filter(|_| pattern.is_simple_ident());
            let statement =
                statement.filter(|it| it.let_else().is_none()).ok_or_else(|| Obstacle::new("a pattern binds it"))?;
            require(
                statement.attrs().all(|it| it.to_string().starts_with("#[allow")),
                "its statement has an attribute",
            )?;
            statement.syntax().clone()
        }
        None => {
            require(owner.kind() == K::CONST, "a `static` is one place in memory, which its value is not")?;
            require(!has_attribute(&owner, "cfg"), "`cfg` chooses its value")?;
            owner
        }
    };
    let value =
        statement.children().find_map(ast::Expr::cast).ok_or_else(|| Obstacle::new("it gets its value later"))?;
    let (word, span) = (name.word(&name.node), name.span(value.syntax()));
    let text = &name.text[span.range()];
    let tells_place = OWN_PLACE_MACROS.iter().chain(&["line!", "column!"]).any(|it| text.contains(it));
    require(!tells_place, "its value tells where it is written")?;
    let annotation = statement.children().find_map(ast::Type::cast).map(|it| it.to_string());
    let number = match annotation {
        Some(written) if lists(NUMBERS, &written) => Some(written),
        // Without a suffix these two are what a literal is anyway.
        _ => oracle.type_of(&span).map(|it| it.text).filter(|it| lists(NUMBERS, it) && !lists("i32 f64", it)),
    };
    let spelling = number.and_then(|number| suffixed(&name.with(value.syntax()), &number));
    Ok(Assignment { name: word, statement: name.span(&statement), value: span, spelling })
}

/// The text of `value` with the type `number` on its literal, if nothing else in it gives it a type.
pub(super) fn suffixed(value: &Excerpt, number: &str) -> Option<String> {
    let (literal, span) = (deciding_literal(&ast::Expr::cast(value.node.clone())?)?, value.span(&value.node));
    let (head, tail) = value.text[span.range()].split_at(value.span(literal.syntax()).end - span.start);
    Some(format!("{head}{}_{number}{tail}", if head.ends_with('.') { "0" } else { "" }))
}

/// The literal that gives a number its type, where nothing else in the expression does.
pub(super) fn deciding_literal(value: &ast::Expr) -> Option<ast::Literal> {
    match value {
        ast::Expr::Literal(literal) => {
            let is_open = match literal.kind() {
                ast::LiteralKind::IntNumber(it) => it.suffix().is_none(),
                ast::LiteralKind::FloatNumber(it) => it.suffix().is_none(),
                _ => false,
            };
            is_open.then(|| literal.clone())
        }
        ast::Expr::ParenExpr(it) => deciding_literal(&it.expr()?),
        ast::Expr::PrefixExpr(it) => deciding_literal(&it.expr()?),
        ast::Expr::BinExpr(it) if matches!(it.op_token()?.kind(), T![<<] | T![>>]) => deciding_literal(&it.lhs()?),
        ast::Expr::BinExpr(it) => deciding_literal(&it.rhs()?).and(deciding_literal(&it.lhs()?)),
        _ => None,
    }
}

struct Inliner<'a> {
    evaluator: RustEvaluator<'a>,
    assignment: &'a Assignment,
    value: Excerpt,
}

impl Inliner<'_> {
    fn reading(&self, site: &Span) -> Outcome<Span> {
        let code = self.evaluator.oracle.source(&site.path).and_then(|it| Excerpt::around(&it, &site.range()));
        let code = code.ok_or_else(|| Obstacle::new("this is not code"))?;
        let is_capture = code.node.kind() == K::LITERAL;
        let mut around =
            code.node.ancestors().skip_while(|it| matches!(it.kind(), K::NAME_REF | K::PATH_SEGMENT | K::PATH));
        let place = around.next().filter(|it| is_capture || it.kind() == K::PATH_EXPR);
        let place =
            code.with(&place.ok_or_else(|| {
                Obstacle::new("this is a pattern, a type or a macro's token, where no value can stand")
            })?);
        self.check_macros(&place, is_capture)?;
        if self.value.node.parent().is_some_and(|it| it.kind() == K::LET_STMT) {
            self.check_way(&place)?;
            self.check_drops(&place)?;
        }
        Ok(if is_capture { site.clone() } else { place.span(&place.node) })
    }

    fn check_macros(&self, place: &Excerpt, is_capture: bool) -> Outcome<()> {
        for argument in place.node.ancestors() {
            let Some((_, name)) = place.macro_taking(&argument) else { continue };
            let unknown =
                || Obstacle::new(format!("what `{}!` does with its arguments is unknown", &place.text[name.range()]));
            let row = self.evaluator.macro_row(&name).ok_or_else(unknown)?;
            let is_pattern = row.behaviour == MacroBehaviour::Matches && argument.prev_sibling().is_some();
            require(row.behaviour != MacroBehaviour::Constant && !is_pattern, "the macro does not evaluate this")?;
            require(!is_capture || argument != place.node || row.format.is_some(), "this is no format string")?;
        }
        Ok(())
    }

    /// The closures and loops between the statement and the use.
    fn check_way(&self, place: &Excerpt) -> Outcome<()> {
        let value = &self.value.node;
        let jumps = exit_in(value).or_else(|| suspension_in(value)).is_some();
        let reads_variable = || {
            value.to_string().contains("self")
                || scoped_names(&self.value).iter().any(|it| self.evaluator.variable(it).is_some())
        };
        for outer in place.node.ancestors().take_while(|it| !place.span(it).contains(&self.assignment.statement)) {
            require(
                !jumps || !is_deferred(&outer) && !is_loop(&outer),
                "the value's way out would lead elsewhere from here",
            )?;
            let takes_all = is_deferred(&outer) && outer.children_with_tokens().any(|it| it.kind() == T![move]);
            require(!takes_all || !reads_variable(), "this closure would take the variables that the value reads")?;
        }
        Ok(())
    }

    /// A temporary lives to the end of its statement, and a variable to the end of its block.
    fn check_drops(&self, place: &Excerpt) -> Outcome<()> {
        let (types, oracle) = (&self.evaluator.types, self.evaluator.oracle);
        let type_of = |node: &SyntaxNode| oracle.type_of(&self.value.span(node));
        let is_quiet = |node: &SyntaxNode| type_of(node).is_some_and(|it| types.drops_quietly(&it));
        let statement = place.node.ancestors().find(|it| it.parent().is_some_and(|it| it.kind() == K::STMT_LIST));
        let mut temporaries = running_in(&self.value.node)
            .skip(1)
            .filter(|it| is_temporary(it) && is_borrowed(oracle, &self.value.with(it)));
        if let Some(temporary) = temporaries.find(|it| !is_quiet(it)) {
            let is_whole_value = place.node.parent().is_some_and(|it| it.kind() == K::LET_STMT);
            if !is_whole_value || self.value.node.kind() == K::REF_EXPR {
                return Err(Obstacle::at(
                    self.value.span(&temporary),
                    "this would be dropped at another time, and may hold a lock or a borrow until then",
                ));
            }
        }
        let own_type = oracle.type_of(&self.assignment.name);
        let ends_quietly = own_type.as_ref().is_some_and(|it| types.drops_quietly(it));
        if own_type.is_some_and(|it| types.is_copy(&it)) {
            return Ok(());
        }
        let own = self.value.node.parent();
        let is_next = statement.as_ref().is_some_and(|it| it.prev_sibling() == own);
        let is_last = statement.as_ref().is_some_and(|it| it.kind() == K::EXPR_STMT && it.next_sibling().is_none());
        if !is_borrowed(oracle, place) {
            let is_always = statement.as_ref().is_some_and(|it| it.parent() == own.and_then(|it| it.parent()));
            return require(
                is_always && is_next || ends_quietly || is_temporary(&self.value.node),
                "the value would be dropped at another time",
            );
        }
        require(
            is_next && is_last || ends_quietly,
            "the value would be dropped after this use, and not at the end of its block",
        )?;
        let kept = statement
            .and_then(ast::LetStmt::cast)
            .and_then(|it| it.initializer())
            .filter(|_| is_temporary(&self.value.node));
        let borrows = |it: Type| it.text.contains(['&', '\'']);
        require(
            !kept.and_then(|it| oracle.type_of(&place.span(it.syntax()))).is_some_and(borrows),
            "a borrow of the value would outlive it",
        )
    }

    /// Writes the value at each reading, and has the engine say that it has the type there that the variable had.
    fn with_same_types(&self, readings: Vec<Span>) -> Result<Vec<Outcome<Span>>> {
        let Oracle { rust, analysis, .. } = self.evaluator.oracle;
        let Assignment { name, value, spelling, statement } = self.assignment;
        let text = spelling.clone().unwrap_or(analysis.word(value)?);
        let (fragment, mut draft) =
            (Fragment::expression(text, Home::Code(value.clone())), Draft::new(&analysis.snapshot, ""));
        let mut placed = Vec::new();
        for reading in &readings {
            placed.push(rust.place(&fragment, &Spot::Replacing(reading.clone()), &mut draft)?);
            draft.replace(reading, placed.last().cloned().unwrap_or_default());
        }
        let plan = draft.finish()?;
        let after = rust.analysis(&analysis.snapshot.with(&plan))?;
        let mut written = Vec::new();
        for (reading, placed) in readings.iter().zip(&placed) {
            let (path, start) = plan.forward(&reading.path, reading.start - 1).unwrap_or((reading.path.clone(), 0));
            let source = after.source(&path)?;
            let end = start + 1 + source.text.with_newlines(placed).len();
            written.push(
                written_value(&Excerpt::around(&source, &(start + 1..end)), &analysis.word(name)?)
                    .unwrap_or(Span::new(&path, start + 1..end)),
            );
        }
        let is_local = self.value.node.parent().is_some_and(|it| it.kind() == K::LET_STMT);
        let olds = if is_local { vec![name.clone(); readings.len()] } else { readings.clone() };
        let is_annotated =
            self.value.node.parent().is_some_and(|it| it.children().any(|it| ast::Type::can_cast(it.kind())));
        let (old, new) = (rust.types(analysis, &olds)?, rust.types(&after, &written)?);
        let judge = |(reading, types): (Span, (Option<Type>, Option<Type>))| match types {
            (Some(old), Some(new)) if erased(&old.text) == erased(&new.text) => Ok(reading),
            (Some(old), Some(new)) => {
                Err(Obstacle::new(format!("the value would be `{}` here, and not `{}`", new.text, old.text)))
            }
            // The engine gives no type for `a?`, which has the one that `a` decides.
            (_, None) if !is_annotated && self.value.node.kind() == K::TRY_EXPR => Ok(reading),
            (None, None) if !is_annotated => Ok(reading),
            _ => Err(Obstacle::at(statement.clone(), "the value's type may rest on this statement, or on another use")),
        };
        Ok(readings.into_iter().zip(old.into_iter().zip(new)).map(judge).collect())
    }
}

/// Where the value is, if it is not the text that replaced the reading: after a field's name, or among the arguments
/// of a format string.
fn written_value(code: &Option<Excerpt>, name: &str) -> Option<Span> {
    let code = code.as_ref()?;
    if code.node.kind() == K::RECORD_EXPR_FIELD {
        return code.node.last_child().map(|value| code.span(&value));
    }
    let string = Some(&code.node).filter(|it| it.kind() == K::LITERAL && code.macro_taking(it).is_some())?;
    let mut later = std::iter::successors(string.next_sibling(), SyntaxNode::next_sibling).filter_map(ast::Expr::cast);
    let value = later.find_map(|it| match named_argument(&it) {
        Some((key, value)) => (key.to_string() == name).then_some(value),
        None => Some(it).filter(|it| it.syntax().next_sibling().is_none()),
    });
    value.map(|it| code.span(it.syntax()))
}

/// A type without its lifetimes, which the compiler checks and which change no behaviour.
pub(super) fn erased(text: &str) -> String {
    let mut parts = text.split('\'');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |erased, part| {
        let rest = part.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        if erased.ends_with('&') { erased + rest.trim_start() } else { erased + "'_" + rest }
    })
}

/// Whether the expression gives a value that no variable holds.
pub(super) fn is_temporary(node: &SyntaxNode) -> bool {
    use K::{AWAIT_EXPR, CALL_EXPR, MACRO_EXPR, METHOD_CALL_EXPR, RECORD_EXPR, TRY_EXPR};
    matches!(node.kind(), CALL_EXPR | METHOD_CALL_EXPR | MACRO_EXPR | RECORD_EXPR | TRY_EXPR | AWAIT_EXPR)
}

/// Whether the expression is only looked at where it stands, and not moved on.
pub(super) fn is_borrowed(oracle: &Oracle, place: &Excerpt) -> bool {
    let Some(parent) = place.node.ancestors().skip(1).find(|it| it.kind() != K::PAREN_EXPR) else { return true };
    match parent.kind() {
        K::ARG_LIST => place.macro_taking(&place.node).is_some(),
        K::METHOD_CALL_EXPR => {
            let of = oracle.type_of(&place.span(&place.node));
            of.is_none_or(|it| it.coerced.is_some_and(|it| it.starts_with('&')))
        }
        K::LET_STMT => !parent.children().any(|it| it.kind() == K::IDENT_PAT),
        K::STMT_LIST
        | K::RETURN_EXPR
        | K::TRY_EXPR
        | K::AWAIT_EXPR
        | K::FOR_EXPR
        | K::RECORD_EXPR_FIELD
        | K::TUPLE_EXPR
        | K::ARRAY_EXPR
        | K::MATCH_ARM => false,
        _ => true,
    }
}
