//! The places in one file where data leaves the program or enters it.

use std::collections::{BTreeSet, HashSet};

use oxc_ast::{
    AstKind,
    ast::{Argument, Class, Expression, FormalParameter, TSType, TSTypeParameterInstantiation},
};
use oxc_semantic::{AstNode, NodeId};
use oxc_span::GetSpan;
use regraft_model::lists;
use regraft_plan::{RelPath, Span};

use super::{Crossing, WireForm};
use crate::{
    knowledge::{
        JsBehaviour,
        wire::{OF_REQUESTS, REQUESTING, REQUESTS},
    },
    semantic::project::JsProject,
    syntax::{
        Parsed,
        definitions::{member_name, qualifier},
        tree::{bare, callee_name, dotted, key_of, member_of},
    },
};

pub(super) const JSON: &str = "JSON key";
const PARAMETER: &str = "request parameter";

/// A function, a method or a class of the project that passes values of any type across.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Passer {
    pub name: String,
    home: RelPath,
    is_method: bool,
    passes: Passes,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Passes {
    Argument(usize),
    /// Its result, and the types that it is given.
    Result,
}

pub(super) struct CrossingReader<'p, 'a> {
    project: &'p JsProject,
    pub parsed: &'p Parsed<'a>,
    known: &'p BTreeSet<Passer>,
    crossings: Vec<Crossing>,
    passers: Vec<Passer>,
    pub followed: HashSet<NodeId>,
}

/// A call or a `new`.
struct CrossingCall<'n, 'a> {
    node: NodeId,
    callee: &'n Expression<'a>,
    types: Option<&'n TSTypeParameterInstantiation<'a>>,
    arguments: &'n [Argument<'a>],
}

impl<'p, 'a> CrossingReader<'p, 'a> {
    /// The crossings of the file, and its own functions that pass values across. `known` are those of all files so far.
    pub fn read(
        project: &'p JsProject,
        parsed: &'p Parsed<'a>,
        known: &'p BTreeSet<Passer>,
    ) -> (Vec<Crossing>, Vec<Passer>) {
        let mut reader =
            Self { project, parsed, known, crossings: Vec::new(), passers: Vec::new(), followed: HashSet::new() };
        parsed.nodes().iter().take(parsed.script_nodes).for_each(|node| reader.node(node));
        (reader.crossings, reader.passers)
    }

    pub fn add(&mut self, span: oxc_span::Span, kind: &'static str, form: WireForm) {
        if self.parsed.component.is_none_or(|component| component.in_script(span.start as usize)) {
            self.crossings.push(Crossing { span: self.parsed.span(span), kind, form });
        }
    }

    fn node(&mut self, node: &AstNode<'a>) {
        let id = node.id();
        match node.kind() {
            AstKind::CallExpression(it) => {
                self.application(&CrossingCall {
                    node: id,
                    callee: &it.callee,
                    types: it.type_arguments.as_deref(),
                    arguments: &it.arguments,
                });
            }
            AstKind::NewExpression(it) => {
                self.application(&CrossingCall {
                    node: id,
                    callee: &it.callee,
                    types: it.type_arguments.as_deref(),
                    arguments: &it.arguments,
                });
            }
            AstKind::StaticMemberExpression(member) => {
                let (holder, name) = (dotted(&member.object).pop().unwrap_or_default(), member.property.name.as_str());
                let is_environment =
                    name == "env" && (holder == "process" || matches!(member.object, Expression::ImportMeta(_)));
                let kind = if is_environment {
                    "environment variable"
                } else if name == "body" {
                    JSON
                } else {
                    PARAMETER
                };
                if is_environment || lists(REQUESTS, holder) && lists(OF_REQUESTS, name) {
                    match self.parsed.assigned_to(id) {
                        Some(value) => self.sent(value, kind),
                        None => self.add(member.span, kind, WireForm::Value { is_shorthand: false }),
                    }
                    self.arrive(id, kind);
                }
            }
            AstKind::Class(class) => self.class(class),
            AstKind::FormalParameter(parameter) if self.is_given_by_router(id, parameter) => {
                parameter.type_annotation.iter().for_each(|it| self.add_type(&it.type_annotation, PARAMETER));
            }
            _ => {}
        }
    }

    fn application(&mut self, call: &CrossingCall<'_, 'a>) {
        let (parsed, name) = (self.parsed, self.project.name_at(self.parsed, self.parsed.node_of(call.callee)));
        let has = |behaviour| name.as_ref().is_some_and(|name| name.has(behaviour));
        let arguments = || call.arguments.iter().filter_map(Argument::as_expression);
        if has(JsBehaviour::Crosses) || is_request(parsed, call) {
            let kind =
                if dotted(call.callee).last().is_some_and(|it| it.ends_with("Params")) { PARAMETER } else { JSON };
            if !stays_inside(parsed, call) {
                arguments()
                    .filter(|it| !bare(it).is_function() && !it.is_literal())
                    .for_each(|value| self.sent(value, kind));
                self.received(call, kind);
            }
        } else if has(JsBehaviour::Persists) {
            arguments()
                .filter(|it| bare(it).is_function())
                .for_each(|maker| self.add(maker.span(), JSON, WireForm::Producer));
            // The type of the store is given to what makes it, as in `create<State>()(persist(..))`.
            let makers = parsed.nodes().ancestors(call.node).take_while(|up| !up.kind().is_statement());
            let callees = makers.filter_map(|up| up.kind().as_call_expression()).flat_map(|it| {
                [
                    it.type_arguments.as_deref(),
                    parsed
                        .kind(parsed.node_of(&it.callee))
                        .as_call_expression()
                        .and_then(|it| it.type_arguments.as_deref()),
                ]
            });
            callees.chain([call.types]).for_each(|types| self.add_types(types, JSON));
        } else if is_procedure(parsed, call) {
            arguments().for_each(|resolver| self.add(resolver.span(), JSON, WireForm::Producer));
        } else if has(JsBehaviour::KeepsOptions) {
            self.persisted_store(call);
        }
        for passes in self.passes_of(call.callee) {
            match passes {
                Passes::Argument(index) => arguments().nth(index).into_iter().for_each(|value| self.sent(value, JSON)),
                Passes::Result => self.received(call, JSON),
            }
        }
    }

    /// Pinia's plug-in stores the state of a store whose options have `persist`.
    fn persisted_store(&mut self, call: &CrossingCall<'_, 'a>) {
        let objects = call.arguments.iter().filter_map(|it| self.parsed.kind(it.node_id()).as_object_expression());
        let options: Vec<_> = objects.flat_map(|it| &it.properties).filter_map(|it| it.as_property()).collect();
        let option = |wanted: &str| options.iter().find(|it| key_of(&it.key).is_some_and(|(key, _)| key == wanted));
        if option("persist").is_some() {
            let state = option("state").map(|it| &it.value).or(call.arguments.get(1).and_then(Argument::as_expression));
            for result in state.map(|it| self.parsed.results_of(self.parsed.node_of(it))).unwrap_or_default() {
                self.add(self.parsed.kind(result).span(), JSON, WireForm::Value { is_shorthand: false });
            }
        }
    }

    /// What the methods of a controller take and give, and what a class gives a base that passes values across.
    fn class(&mut self, class: &Class<'a>) {
        let (project, parsed) = (self.project, self.parsed);
        if let Some(base) = class.heritage.as_ref().filter(|base| !self.passes_of(&base.expression).is_empty()) {
            self.add_types(base.type_arguments.as_deref(), JSON);
        }
        for method in class.body.body.iter().filter_map(|it| parsed.kind(it.node_id()).as_method_definition()) {
            if method.decorators.iter().any(|it| project.decorator_has(parsed, it, JsBehaviour::Serves))
                && let Some((class, (name, span))) = class.id.as_ref().zip(key_of(&method.key))
            {
                self.add(span, JSON, WireForm::Method(format!("{}.prototype.{name}", class.name)));
            }
        }
    }

    /// Whether a framework fills the parameter from a request: by its decorator, or because its function is a page.
    fn is_given_by_router(&self, node: NodeId, parameter: &FormalParameter<'a>) -> bool {
        let (project, parsed) = (self.project, self.parsed);
        let is_of_page = || {
            let function = parsed.function_of(node).filter(|function| !parsed.in_function(*function));
            let is_exported = |function: NodeId| {
                parsed.nodes().ancestor_kinds(function).any(|up| up.as_module_declaration_kind().is_some())
            };
            function.is_some_and(is_exported)
                && project.routed(parsed.path).is_some_and(|it| it.is_closed() && it.framework == "next")
        };
        parameter.decorators.iter().any(|it| project.decorator_has(parsed, it, JsBehaviour::TakesRequest))
            || is_of_page()
    }

    fn sent(&mut self, value: &Expression<'a>, kind: &'static str) {
        self.add(value.span(), kind, WireForm::Value { is_shorthand: false });
        // A parameter that takes any value makes the function's callers the ones that send.
        let parsed = self.parsed;
        let is_whole =
            |node: &&AstNode| member_of(parsed.user(node.id()).kind()).is_none() && !parsed.is_callee(node.id());
        let names =
            parsed.subtree(value.node_id()).filter(is_whole).filter_map(|node| node.kind().as_identifier_reference());
        for symbol in names.filter_map(|name| parsed.symbol_of(name)) {
            let declaration = parsed.scoping().symbol_declaration(symbol);
            let is_open =
                |it: &&FormalParameter| it.type_annotation.as_ref().is_none_or(|it| self.is_open(&it.type_annotation));
            if parsed.kind(declaration).as_formal_parameter().filter(is_open).is_some() {
                let index = parsed.children(parsed.parent(declaration).id()).position(|it| it.id() == declaration);
                self.add_passer(parsed.function_of(declaration), Passes::Argument(index.unwrap_or_default()));
            }
        }
        self.add_generic_passers(value.node_id(), true);
    }

    fn received(&mut self, call: &CrossingCall<'_, 'a>, kind: &'static str) {
        self.add_types(call.types, kind);
        self.arrive(call.node, kind);
    }

    pub fn add_types(&mut self, types: Option<&TSTypeParameterInstantiation<'a>>, kind: &'static str) {
        types.into_iter().flat_map(|types| &types.params).for_each(|written| self.add_type(written, kind));
    }

    pub fn add_type(&mut self, written: &TSType<'a>, kind: &'static str) {
        self.add(written.span(), kind, WireForm::Type);
        if self.names_type_parameter(written) {
            self.add_generic_passers(written.node_id(), false);
        }
    }

    /// Whether a value of any type can have this one.
    pub fn is_open(&self, written: &TSType<'a>) -> bool {
        let is_top = |kind: AstKind| {
            matches!(kind, AstKind::TSAnyKeyword(_) | AstKind::TSObjectKeyword(_) | AstKind::TSUnknownKeyword(_))
        };
        self.parsed.subtree(written.node_id()).any(|node| is_top(node.kind())) || self.names_type_parameter(written)
    }

    fn names_type_parameter(&self, written: &TSType<'a>) -> bool {
        let names = self.parsed.subtree(written.node_id()).filter_map(|node| node.kind().as_identifier_reference());
        names
            .filter_map(|name| self.parsed.symbol_of(name))
            .any(|it| self.parsed.scoping().symbol_flags(it).is_type_parameter())
    }

    /// The generic functions and classes around `node` pass across the types that they are given.
    fn add_generic_passers(&mut self, node: NodeId, is_sending: bool) {
        let parsed = self.parsed;
        for up in parsed.nodes().ancestors(node) {
            let children = || parsed.children(up.id()).map(AstNode::kind);
            if children().any(|child| matches!(child, AstKind::TSTypeParameterDeclaration(_))) {
                self.add_passer(Some(up.id()), Passes::Result);
                let parameters =
                    children().filter_map(AstKind::as_formal_parameters).flat_map(|list| list.items.iter().enumerate());
                for (index, parameter) in parameters.filter(|_| is_sending) {
                    if parameter
                        .type_annotation
                        .as_ref()
                        .is_some_and(|it| self.names_type_parameter(&it.type_annotation))
                    {
                        self.add_passer(Some(up.id()), Passes::Argument(index));
                    }
                }
            }
        }
    }

    pub fn add_passer(&mut self, function: Option<NodeId>, passes: Passes) {
        let parsed = self.parsed;
        let Some(function) = function else { return };
        let (holder, first) = (parsed.user(function).kind(), parsed.children(function).next());
        let is_method = member_name(holder).is_some();
        let is_named = is_method
            || holder.as_variable_declarator().is_some()
            || first.is_some_and(|it| it.kind().as_binding_identifier().is_some());
        let name = first.filter(|_| is_named).and_then(|inner| qualifier(parsed, inner.id()).pop());
        self.passers.extend(name.map(|name| Passer { name, home: parsed.path.clone(), is_method, passes }));
    }

    /// A method is known by its name alone, in its own file and in those that import that.
    fn passes_of(&self, callee: &Expression<'a>) -> Vec<Passes> {
        let (project, parsed, names) = (self.project, self.parsed, dotted(callee));
        let home = || match parsed.route(callee) {
            Some(route) => project.origin(parsed.path, &route).ok().flatten().map(|origin: Span| origin.path),
            None => (names.len() == 1).then(|| parsed.path.clone()),
        };
        let is_called = |passer: &&Passer| match passer.is_method {
            false => home().as_ref() == Some(&passer.home),
            true => {
                names.len() > 1
                    && project.holders(&BTreeSet::from([passer.home.clone()])).is_ok_and(|it| it.contains(parsed.path))
            }
        };
        self.known
            .iter()
            .filter(|passer| names.last() == Some(&passer.name.as_str()))
            .filter(is_called)
            .map(|it| it.passes)
            .collect()
    }
}

/// Whether it calls a client of HTTP that no row knows, such as Angular's: `client.get<User>(url)`, `api.post("/a", b)`.
fn is_request(parsed: &Parsed, call: &CrossingCall) -> bool {
    let [.., receiver, method] = dotted(call.callee)[..] else { return false };
    let (receiver, first) = (receiver.to_lowercase(), call.arguments.first().map_or("", |it| parsed.source(it.span())));
    let is_client = ["api", "axios", "client", "http"].iter().any(|word| receiver.contains(word));
    let is_address = first.contains('/') && first.starts_with(['"', '\'', '`']);
    lists(REQUESTING, method) && (is_client || is_address)
}

/// Whether it makes an endpoint of tRPC, as `publicProcedure.input(..).query(resolver)` does.
fn is_procedure(parsed: &Parsed, call: &CrossingCall) -> bool {
    matches!(dotted(call.callee).last(), Some(&("mutation" | "query" | "subscription")))
        && parsed.source(call.callee.span()).contains("rocedure")
}

/// Whether the text that `JSON` makes or reads here is only logged, compared, or read back as a copy.
fn stays_inside(parsed: &Parsed, call: &CrossingCall) -> bool {
    let is_json =
        |kind: AstKind| kind.as_call_expression().is_some_and(|it| dotted(&it.callee).first() == Some(&"JSON"));
    let is_copy = call.arguments.first().is_some_and(|first| is_json(parsed.kind(first.node_id())));
    let is_used_here =
        match parsed.nodes().ancestor_kinds(call.node).find(|up| !matches!(up, AstKind::TemplateLiteral(_))) {
            Some(AstKind::BinaryExpression(it)) => it.operator.is_equality(),
            Some(AstKind::CallExpression(it)) => {
                callee_name(it) == "parse" || matches!(dotted(&it.callee)[..], ["console", "debug" | "error" | "warn"])
            }
            Some(AstKind::NewExpression(it)) => dotted(&it.callee).last().is_some_and(|name| name.ends_with("Error")),
            Some(AstKind::JSXExpressionContainer(_)) => true,
            _ => false,
        };
    is_json(parsed.kind(call.node)) && (is_copy || is_used_here && dotted(call.callee).last() == Some(&"stringify"))
}
