//! Everything that a file binds, with the qualified names that users give as targets.

use oxc_ast::{
    AstKind,
    ast::{AssignmentExpression, Expression, MethodDefinitionKind, TSEnumMemberName},
};
use oxc_semantic::{AstNode, NodeId};
use oxc_span::{GetSpan, Span};
use regraft_model::{Definition, Kind};

use super::{
    Parsed,
    component::offers::offers,
    tree::{bare, dotted, is_pattern, key_of, member_of},
};

/// A definition nested deeper goes by its innermost names, or the names of all would grow with the square of the depth.
const MOST_NAMES: usize = 32;

pub(crate) fn definitions(parsed: &Parsed) -> Vec<Definition> {
    let is_nameless = |node: &AstNode| {
        let property = node.kind().as_object_property();
        property.is_some_and(|property| property.shorthand || !is_named_object(parsed, parsed.parent(node.id()).id()))
    };
    let nodes = parsed.nodes().iter().filter(|node| !is_nameless(node));
    let mut found: Vec<Definition> = nodes.filter_map(|node| definition(parsed, node)).collect();
    // A template's code has names that stand for no text.
    found.retain(|definition| !definition.span.range().is_empty());
    let is_new = |offered: &Definition| !found.iter().any(|it| it.span == offered.span && it.kind.is_member());
    let mut found = [offered(parsed).filter(is_new).collect(), found].concat();
    found.sort_by_key(|definition| definition.span.start);
    found
}

/// The props and events that a component declares in its framework's own way.
fn offered(parsed: &Parsed) -> impl Iterator<Item = Definition> {
    offers(parsed).into_iter().filter(|offer| offer.is_declaration).map(|offer| Definition {
        names: vec![offer.facet.name().into(), parsed.source(offer.span).into()],
        kind: Kind::Field,
        span: parsed.span(offer.span),
        extent: parsed.span(parsed.kind(offer.node).span()),
    })
}

/// The strings that are types, alone or as members of a union, and those of an array that is `as const`.
pub(crate) fn literals(parsed: &Parsed) -> Vec<Definition> {
    let is_const =
        |kind: AstKind| kind.as_ts_as_expression().is_some_and(|it| it.type_annotation.is_const_type_reference());
    let literal = |node: &AstNode| {
        let (string, parent) = (node.kind().as_string_literal()?, parsed.parent(node.id()));
        let is_type = match parent.kind() {
            AstKind::TSLiteralType(_) => true,
            AstKind::ArrayExpression(_) => is_const(parsed.parent(parent.id()).kind()),
            _ => false,
        };
        let names = qualifier(parsed, node.id()).into_iter().chain([parsed.source(string.span.shrink(1)).into()]);
        let (span, extent) = (parsed.span(string.span.shrink(1)), parsed.span(string.span));
        (is_type && !string.value.is_empty()).then(|| Definition {
            names: names.collect(),
            kind: Kind::Variant,
            span,
            extent,
        })
    };
    parsed.nodes().iter().filter_map(literal).collect()
}

/// The definition whose name is at `span`. Here a key counts even in an object that has no name.
pub(crate) fn definition_at(parsed: &Parsed, span: &regraft_plan::Span) -> Option<Definition> {
    let nodes = parsed.nodes().iter().filter(|node| parsed.span(node.kind().span()).contains(span));
    let found = nodes.filter_map(|node| definition(parsed, node)).filter(|found| span.contains(&found.span));
    let found = found.last();
    offered(parsed)
        .find(|offered| offered.span == *span)
        .filter(|_| found.as_ref().is_none_or(|it| !it.kind.is_member()))
        .or(found)
}

fn definition(parsed: &Parsed, node: &AstNode) -> Option<Definition> {
    let id = node.id();
    let (name, span, kind, item) = match node.kind() {
        AstKind::BindingIdentifier(binding) => {
            let (kind, item) = binding_kind(parsed, id)?;
            (binding.name.as_str(), binding.span, kind, item)
        }
        AstKind::ExportSpecifier(export) if export.local.span() != export.exported.span() => {
            (export.exported.identifier_name()?.as_str(), export.exported.span(), Kind::Alias, id)
        }
        AstKind::ExportAllDeclaration(export) => {
            let name = export.exported.as_ref()?;
            (name.identifier_name()?.as_str(), name.span(), Kind::Alias, id)
        }
        AstKind::StaticMemberExpression(_) => return assigned_member(parsed, node),
        kind => {
            let (name, span) = member_name(kind)?;
            (name, span, member_kind(kind)?, id)
        }
    };
    let mut names = qualifier(parsed, item);
    if kind == Kind::Field && matches!(parsed.kind(item), AstKind::FormalParameter(_)) {
        names.pop();
    }
    let kind = if parsed.becomes_exports(parsed.parent(id).id()) && kind.is_member() { top_level(kind) } else { kind };
    names.push(name.into());
    Some(Definition { names, kind, span: parsed.span(span), extent: parsed.span(parsed.item_span(item)) })
}

/// The name of a member of a class, an interface, an enum or an object.
pub(crate) fn member_name<'a>(kind: AstKind<'a>) -> Option<(&'a str, Span)> {
    match kind {
        AstKind::MethodDefinition(member) => key_of(&member.key),
        AstKind::PropertyDefinition(member) => key_of(&member.key),
        AstKind::AccessorProperty(member) => key_of(&member.key),
        AstKind::TSPropertySignature(member) => key_of(&member.key),
        AstKind::TSMethodSignature(member) => key_of(&member.key),
        AstKind::ObjectProperty(member) => key_of(&member.key),
        AstKind::TSEnumMember(member) => match &member.id {
            TSEnumMemberName::Identifier(name) => Some((name.name.as_str(), name.span)),
            TSEnumMemberName::String(name) => Some((name.value.as_str(), name.span.shrink(1))),
            _ => None,
        },
        _ => None,
    }
}

fn member_kind(kind: AstKind) -> Option<Kind> {
    match kind {
        AstKind::MethodDefinition(method) => match method.kind {
            MethodDefinitionKind::Constructor => None,
            MethodDefinitionKind::Method => Some(Kind::Method),
            MethodDefinitionKind::Get | MethodDefinitionKind::Set => Some(Kind::Field),
        },
        AstKind::TSMethodSignature(_) => Some(Kind::Method),
        AstKind::ObjectProperty(property) if bare(&property.value).is_function() => Some(Kind::Method),
        AstKind::TSEnumMember(_) => Some(Kind::Variant),
        _ => Some(Kind::Field),
    }
}

/// The kind of a member of `module.exports`.
fn top_level(kind: Kind) -> Kind {
    match kind {
        Kind::Method => Kind::Function,
        Kind::Field => Kind::Variable,
        other => other,
    }
}

/// What a binding identifier declares, and the node of the whole item.
fn binding_kind(parsed: &Parsed, binding: NodeId) -> Option<(Kind, NodeId)> {
    let item = parsed.nodes().ancestors(binding).find(|up| !is_pattern(up.kind()))?;
    let kind = match item.kind() {
        AstKind::Function(_) | AstKind::Class(_) if is_named_by_holder(parsed, item.id()) => return None,
        AstKind::Function(_) => Kind::Function,
        AstKind::Class(_) => Kind::Class,
        AstKind::TSInterfaceDeclaration(_) => Kind::Interface,
        AstKind::TSEnumDeclaration(_) => Kind::Enum,
        AstKind::TSTypeAliasDeclaration(_) => Kind::TypeAlias,
        AstKind::TSNamespaceDeclaration(_) => Kind::Module,
        AstKind::TSTypeParameter(_) | AstKind::TSMappedType(_) => Kind::TypeParameter,
        AstKind::FormalParameter(parameter) if parameter.has_modifier() => Kind::Field,
        AstKind::FormalParameter(_) | AstKind::FormalParameterRest(_) => Kind::Parameter,
        AstKind::ImportSpecifier(import) if import.imported.span() == import.local.span => Kind::Import,
        AstKind::VariableDeclarator(_) if parsed.in_function(item.id()) => Kind::Local,
        AstKind::VariableDeclarator(variable) => match variable.init.as_ref().map(bare) {
            Some(value)
                if parsed
                    .route(value)
                    .is_some_and(|route| route.specifier.is_some_and(|from| from.starts_with('.')))
                    && !is_exported(parsed, item.id()) =>
            {
                let renamed = matches!(parsed.parent(binding).kind(), AstKind::BindingProperty(key) if !key.shorthand);
                if renamed || variable.id.is_binding_identifier() { Kind::Alias } else { Kind::Import }
            }
            Some(value) if value.is_function() => Kind::Function,
            Some(Expression::ClassExpression(_)) => Kind::Class,
            _ => Kind::Variable,
        },
        AstKind::CatchParameter(_) => Kind::Local,
        _ => Kind::Alias,
    };
    Some((kind, item.id()))
}

/// Whether the variable at `declarator` is declared with `export`.
pub(crate) fn is_exported(parsed: &Parsed, declarator: NodeId) -> bool {
    matches!(parsed.nodes().ancestor_kinds(declarator).nth(1), Some(AstKind::ExportDeclaration(_)))
}

/// Whether a function or class expression only repeats the name of the variable or member that holds it.
pub(crate) fn is_named_by_holder(parsed: &Parsed, item: NodeId) -> bool {
    let own = own_name(parsed.kind(item));
    own.is_some() && holder_names(parsed.user(item).kind()).last().copied() == own
}

fn own_name<'a>(kind: AstKind<'a>) -> Option<&'a str> {
    let id = match kind {
        AstKind::Function(function) => function.id.as_ref()?,
        AstKind::Class(class) => class.id.as_ref()?,
        AstKind::TSInterfaceDeclaration(item) => &item.id,
        AstKind::TSTypeAliasDeclaration(item) => &item.id,
        AstKind::TSEnumDeclaration(item) => &item.id,
        AstKind::TSNamespaceDeclaration(item) => &item.id,
        _ => return None,
    };
    Some(id.name.as_str())
}

/// The names that a variable, a member or an assignment gives to what it holds.
fn holder_names<'a>(kind: AstKind<'a>) -> Vec<&'a str> {
    match kind {
        AstKind::VariableDeclarator(variable) => {
            variable.id.get_binding_identifier().map(|id| id.name.as_str()).into_iter().collect()
        }
        AstKind::FormalParameter(parameter) => {
            parameter.pattern.get_binding_identifier().map(|id| id.name.as_str()).into_iter().collect()
        }
        AstKind::AssignmentExpression(assignment) => target_names(assignment),
        _ => member_name(kind).map(|(name, _)| name).into_iter().collect(),
    }
}

/// `Cart.prototype.total` is `Cart.total`, and `exports.total` is `total`.
fn target_names<'a>(assignment: &AssignmentExpression<'a>) -> Vec<&'a str> {
    let Some(member) = assignment.left.as_member_expression() else { return Vec::new() };
    let mut names = dotted(member.object());
    names.extend(member.static_property_name());
    names.retain(|name| !matches!(*name, "" | "this" | "prototype"));
    let skip = match names[..] {
        ["module", "exports", ..] => 2,
        ["exports", ..] => 1,
        _ => 0,
    };
    names.split_off(skip)
}

/// The names of all that encloses `node`, outermost first.
pub(crate) fn qualifier(parsed: &Parsed, node: NodeId) -> Vec<String> {
    let mut names = Vec::new();
    for up in parsed.nodes().ancestors(node) {
        let own = own_name(up.kind()).filter(|_| !is_named_by_holder(parsed, up.id()));
        names.extend(own.into_iter().chain(holder_names(up.kind()).into_iter().rev()).map(String::from));
        if names.len() >= MOST_NAMES {
            break;
        }
    }
    names.reverse();
    names
}

/// Whether an object literal is held by a name, so that its keys can be named too.
fn is_named_object(parsed: &Parsed, object: NodeId) -> bool {
    let user = parsed.user(object);
    match user.kind() {
        AstKind::ObjectProperty(_) => is_named_object(parsed, parsed.parent(user.id()).id()),
        AstKind::CallExpression(call) => match dotted(&call.callee)[..] {
            ["Object", "freeze" | "assign"] => is_named_object(parsed, user.id()),
            _ => false,
        },
        AstKind::VariableDeclarator(variable) => variable.id.is_binding_identifier(),
        AstKind::AssignmentExpression(assignment) => assignment.left.is_member_expression(),
        AstKind::PropertyDefinition(_) | AstKind::ExportDefaultDeclaration(_) => true,
        _ => false,
    }
}

/// `this.a = ..`, `A.prototype.b = ..`, `exports.c = ..`, and `A.d = ..` outside any function.
fn assigned_member(parsed: &Parsed, node: &AstNode) -> Option<Definition> {
    let value = parsed.assigned_to(node.id())?;
    let (receiver, name, span) = member_of(node.kind())?;
    let assignment = parsed.user(node.id());
    let this = parsed.source_of_value(parsed.node_of(receiver)).as_this_expression().map(|this| this.node_id());
    let names = match dotted(receiver)[..] {
        // TypeScript declares its fields.
        _ if this.is_some() && parsed.program.source_type.is_typescript() => return None,
        _ if this.is_some() => [this_names(parsed, this?)?, vec![name.into()]].concat(),
        ["module"] | ["", ..] | ["this", ..] => return None,
        ["exports"] | [.., "exports" | "prototype"] => assigned_names(parsed, assignment),
        _ if name == "prototype" || parsed.in_function(node.id()) => return None,
        _ => assigned_names(parsed, assignment),
    };
    if names.is_empty() || names.len() == 1 && bare(value).is_specific_id(name) {
        return None;
    }
    let kind = if bare(value).is_function() { Kind::Method } else { Kind::Field };
    let kind = if names.len() == 1 { top_level(kind) } else { kind };
    Some(Definition { names, kind, span: parsed.span(span), extent: parsed.span(parsed.item_span(assignment.id())) })
}

fn assigned_names(parsed: &Parsed, assignment: &AstNode) -> Vec<String> {
    let own = holder_names(assignment.kind()).into_iter().map(String::from);
    qualifier(parsed, assignment.id()).into_iter().chain(own).collect()
}

/// The qualified name of the class, constructor or object that `this` is at `node`.
fn this_names(parsed: &Parsed, node: NodeId) -> Option<Vec<String>> {
    let scope = parsed.this_scope(node)?;
    let mut names = qualifier(parsed, scope.id());
    match parsed.user(scope.id()).kind() {
        AstKind::MethodDefinition(_) | AstKind::ObjectProperty(_) | AstKind::AssignmentExpression(_) => {
            names.pop();
        }
        _ if is_named_by_holder(parsed, scope.id()) => {}
        _ => names.extend(own_name(scope.kind()).map(String::from)),
    }
    (!names.is_empty()).then_some(names)
}
