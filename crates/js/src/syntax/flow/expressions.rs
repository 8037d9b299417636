//! The flow of each kind of expression, and of functions, classes and patterns.

use oxc_ast::{
    AstKind,
    ast::{AssignmentExpression, Expression, RegExpFlags},
};
use oxc_semantic::NodeId;
use oxc_span::GetSpan;
use regraft_model::extract::{FlowForm, Pin, Step, Timing};

use super::ScriptLowering;
use crate::syntax::{
    navigation::is_wrapper,
    tree::{callee_name, range},
};

impl<'a> ScriptLowering<'_, 'a> {
    /// Adds any node other than a statement of a block.
    pub(super) fn node(&mut self, node: NodeId) {
        let (parsed, kind) = (self.parsed, self.parsed.kind(node));
        match kind {
            AstKind::ParenthesizedExpression(group) => {
                let inner = self.flow.nodes.len();
                self.node(group.expression.node_id());
                return self.flow.nodes[inner].enclosed = range(group.span);
            }
            AstKind::ChainExpression(chain) => return self.node(chain.expression.node_id()),
            AstKind::FunctionBody(body) => return self.block(&body.statements),
            AstKind::TSModuleBlock(body) => return self.block(&body.body),
            AstKind::VariableDeclaration(declaration) => return self.declaration(declaration),
            AstKind::IdentifierReference(_) if self.is_inert(node) => return self.touch(node, Step::Read),
            _ if self.is_inert(node) => return self.read_all(node),
            _ => {}
        }
        let form = if parsed.is_expression(node) { FlowForm::Expression } else { FlowForm::Part };
        let own = self.flow.open(range(kind.span()), form, Step::Sequence);
        self.flow.nodes[own].pinned = self.pin(node);
        self.flow.nodes[own].step = match self.evaluation(node) {
            Step::Compute if form == FlowForm::Part => Step::Sequence,
            step => step,
        };
        self.flow.close(own);
        let name = match kind {
            AstKind::Function(it) if it.is_declaration() && it.body.is_some() => it.id.as_ref(),
            AstKind::Class(it) if it.is_declaration() => it.id.as_ref(),
            _ => None,
        };
        if let Some(name) = name {
            self.touch(name.node_id(), Step::Declare);
            self.touch(name.node_id(), Step::Write);
        }
    }

    /// Whether nothing in `node` is evaluated, or can be replaced by what is.
    fn is_inert(&self, node: NodeId) -> bool {
        use AstKind::*;
        let (kind, parent) = (self.parsed.kind(node), self.parsed.parent(node).kind());
        let is_key =
            |key: &dyn GetSpan, is_computed: bool| !is_computed && key.span() == kind.span() && kind.is_literal();
        match parent {
            ObjectProperty(it) if is_key(&it.key, it.computed) => true,
            MethodDefinition(it) if is_key(&it.key, it.computed) => true,
            PropertyDefinition(it) if is_key(&it.key, it.computed) => true,
            BindingProperty(it) if is_key(&it.key, it.computed) => true,
            JSXOpeningElement(it) if it.name.span() == kind.span() => true,
            TSAsExpression(it) => it.expression.span() != kind.span(),
            TSSatisfiesExpression(it) => it.expression.span() != kind.span(),
            TSTypeAssertion(it) => it.expression.span() != kind.span(),
            _ => matches!(
                kind,
                ExportAllDeclaration(_)
                    | ExportFromDeclaration(_)
                    | ExportNamedDeclaration(_)
                    | ImportDeclaration(_)
                    | JSXClosingElement(_)
                    | TSClassImplements(_)
                    | TSEnumDeclaration(_)
                    | TSImportEqualsDeclaration(_)
                    | TSInterfaceDeclaration(_)
                    | TSTypeAliasDeclaration(_)
                    | TSTypeAnnotation(_)
                    | TSTypeParameterDeclaration(_)
                    | TSTypeParameterInstantiation(_)
            ),
        }
    }

    fn pin(&self, node: NodeId) -> Option<Pin> {
        let (parsed, kind) = (self.parsed, self.parsed.kind(node));
        let inner = parsed.kind(self.unwrapped(node));
        let (user, is_member) = (parsed.user(node).kind(), inner.is_member_expression_kind());
        let is_global = inner.as_identifier_reference().is_some_and(|name| parsed.symbol_of(name).is_none());
        let reason = match user {
            _ if is_member && parsed.is_callee(node) => "the call would lose its `this`",
            _ if self.is_optional(node) && parsed.parent(node).kind().as_chain_expression().is_none() => {
                "the rest of this optional chain would no longer be skipped"
            }
            AstKind::UnaryExpression(it) if it.operator.is_delete() => "`delete` needs the member, and not its value",
            AstKind::UnaryExpression(it) if it.operator.is_typeof() && is_global => "this name may not exist",
            AstKind::JSXAttribute(_) if kind.is_literal() => "this text is markup, and not a string of the language",
            AstKind::ImportExpression(_) if kind.is_literal() => "tools find the module by this text",
            AstKind::CallExpression(call)
                if call.is_require_call() || callee_name(call) == "mock" && kind.is_literal() =>
            {
                "tools find the module by this text"
            }
            _ if inner.is_specific_id_reference("eval") => "`eval` under another name sees no variables",
            _ => return (kind.as_identifier_reference().is_some() && self.is_spelled(node)).then_some(Pin::Spelling),
        };
        Some(Pin::Itself(reason))
    }

    /// Whether a `?.` in the chain that ends with `node` may skip it.
    fn is_optional(&self, node: NodeId) -> bool {
        let (is_optional, inner) = match self.parsed.kind(node) {
            AstKind::CallExpression(it) => (it.optional, &it.callee),
            AstKind::StaticMemberExpression(it) => (it.optional, &it.object),
            AstKind::ComputedMemberExpression(it) => (it.optional, &it.object),
            AstKind::PrivateFieldExpression(it) => (it.optional, &it.object),
            AstKind::TSNonNullExpression(it) => (false, &it.expression),
            _ => return false,
        };
        is_optional || self.is_optional(inner.node_id())
    }

    /// Adds the children of the open node, and gives its step.
    fn evaluation(&mut self, node: NodeId) -> Step {
        let (parsed, kind) = (self.parsed, self.parsed.kind(node));
        match kind {
            AstKind::IdentifierReference(name) if name.name == "undefined" => return Step::Literal,
            AstKind::IdentifierReference(_) => return self.named(node).map_or(Step::Compute, Step::Read),
            // With these flags it remembers where it last matched.
            AstKind::RegExpLiteral(it) if it.regex.flags.intersects(RegExpFlags::G | RegExpFlags::Y) => {}
            AstKind::UnaryExpression(it) if it.argument.is_number_literal() => return Step::Literal,
            AstKind::TemplateLiteral(it) if it.expressions.is_empty() => return Step::Literal,

            AstKind::TemplateLiteral(it) => {
                for field in &it.expressions {
                    let shown = self.flow.open(range(field.span()), FlowForm::Part, Step::Inspect);
                    self.node(field.node_id());
                    self.flow.close(shown);
                }
            }
            _ if kind.is_literal() => return Step::Literal,
            AstKind::LogicalExpression(it) => {
                self.node(it.left.node_id());
                self.flow.open_optional();
                self.node(it.right.node_id());
            }
            AstKind::ConditionalExpression(it) => {
                self.node(it.test.node_id());
                self.flow.open_part(Step::Choice);
                [&it.consequent, &it.alternate].into_iter().for_each(|branch| self.node(branch.node_id()));
            }
            AstKind::CallExpression(_) | AstKind::ComputedMemberExpression(_) if self.is_optional(node) => {
                for (index, child) in parsed.children(node).enumerate() {
                    self.node(child.id());
                    if index == 0 {
                        self.flow.open_optional();
                    }
                }
            }
            AstKind::AssignmentExpression(it) => self.assignment(it),
            AstKind::UpdateExpression(it) => {
                let target = self.unwrapped(it.argument.node_id());
                self.current_value(target);
                self.touch(target, Step::Write);
            }
            AstKind::ArrowFunctionExpression(arrow) => {
                for child in parsed.children(node) {
                    if child.id() == arrow.body.node_id() && arrow.body.as_expression().is_some() {
                        self.flow.open(range(arrow.body.span()), FlowForm::Body, Step::Sequence);
                    }
                    self.node(child.id());
                }
            }
            AstKind::StaticBlock(block) => self.block(&block.body),
            AstKind::FormalParameter(parameter) => {
                parameter.type_annotation.iter().for_each(|it| self.read_all(it.node_id()));
                self.flow.open_optional();
                parameter.initializer.iter().for_each(|value| self.node(value.node_id()));
                self.node(parameter.pattern.node_id());
            }
            _ => self.children(node),
        }
        match kind {
            AstKind::Function(it) if it.is_declaration() => Step::Closure(Timing::Hoisted),
            AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) => Step::Closure(Timing::Later),
            AstKind::PropertyDefinition(_) | AstKind::AccessorProperty(_) => Step::Closure(Timing::Later),
            AstKind::StaticBlock(_) => Step::Closure(Timing::AtOnce),
            AstKind::StaticMemberExpression(_) | AstKind::PrivateFieldExpression(_) => Step::Member,
            AstKind::SpreadElement(_) | AstKind::JSXSpreadAttribute(_) => Step::Inspect,
            AstKind::AwaitExpression(_) => Step::Await,
            AstKind::YieldExpression(_) => Step::Yield,
            _ => Step::Compute,
        }
    }

    fn assignment(&mut self, assignment: &AssignmentExpression<'a>) {
        let (target, operator) = (self.unwrapped(assignment.left.node_id()), assignment.operator);
        let is_member = self.parsed.kind(target).is_member_expression_kind();
        if !operator.is_assign() {
            self.current_value(target);
        } else if is_member {
            self.children(target);
        }
        if operator.is_logical() {
            self.flow.open_optional();
        }
        self.node(assignment.right.node_id());
        if !is_member {
            self.target(target);
        }
    }

    /// The expression within parentheses and type assertions.
    fn unwrapped(&self, node: NodeId) -> NodeId {
        match self.parsed.kind(node) {
            AstKind::TSTypeAssertion(it) => self.unwrapped(it.expression.node_id()),
            kind if is_wrapper(kind) => self.unwrapped(NodeId::new(node.index() + 1)),
            _ => node,
        }
    }

    /// Reads a variable or a member that is then assigned.
    fn current_value(&mut self, target: NodeId) {
        if !self.parsed.kind(target).is_member_expression_kind() {
            return self.touch(target, Step::Read);
        }
        let read = self.flow.open(range(self.parsed.kind(target).span()), FlowForm::Part, Step::Inspect);
        self.children(target);
        self.flow.close(read);
    }

    /// Assigns a name, a member or a pattern.
    pub(super) fn target(&mut self, target: NodeId) {
        let (parsed, target) = (self.parsed, self.unwrapped(target));
        let (inner, default): (NodeId, Option<&Expression>) = match parsed.kind(target) {
            AstKind::IdentifierReference(_) | AstKind::BindingIdentifier(_) => return self.touch(target, Step::Write),
            kind if kind.is_member_expression_kind() => return self.current_value(target),
            AstKind::AssignmentPattern(it) => (it.left.node_id(), Some(&it.right)),
            AstKind::AssignmentTargetWithDefault(it) => (it.binding.node_id(), Some(&it.init)),
            AstKind::AssignmentTargetPropertyIdentifier(it) => (it.binding.node_id(), it.init.as_ref()),
            AstKind::BindingProperty(it) => (it.value.node_id(), it.key.as_expression().filter(|_| it.computed)),
            AstKind::AssignmentTargetPropertyProperty(it) => {
                (it.binding.node_id(), it.name.as_expression().filter(|_| it.computed))
            }
            kind => {
                let pattern = self.flow.open(range(kind.span()), FlowForm::Part, Step::Inspect);
                parsed.children(target).for_each(|part| self.target(part.id()));
                return self.flow.close(pattern);
            }
        };
        if let Some(default) = default {
            let taken = self.flow.open_optional();
            self.node(default.node_id());
            self.flow.close(taken);
        }
        self.target(inner);
    }
}
