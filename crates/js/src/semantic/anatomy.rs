//! A file's top-level items and imports, and where it reads their names.

use std::{ops::Range, sync::LazyLock};

use oxc_ast::{
    AstKind,
    ast::{Declaration, ExportDefaultDeclarationKind, Expression, Statement},
};
use oxc_semantic::{AstNode, NodeId};
use oxc_span::GetSpan;
use regex::Regex;
use regraft_model::relocate::{Anatomy, ImportForm, Imported, Item, Origin, Read, Time};
use regraft_plan::{RelPath, Result, pattern};

use crate::{
    knowledge::JsBehaviour,
    semantic::{
        modules::{
            ResolvedTarget, Route,
            links::{LinkEntry, ModuleLink, own_export},
        },
        project::{JsProject, Reached, factories_of},
    },
    syntax::{
        Parsed, is_typed,
        tree::{callee_name, dotted, member_of, range},
    },
};

/// How the names of methods start that change their receiver.
static CHANGER: LazyLock<Regex> =
    LazyLock::new(|| pattern("^(add|clear|delete|push|register|set|sort|splice|unshift|use$)"));
static DOC_TYPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"@\w+[ \t]*\{(.*)\}"));
/// A name that is no member and no key, or a quoted text to pass over.
static DOC_NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r#"'[^']*'|"[^"]*"|\.\.\.|\.[\w$]+|[\w$]+\??:|([\w$]+)"#));

pub(crate) fn of(project: &JsProject, parsed: &Parsed) -> Result<Anatomy> {
    let mut anatomy = Anatomy { gap: 1, ..Anatomy::default() };
    let mut links = Vec::new();
    for statement in &parsed.program.body {
        let link = ModuleLink::read(parsed, statement);
        if link.as_ref().is_none_or(|link| link.specifier.is_none()) {
            let item = Item { extent: parsed.extent(statement.node_id()), ..Item::default() };
            let item = if link.is_some() { Item { is_trailer: true, ..item } } else { describe(statement, item) };
            anatomy.items.push(item);
        }
        links.extend(link);
    }
    let exports = || links.iter().filter(|link| link.specifier.is_none()).flat_map(|link| &link.entries);
    for link in links.iter().filter(|link| link.is_import()) {
        for (entry, range) in &link.entries {
            let form = match exports().any(|(export, _)| export.name() == Some(&entry.given)) {
                true => ImportForm::Reexport,
                false if entry.is_type => ImportForm::Types,
                false => ImportForm::Plain,
            };
            let origin = origin(project, parsed.path, link, entry)?;
            anatomy.imports.push(Imported { name: entry.given.clone(), entry: range.clone(), origin, form });
        }
    }
    let listed: Vec<Range<usize>> =
        exports().filter(|(entry, _)| entry.name().is_some()).map(|(_, it)| it.clone()).collect();
    let linking: Vec<Range<usize>> =
        links.iter().filter(|it| it.is_import()).map(|it| it.range.clone()).chain(listed).collect();
    let entries: Vec<&LinkEntry> = exports().map(|(entry, _)| entry).collect();
    anatomy.reads = reads(project, parsed, &entries).into_iter().filter(|read| !read.is_within(&linking)).collect();
    anatomy.reads.extend(documented(parsed, &anatomy.imports));
    anatomy.reads.sort_by_key(|read| read.range.start);
    let defined: Vec<String> = anatomy.items.iter().flat_map(|item| item.names.clone()).collect();
    anatomy.items.iter_mut().for_each(|item| item.serves = item.serves.take().filter(|name| defined.contains(name)));
    Ok(anatomy)
}

fn describe(statement: &Statement, item: Item) -> Item {
    let names = match statement {
        Statement::ExportDeclaration(export) => declared(&export.declaration),
        Statement::ExportDefaultDeclaration(export) => {
            let id = match &export.declaration {
                ExportDefaultDeclarationKind::FunctionDeclaration(function) => function.id.as_ref(),
                ExportDefaultDeclarationKind::ClassDeclaration(class) => class.id.as_ref(),
                ExportDefaultDeclarationKind::TSInterfaceDeclaration(interface) => Some(&interface.id),
                _ => return Item { is_trailer: true, ..item },
            };
            id.iter().map(|id| id.name.to_string()).collect()
        }
        Statement::ExpressionStatement(it) => match own_export(&it.expression) {
            Some(Some(name)) => vec![name.into()],
            Some(None) => return Item { is_trailer: true, ..item },
            None => return Item { serves: served(&it.expression), ..item },
        },
        other => other.as_declaration().map(declared).unwrap_or_default(),
    };
    // An ambient value is not there to be exported.
    let is_ambient = |it: &Declaration| {
        use Declaration::{ClassDeclaration, FunctionDeclaration, VariableDeclaration};
        it.declare() && matches!(it, VariableDeclaration(_) | FunctionDeclaration(_) | ClassDeclaration(_))
    };
    Item { names, is_interchangeable: statement.as_declaration().is_some_and(is_ambient), ..item }
}

fn declared(declaration: &Declaration) -> Vec<String> {
    match declaration {
        Declaration::VariableDeclaration(variables) => {
            let names = variables.declarations.iter().flat_map(|variable| variable.id.get_binding_identifiers());
            names.map(|name| name.name.to_string()).collect()
        }
        other => other.id().iter().map(|id| id.name.to_string()).collect(),
    }
}

/// `Cart` of `Cart.prototype.total = ..`, `Cart.empty = ..` or `Object.assign(Cart.prototype, ..)`.
fn served(expression: &Expression) -> Option<String> {
    use Expression::{AssignmentExpression, CallExpression};
    let names = match expression {
        AssignmentExpression(it) => dotted(it.left.as_member_expression()?.object()),
        CallExpression(call) => {
            Some(dotted(call.arguments.first()?.as_expression()?)).filter(|it| it.last() == Some(&"prototype"))?
        }
        _ => return None,
    };
    names.first().map(|name| name.to_string())
}

fn origin(project: &JsProject, from: &RelPath, link: &ModuleLink, entry: &LinkEntry) -> Result<Origin> {
    let specifier = link.specifier().unwrap_or_default();
    let route =
        Route { specifier: Some(specifier.into()), names: entry.name().map(String::from).into_iter().collect() };
    Ok(match project.follow(from, &route)? {
        Reached::Item(span) => Origin::Item(span.path.clone(), project.snapshot.text(&span.path)?[span.range()].into()),
        Reached::Module(path) => Origin::Module(path),
        Reached::Member | Reached::Library(_) | Reached::Missing => {
            let file = if let ResolvedTarget::File(path) = project.resolve(from, specifier) {
                Some(path.to_string())
            } else {
                None
            };
            let module = file.as_deref().unwrap_or(specifier.trim_start_matches("node:"));
            Origin::Outside(format!("{module}::{}", entry.name().unwrap_or("*")))
        }
    })
}

/// `listed` are the exports that only name a variable.
fn reads(project: &JsProject, parsed: &Parsed, listed: &[&LinkEntry]) -> Vec<Read> {
    let (scoping, table) = (parsed.scoping(), project.module_of(parsed));

    let read = |node: &AstNode| match node.kind() {
        AstKind::IdentifierReference(name) => {
            let reference = scoping.get_reference(name.reference_id.get()?);
            if reference.symbol_id().is_some_and(|it| scoping.symbol_scope_id(it) != scoping.root_scope_id()) {
                return None;
            }
            let parent = parsed.parent(node.id()).kind();
            let is_type = !reference.is_value() || reference.flags().is_value_as_type();
            let time = if is_type { Time::Types } else { time(parsed, node.id()) };
            Some(Read {
                is_write: reference.is_write(),
                is_change: is_change(parsed, node.id()),
                is_shorthand: parent.as_object_property().is_some_and(|property| property.shorthand),
                member: member_token(parent, name.span),
                ..Read::new(parsed.store_read_at(node.id()).unwrap_or(name.name.as_str()), range(name.span), time)
            })
        }
        kind @ AstKind::StaticMemberExpression(_) => {
            let (object, name, _) = member_of(kind)?;
            let is_own = matches!(dotted(object)[..], ["exports"] | ["module", "exports"])
                || table.is_exports_object(parsed, object.node_id()) && table.exports.iter().any(|it| it.name == name);
            let name = listed.iter().find(|it| is_own && it.given == name).and_then(|it| it.name()).unwrap_or(name);
            let is_write = parsed.assigned_to(node.id()).is_some();
            (is_own && (!is_write || parsed.in_function(node.id())))
                .then(|| Read { is_write, ..Read::new(name, range(kind.span()), time(parsed, node.id())) })
        }
        _ => None,
    };
    // JSX is compiled to calls of a factory, which no token spells.
    let factories = project.jsx_factories(parsed);
    let unspelled = |node: &AstNode| {
        let (start, id) = (node.kind().span().start as usize, node.id());
        let bound = factories_of(node.kind(), &factories)
            .iter()
            .filter(|it| scoping.get_root_binding(it.as_str().into()).is_some());
        bound.map(move |name| Read::new(name, start..start, time(parsed, id)))
    };
    parsed.nodes().iter().filter_map(read).chain(parsed.nodes().iter().flat_map(unspelled)).collect()
}

/// Whether the value at `node`, or a part of it, is changed in place.
fn is_change(parsed: &Parsed, node: NodeId) -> bool {
    let (own, user) = (parsed.kind(node), parsed.user(node));
    let starts_with_own = |it: oxc_span::Span| it.start == own.span().start;
    let is_part = own.as_member_expression_kind().is_some();
    match user.kind() {
        kind if kind.as_member_expression_kind().is_some() => {
            starts_with_own(kind.span()) && is_change(parsed, user.id())
        }
        AstKind::AssignmentExpression(it) => is_part && starts_with_own(it.span),
        AstKind::UpdateExpression(_) => is_part,
        AstKind::CallExpression(call) if starts_with_own(call.span) => is_part && CHANGER.is_match(callee_name(call)),
        AstKind::CallExpression(call) => {
            call.arguments.first().is_some_and(|first| starts_with_own(first.span()))
                && parsed.behaves(&call.callee, JsBehaviour::ChangesFirst)
        }
        _ => false,
    }
}

/// The imports that the types in a JavaScript file's JSDoc name.
fn documented(parsed: &Parsed, imports: &[Imported]) -> Vec<Read> {
    let mut reads = Vec::new();
    for comment in parsed.program.comments.iter().filter(|it| it.is_jsdoc() && !is_typed(parsed.path)) {
        for written in DOC_TYPE.captures_iter(parsed.source(comment.span)).filter_map(|found| found.get(1)) {
            let names = DOC_NAME.captures_iter(written.as_str()).filter_map(|found| found.get(1));
            for name in names.filter(|name| imports.iter().any(|import| import.name == name.as_str())) {
                let start = comment.span.start as usize + written.start() + name.start();
                reads.push(Read::new(name.as_str(), start..start + name.len(), Time::Types));
            }
        }
    }
    reads
}

fn member_token(parent: AstKind, object: oxc_span::Span) -> Option<Range<usize>> {
    match parent {
        AstKind::StaticMemberExpression(it) if it.object.span() == object => Some(range(it.property.span)),
        AstKind::TSQualifiedName(it) => Some(range(it.right.span)),
        _ => None,
    }
}

fn time(parsed: &Parsed, node: NodeId) -> Time {
    let kinds: Vec<AstKind> = parsed.nodes().ancestor_kinds(node).collect();
    let is_lazy =
        |kind: &AstKind| kind.is_function_like() || kind.as_property_definition().is_some_and(|it| !it.r#static);
    let is_called = |function: &AstKind| {
        let call = parsed.user(function.node_id()).kind().as_call_expression();
        call.is_some_and(|call| call.callee.span().contains_inclusive(function.span()))
    };
    match kinds.iter().any(|kind| is_lazy(kind) && !is_called(kind)) {
        false => Time::Load,
        true if kinds.iter().any(|kind| matches!(kind, AstKind::FunctionBody(_))) => Time::Call,
        true => Time::Later,
    }
}
