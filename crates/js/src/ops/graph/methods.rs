//! Ways in which a class's methods are called without their names: by a computed one, or by a library.

use std::{collections::HashSet, sync::LazyLock};

use oxc_ast::{
    AstKind,
    ast::{Argument, AssignmentExpression, Class, ComputedMemberExpression, Expression, ObjectPropertyKind},
};
use oxc_semantic::{AstNode, NodeId};
use oxc_span::GetSpan;
use regex::Regex;
use regraft_model::{
    Kind,
    graph::{GraphReach, Relation},
    lists,
};
use regraft_plan::{Result, Span, pattern};

use super::reader::{End, StoredFields, UseReader};
use crate::{
    knowledge::ecmascript::TAKING_SETS,
    syntax::tree::{bare, dotted, key_of, member_of},
};

/// A decorator, or a constructor that may return another object.
static REPLACING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^(?:export )?@\w|constructor\s*\([^}]*(?:\}[^}]*)?return\s+new"));

impl<'a> UseReader<'_, 'a> {
    pub(super) fn computed_member(&mut self, node: NodeId, member: &ComputedMemberExpression<'a>) -> Result<()> {
        if bare(&member.expression).is_literal() || dotted(&member.expression).first() == Some(&"Symbol") {
            return Ok(());
        }
        let receiver = self.parsed.source_of_value(self.parsed.node_of(&member.object));
        let reach = match (self.class_of(&member.object)?, receiver) {
            (Some(class), _) => Some(GraphReach::Members(class)),
            (_, AstKind::ObjectExpression(_) | AstKind::ArrayExpression(_)) => None,
            _ if matches!(dotted(&member.object)[..], ["window" | "globalThis"]) => {
                self.is_called(node).then_some(GraphReach::Unimported)
            }
            _ if matches!(dotted(&member.object)[..], ["console" | "Math"]) => None,
            _ if matches!(self.end_at(self.parsed.node_of(&member.object))?, Some(End::Module(_) | End::Library)) => {
                None
            }
            _ => self.is_called(node).then_some(GraphReach::AnyMember),
        };
        self.add(member.span, reach, Relation::Call);
        Ok(())
    }

    /// Whether the value of `node` is called, at once or through the variable that takes it.
    fn is_called(&self, node: NodeId) -> bool {
        let is_callee = |node: NodeId| {
            let through = member_of(self.parsed.user(node).kind());
            self.relation(node) == Relation::Call
                || through.is_some_and(|(_, name, _)| matches!(name, "call" | "apply" | "bind"))
        };
        let variable = self.parsed.user(node).kind().as_variable_declarator();
        let symbol = variable.and_then(|it| it.id.get_binding_identifier()?.symbol_id.get());
        let mut uses = symbol.into_iter().flat_map(|symbol| self.parsed.scoping().get_resolved_references(symbol));
        is_callee(node) || uses.any(|reference| is_callee(reference.node_id()))
    }

    /// The name of the project's class that `value` plainly is, or is an instance of.
    fn class_of(&mut self, value: &Expression<'a>) -> Result<Option<Span>> {
        let parsed = self.parsed;
        Ok(match parsed.source_of_value(parsed.node_of(value)) {
            AstKind::ThisExpression(this) => {
                let owners = self.unit.items.iter().filter(|item| item.definition.kind == Kind::Class);
                owners
                    .map(|item| &item.definition)
                    .find(|it| it.extent.contains(&parsed.span(this.span)))
                    .map(|it| it.span.clone())
            }
            AstKind::NewExpression(call) => self.definition_of(parsed.node_of(&call.callee))?,
            AstKind::IdentifierReference(name) => {
                let is_class = |symbol| {
                    parsed.scoping().symbol_flags(symbol).is_class()
                        || parsed.scoping().symbol_flags(symbol).is_import()
                };
                let found = self.definition_of(parsed.node_of(value))?;
                found.filter(|_| parsed.symbol_of(name).is_some_and(is_class))
            }
            _ => None,
        })
    }

    /// The name of the class that makes `value`, if that is `new C()` or a constant that holds one and has no other type.
    pub(super) fn exact_class(&mut self, value: NodeId) -> Result<Option<Span>> {
        let parsed = self.parsed;
        let held = |name| {
            let symbol = parsed.symbol_of(name)?;
            let variable = parsed.kind(parsed.scoping().symbol_declaration(symbol)).as_variable_declarator()?;
            let is_fixed =
                parsed.scoping().symbol_flags(symbol).is_const_variable() && variable.type_annotation.is_none();
            parsed.constant(symbol).filter(|_| is_fixed).map(Expression::node_id)
        };
        let made = parsed.kind(value).as_identifier_reference().map_or(Some(value), held);
        let is_cast = parsed.kind(parsed.parent(value).id()).as_ts_as_expression().is_some();
        let Some(AstKind::NewExpression(call)) = made.filter(|_| !is_cast).map(|it| parsed.kind(it)) else {
            return Ok(None);
        };
        let class = self.definition_of(parsed.node_of(&call.callee))?;
        let may_be_replaced =
            |class: &Span| self.project.snapshot.text(&class.path).is_ok_and(|it| REPLACING.is_match(&it));
        Ok(class.filter(|class| !may_be_replaced(class)))
    }

    /// What a class inherits from outside, or is checked against there, may call any of its methods.
    pub(super) fn class(&mut self, node: NodeId, class: &Class<'a>) -> Result<()> {
        let base =
            class.heritage.iter().filter(|it| !matches!(dotted(&it.expression)[..], [name] if name.ends_with("Error")));
        let bases = base.map(|it| self.parsed.node_of(&it.expression));
        let mut is_open = false;
        for base in bases.chain(class.implements.iter().map(|it| it.expression.node_id())).collect::<Vec<_>>() {
            let is_variable = self.parsed.source_of_value(base).as_call_expression().is_some()
                && self.parsed.route_at(base).is_none();
            is_open |= is_variable || self.definition_of(base)?.is_none();
        }
        let whole = self.parsed.span(self.parsed.kind(node).span());
        let own = self.unit.items.iter().find(|item| item.owner.is_none() && item.definition.extent.contains(&whole));
        let reach = own.filter(|_| is_open).map(|item| GraphReach::Interface(item.definition.span.clone()));
        self.add(class.body.span, reach, Relation::Reference);
        Ok(())
    }

    /// A library that is handed a class or an instance may call any of its methods.
    pub(super) fn handed_over(&mut self, callee: &Expression<'a>, arguments: &[Argument<'a>]) -> Result<()> {
        let takes_set = matches!(dotted(callee)[..], [_, .., name] if lists(TAKING_SETS, name));
        if takes_set || self.is_foreign(callee, 0)? {
            arguments.iter().filter_map(Argument::as_expression).try_for_each(|value| self.give_away(value))?;
        }
        Ok(())
    }

    /// `client.logger = new Logger()` hands the value over as a call does.
    pub(super) fn stored_in_library(&mut self, assignment: &AssignmentExpression<'a>) -> Result<()> {
        match assignment.left.as_member_expression() {
            Some(target) if self.is_foreign(target.object(), 0)? => self.give_away(&assignment.right),
            _ => Ok(()),
        }
    }

    /// Follows `given` into arrays and objects, and back through constants and fields.
    fn give_away(&mut self, given: &Expression<'a>) -> Result<()> {
        let (mut waiting, mut seen) = (vec![given], HashSet::new());
        while let Some(value) = waiting.pop() {
            let node = self.parsed.node_of(value);
            match self.parsed.source_of_value(node) {
                _ if !seen.insert(node) => {}
                AstKind::ArrayExpression(all) => {
                    waiting.extend(all.elements.iter().filter_map(|it| it.as_expression()))
                }
                AstKind::ObjectExpression(all) => waiting.extend(all.properties.iter().map(|it| match it {
                    ObjectPropertyKind::ObjectProperty(property) => &property.value,
                    ObjectPropertyKind::SpreadProperty(spread) => &spread.argument,
                })),
                source => {
                    waiting.extend(self.field_values(source));
                    let class = self.class_of(value)?;
                    self.add(given.span(), class.map(GraphReach::Interface), Relation::Reference);
                }
            }
        }
        Ok(())
    }

    /// If `read` is `this.name`, what the file stores in fields of that name.
    fn field_values(&self, read: AstKind<'a>) -> Vec<&'a Expression<'a>> {
        let values = self.own_field(read).and_then(|name| self.fields.get_or_init(|| self.stored_fields()).get(name));
        values.cloned().unwrap_or_default()
    }

    fn stored_fields(&self) -> StoredFields<'a> {
        let stored = |node: &AstNode<'a>| match node.kind() {
            AstKind::PropertyDefinition(field) => Some((key_of(&field.key)?.0, field.value.as_ref()?)),
            other => Some((self.own_field(other)?, self.parsed.assigned_to(node.id())?)),
        };
        let mut fields = StoredFields::new();
        for (name, value) in self.parsed.nodes().iter().filter_map(stored) {
            fields.entry(name).or_default().push(value);
        }
        fields
    }

    /// The `name` of `this.name` or `this.#name`.
    fn own_field(&self, kind: AstKind<'a>) -> Option<&'a str> {
        let (receiver, name) = match kind {
            AstKind::PrivateFieldExpression(it) => (&it.object, it.field.name.as_str()),
            other => member_of(other).map(|(receiver, name, _)| (receiver, name))?,
        };
        self.parsed.is_this(receiver).then_some(name)
    }

    /// Whether `value` comes from a library, or from something that one made.
    fn is_foreign(&mut self, value: &Expression<'a>, depth: usize) -> Result<bool> {
        const MOST_STEPS: usize = 6;
        let node = self.parsed.node_of(value);
        if let Some(end) = self.end_at(node)? {
            return Ok(matches!(end, End::Library) || matches!(end, End::Open(reaches) if reaches.is_empty()));
        }
        let source = self.parsed.source_of_value(node);
        if depth == MOST_STEPS {
            return Ok(false);
        }
        for stored in self.field_values(source).into_iter().filter(|it| bare(it).is_call_like_expression()) {
            if self.is_foreign(stored, depth + 1)? {
                return Ok(true);
            }
        }
        match source {
            AstKind::IdentifierReference(name) => Ok(matches!(name.name.as_str(), "Proxy" | "customElements")),
            AstKind::StaticMemberExpression(member) => self.is_foreign(&member.object, depth + 1),
            AstKind::CallExpression(call) => self.is_foreign(&call.callee, depth + 1),
            AstKind::NewExpression(call) => self.is_foreign(&call.callee, depth + 1),
            _ => Ok(false),
        }
    }
}
