//! What syntax shows of a value: that it is a string or a standard collection, or that nobody else has it.

use oxc_ast::{
    AstKind,
    ast::{CallExpression, Expression, TSType},
};
use oxc_semantic::{NodeId, SymbolId};
use oxc_span::GetSpan;
use regraft_model::lists;

use super::evaluator::JsEvaluator;
use crate::{
    knowledge::{
        JsBehaviour,
        ecmascript::{
            BUILDING_METHODS, COLLECTION_TYPES, LISTING_METHODS, PRINTING_METHODS, READING_METHODS, TEXT_METHODS,
        },
    },
    syntax::tree::{argument, member_of},
};

/// How many calls of a chain are followed back to its start.
const MOST_STEPS: usize = 12;

/// A value whose methods are the language's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standard {
    Primitive,
    /// An array, a map or a set. Running through it does not use it up.
    Collection,
}

impl<'a> JsEvaluator<'_, 'a> {
    pub fn standard(&self, value: NodeId) -> Option<Standard> {
        self.standard_within(value, MOST_STEPS)
    }

    fn standard_within(&self, value: NodeId, steps: usize) -> Option<Standard> {
        let (parsed, steps) = (self.parsed, steps.checked_sub(1)?);
        let symbol_at = |kind: AstKind| parsed.symbol_of(kind.as_identifier_reference()?);
        if let Some(declared) = symbol_at(parsed.kind(value)).and_then(|symbol| self.declared(symbol)) {
            return Some(declared);
        }
        match parsed.source_of_value(value) {
            AstKind::ArrayExpression(_) => Some(Standard::Collection),
            AstKind::RegExpLiteral(_) => None,
            AstKind::TemplateLiteral(_) | AstKind::BinaryExpression(_) | AstKind::UnaryExpression(_) => {
                Some(Standard::Primitive)
            }
            AstKind::NewExpression(new) => self.is_collector(&new.callee).then_some(Standard::Collection),
            AstKind::CallExpression(call) if self.is_collector(&call.callee) => Some(Standard::Collection),
            AstKind::CallExpression(call) if self.gives_primitive(call) => Some(Standard::Primitive),
            AstKind::CallExpression(call) if let Some(frozen) = self.changed_by(call) => {
                self.standard_within(frozen, steps)
            }
            AstKind::CallExpression(call) => {
                let (receiver, name, _) = member_of(parsed.kind(parsed.node_of(&call.callee)))?;
                match (self.standard_within(parsed.node_of(receiver), steps), name) {
                    (_, "split") => Some(Standard::Collection),
                    (known, "concat" | "slice") => known,
                    (Some(_), _) if lists(PRINTING_METHODS, name) => Some(Standard::Primitive),
                    (Some(_), _) if lists(LISTING_METHODS, name) => Some(Standard::Collection),
                    // Such an iterator is used up, which only shows if a variable holds it.
                    (Some(_), "entries" | "keys" | "values") if call.node_id() == value => Some(Standard::Collection),
                    _ => None,
                }
            }
            kind if kind.is_literal() => Some(Standard::Primitive),
            kind => self.declared(symbol_at(kind)?),
        }
    }

    /// What the annotation of a variable or a parameter says.
    fn declared(&self, symbol: SymbolId) -> Option<Standard> {
        let annotation = match self.parsed.kind(self.parsed.scoping().symbol_declaration(symbol)) {
            AstKind::VariableDeclarator(it) if it.id.is_binding_identifier() => it.type_annotation.as_ref()?,
            AstKind::FormalParameter(it) if it.pattern.is_binding_identifier() => it.type_annotation.as_ref()?,
            AstKind::FormalParameterRest(_) => return Some(Standard::Collection),
            _ => return None,
        };
        match &annotation.type_annotation {
            TSType::TSStringKeyword(_) | TSType::TSNumberKeyword(_) | TSType::TSBooleanKeyword(_) => {
                Some(Standard::Primitive)
            }
            TSType::TSArrayType(_) | TSType::TSTupleType(_) => Some(Standard::Collection),
            TSType::TSTypeOperatorType(it) if self.parsed.source(it.span).starts_with("readonly") => {
                Some(Standard::Collection)
            }
            TSType::TSTypeReference(it) => {
                let name = self.parsed.kind(it.type_name.node_id()).as_identifier_reference()?;
                let is_standard = self.parsed.symbol_of(name).is_none() && lists(COLLECTION_TYPES, &name.name);
                is_standard.then_some(Standard::Collection)
            }
            _ => None,
        }
    }

    fn is_collector(&self, callee: &Expression<'a>) -> bool {
        let name = self.parsed.qualified_name(callee);
        name.is_some_and(|name| name.has(JsBehaviour::Lists) || name.has(JsBehaviour::Collects))
    }

    /// The argument that a call such as `Object.freeze(..)` changes and gives back.
    fn changed_by(&self, call: &CallExpression<'a>) -> Option<NodeId> {
        let first = argument(call, 0).filter(|_| self.parsed.behaves(&call.callee, JsBehaviour::ChangesFirst))?;
        Some(self.parsed.node_of(first))
    }

    pub fn gives_primitive(&self, call: &CallExpression<'a>) -> bool {
        let is_primitive = |name| {
            lists(TEXT_METHODS, name)
                || name == "join"
                || lists(READING_METHODS, name) && !lists(LISTING_METHODS, name) && !lists(BUILDING_METHODS, name)
        };
        member_of(self.parsed.kind(self.parsed.node_of(&call.callee))).is_some_and(|(_, name, _)| is_primitive(name))
            || self.parsed.behaves(&call.callee, JsBehaviour::Computes)
    }

    /// Whether the object at `value` was made by the code that is being evaluated.
    pub fn owns(&self, value: NodeId) -> bool {
        let parsed = self.parsed;
        if self.is_loading() && parsed.route_at(value).is_some_and(|route| route.is_own_exports()) {
            return true;
        }
        let made = match parsed.source_of_value(value) {
            AstKind::ThisExpression(_) => return self.owns_this,
            AstKind::StaticMemberExpression(member) if member.property.name == "prototype" => {
                let owner = parsed.node_of(&member.object);
                return parsed.declaration_of(owner).is_some_and(|it| self.was_made_here(it));
            }
            AstKind::IdentifierReference(name) if parsed.symbol_of(name).is_none() => {
                return self.is_loading() && name.name == "module";
            }
            AstKind::CallExpression(call) if let Some(frozen) = self.changed_by(call) => frozen,
            source => parsed.declaration_of(source.node_id()).unwrap_or(source.node_id()),
        };
        self.was_made_here(made)
    }

    fn was_made_here(&self, node: NodeId) -> bool {
        let kind = self.parsed.kind(node);
        let is_new = match kind {
            AstKind::CallExpression(call) => {
                self.standard(node) == Some(Standard::Collection) && self.changed_by(call).is_none()
                    || self.parsed.behaves(&call.callee, JsBehaviour::Builds)
                    || self.parsed.behaves(&call.callee, JsBehaviour::Wraps)
            }
            AstKind::ArrayExpression(_)
            | AstKind::Class(_)
            | AstKind::NewExpression(_)
            | AstKind::ObjectExpression(_)
            | AstKind::RegExpLiteral(_) => true,
            _ => kind.is_function_like(),
        };
        // A function does not make itself.
        is_new && self.territory.contains_inclusive(kind.span()) && self.territory != kind.span()
    }
}
