//! A `type` item and its uses.

use ra_ap_syntax::{
    AstNode, SyntaxKind as K,
    ast::{self, HasGenericArgs, HasGenericParams},
};
use regraft_model::{
    inline::{AliasParameter, AliasUse, TypeAlias},
    transform::{Obstacle, Outcome, require},
};
use regraft_plan::Span;

use super::callee::outer_paths;
use crate::{
    semantic::Oracle,
    syntax::{Excerpt, Source, has_attribute, name_of, range, token_range, tokens},
};

pub(super) fn read(oracle: &Oracle, name: &Excerpt) -> Outcome<TypeAlias> {
    let unfit = || Obstacle::new("it is an associated type, which its trait demands");
    let alias = name.node.parent().and_then(ast::TypeAlias::cast).ok_or_else(unfit)?;
    let value = alias
        .ty()
        .filter(|_| alias.syntax().parent().is_some_and(|it| it.kind() != K::ASSOC_ITEM_LIST))
        .ok_or_else(unfit)?;
    require(!has_attribute(alias.syntax(), "cfg"), "`cfg` chooses its type")?;
    require(
        alias.generic_param_list().is_none_or(|it| it.lifetime_params().next().is_none()),
        "its uses may leave out its lifetime",
    )?;
    let mut own = Vec::new();
    let mut parameters = Vec::new();
    for parameter in alias.generic_param_list().iter().flat_map(ast::GenericParamList::generic_params) {
        let node = parameter.syntax();
        let word = name_of(node).or_else(|| Some(node.first_child()?.to_string())).unwrap_or_default();
        let uses = tokens(value.syntax()).into_iter().filter(|token| token.text() == word).map(|it| token_range(&it));
        let default = match &parameter {
            ast::GenericParam::TypeParam(it) => it.default_type().map(|it| range(it.syntax())),
            _ => None,
        };
        parameters.push(AliasParameter { uses: uses.collect(), default });
        own.push(word);
    }
    let mut outer_names = outer_paths(oracle, &name.with(alias.syntax()));
    outer_names.retain(|path| own.iter().all(|word| name.text[path.range.clone()].split("::").next() != Some(word)));
    Ok(TypeAlias { value: name.span(value.syntax()), parameters, outer_names })
}

pub(super) fn used(source: &Source, site: &Span) -> Outcome<AliasUse> {
    let code = Excerpt::around(source, &site.range()).filter(|it| it.node.kind() == K::NAME_REF);
    let segment = code.as_ref().and_then(|it| ast::PathSegment::cast(it.node.parent()?));
    let segment = segment.ok_or_else(|| Obstacle::new("this is among the tokens of a macro"))?;
    let arguments = segment.generic_arg_list().into_iter().flat_map(|list| list.generic_args());
    Ok(AliasUse {
        whole: source.span(segment.parent_path().syntax()),
        arguments: arguments.map(|it| range(it.syntax())).collect(),
        inferred: segment
            .parent_path()
            .top_path()
            .syntax()
            .parent()
            .filter(|it| it.kind() != K::PATH_TYPE)
            .map(|_| "_"),
    })
}

pub(super) fn fit(source: &Source, text: &str, spot: &Span) -> Outcome<String> {
    let Some(code) = Excerpt::around(source, &spot.range()) else { return Ok(text.into()) };
    let outer = code.node.ancestors().take_while(|it| range(it) == spot.range()).last().unwrap_or(code.node);
    let is_path = text.starts_with(|c: char| c.is_alphabetic() || c == ':')
        && !text.split('<').next().is_some_and(|it| it.contains([' ', '(']));
    let in_type = outer.ancestors().find(|it| it.kind() != K::PATH).is_some_and(|it| it.kind() == K::PATH_TYPE);
    Ok(match (outer.kind(), outer.parent().map(|it| it.kind())) {
        (K::PATH, Some(K::PATH)) if !is_path => format!("<{text}>"),
        (K::PATH, _) if !in_type => {
            require(is_path, "only a path can stand here")?;
            text.replacen('<', "::<", 1)
        }
        (_, Some(K::REF_TYPE | K::PTR_TYPE)) if text.starts_with("dyn ") && text.contains('+') => format!("({text})"),
        _ => text.into(),
    })
}
