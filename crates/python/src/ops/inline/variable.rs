//! Which variables can be inlined, and where Python would read their value differently.

use regraft_model::{
    inline::Assignment,
    transform::{Obstacle, Outcome, require},
};
use regraft_plan::{Result, Span};
use ruff_python_ast::{AnyNodeRef, CmpOp, Expr, Operator, helpers::any_over_expr};
use ruff_python_stdlib::identifiers::is_mangled_private;
use ruff_text_size::{Ranged, TextRange};

use crate::{
    knowledge::Fact,
    semantic::{
        census::variables_at,
        entities::{Class, Value, Variable},
        program::Program,
    },
    syntax::{Module, Nodes, Part, ScopeId, Token, last_name, range_of, span_of},
};

pub(super) fn readings(program: &Program, assignment: &Assignment, sites: &[Span]) -> Result<Vec<Outcome<Span>>> {
    let variable = variables_at(program, [&assignment.name])?.remove(0);
    let Some(value) = variable.module.expression_at(range_of(&assignment.value)) else {
        return Ok(vec![Err(Obstacle::new("its value is no expression")); sites.len()]);
    };
    let inlined = Inlined { program, variable, value };
    let reading = |site: &Span| {
        let range = inlined.reading(program.module(&site.path)?, range_of(site));
        Ok(range.map(|range| span_of(&site.path, range)))
    };
    sites.iter().map(reading).collect()
}

pub(super) fn assignment<'a>(program: &Program<'a>, variable: &Variable<'a>, name: &Span) -> Outcome<Assignment> {
    let module = variable.module;
    if let Some(again) = variable.binders().find(|binder| binder.range != range_of(name)) {
        return Err(Obstacle::at(module.span(again.range), "it is bound here as well"));
    }
    let around = module.ancestors(range_of(name));
    let (statement, value) = match around[..] {
        [_, AnyNodeRef::StmtAssign(it), ..] if it.targets.len() == 1 => (it.range, &*it.value),
        [_, AnyNodeRef::StmtAnnAssign(it), ..] if let Some(value) = &it.value => (it.range, &**value),
        _ => return Err(Obstacle::new("it does not get its value from an assignment to it alone")),
    };
    let is_top_level = module.body().iter().any(|it| it.range() == statement);
    require(variable.scope != ScopeId::MODULE || is_top_level, "it is assigned under a condition, or by a function")?;
    require(
        !variable.name.starts_with("__") || !variable.name.ends_with("__"),
        "Python or a tool looks it up by its name",
    )?;
    let scope = module.outline.scope(variable.scope).range;
    let reads_all = |expression: &&'a Expr| {
        let lookup = program.lookup_at(module, expression).filter(|it| it.is_of_variables());
        scope.contains_range(expression.range()) && lookup.is_some_and(|it| it.can_reach(&variable.name))
    };
    if let Some(lookup) = Nodes::of(module.body()).expressions.into_iter().find(reads_all) {
        return Err(Obstacle::at(module.span(lookup.range()), "this may look it up by its name"));
    }
    let span = |range| span_of(&name.path, range);
    Ok(Assignment { name: name.clone(), statement: span(statement), value: span(value.range()), spelling: None })
}

struct Inlined<'p, 'a> {
    program: &'p Program<'a>,
    variable: Variable<'a>,
    value: &'a Expr,
}

impl<'a> Inlined<'_, 'a> {
    /// The expression that the value replaces at the word `site`.
    fn reading(&self, module: &'a Module, site: TextRange) -> Outcome<TextRange> {
        let range = match Token::at(module, site) {
            Token::Name(name) if name.ctx.is_load() => name.range,
            Token::Attribute(it) if it.ctx.is_load() && self.program.module_value(module, &it.value).is_some() => {
                it.range
            }
            _ => return Err(Obstacle::new("this does not simply read the variable")),
        };
        let around = module.ancestors(range);
        require(
            !around.iter().any(|up| up.is_pattern()),
            "a pattern takes a name, and would read the value as a pattern",
        )?;
        let is_printed = |up: &AnyNodeRef| up.interpolated_element().is_some_and(|it| it.debug_text.is_some());
        require(!around.iter().any(is_printed), "this f-string prints the name")?;
        let is_singleton =
            matches!(self.value, Expr::NoneLiteral(_) | Expr::BooleanLiteral(_) | Expr::EllipsisLiteral(_));
        let is_named = matches!(self.value, Expr::Name(_) | Expr::Attribute(_));
        if let Some(AnyNodeRef::ExprCompare(test)) = around.get(1) {
            let asks_identity = test.ops.iter().any(|it| matches!(it, CmpOp::Is | CmpOp::IsNot));
            let is_with_none = test.comparators.iter().all(Expr::is_none_literal_expr) && !self.value.is_literal_expr();
            require(!asks_identity || is_singleton || is_named || is_with_none, "this asks for that very object")?;
        }
        self.check_scope(module, range)?;
        self.check_object(module, range)?;
        Ok(range)
    }

    /// `super()`, `await`, `yield`, `:=` and private names belong to the function or the class that they stand in.
    fn check_scope(&self, module: &'a Module, at: TextRange) -> Outcome<()> {
        let home = self.variable.module;
        let is_same_scope = module == home && home.outline.scope_at(at.start()) == self.variable.scope;
        let is_bound_to_scope = |part: &Expr| match part {
            Expr::Call(call) => call.arguments.is_empty() && last_name(&call.func) == Some("super"),
            other => matches!(other, Expr::Await(_) | Expr::Yield(_) | Expr::YieldFrom(_) | Expr::Named(_)),
        };
        require(
            is_same_scope || !any_over_expr(self.value, is_bound_to_scope),
            "the value would mean something else in this inner scope",
        )?;
        let is_private = |part: &Expr| last_name(part).is_some_and(is_mangled_private);
        let is_same_class = Class::around(module, at) == Class::around(home, self.value.range());
        require(
            is_same_class || !any_over_expr(self.value, is_private),
            "a private name of the value would be mangled differently here",
        )
    }

    /// The variable also keeps its object alive, and makes it the same one at each use.
    fn check_object(&self, module: &'a Module, at: TextRange) -> Outcome<()> {
        let (program, home) = (self.program, self.variable.module);
        let is_resource = |value: &Value<'a>| matches!(value, Value::Instance(class) if ["__del__", "__exit__"].iter().any(|it| program.class_member(*class, it).is_some()));
        let is_receiver = module.ancestors(at).get(1).is_some_and(|up| up.is_expr_attribute());
        let is_released =
            is_receiver && self.value.is_call_expr() && program.values(home, self.value).items.iter().any(is_resource);
        require(!is_released, "the object would be released as soon as this has been read")?;
        if !may_make_container(program, home, self.value) {
            return Ok(());
        }
        let scope = home.outline.scope(self.variable.scope).range;
        let uses: Vec<_> = home
            .occurrences(&self.variable.name, scope)
            .filter(|at| matches!(Token::at(home, *at), Token::Name(_)))
            .collect();
        let is_repeated = |up: &AnyNodeRef| {
            let repeats = matches!(up, AnyNodeRef::StmtFor(_) | AnyNodeRef::StmtWhile(_));
            repeats && !up.range().contains_range(self.value.range())
        };
        let is_only = uses.len() == 1
            && module == home
            && home.outline.scope_at(at.start()) == self.variable.scope
            && !module.ancestors(at).iter().any(is_repeated);
        let is_changed = self.may_change(module, at) || uses.iter().any(|at| self.may_change(home, *at));
        require(is_only || !is_changed, "the value may be a new list or the like, which a use may change")
    }

    /// Whether the use at `at` may change the object, or hand it to something that may.
    fn may_change(&self, module: &'a Module, at: TextRange) -> bool {
        match module.ancestors(at)[..] {
            [_, AnyNodeRef::ExprSubscript(item), ..] => !item.ctx.is_load(),
            [_, AnyNodeRef::Arguments(_), AnyNodeRef::ExprCall(call), ..] => {
                !self.program.facts(module, &call.func).iter().any(|it| matches!(it, Fact::Computes | Fact::OnlyLooks))
            }
            [_, up, ..] => !matches!(
                up,
                AnyNodeRef::ExprBinOp(_)
                    | AnyNodeRef::ExprUnaryOp(_)
                    | AnyNodeRef::ExprCompare(_)
                    | AnyNodeRef::ExprSlice(_)
                    | AnyNodeRef::InterpolatedElement(_)
                    | AnyNodeRef::StmtReturn(_)
                    | AnyNodeRef::StmtIf(_)
                    | AnyNodeRef::StmtAugAssign(_)
            ),
            _ => true,
        }
    }
}

/// Whether an operator on values of unknown type could give a list, a set or a dictionary.
pub(super) fn may_make_container<'a>(program: &Program<'a>, module: &'a Module, value: &'a Expr) -> bool {
    let is_plain = |side: &'a Expr| program.is_immutable(module, side);
    match value {
        Expr::BinOp(product) if product.op == Operator::Mult => !is_plain(&product.left) || !is_plain(&product.right),
        Expr::BinOp(operation) => !is_plain(&operation.left) && !is_plain(&operation.right),
        Expr::If(_) | Expr::BoolOp(_) | Expr::Tuple(_) => Part::Expression(value)
            .children()
            .into_iter()
            .filter_map(Part::expression)
            .any(|it| may_make_container(program, module, it)),
        _ => false,
    }
}
