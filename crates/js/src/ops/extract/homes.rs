//! What ties code to the function and the class that it stands in, and where a function of it can go.

use std::ops::Range;

use oxc_ast::{AstKind, ast::Expression};
use oxc_semantic::NodeId;
use oxc_span::GetSpan;
use regraft_model::{
    extract::{Awaiting, Destination, FlowId, FunctionHome, Selection, Step, VariableId},
    transform::{Obstacle, Outcome, require},
};
use regraft_plan::Span;

use crate::{
    edit::habits::Habits,
    knowledge::node::OF_THE_MODULE,
    semantic::{modules::links::ModuleLink, project::JsProject},
    syntax::{
        Parsed,
        tree::{dotted, range},
    },
};

/// A selection in its file.
pub(super) struct Surroundings<'p, 'a> {
    pub parsed: &'p Parsed<'a>,
    pub selection: &'p Selection<'p>,
    /// Its outermost nodes. There is at least one.
    tops: Vec<NodeId>,
}

impl<'p, 'a> Surroundings<'p, 'a> {
    pub fn of(parsed: &'p Parsed<'a>, selection: &'p Selection<'p>) -> Self {
        let flow = selection.flow;
        let run = flow.children(flow.nodes[selection.first].parent).filter(|node| selection.nodes().contains(node));
        let outermost = |node: FlowId| {
            let inner = parsed.node_at(&flow.span(node)).id();
            let is_same = |up: &NodeId| *up != NodeId::ROOT && parsed.own_range(*up) == flow.nodes[node].range;
            let is_wanted = |up: &NodeId| !selection.is_expression() || parsed.is_expression(*up);
            parsed.nodes().ancestor_ids(inner).take_while(|up| is_same(up) && is_wanted(up)).last().unwrap_or(inner)
        };
        Self { parsed, selection, tops: run.map(outermost).collect() }
    }

    pub fn top(&self) -> NodeId {
        self.tops[0]
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.tops.iter().flat_map(|top| self.parsed.subtree(*top)).map(|node| node.id())
    }

    /// The syntax of `node` in the flow.
    pub fn kind(&self, node: FlowId) -> AstKind<'a> {
        self.parsed.node_at(&self.selection.flow.span(node)).kind()
    }

    pub fn is_typed(&self) -> bool {
        self.parsed.program.source_type.is_typescript() && self.parsed.path.extension().contains("ts")
    }

    pub fn habits(&self, project: &JsProject) -> Habits {
        let links: Vec<ModuleLink> =
            self.parsed.program.body.iter().filter_map(|it| ModuleLink::read(self.parsed, it)).collect();
        let habits = Habits::of(project, self.parsed, &links);
        // The statements near at hand tell more than the ends of lines do.
        let is_simple = |kind: &AstKind| matches!(kind, AstKind::ExpressionStatement(_) | AstKind::ReturnStatement(_));
        let simple = self.parsed.nodes().iter().filter(|node| is_simple(&node.kind()));
        let ended = |node: NodeId| self.selection.flow.text[self.parsed.own_range(node)].ends_with(';');
        let votes: isize = simple.take(40).map(|node| if ended(node.id()) { 1 } else { -1 }).sum();
        let end = if votes == 0 {
            habits.end
        } else if votes > 0 {
            ";"
        } else {
            ""
        };
        Habits { end, indent: self.selection.flow.indent_unit(&habits.indent), ..habits }
    }

    fn holds(&self, span: oxc_span::Span) -> bool {
        let own = self.selection.range();
        own.start <= span.start as usize && span.end as usize <= own.end
    }

    pub fn forbid(&self, place: Option<NodeId>, reason: &str) -> Outcome<()> {
        place.map_or(Ok(()), |node| Err(Obstacle::at(self.parsed.span(self.parsed.kind(node).span()), reason)))
    }

    /// The first node that passes `is_wanted` and has the `this` of the code around the selection.
    pub fn with_own_this(&self, is_wanted: impl Fn(AstKind) -> bool) -> Option<NodeId> {
        let scope_of = |node: NodeId| self.parsed.this_scope(node).map(|it| it.id());
        self.nodes().find(|node| is_wanted(self.parsed.kind(*node)) && scope_of(*node) == scope_of(self.top()))
    }

    pub fn uses_this(&self) -> bool {
        self.with_own_this(|kind| matches!(kind, AstKind::ThisExpression(_))).is_some()
    }

    /// The first `arguments` or `new.target`, which belong to one call of one function.
    pub fn of_the_call(&self) -> Option<NodeId> {
        self.with_own_this(|kind| matches!(kind, AstKind::NewTarget(_)) || kind.is_specific_id_reference("arguments"))
    }

    /// The first `super` or private name, which belong to the class.
    pub fn of_the_class(&self) -> Option<NodeId> {
        let is_private = |node: &NodeId| {
            let class = self.parsed.nodes().ancestor_kinds(*node).find_map(|up| up.as_class());
            self.parsed.kind(*node).as_private_identifier().is_some() && class.is_some_and(|it| !self.holds(it.span))
        };
        self.with_own_this(|kind| matches!(kind, AstKind::Super(_))).or_else(|| self.nodes().find(is_private))
    }

    /// The member of a class whose `this` the selection has.
    pub fn member(&self) -> Option<NodeId> {
        let scope = self.parsed.this_scope(self.top())?.id();
        let member = if self.parsed.kind(scope).is_function_like() { self.parsed.parent(scope).id() } else { scope };
        self.parsed.parent(member).kind().as_class_body().map(|_| member)
    }

    /// The statement that holds the innermost function with a name, or else the outermost statement.
    pub fn anchor(&self) -> NodeId {
        let (parsed, last) = (self.parsed, self.tops[self.tops.len() - 1]);
        let is_named = |node: &NodeId| match (parsed.kind(*node), parsed.parent(*node).kind()) {
            (AstKind::Function(it), _) if it.is_declaration() => true,
            (kind, AstKind::VariableDeclarator(_) | AstKind::AssignmentExpression(_)) => kind.is_function_like(),
            (kind, _) => matches!(kind, AstKind::Class(_)),
        };
        let named = parsed.nodes().ancestor_ids(last).find(is_named);
        let is_listed = |node: &NodeId| match parsed.parent(*node).kind() {
            AstKind::FunctionBody(_) | AstKind::BlockStatement(_) => named.is_some(),
            parent => matches!(parent, AstKind::Program(_) | AstKind::TSModuleBlock(_)),
        };
        let from = named.unwrap_or(last);
        std::iter::once(from).chain(parsed.nodes().ancestor_ids(from)).find(is_listed).unwrap_or(last)
    }

    /// Where the text of a statement or a member ends, with the comment on its last line.
    fn end_of(&self, node: NodeId) -> usize {
        let end = self.selection.flow.text[..self.parsed.extent(node).end].trim_end().len();
        end.max(self.selection.extent.end)
    }

    pub fn check_scope(&self) -> Outcome<()> {
        let (parsed, start) = (self.parsed, self.selection.extent.start);
        require(parsed.component.is_none_or(|component| component.in_script(start)), "this code is in a template")?;
        let with = parsed.nodes().ancestor_ids(self.top()).find(|up| parsed.kind(*up).as_with_statement().is_some());
        self.forbid(with, "`with` may hide names here")?;
        let scope = parsed.nodes().get_node(self.top()).scope_id();
        require(!parsed.scoping().scope_flags(scope).contains_direct_eval(), "`eval` may read or assign variables here")
    }

    fn check_statements(&self) -> Outcome<()> {
        let (parsed, scoping, flow) = (self.parsed, self.parsed.scoping(), self.selection.flow);
        let first =
            |is_wanted: &dyn Fn(AstKind) -> bool| self.tops.iter().copied().find(|it| is_wanted(parsed.kind(*it)));
        self.forbid(first(&|kind| kind.is_module_declaration()), "this can stand only at the top level of its file")?;
        let using = first(&|kind| kind.as_variable_declaration().is_some_and(|it| it.kind.is_using()));
        let ends_block = self.selection.nodes().end == flow.nodes[flow.nodes[self.selection.first].parent].end;
        self.forbid(using.filter(|_| !ends_block), "this would be disposed of before the rest of its block has run")?;
        let constructs = self.with_own_this(|kind| kind.as_call_expression().is_some_and(|it| it.callee.is_super()));
        self.forbid(constructs, "only the constructor itself can call `super`")?;
        let is_needed_outside = |node: &NodeId| {
            let symbol = parsed.kind(*node).as_binding_identifier().and_then(|name| name.symbol_id.get());
            symbol.filter(|it| scoping.symbol_flags(*it).is_type() && self.is_typed()).is_some_and(|symbol| {
                let mut uses = scoping.get_resolved_references(symbol).map(|it| parsed.kind(it.node_id()).span());
                uses.any(|at| !self.holds(at))
            })
        };
        self.forbid(self.nodes().find(is_needed_outside), "the code after the range needs this type")
    }

    /// Whether each type that the selection names, other than a type parameter, is in view at `offset`.
    fn sees_types_at(&self, offset: usize) -> bool {
        let (parsed, scoping) = (self.parsed, self.parsed.scoping());
        let names = self.nodes().filter_map(|node| parsed.kind(node).as_identifier_reference());
        names.filter(|name| !parsed.is_value(name)).filter_map(|name| parsed.symbol_of(name)).all(|symbol| {
            let (flags, scope) = (scoping.symbol_flags(symbol), scoping.get_node_id(scoping.symbol_scope_id(symbol)));
            let within: Range<usize> = range(parsed.kind(scope).span());
            !flags.is_type()
                || flags.is_type_parameter()
                || scope == NodeId::ROOT
                || within.contains(&offset)
                || self.holds(scoping.symbol_span(symbol))
        })
    }

    pub fn destinations(&self) -> Outcome<Vec<Destination>> {
        self.check_scope()?;
        self.check_statements()?;
        let (parsed, flow, awaiting) = (self.parsed, self.selection.flow, Some(self.awaiting()));
        let at = |home, at, reach| Destination { home, at, reach, receiver: None, awaiting };
        let is_strict =
            |node: NodeId| parsed.scoping().scope_flags(parsed.nodes().get_node(node).scope_id()).is_strict_mode();
        let (is_portable, mut all) = (self.of_the_call().is_none(), Vec::new());

        let has_this =
            self.with_own_this(|kind| matches!(kind, AstKind::ThisExpression(_) | AstKind::Super(_))).is_some();
        // A method has the type parameters of its class, which a function would have to repeat.
        let is_generic = |member: NodeId| {
            let class = parsed.nodes().ancestor_kinds(member).find_map(|up| up.as_class());
            let is_earlier_this = |kind: AstKind| {
                matches!(kind, AstKind::ThisExpression(_)) && (kind.span().end as usize) < self.selection.extent.start
            };
            class.is_some_and(|it| it.type_parameters.is_some())
                && parsed.subtree(member).any(|node| is_earlier_this(node.kind()))
        };
        if let Some(member) = self.member().filter(|member| is_portable && (has_this || is_generic(*member))) {
            all.push(at(FunctionHome::Method, self.end_of(member), Some(range(parsed.parent(member).kind().span()))));
        }
        // TypeScript would need the type of `this`, and `call` checks less than a plain call does.
        let anchor = self.anchor();
        let is_free = is_portable && self.of_the_class().is_none() && !(has_this && self.is_typed());
        if is_free && is_strict(anchor) == is_strict(self.top()) {
            let is_of_file = self.nodes().any(|node| match parsed.kind(node) {
                AstKind::IdentifierReference(name) => OF_THE_MODULE.contains(&name.name.as_str()),
                kind => matches!(kind, AstKind::ImportMeta(_) | AstKind::ImportExpression(_)),
            });
            let block = parsed.parent(anchor);
            let reach = if block.id() == NodeId::ROOT {
                is_of_file.then_some(0..flow.text.len())
            } else {
                Some(range(block.kind().span()))
            };
            all.push(at(FunctionHome::Free, self.end_of(anchor), reach));
        }
        all.retain(|destination| self.sees_types_at(destination.at));
        let host =
            flow.host_of(self.selection.first).filter(|host| flow.function_of(*host) == self.selection.function());
        if let Some(host) = host.filter(|_| self.selection.first_running(Step::Yield).is_none()) {
            let start = flow.nodes[host].range.start;
            all.push(at(FunctionHome::Nested, start, Some(start..start)));
        }
        let tie = self.of_the_call().or(self.of_the_class()).filter(|_| all.is_empty());
        self.forbid(tie, "this would mean something else in another function").map(|()| all)
    }

    /// A file that waits for nothing, or queues microtasks, does so to get its turns in some order.
    fn awaiting(&self) -> Awaiting {
        let is_empty_promise = |value: &Expression| matches!(value, Expression::CallExpression(it) if it.arguments.is_empty() && dotted(&it.callee) == ["Promise", "resolve"]);
        let counts = self.parsed.nodes().iter().any(|node| match node.kind() {
            AstKind::AwaitExpression(it) => {
                it.argument.is_literal() || it.argument.is_undefined() || is_empty_promise(&it.argument)
            }
            AstKind::StaticMemberExpression(it) => it.property.name == "then" && is_empty_promise(&it.object),
            kind => kind.is_specific_id_reference("queueMicrotask"),
        });
        if counts { Awaiting::CountsTurns } else { Awaiting::TakesATurn }
    }

    /// The top-level variables that the selection assigns and that other files may read.
    pub fn seen_elsewhere(&self, is_script: bool) -> Vec<VariableId> {
        let (parsed, flow) = (self.parsed, self.selection.flow);
        let is_seen = |variable: &VariableId| {
            let own = &flow.variables[*variable];
            let token = parsed.node_at(&Span::new(&flow.path, own.token.clone())).id();
            let is_declared_here = self.selection.range().contains(&own.token.start);
            let is_exported = parsed.nodes().ancestor_kinds(token).any(AstKind::is_module_declaration);
            own.scope.is_none() && (is_script || is_exported || !is_declared_here)
        };
        let assigned = |node: FlowId| if let Step::Write(it) = flow.nodes[node].step { Some(it) } else { None };
        self.selection.running().filter_map(assigned).filter(is_seen).collect()
    }
}
