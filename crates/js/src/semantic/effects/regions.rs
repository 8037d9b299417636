//! What runs between a declaration and a later expression.
//!
//! JavaScript has no `goto`, and evaluates from left to right. So an expression that follows the declaration in its
//! block cannot be reached without it, and what runs between is what precedes the expression in each node around it.

use std::collections::HashMap;

use oxc_ast::AstKind;
use oxc_semantic::NodeId;
use oxc_span::GetSpan;
use regraft_model::effects::{Arrival, Region};
use regraft_plan::Span;

use crate::{
    semantic::project::JsProject,
    syntax::{Parsed, tree::range},
};

pub(super) fn between(project: &JsProject, parsed: &Parsed, from: &Span, to: &[Span]) -> Vec<Option<Region>> {
    let is_part = |node: &NodeId| {
        use AstKind::{ExportDeclaration, VariableDeclaration};
        matches!(parsed.parent(*node).kind(), VariableDeclaration(_) | ExportDeclaration(_))
    };
    let start = parsed.node_at(from).id();
    let statement = std::iter::once(start).chain(parsed.nodes().ancestor_ids(start)).find(|node| !is_part(node));
    let statement = statement.unwrap_or(start);
    let mut ways = JsWays { project, parsed, statement, offset: from.end as u32, known: HashMap::new() };
    let block = parsed.parent(statement).id();
    to.iter().map(|to| (to.path == from.path).then(|| ways.to(block, parsed.node_at(to).id()))?).collect()
}

impl JsProject {
    /// What runs between the start of `top` and each of the expressions `ends` in it.
    pub fn approaches(&self, parsed: &Parsed, top: NodeId, ends: &[NodeId]) -> Vec<Region> {
        let offset = parsed.kind(top).span().start;
        let mut ways = JsWays { project: self, parsed, statement: top, offset, known: HashMap::new() };
        let mut approach = |end| if end == top { Some(Region::default()) } else { ways.to(top, end) };
        ends.iter().map(|end| approach(*end).unwrap_or_else(Region::later)).collect()
    }
}

struct JsWays<'w, 'a> {
    project: &'w JsProject,
    parsed: &'w Parsed<'a>,
    statement: NodeId,
    /// Where the declaration ends.
    offset: u32,
    known: HashMap<NodeId, Region>,
}

impl JsWays<'_, '_> {
    /// The way to `end`, which must lie within `block`.
    fn to(&mut self, block: NodeId, end: NodeId) -> Option<Region> {
        let parsed = self.parsed;
        if !parsed.nodes().ancestor_ids(end).any(|up| up == block) {
            return None;
        }
        let path: Vec<NodeId> =
            std::iter::once(end).chain(parsed.nodes().ancestor_ids(end)).take_while(|node| *node != block).collect();
        let is_behind = parsed.kind(end).span().start >= self.offset;
        let is_lazy = |node: &&NodeId| match parsed.kind(**node) {
            AstKind::PropertyDefinition(field) => !field.r#static,
            AstKind::AccessorProperty(field) => !field.r#static,
            kind => kind.is_function_like(),
        };
        if let Some(function) = path.iter().skip(1).rfind(is_lazy) {
            // A `const` that is read too early throws, so no program relies on that. A `var` gives `undefined`.
            let is_hoisted = parsed.kind(*function).as_function().is_some_and(|it| it.is_declaration());
            let mut declarations = parsed.subtree(self.statement).filter_map(|it| it.kind().as_variable_declaration());
            let is_var = declarations.next().is_some_and(|it| it.kind.is_var());
            return (!is_var || is_behind && !is_hoisted).then(|| self.later());
        }
        let mut region = Region::default();
        path.into_iter().for_each(|node| self.lead_to(node, end, &mut region));
        is_behind.then_some(region)
    }

    /// Adds what the parent of `node` does before it gets to `node`, which holds `end`.
    fn lead_to(&mut self, node: NodeId, end: NodeId, region: &mut Region) {
        let parsed = self.parsed;
        let (span, parent) = (parsed.kind(node).span(), parsed.parent(node));
        let is = |child: &dyn GetSpan| child.span() == span;
        let arrival = match parent.kind() {
            AstKind::ForStatement(it) if it.init.as_ref().is_some_and(|init| is(init)) => Arrival::Once,
            AstKind::ForInStatement(it) if is(&it.right) => return,
            AstKind::ForOfStatement(it) if is(&it.right) => return,
            kind if kind.is_iteration_statement() => Arrival::Repeatedly,
            AstKind::IfStatement(it) if !is(&it.test) => return self.branch(it.test.node_id(), region),
            AstKind::ConditionalExpression(it) if !is(&it.test) => return self.branch(it.test.node_id(), region),
            AstKind::LogicalExpression(it) if is(&it.right) => Arrival::AtMostOnce,
            AstKind::AssignmentExpression(it) if it.operator.is_logical() => Arrival::AtMostOnce,
            AstKind::SwitchStatement(it) if !is(&it.discriminant) => Arrival::AtMostOnce,
            AstKind::ChainExpression(it) if it.span.start < parsed.kind(end).span().start => Arrival::AtMostOnce,
            AstKind::CatchClause(_) => Arrival::AtMostOnce,
            AstKind::AssignmentPattern(_) | AstKind::AssignmentTargetWithDefault(_) => Arrival::AtMostOnce,
            AstKind::AssignmentTargetPropertyIdentifier(_) => Arrival::AtMostOnce,
            AstKind::TryStatement(it) if it.finalizer.as_ref().is_none_or(|last| !is(&**last)) => {
                region.handler = Some(parsed.span(it.span));
                Arrival::Once
            }
            _ => Arrival::Once,
        };
        region.arrival = region.arrival.max(arrival);
        // These do not run in the order in which they are written.
        let is_unordered = match parent.kind() {
            AstKind::VariableDeclarator(it) => is(&it.id),
            AstKind::AssignmentExpression(it) => is(&it.left) && it.left.as_assignment_target_pattern().is_some(),
            AstKind::SwitchStatement(_) => parsed.kind(node).as_switch_case().is_some_and(|it| it.test.is_none()),
            AstKind::ClassBody(_) => true,
            _ => arrival == Arrival::Repeatedly,
        };
        if is_unordered {
            return self.add(parent.id(), region);
        }
        let is_target = |sibling: NodeId| match parent.kind() {
            AstKind::VariableDeclarator(_) => true,
            AstKind::AssignmentExpression(it) => it.left.as_assignment_target_pattern().is_some(),
            _ => parsed.kind(sibling).span().start < self.offset,
        };
        let before = parsed.children(parent.id()).map(|it| it.id()).take_while(|sibling| *sibling != node);
        before
            .filter(|sibling| !is_target(*sibling))
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|it| self.add(it, region));
    }

    fn branch(&mut self, test: NodeId, region: &mut Region) {
        region.arrival = region.arrival.max(Arrival::AtMostOnce);
        self.add(test, region);
    }

    fn add(&mut self, node: NodeId, region: &mut Region) {
        let (project, parsed) = (self.project, self.parsed);
        let step = self.known.entry(node).or_insert_with(|| step(project, parsed, node));
        region.effects.add(step.effects.clone());
        region.passed.push(range(parsed.kind(node).span()));
        region.arrival = region.arrival.max(step.arrival);
        region.suspends = region.suspends.take().or_else(|| step.suspends.clone());
    }

    /// The way into a function, which may run after any assignment that does not come before the declaration.
    fn later(&mut self) -> Region {
        let (parsed, scoping, offset) = (self.parsed, self.parsed.scoping(), self.offset);
        let home = parsed.function_of(self.statement);
        let may_follow = |node: NodeId| {
            parsed.kind(node).span().start >= offset || parsed.function_of(node) != home || parsed.in_loop(node)
        };
        let is_written = |symbol: &_| {
            let writes = scoping.get_resolved_references(*symbol).filter(|it| it.is_write()).map(|it| it.node_id());
            let is_var = scoping.symbol_flags(*symbol).is_function_scoped_declaration();
            writes.chain(scoping.symbol_declarations(*symbol).filter(|_| is_var)).any(may_follow)
        };
        let region = self.known.entry(NodeId::ROOT).or_insert_with(|| {
            let mut region = Region::later();
            region.effects.writes = scoping.symbol_ids().filter(is_written).map(|it| parsed.symbol_span(it)).collect();
            region
        });
        region.clone()
    }
}

/// What running all of `node` adds to a region.
fn step(project: &JsProject, parsed: &Parsed, node: NodeId) -> Region {
    let mut step = Region { effects: project.effects(parsed, node), ..Region::default() };
    let home = parsed.function_of(node);
    let leaves = |jump: NodeId, is_labelled: bool| {
        let mut around = parsed.nodes().ancestor_ids(jump).take_while(|up| *up >= node);
        is_labelled || !around.any(|up| parsed.kind(up).is_iteration_statement())
    };
    for inner in parsed.subtree(node).filter(|inner| parsed.function_of(inner.id()) == home) {
        match inner.kind() {
            AstKind::ReturnStatement(_) | AstKind::ThrowStatement(_) => step.arrival = Arrival::AtMostOnce,
            AstKind::BreakStatement(it) if leaves(inner.id(), it.label.is_some()) => step.arrival = Arrival::AtMostOnce,
            AstKind::ContinueStatement(it) if leaves(inner.id(), it.label.is_some()) => {
                step.arrival = Arrival::AtMostOnce;
            }
            AstKind::ForOfStatement(it) if it.r#await => step.suspends = Some(parsed.span(it.span)),
            AstKind::AwaitExpression(_) | AstKind::YieldExpression(_) => {
                step.suspends = Some(parsed.span(inner.kind().span()));
            }
            // A `var` exists before its declaration, which therefore assigns it.
            AstKind::VariableDeclaration(it) if it.kind.is_var() => {
                let symbols = it.declarations.iter().flat_map(|variable| variable.id.get_symbol_ids());
                step.effects.writes.extend(symbols.map(|symbol| parsed.symbol_span(symbol)));
            }
            _ => {}
        }
    }
    step
}
