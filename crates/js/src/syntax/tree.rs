//! Small questions about nodes that many passes ask.

use oxc_ast::{
    AstKind,
    ast::{Argument, CallExpression, Expression, PropertyKey},
};
use oxc_semantic::{AstNode, NodeId, SymbolId};
use oxc_span::{GetSpan, Span};

use super::Parsed;

/// `expression` without parentheses and type assertions.
pub(crate) fn bare<'e, 'a>(expression: &'e Expression<'a>) -> &'e Expression<'a> {
    expression.get_inner_expression()
}

/// The value of a string, or of a template with nothing substituted, and the span between its quotes.
pub(crate) fn string_of<'a>(expression: &Expression<'a>) -> Option<(&'a str, Span)> {
    match bare(expression) {
        Expression::StringLiteral(string) => Some((string.value.as_str(), string.span.shrink(1))),
        Expression::TemplateLiteral(template) => Some((template.single_quasi()?.as_str(), template.span.shrink(1))),
        _ => None,
    }
}

pub(crate) fn argument<'e, 'a>(call: &'e CallExpression<'a>, index: usize) -> Option<&'e Expression<'a>> {
    call.arguments.get(index).and_then(Argument::as_expression)
}

/// A key's name and that name's token, without quotes. A private name keeps no `#`.
pub(crate) fn key_of<'a>(key: &PropertyKey<'a>) -> Option<(&'a str, Span)> {
    match key {
        PropertyKey::StaticIdentifier(name) => Some((name.name.as_str(), name.span)),
        PropertyKey::PrivateIdentifier(name) => Some((name.name.as_str(), name.span.shrink_left(1))),
        _ => string_of(key.as_expression()?),
    }
}

/// The receiver, name and name token of `a.b` or `a["b"]`.
pub(crate) fn member_of<'a>(kind: AstKind<'a>) -> Option<(&'a Expression<'a>, &'a str, Span)> {
    match kind {
        AstKind::StaticMemberExpression(member) => {
            Some((&member.object, member.property.name.as_str(), member.property.span))
        }
        AstKind::ComputedMemberExpression(member) => {
            string_of(&member.expression).map(|(name, span)| (&member.object, name, span))
        }
        _ => None,
    }
}

/// The names in `a.b.c` or `this.b`. Any other start gives an empty first name.
pub(crate) fn dotted<'a>(expression: &Expression<'a>) -> Vec<&'a str> {
    match bare(expression) {
        Expression::Identifier(name) => vec![name.name.as_str()],
        Expression::ThisExpression(_) => vec!["this"],
        Expression::StaticMemberExpression(member) => {
            let mut names = dotted(&member.object);
            names.push(member.property.name.as_str());
            names
        }
        _ => vec![""],
    }
}

/// The last name of what a call calls: `spyOn` in `vi.spyOn(..)`.
pub(crate) fn callee_name<'a>(call: &CallExpression<'a>) -> &'a str {
    dotted(&call.callee).last().copied().unwrap_or("")
}

/// Whether the node is part of a destructuring pattern.
pub(crate) fn is_pattern(kind: AstKind) -> bool {
    matches!(
        kind,
        AstKind::BindingProperty(_)
            | AstKind::ObjectPattern(_)
            | AstKind::ArrayPattern(_)
            | AstKind::AssignmentPattern(_)
            | AstKind::BindingRestElement(_)
    )
}

fn is_wrapper(kind: AstKind) -> bool {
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

    /// The expression that a value came from, through `await`, patterns and variables that are never reassigned.
    pub fn source_of_value(&self, node: NodeId) -> AstKind<'a> {
        const MOST_STEPS: usize = 8;
        let step = |node: &NodeId| match self.kind(*node) {
            AstKind::AwaitExpression(wait) => Some(self.node_of(&wait.argument)),
            AstKind::IdentifierReference(name) => self.constant(self.symbol_of(name)?).map(|value| self.node_of(value)),
            AstKind::ObjectPattern(_) => {
                Some(self.node_of(self.parent(*node).kind().as_variable_declarator()?.init.as_ref()?))
            }
            _ => None,
        };
        self.kind(std::iter::successors(Some(node), step).take(MOST_STEPS).last().unwrap_or(node))
    }

    /// The value of a variable that is given one where it is declared, and never another.
    pub fn constant(&self, symbol: SymbolId) -> Option<&'a Expression<'a>> {
        let variable = self.kind(self.scoping().symbol_declaration(symbol)).as_variable_declarator()?;
        variable
            .init
            .as_ref()
            .filter(|_| variable.id.is_binding_identifier() && !self.scoping().symbol_is_mutated(symbol))
    }

    /// Whether `value` is `this`, or a variable that only holds it.
    pub fn is_this(&self, value: &Expression<'a>) -> bool {
        self.source_of_value(self.node_of(value)).as_this_expression().is_some()
    }

    pub fn in_function(&self, node: NodeId) -> bool {
        self.nodes().ancestor_kinds(node).any(AstKind::is_function_like)
    }
}
