//! What each site of a function or a class does with it.

use oxc_ast::{AstKind, ast};
use oxc_semantic::AstNode;
use oxc_span::GetSpan;
use regraft_model::{
    Role, Site,
    signature::{Argument, Call, Passing, Receiver, Usage},
};
use regraft_plan::Span;

use super::{constructions, definitions};
use crate::{
    knowledge::JsBehaviour,
    semantic::project::JsProject,
    syntax::{
        Parsed,
        definitions::definition_at,
        tree::{bare, member_of, range},
    },
};

pub(super) fn of(project: &JsProject, parsed: &Parsed, site: &Site) -> Vec<Usage> {
    if site.role == Role::Prose {
        return Vec::new();
    }
    let token = parsed.node_at(&site.span);
    let parent = parsed.parent(token.id());
    let is_member = member_of(parent.kind()).is_some_and(|(_, _, name)| range(name).end == site.span.end);
    let is_reference = is_member || matches!(token.kind(), AstKind::IdentifierReference(_));
    let expression = if is_member { parent } else { token };
    let holder = match (is_reference, parsed.assigned_to(expression.id())) {
        (true, None) => return used(project, parsed, &site.span, site.role == Role::Import, expression),
        (true, Some(_)) => parsed.user(expression.id()),
        (false, _) => parent,
    };
    let defined = defined(project, parsed, &site.span, holder);
    let is_taken_out = site.role != Role::Import
        && holder.kind().as_binding_property().is_some_and(|it| !is_alias(project, parsed, &it.value));
    let stands_for_another = match holder.kind() {
        AstKind::ObjectProperty(_) => site.role == Role::Definition,
        AstKind::PropertyDefinition(field) => field.value.is_some(),
        AstKind::AssignmentExpression(it) => {
            site.role != Role::Import && !parsed.becomes_exports(expression.id()) && !exports_plainly(parsed, it)
        }
        _ => false,
    };
    if defined.is_empty() && (is_taken_out || stands_for_another) {
        vec![Usage::Value(site.span.clone())]
    } else {
        defined
    }
}

fn defined(project: &JsProject, parsed: &Parsed, name: &Span, holder: &AstNode) -> Vec<Usage> {
    let is_class = |node: &&AstNode| matches!(node.kind(), AstKind::Class(_));
    let Some(class) = std::iter::once(holder).chain(parsed.children(holder.id())).find(is_class) else {
        let functions = definitions::functions(parsed, holder);
        let signatures =
            functions.iter().filter_map(|function| definitions::signature(project, parsed, name, function));
        let inner = functions.iter().flat_map(|function| by_inner_name(project, parsed, function));
        return signatures.map(Usage::Definition).chain(inner).collect();
    };
    let own = constructors(parsed, class).into_iter().flat_map(|(key, method)| defined(project, parsed, &key, method));
    let makes_itself = |node: &AstNode| {
        let callee = node.kind().as_new_expression()?.callee.span();
        ["this", "this.constructor"]
            .contains(&parsed.source(callee))
            .then(|| call(parsed, &parsed.span(callee), node, Receiver::Implied))
    };
    let others = constructions::indirect(project, parsed, class).into_iter().map(Usage::Value);
    own.chain(parsed.subtree(class.id()).filter_map(makes_itself)).chain(others).collect()
}

/// What a function expression does with itself, under the name that only its own body has.
fn by_inner_name(project: &JsProject, parsed: &Parsed, function: &AstNode) -> Vec<Usage> {
    let expression = function.kind().as_function().filter(|it| it.is_expression());
    let symbol = expression.and_then(|it| it.id.as_ref()?.symbol_id.get());
    let references = symbol.into_iter().flat_map(|it| parsed.scoping().get_resolved_references(it));
    let nodes = references.map(|it| parsed.nodes().get_node(it.node_id()));
    nodes.flat_map(|node| used(project, parsed, &parsed.span(node.kind().span()), false, node)).collect()
}

fn constructors<'p, 'a>(parsed: &'p Parsed<'a>, class: &AstNode<'a>) -> Vec<(Span, &'p AstNode<'a>)> {
    let members = parsed
        .children(class.id())
        .filter(|node| matches!(node.kind(), AstKind::ClassBody(_)))
        .flat_map(|body| parsed.children(body.id()));
    let key = |node: &AstNode| {
        let method = node.kind().as_method_definition()?;
        method.kind.is_constructor().then(|| parsed.span(method.key.span()))
    };
    members.filter_map(|node| Some((key(node)?, node))).collect()
}

pub(super) fn used<'a>(
    project: &JsProject,
    parsed: &Parsed<'a>,
    site: &Span,
    is_import: bool,
    expression: &AstNode<'a>,
) -> Vec<Usage> {
    let (user, span) = (parsed.user(expression.id()), expression.kind().span());
    let value = || vec![Usage::Value(site.clone())];
    match user.kind() {
        AstKind::CallExpression(it) if it.callee.span().contains_inclusive(span) => {
            vec![call(parsed, site, user, Receiver::Implied)]
        }
        AstKind::NewExpression(it) if it.callee.span().contains_inclusive(span) => {
            vec![call(parsed, site, user, Receiver::Implied)]
        }
        AstKind::CallExpression(it)
            if parsed.behaves(&it.callee, JsBehaviour::OnlyLooks)
                || parsed.qualified_name(&it.callee).is_some_and(|name| name.path == "expect")
                    && !is_run_by_matcher(parsed, user) =>
        {
            Vec::new()
        }
        AstKind::StaticMemberExpression(member) => match (member.property.name.as_str(), parsed.user(user.id())) {
            ("call", outer) if matches!(outer.kind(), AstKind::CallExpression(it) if bare(&it.callee).span() == member.span) =>
            {
                vec![call(parsed, site, outer, Receiver::First)]
            }
            // Its `length` is the number of its parameters.
            ("call" | "apply" | "bind" | "length", _) => value(),
            _ => Vec::new(),
        },
        AstKind::VariableDeclarator(it) if is_alias(project, parsed, &it.id) => Vec::new(),
        AstKind::Class(_) => as_base(parsed, user),
        AstKind::AssignmentExpression(it) if exports_plainly(parsed, it) => Vec::new(),
        _ if is_import || parsed.becomes_exports(expression.id()) => Vec::new(),
        AstKind::ObjectProperty(_) if parsed.becomes_exports(parsed.parent(user.id()).id()) => Vec::new(),
        AstKind::LogicalExpression(it) if it.operator.is_and() && it.left.span().contains_inclusive(span) => Vec::new(),
        AstKind::BinaryExpression(_)
        | AstKind::ExportDefaultDeclaration(_)
        | AstKind::ExportSpecifier(_)
        | AstKind::IfStatement(_)
        | AstKind::JSXClosingElement(_)
        | AstKind::TSClassImplements(_)
        | AstKind::TSExportAssignment(_)
        | AstKind::TSInterfaceHeritage(_)
        | AstKind::TSQualifiedName(_)
        | AstKind::TSTypeQuery(_)
        | AstKind::TSTypeReference(_)
        | AstKind::UnaryExpression(_) => Vec::new(),
        _ => value(),
    }
}

/// Whether it is of the form `exports.name = variable`.
fn exports_plainly<'a>(parsed: &Parsed<'a>, assignment: &ast::AssignmentExpression<'a>) -> bool {
    let target = assignment.left.as_member_expression().filter(|target| target.static_property_name().is_some());
    assignment.right.is_identifier_reference()
        && target.and_then(|it| parsed.route(it.object())).is_some_and(|route| route.is_own_exports())
}

/// Whether `expect(f)` goes on to `.toThrow()`, which calls `f`.
fn is_run_by_matcher(parsed: &Parsed, expectation: &AstNode) -> bool {
    let chain = parsed.nodes().ancestors(expectation.id()).map_while(|up| member_of(up.kind()));
    chain.into_iter().any(|(_, name, _)| name.starts_with("toThrow"))
}

/// A subclass inherits the constructor, or calls it from its own.
fn as_base<'a>(parsed: &Parsed<'a>, class: &AstNode<'a>) -> Vec<Usage> {
    let own = constructors(parsed, class);
    if own.is_empty() {
        let name = class.kind().as_class().and_then(|class| class.id.as_ref()).map(|name| parsed.span(name.span));
        let heir = name.and_then(|name| definition_at(parsed, &name)).map(Usage::Heir);
        return vec![heir.unwrap_or_else(|| Usage::Value(parsed.span(class.kind().span())))];
    }
    let is_own = |node: &&AstNode| {
        let nearest = parsed.nodes().ancestors(node.id()).find(|up| matches!(up.kind(), AstKind::Class(_)));
        nearest.is_some_and(|up| up.id() == class.id())
    };
    let callee = |node: &AstNode| {
        let callee = &node.kind().as_call_expression()?.callee;
        callee.is_super().then(|| parsed.span(callee.span()))
    };
    let nodes = own.into_iter().flat_map(|(_, method)| parsed.subtree(method.id())).filter(is_own);
    nodes.filter_map(|node| Some(call(parsed, &callee(node)?, node, Receiver::Implied))).collect()
}

fn call(parsed: &Parsed, site: &Span, node: &AstNode, receiver: Receiver) -> Usage {
    let (callee, types, arguments) = match node.kind() {
        AstKind::CallExpression(call) => (&call.callee, &call.type_arguments, &call.arguments),
        AstKind::NewExpression(call) => (&call.callee, &call.type_arguments, &call.arguments),
        _ => return Usage::Unreadable(site.clone()),
    };
    let (after, end) =
        (types.as_ref().map_or(callee.span(), |types| types.span).end as usize, range(node.kind().span()).end);
    let Some(open) = parsed.program.source_text[after..end].find('(') else { return Usage::Unreadable(site.clone()) };
    let argument = |argument: &ast::Argument| Argument {
        range: range(argument.span()),
        passing: if argument.is_spread() { Passing::Spread } else { Passing::Position },
        must_be_alone: false,
    };
    Usage::Call(Call {
        site: site.clone(),
        inside: after + open + 1..end - 1,
        arguments: arguments.iter().map(argument).collect(),
        receiver,
    })
}

/// Whether `pattern` is a variable that an import binds.
fn is_alias(project: &JsProject, parsed: &Parsed, pattern: &ast::BindingPattern) -> bool {
    let symbol = pattern.get_binding_identifier().and_then(|name| name.symbol_id.get());
    let route = symbol.and_then(|symbol| parsed.symbol_route(symbol)).filter(|route| route.specifier.is_some());
    route.is_some_and(|route| project.origin(parsed.path, &route).is_ok_and(|origin| origin.is_some()))
}
