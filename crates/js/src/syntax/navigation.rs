//! Getting from one node to those around it and inside it. Nodes are numbered in order, each before those that it holds.

use std::cmp::Reverse;

use oxc_ast::{
    AstKind,
    ast::{Class, Expression, IdentifierReference},
};
use oxc_semantic::{AstNode, NodeId};
use oxc_span::GetSpan;
use regraft_plan::Span;

use super::{
    Parsed,
    tree::{bare, range},
};

pub(super) fn is_wrapper(kind: AstKind) -> bool {
    matches!(
        kind,
        AstKind::ParenthesizedExpression(_)
            | AstKind::TSAsExpression(_)
            | AstKind::TSSatisfiesExpression(_)
            | AstKind::TSNonNullExpression(_)
            | AstKind::TSTypeAssertion(_)
            | AstKind::ChainExpression(_)
    )
}

impl<'a> Parsed<'a> {
    pub fn kind(&self, node: NodeId) -> AstKind<'a> {
        self.nodes().kind(node)
    }

    pub fn parent(&self, node: NodeId) -> &AstNode<'a> {
        self.nodes().parent_node(node)
    }

    /// The node that uses the value of `node`: its parent, past parentheses and type assertions.
    pub fn user(&self, node: NodeId) -> &AstNode<'a> {
        self.nodes().ancestors(node).find(|up| !is_wrapper(up.kind())).unwrap_or_else(|| self.parent(node))
    }

    /// The node of `expression`, without parentheses and type assertions.
    pub fn node_of(&self, expression: &Expression<'a>) -> NodeId {
        bare(expression).node_id()
    }

    /// Whether `node` is the target of a plain assignment, and if so the value.
    pub fn assigned_to(&self, node: NodeId) -> Option<&'a Expression<'a>> {
        match self.user(node).kind() {
            AstKind::AssignmentExpression(assignment)
                if assignment.operator.is_assign()
                    && assignment.left.span().contains_inclusive(self.kind(node).span()) =>
            {
                Some(&assignment.right)
            }
            _ => None,
        }
    }

    /// The function, field or static block whose `this` is seen at `node`.
    pub fn this_scope(&self, node: NodeId) -> Option<&AstNode<'a>> {
        self.nodes().ancestors(node).find(|up| {
            matches!(up.kind(), AstKind::Function(_) | AstKind::PropertyDefinition(_) | AstKind::StaticBlock(_))
        })
    }

    pub fn in_function(&self, node: NodeId) -> bool {
        self.nodes().ancestor_kinds(node).any(AstKind::is_function_like)
    }

    /// The innermost function or arrow around `node`.
    pub fn function_of(&self, node: NodeId) -> Option<NodeId> {
        self.nodes().ancestor_ids(node).find(|up| self.kind(*up).is_function_like())
    }

    /// The innermost class that holds `offset`, with its decorators.
    pub fn class_around(&self, offset: usize) -> Option<&'a Class<'a>> {
        let classes = self.nodes().iter().take(self.script_nodes).filter_map(|node| node.kind().as_class());
        classes.filter(|class| range(self.full_span(class.node_id())).contains(&offset)).last()
    }

    /// The values that the function at `function` returns.
    pub fn results_of(&self, function: NodeId) -> Vec<NodeId> {
        let result = |node: &AstNode<'a>| match node.kind() {
            AstKind::ReturnStatement(it) if self.function_of(node.id()) == Some(function) => it.argument.as_ref(),
            AstKind::ArrowFunctionExpression(it) if node.id() == function => it.get_expression(),
            _ => None,
        };
        self.subtree(function).filter_map(result).map(|value| self.node_of(value)).collect()
    }

    /// Whether a loop of its own function holds `node`.
    pub fn in_loop(&self, node: NodeId) -> bool {
        self.nodes().ancestor_kinds(node).take_while(|up| !up.is_function_like()).any(AstKind::is_iteration_statement)
    }

    /// Whether `node` is called at once, or is the tag of a template.
    pub fn is_callee(&self, node: NodeId) -> bool {
        let callee = match self.user(node).kind() {
            AstKind::CallExpression(call) => &call.callee,
            AstKind::TaggedTemplateExpression(call) => &call.tag,
            _ => return false,
        };
        callee.span().contains_inclusive(self.kind(node).span())
    }

    /// Whether the name stands for a value at run time, and is not part of a type.
    pub fn is_value(&self, name: &IdentifierReference) -> bool {
        let reference = name.reference_id.get().map(|id| self.scoping().get_reference(id));
        reference.is_some_and(|it| it.is_value() && !it.flags().is_value_as_type())
    }

    pub fn is_write(&self, name: &IdentifierReference) -> bool {
        name.reference_id.get().is_some_and(|id| self.scoping().get_reference(id).is_write())
    }

    /// The index of the first node that comes after `node` and is not inside it.
    pub fn after(&self, node: NodeId) -> usize {
        let ends = self.ends.get_or_init(|| {
            let mut ends: Vec<u32> = (1..=self.nodes().len() as u32).collect();
            for index in (1..ends.len()).rev() {
                let parent = self.nodes().parent_id(NodeId::new(index)).index();
                ends[parent] = ends[parent].max(ends[index]);
            }
            ends
        });
        ends[node.index()] as usize
    }

    /// `node` and all the nodes inside it, in order.
    pub fn subtree(&self, node: NodeId) -> impl Iterator<Item = &AstNode<'a>> {
        (node.index()..self.after(node)).map(|index| self.nodes().get_node(NodeId::new(index)))
    }

    pub fn children(&self, node: NodeId) -> impl Iterator<Item = &AstNode<'a>> {
        let end = self.after(node);
        let next = move |index: &usize| (*index < end).then(|| self.after(NodeId::new(*index)));
        let indices = std::iter::successors(Some(node.index() + 1), next).take_while(move |index| *index < end);
        indices.map(|index| self.nodes().get_node(NodeId::new(index)))
    }

    /// The innermost node that holds `span`. Of a shorthand's key and value, that is the value.
    pub fn node_at(&self, span: &Span) -> &AstNode<'a> {
        let wanted = oxc_span::Span::new(span.start as u32, span.end as u32);
        let holds = |child: &&AstNode| self.full_span(child.id()).contains_inclusive(wanted);
        // A file may have very many statements, so the right one is searched for by halves.
        let body = &self.nodes().program().body;
        let statement = body
            .get(body.partition_point(|it| it.span().end < wanted.end))
            .filter(|_| !wanted.is_empty() && self.component.is_none());
        let statement = statement.map(|it| self.nodes().get_node(it.node_id())).filter(holds);
        let mut node = statement.unwrap_or(self.nodes().get_node(NodeId::ROOT));
        // The nodes of a template may overlap, and the smallest is then the one that has the text.
        let is_smaller = |child: &&AstNode| Reverse(self.component.map(|_| child.kind().span().size()));
        while let Some(child) = self.children(node.id()).filter(holds).max_by_key(is_smaller) {
            node = child;
        }
        node
    }

    /// The node at `span`, or else the run of nodes that fills it.
    pub fn nodes_in(&self, span: &Span) -> Vec<NodeId> {
        let (node, wanted) = (self.node_at(span).id(), oxc_span::Span::new(span.start as u32, span.end as u32));
        let is_inside = |node: &NodeId| wanted.contains_inclusive(self.kind(*node).span());
        if is_inside(&node) { vec![node] } else { self.children(node).map(AstNode::id).filter(is_inside).collect() }
    }
}
