//! A `type` statement and its uses. An alias that a plain assignment makes is inlined as a variable.

use regraft_model::{
    inline::{AliasParameter, AliasUse, TypeAlias},
    transform::{Obstacle, Outcome, require},
};
use regraft_plan::Span;
use ruff_python_ast::{AnyNodeRef, Expr, TypeParam};
use ruff_python_parser::parse_expression;
use ruff_text_size::Ranged;

use super::callee::outer_name;
use crate::{
    semantic::program::Program,
    syntax::{Module, Nodes, Token, range_of, span_of},
};

pub(super) fn read<'a>(program: &Program<'a>, module: &'a Module, name: &Span) -> Outcome<TypeAlias> {
    let statement =
        module.body().iter().find(|it| it.as_type_alias_stmt().is_some_and(|it| it.name.range() == range_of(name)));
    let (statement, alias) = statement
        .and_then(|it| Some((it, it.as_type_alias_stmt()?)))
        .ok_or_else(|| Obstacle::new("it is not made by a `type` statement at the top of its file"))?;
    let names = Nodes::of(std::slice::from_ref(statement)).expressions.into_iter().filter_map(Expr::as_name_expr);
    let names: Vec<_> = names.filter(|it| it.ctx.is_load()).collect();
    let declared: Vec<&TypeParam> = alias.type_params.iter().flat_map(|list| list.iter()).collect();
    require(declared.iter().all(|it| it.is_type_var()), "it takes any number of type arguments")?;
    let parameter = |parameter: &&TypeParam| AliasParameter {
        uses: names.iter().filter(|it| it.id == parameter.name().id).map(|it| it.range.into()).collect(),
        default: parameter.default().map(|it| it.range().into()),
    };
    let outer = names.iter().filter(|name| declared.iter().all(|it| it.name().id != name.id));
    Ok(TypeAlias {
        value: span_of(&name.path, alias.value.range()),
        parameters: declared.iter().map(parameter).collect(),
        outer_names: outer.map(|it| outer_name(program, module, &name.path, it)).collect(),
    })
}

pub(super) fn used(module: &Module, site: &Span) -> Outcome<AliasUse> {
    let own = match Token::at(module, range_of(site)) {
        Token::Name(name) => name.range,
        Token::Attribute(member) => member.range,
        _ => return Err(Obstacle::new("this names the alias in a string")),
    };
    let around = module.ancestors(own);
    require(
        module.is_in_annotation(own) || around.iter().any(|up| up.is_stmt_type_alias()),
        "this reads the alias as a value, which is not the type itself",
    )?;
    let (whole, arguments) = match around.get(1) {
        Some(AnyNodeRef::ExprSubscript(generic)) if generic.value.range() == own => match &*generic.slice {
            Expr::Tuple(several) => (generic.range, several.iter().map(|it| it.range().into()).collect()),
            only => (generic.range, vec![only.range().into()]),
        },
        _ => (own, Vec::new()),
    };
    Ok(AliasUse { whole: span_of(&site.path, whole), arguments, inferred: None })
}

/// A union is the only operator among types, so only a type that spans lines needs parentheses.
pub(super) fn fit(text: &str) -> String {
    if parse_expression(text).is_ok() { text.into() } else { format!("({text})") }
}
