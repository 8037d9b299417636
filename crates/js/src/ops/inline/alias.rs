//! A `type` declaration and its uses.

use oxc_ast::{AstKind, ast::TSType};
use oxc_span::GetSpan;
use regraft_model::{
    inline::{AliasParameter, AliasUse, TypeAlias},
    placing::OuterName,
    transform::{Obstacle, Outcome, require},
};
use regraft_plan::{RelPath, Span};

use crate::syntax::{Parsed, parse, tree::range};

pub(super) fn read(parsed: &Parsed, name: &Span) -> Outcome<TypeAlias> {
    let node = parsed.parent(parsed.node_at(name).id());
    let alias = node.kind().as_ts_type_alias_declaration().ok_or_else(|| Obstacle::new("no `type` declares it"))?;
    let inside = || parsed.subtree(node.id()).map(|it| it.kind());
    let is_distributive = inside().any(|it| matches!(it, AstKind::TSConditionalType(_) | AstKind::TSMappedType(_)));
    require(
        alias.type_parameters.is_none() || !is_distributive,
        "a conditional or mapped type treats a type parameter otherwise than the type in its place",
    )?;
    let names = || inside().filter_map(AstKind::as_identifier_reference);
    let parameters = alias.type_parameters.iter().flat_map(|list| &list.params).map(|parameter| AliasParameter {
        uses: names()
            .filter(|it| parsed.symbol_of(it) == parameter.name.symbol_id.get())
            .map(|it| range(it.span))
            .collect(),
        default: parameter.default.as_ref().map(|it| range(it.span())),
    });
    let is_own = |symbol| alias.span.contains_inclusive(parsed.scoping().symbol_span(symbol));
    let outer = names().filter(|name| !parsed.symbol_of(name).is_some_and(is_own));
    Ok(TypeAlias {
        value: parsed.span(alias.type_annotation.span()),
        parameters: parameters.collect(),
        outer_names: outer.map(|name| OuterName::at(parsed.span(name.span), true)).collect(),
    })
}

pub(super) fn used(parsed: &Parsed, site: &Span) -> Outcome<AliasUse> {
    let is_name = |up: &AstKind| matches!(up, AstKind::TSQualifiedName(_) | AstKind::StaticMemberExpression(_));
    let user = parsed.nodes().ancestor_kinds(parsed.node_at(site).id()).find(|up| !is_name(up));
    let (whole, arguments) = match user {
        Some(AstKind::TSTypeReference(it)) => (it.span, &it.type_arguments),
        Some(AstKind::TSInterfaceHeritage(it)) => (it.span, &it.type_arguments),
        Some(AstKind::TSClassImplements(it)) => (it.span, &it.type_arguments),
        _ => return Err(Obstacle::new("no other type can stand here")),
    };
    let arguments = arguments.iter().flat_map(|list| &list.params).map(|it| range(it.span())).collect();
    Ok(AliasUse { whole: parsed.span(whole), arguments, inferred: None })
}

/// `fragment` names a file of TypeScript, as which `text` is parsed.
pub(super) fn fit(parsed: &Parsed, fragment: &RelPath, text: &str, spot: &Span) -> Outcome<String> {
    let own = parse(fragment, &format!("type T = {text}"), |parsed| {
        let alias = parsed.nodes().iter().find_map(|node| node.kind().as_ts_type_alias_declaration());
        alias.map(|alias| Tightness::of(&alias.type_annotation))
    });
    let token = parsed.node_at(spot);
    let around = std::iter::once(token.kind()).chain(parsed.nodes().ancestor_kinds(token.id()));
    let mut needed = Tightness::Loose;
    for node in around {
        needed = match node {
            AstKind::TSInterfaceHeritage(_) | AstKind::TSClassImplements(_) => {
                require(own == Some(Tightness::Name), "only a named type can be extended or implemented")?;
                break;
            }
            _ if range(node.span()) == spot.range() && !matches!(node, AstKind::TSUnionType(_)) => continue,
            AstKind::TSArrayType(_) | AstKind::TSOptionalType(_) => Tightness::Postfix,
            AstKind::TSIndexedAccessType(it) if range(it.object_type.span()) == spot.range() => Tightness::Postfix,
            AstKind::TSTypeOperator(_) => Tightness::Operator,
            AstKind::TSIntersectionType(_) => Tightness::Intersection,
            AstKind::TSUnionType(_) | AstKind::TSConditionalType(_) => Tightness::Union,
            _ => Tightness::Loose,
        };
        break;
    }
    // A union that has a line for each member opens with a bar.
    let text = if needed == Tightness::Union { text.trim_start_matches(['|', ' ']) } else { text };
    Ok(if own.is_some_and(|own| own < needed) { format!("({text})") } else { text.into() })
}

/// How firmly a type holds together, from the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tightness {
    Loose,
    Union,
    Intersection,
    Operator,
    Postfix,
    Name,
}

impl Tightness {
    fn of(written: &TSType) -> Self {
        match written {
            TSType::TSFunctionType(_) | TSType::TSConstructorType(_) | TSType::TSConditionalType(_) => Self::Loose,
            TSType::TSUnionType(_) => Self::Union,
            TSType::TSIntersectionType(_) => Self::Intersection,
            TSType::TSTypeOperatorType(_) | TSType::TSTypeQuery(_) | TSType::TSInferType(_) => Self::Operator,
            TSType::TSTypeReference(_) => Self::Name,
            _ => Self::Postfix,
        }
    }
}
