//! Whether code can run before a declaration has: `var` then reads `undefined`, where `let` and `const` throw.

use std::collections::HashSet;

use oxc_ast::{
    AstKind,
    ast::{Argument, Expression, PropertyKind},
};
use oxc_semantic::{NodeId, SymbolId};
use oxc_span::Span;

use super::{JsFile, file::root_of, kinds::Kinds};
use crate::{
    knowledge::JsBehaviour::{self, Builds, ChangesFirst, Collects, Computes, Inherits, Lists, Parses, Varies},
    semantic::modules::ResolvedTarget,
    syntax::tree::{dotted, string_of},
};

/// The moment at which one declarator has run.
pub(super) struct Moment<'m, 'f, 'a> {
    file: &'m JsFile<'f, 'a>,
    /// The function whose body holds the declarator.
    home: Option<NodeId>,
    offset: u32,
    /// Where the declarator starts, if it is in a `try`: any step may then leave the block, and the program go on.
    guarded: Option<u32>,
    followed: HashSet<SymbolId>,
}

impl<'m, 'f, 'a> Moment<'m, 'f, 'a> {
    pub fn new(file: &'m JsFile<'f, 'a>, declarator: NodeId, offset: u32) -> Self {
        let mut around = file.parsed.nodes().ancestor_kinds(declarator).take_while(|up| !up.is_function_like());
        let guarded = around.any(|up| matches!(up, AstKind::TryStatement(_))).then(|| file.span_of(declarator).start);
        Self { file, home: file.parsed.function_of(declarator), offset, guarded, followed: HashSet::new() }
    }

    /// Whether `node` is certainly evaluated only after the moment.
    pub fn precedes(&mut self, node: NodeId) -> bool {
        match self.outermost_function(node) {
            None => self.file.span_of(node).start >= self.offset,
            Some(function) => self.precedes_calls(function),
        }
    }

    fn outermost_function(&self, node: NodeId) -> Option<NodeId> {
        let around = self.file.parsed.nodes().ancestors(node).take_while(|up| Some(up.id()) != self.home);
        around.filter(|up| up.kind().is_function_like()).last().map(|up| up.id())
    }

    fn precedes_calls(&mut self, function: NodeId) -> bool {
        let file = self.file;
        let is_declaration = matches!(file.parsed.kind(function), AstKind::Function(it) if it.is_declaration());
        let is_hoisted_mock = |up: AstKind| matches!(up, AstKind::CallExpression(call) if file.parsed.behaves(&call.callee, JsBehaviour::RunsFirst));
        if file.parsed.nodes().ancestor_kinds(function).any(is_hoisted_mock) {
            return false;
        }
        let start = file.span_of(function).start;
        if start < self.offset && runs_unasked(file.parsed.parent(function).kind()) {
            return false;
        }
        if !is_declaration && self.is_quiet_from(start) {
            return true;
        }
        match file.function_symbol(function) {
            Some(symbol) => self.precedes_uses(symbol),
            // `export default function () {}`
            None => is_declaration && !file.is_in_cycle(),
        }
    }

    /// Whether the function that `symbol` names is called only after the moment.
    fn precedes_uses(&mut self, symbol: SymbolId) -> bool {
        let file = self.file;
        if !self.followed.insert(symbol) {
            return true;
        }
        if file.is_open(symbol) || file.is_exported(symbol) && file.is_in_cycle() {
            return false;
        }
        file.references(symbol).map(|reference| reference.node_id()).all(|node| match self.outermost_function(node) {
            Some(function) => self.precedes_calls(function),
            None if matches!(file.parsed.parent(node).kind(), AstKind::ExportSpecifier(_)) => !file.is_in_cycle(),
            None => self.is_quiet_from(file.span_of(node).start),
        })
    }

    /// Whether, from `start` to the moment, nothing leaves the block or runs code that could call a function stored there.
    fn is_quiet_from(&self, start: u32) -> bool {
        let file = self.file;
        start >= self.offset
            || self.guarded.is_none_or(|declarator| start >= declarator)
                && file.ending_in(Span::new(start + 1, self.offset)).all(|(node, kind)| {
                    let is_quiet = || match kind {
                        AstKind::CallExpression(call) => self.is_inert(&call.callee, &call.arguments),
                        AstKind::NewExpression(call) => self.is_inert(&call.callee, &call.arguments),
                        AstKind::TaggedTemplateExpression(_)
                        | AstKind::AwaitExpression(_)
                        | AstKind::YieldExpression(_)
                        | AstKind::Decorator(_)
                        | AstKind::ReturnStatement(_)
                        | AstKind::ThrowStatement(_)
                        | AstKind::BreakStatement(_) => false,
                        _ => true,
                    };
                    is_quiet() || file.parsed.function_of(node) != self.home
                })
    }

    fn is_inert(&self, callee: &Expression<'a>, arguments: &[Argument<'a>]) -> bool {
        let file = self.file;
        if file.is_global(callee, "require") {
            let specifier = arguments.first().and_then(|it| string_of(it.as_expression()?));
            return specifier.is_some_and(|(specifier, _)| match file.project.resolve(file.parsed.path, specifier) {
                ResolvedTarget::File(_) => !file.is_in_cycle(),
                ResolvedTarget::Library(_) => true,
                ResolvedTarget::Missing => !specifier.starts_with('.'),
            });
        }
        let root = root_of(callee);
        let name = file.parsed.qualified_name(callee);
        let has =
            |wanted: &[JsBehaviour]| name.as_ref().is_some_and(|name| name.behaviours().any(|it| wanted.contains(&it)));
        let is_plain =
            |it: &Argument<'a>| it.as_expression().is_some_and(|it| file.evident_kinds(it).is_within(Kinds::PRIMITIVE));
        let library = file.parsed.route(callee).and_then(|route| route.specifier);
        let is_library =
            library.is_some_and(|it| !matches!(file.project.resolve(file.parsed.path, &it), ResolvedTarget::File(_)));
        let only_links = has(&[ChangesFirst, Inherits, Lists])
            && file.parsed.global_name(callee).as_deref() != Some("Object.assign")
            || file.parsed.global_name(callee).as_deref() == Some("Object.create");
        let is_outside = is_library || has(&[Builds, ChangesFirst, Collects, Computes, Lists, Parses, Varies]);
        let is_of_literal = root.is_literal() && dotted(callee).len() == 2;
        (is_outside || is_of_literal) && (only_links || arguments.iter().all(is_plain))
    }
}

/// Whether the member runs without a call: when a property is read, or its object is printed or spread.
fn runs_unasked(member: AstKind) -> bool {
    let (key, is_accessor) = match member {
        AstKind::ObjectProperty(it) => (&it.key, it.computed || it.kind != PropertyKind::Init),
        AstKind::MethodDefinition(it) => (&it.key, it.computed || it.kind.is_accessor()),
        _ => return false,
    };
    is_accessor || key.is_specific_static_name("toString") || key.is_specific_static_name("valueOf")
}
