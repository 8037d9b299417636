//! Following a value that enters the program, and has no type, to the places that give it one.

use oxc_ast::{
    AstKind,
    ast::{BindingPattern, CallExpression, TSTypeAnnotation},
};
use oxc_semantic::NodeId;
use oxc_span::GetSpan;

use super::{
    WireForm,
    crossings::{CrossingReader, Passes},
};
use crate::{
    semantic::members::has_expected_type,
    syntax::tree::{argument, bare, callee_name, dotted, member_of},
};

/// The methods that give their callback the value, or a part of it.
const HANDING_ON: [&str; 6] = ["filter", "flatMap", "forEach", "map", "subscribe", "then"];

impl<'a> CrossingReader<'_, 'a> {
    /// The value at `start` comes from outside.
    pub(super) fn arrive(&mut self, start: NodeId, kind: &'static str) {
        let mut waiting = vec![start];
        while let Some(node) = waiting.pop() {
            if self.followed.insert(node) {
                waiting.extend(self.step(node, kind));
            }
        }
    }

    /// Notes the type that the value at `node` is given there, or else gives the nodes that it goes on to.
    fn step(&mut self, node: NodeId, kind: &'static str) -> Vec<NodeId> {
        let (parsed, span) = (self.parsed, self.parsed.kind(node).span());
        let parent = parsed.parent(node);
        let is_first = |inner: oxc_span::Span| inner.start == span.start;
        match parent.kind() {
            AstKind::TSAsExpression(it) => self.add_type(&it.type_annotation, kind),
            AstKind::TSTypeAssertion(it) => self.add_type(&it.type_annotation, kind),
            AstKind::AwaitExpression(_)
            | AstKind::ChainExpression(_)
            | AstKind::LogicalExpression(_)
            | AstKind::ParenthesizedExpression(_)
            | AstKind::TSNonNullExpression(_) => {}
            AstKind::ConditionalExpression(it) if !is_first(it.span) => {}
            AstKind::SpreadElement(_) => return vec![parsed.parent(parent.id()).id()],
            AstKind::StaticMemberExpression(_) | AstKind::ComputedMemberExpression(_)
                if is_first(parent.kind().span()) => {}
            AstKind::CallExpression(call) if is_first(call.span) => return self.method_result(call, kind),
            AstKind::CallExpression(call)
                if dotted(&call.callee) == ["Object", "assign"]
                    && let Some(target) = argument(call, 0).filter(|target| !is_first(target.span())) =>
            {
                self.add(target.span(), kind, WireForm::Value { is_shorthand: false })
            }
            AstKind::VariableDeclarator(it) => return self.bound(&it.id, it.type_annotation.as_deref(), kind),
            AstKind::ForOfStatement(_) => {
                let variable = parsed.subtree(parent.id()).find_map(|it| it.kind().as_variable_declarator());
                return variable.map(|it| self.bound(&it.id, None, kind)).unwrap_or_default();
            }
            AstKind::ReturnStatement(_) | AstKind::ArrowFunctionExpression(_) => return self.returned(node, kind),
            _ => {
                if has_expected_type(parsed, parsed.nodes().get_node(node)) {
                    let is_shorthand = parent.kind().as_object_property().is_some_and(|it| it.shorthand);
                    self.add(span, kind, WireForm::Arrival { is_shorthand });
                }
                return Vec::new();
            }
        }
        vec![parent.id()]
    }

    /// `call` is of one of the value's own methods.
    fn method_result(&mut self, call: &CallExpression<'a>, kind: &'static str) -> Vec<NodeId> {
        let parsed = self.parsed;
        let is_method = member_of(parsed.kind(parsed.node_of(&call.callee))).is_some();
        let Some(callback) = argument(call, 0).filter(|_| is_method && HANDING_ON.contains(&callee_name(call))) else {
            return vec![call.node_id()];
        };
        if !bare(callback).is_function() {
            self.add(callback.span(), kind, WireForm::Consumer);
            return Vec::new();
        }
        let parameter =
            parsed.subtree(callback.node_id()).find_map(|it| it.kind().as_formal_parameters()?.items.first());
        let mut next =
            parameter.map(|it| self.bound(&it.pattern, it.type_annotation.as_deref(), kind)).unwrap_or_default();
        next.extend((callee_name(call) == "filter").then(|| call.node_id()));
        next
    }

    /// The uses of the variables that take the value.
    fn bound(
        &mut self,
        pattern: &BindingPattern<'a>,
        written: Option<&TSTypeAnnotation<'a>>,
        kind: &'static str,
    ) -> Vec<NodeId> {
        if let Some(written) = written.map(|it| &it.type_annotation) {
            self.add_type(written, kind);
            if !self.is_open(written) {
                return Vec::new();
            }
        }
        let symbols = pattern.get_binding_identifiers().into_iter().filter_map(|name| name.symbol_id.get());
        let uses = symbols.flat_map(|symbol| self.parsed.scoping().get_resolved_references(symbol));
        uses.filter(|it| it.is_read()).map(|it| it.node_id()).collect()
    }

    fn returned(&mut self, node: NodeId, kind: &'static str) -> Vec<NodeId> {
        let parsed = self.parsed;
        let Some(function) = parsed.function_of(node) else { return Vec::new() };
        if let Some(written) = parsed.children(function).find_map(|it| it.kind().as_ts_type_annotation()) {
            self.add_type(&written.type_annotation, kind);
            if !self.is_open(&written.type_annotation) {
                return Vec::new();
            }
        }
        self.add_passer(Some(function), Passes::Result);
        self.add(parsed.kind(node).span(), kind, WireForm::Arrival { is_shorthand: false });
        // What a callback gives comes out of the call that it is given to, as with `then` and `useQuery({ queryFn })`.
        let is_option = |up: &AstKind| matches!(up, AstKind::ObjectProperty(_) | AstKind::ObjectExpression(_));
        let call =
            parsed.nodes().ancestor_kinds(function).find(|up| !is_option(up)).and_then(AstKind::as_call_expression);
        self.add_types(call.and_then(|call| call.type_arguments.as_deref()), kind);
        call.map(|call| call.node_id()).into_iter().collect()
    }
}
