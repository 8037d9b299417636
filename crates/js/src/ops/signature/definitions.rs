//! Functions, methods and function types as signatures.

use std::ops::Range;

use oxc_ast::{
    AstKind,
    ast::{Expression, FormalParameters},
};
use oxc_semantic::AstNode;
use oxc_span::GetSpan;
use regraft_model::signature::{NewParameter, Parameter, Signature, SignatureForm, Slot};
use regraft_plan::{RelPath, Span, lines};

use crate::{
    semantic::project::JsProject,
    syntax::{
        Parsed, is_typed, parse,
        tree::{bare, range},
    },
};

/// What has a list of parameters, among `holder` itself, its value and its declared type.
pub(super) fn functions<'p, 'a>(parsed: &'p Parsed<'a>, holder: &'p AstNode<'a>) -> Vec<&'p AstNode<'a>> {
    if list_of(holder).is_some() {
        return vec![holder];
    }
    let belongs = |node: &&AstNode| {
        let user = parsed.user(node.id());
        user.id() == holder.id()
            || matches!(user.kind(), AstKind::TSTypeAnnotation(_)) && parsed.parent(user.id()).id() == holder.id()
    };
    parsed.subtree(holder.id()).filter(|node| list_of(node).is_some()).filter(belongs).collect()
}

fn list_of<'a>(node: &AstNode<'a>) -> Option<&'a FormalParameters<'a>> {
    match node.kind() {
        AstKind::Function(function) => Some(&function.params),
        AstKind::ArrowFunctionExpression(function) => Some(&function.params),
        AstKind::TSMethodSignature(method) => Some(&method.params),
        AstKind::TSFunctionType(function) => Some(&function.params),
        _ => None,
    }
}

pub(super) fn signature(project: &JsProject, parsed: &Parsed, name: &Span, function: &AstNode) -> Option<Signature> {
    let list = list_of(function)?;
    let (whole, has_parentheses) = (range(list.span), parsed.source(list.span).starts_with('('));
    let form = match function.kind() {
        _ if !has_parentheses => SignatureForm::Bare,
        AstKind::Function(function) if function.body.is_some() => SignatureForm::WithBody,
        AstKind::ArrowFunctionExpression(_) => SignatureForm::WithBody,
        _ => SignatureForm::Declaration,
    };
    // What an inner function or block binds for itself cannot meet a parameter.
    let is_inner = |symbol| {
        let scope = parsed.scoping().get_node_id(parsed.scoping().symbol_scope_id(symbol));
        parsed.nodes().ancestor_ids(scope).any(|up| up == function.id())
    };
    let is_name = |node: &&AstNode| match node.kind() {
        AstKind::IdentifierReference(name) => !parsed.symbol_of(name).is_some_and(is_inner),
        AstKind::BindingIdentifier(name) => !name.symbol_id.get().is_some_and(is_inner),
        _ => false,
    };
    let names: Vec<&AstNode> = parsed
        .subtree(function.id())
        .filter(is_name)
        .filter(|node| node.kind().span().start >= list.span.start)
        .collect();
    let is_own_arguments = |node: &&&AstNode| {
        parsed.source(node.kind().span()) == "arguments"
            && parsed.this_scope(node.id()).is_some_and(|scope| scope.id() == function.id())
    };
    let holder = parsed.user(function.id());
    let class = parsed.nodes().ancestor_kinds(holder.id()).find_map(AstKind::as_class);
    let decorators = match holder.kind() {
        AstKind::MethodDefinition(it) if it.kind.is_constructor() => class.map(|class| &class.decorators),
        AstKind::MethodDefinition(it) => Some(&it.decorators),
        AstKind::PropertyDefinition(it) => Some(&it.decorators),
        _ => None,
    };
    Some(Signature {
        name: name.clone(),
        extent: range(function.kind().span()),
        inside: if has_parentheses { whole.start + 1..whole.end - 1 } else { whole },
        parameters: parameters(parsed, function, list),
        form,
        reflects: names.iter().find(is_own_arguments).map(|node| range(node.kind().span())),
        names: names.iter().map(|node| range(node.kind().span())).collect(),
        cache: None,
        wrapper: decorators.into_iter().flatten().find(|it| !project.is_harmless(parsed, it)).map(|it| range(it.span)),
        docs: docs(parsed, name),
    })
}

fn parameters(parsed: &Parsed, function: &AstNode, list: &FormalParameters) -> Vec<Parameter> {
    let this = parsed.children(function.id()).find(|node| matches!(node.kind(), AstKind::TSThisParameter(_)));
    let plain = list.items.iter().map(|item| Parameter {
        name: parsed.source(item.pattern.span()).into(),
        range: range(item.span),
        binds: item.pattern.get_binding_identifiers().into_iter().map(|name| range(name.span)).collect(),
        slot: if item.has_modifier() { Slot::Field } else { Slot::Positional },
        optional: item.optional || item.initializer.is_some(),
        annotation: item.type_annotation.as_ref().map(|it| range(it.type_annotation.span())),
        default: item.initializer.as_ref().map(|it| range(it.span())),
    });
    let rest = list
        .rest
        .as_deref()
        .map(|it| Parameter::new(parsed.source(it.rest.argument.span()), range(it.span), Slot::Rest));
    this.map(|this| Parameter::new("", range(this.kind().span()), Slot::Implied))
        .into_iter()
        .chain(plain)
        .chain(rest)
        .collect()
}

/// The block comment that ends on the line above the name.
fn docs(parsed: &Parsed, name: &Span) -> Option<Range<usize>> {
    let text = parsed.program.source_text;
    let above = text[..lines::start(text, name.start)].trim_end().len();
    parsed.comments().iter().find(|comment| comment.end == above && text[comment.start..].starts_with("/**")).cloned()
}

/// A JavaScript file gets no type, and a declaration no default.
pub(super) fn new_parameter(text: &str, signature: &Signature) -> Option<NewParameter> {
    parse(&RelPath::new("parameter.ts").ok()?, &format!("class C {{ constructor({text}) {{}} }}"), |parsed| {
        let list =
            parsed.nodes().iter().find_map(list_of).filter(|list| parsed.errors.is_empty() && list.rest.is_none())?;
        let [item] = &list.items[..] else { return None };
        let name = item.pattern.get_identifier_name().filter(|_| parsed.source(item.span) == text)?.to_string();
        let annotation = item.type_annotation.as_ref().map(|it| parsed.source(it.type_annotation.span()));
        let path = &signature.name.path;
        let is_script = !is_typed(path) && !["vue", "svelte"].contains(&path.extension());
        // Only a constructor with a body can make a field of its parameter.
        let plain = &text[(item.pattern.span().start - item.span.start) as usize..];
        if item.has_modifier() && is_script {
            return None;
        }
        let text = match &item.initializer {
            Some(value) if signature.form == SignatureForm::Declaration => {
                format!("{name}?: {}", annotation.unwrap_or(type_of(value)))
            }
            Some(value) if is_script => format!("{name} = {}", parsed.source(value.span())),
            None if is_script => name.clone(),
            None if item.has_modifier() && signature.form == SignatureForm::Declaration => plain.into(),
            _ => text.into(),
        };
        Some(NewParameter { name, text, optional: item.optional || item.initializer.is_some(), is_keyword_only: false })
    })
}

/// Whether the expression `text` may be `undefined`, as far as its form shows.
pub(super) fn may_be_undefined(text: &str) -> bool {
    let is_defined = |parsed: &Parsed| {
        let value = parsed.nodes().iter().find_map(|node| node.kind().as_parenthesized_expression());
        value.is_some_and(|it| match bare(&it.expression) {
            Expression::UnaryExpression(unary) => !unary.operator.is_void(),
            Expression::ArrayExpression(_)
            | Expression::BinaryExpression(_)
            | Expression::NewExpression(_)
            | Expression::ObjectExpression(_)
            | Expression::TemplateLiteral(_) => true,
            other => other.is_literal() || other.is_function(),
        })
    };
    !RelPath::new("argument.ts").is_ok_and(|path| parse(&path, &format!("({text}\n)"), is_defined))
}

pub(super) fn type_of(literal: &Expression) -> &'static str {
    match literal {
        Expression::BooleanLiteral(_) => "boolean",
        Expression::NumericLiteral(_) => "number",
        Expression::StringLiteral(_) | Expression::TemplateLiteral(_) => "string",
        value if value.is_undefined() => "undefined",
        _ => "any",
    }
}
