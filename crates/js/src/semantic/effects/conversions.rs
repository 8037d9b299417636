//! Operators and templates that turn a value into a string or a number. Of a date, a URL or an array that reads its state.
//!
//! Most operands are primitives with no declared type, so one counts as an object where the code treats it as one: it is
//! made or declared as one, its members are used, or it goes to other code, which may change it.

use oxc_ast::{
    AstKind,
    ast::{BinaryExpression, BinaryOperator, Expression, TSType},
};
use oxc_semantic::{NodeId, SymbolId};
use oxc_span::GetSpan;
use regraft_model::lists;

use super::{evaluator::JsEvaluator, values::Standard};
use crate::{
    knowledge::{
        JsBehaviour,
        ecmascript::{READING_METHODS, TEXT_METHODS},
    },
    semantic::project::Reached,
    syntax::tree::{dotted, member_of},
};

/// How many variables are followed back to a value.
const MOST_STEPS: usize = 8;

/// What shows that a value may be an object whose state changes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ObjectSign {
    None,
    /// It goes to other code, or comes from there.
    Shared,
    /// It is made, declared or used as an object.
    Plain,
}

impl<'a> JsEvaluator<'_, 'a> {
    /// Records that each operand is turned into a primitive.
    pub fn convert<'v>(&mut self, operands: impl IntoIterator<Item = &'v Expression<'a>>)
    where
        'a: 'v,
    {
        operands.into_iter().for_each(|operand| self.look_into_if(operand, ObjectSign::Shared));
    }

    /// The same for values that are nearly always primitives, or that may not be converted at all.
    pub fn convert_plain_objects<'v>(&mut self, operands: impl IntoIterator<Item = &'v Expression<'a>>)
    where
        'a: 'v,
    {
        operands.into_iter().for_each(|operand| self.look_into_if(operand, ObjectSign::Plain));
    }

    pub fn convert_operands(&mut self, binary: &BinaryExpression<'a>) {
        use BinaryOperator::{Addition, Equality, Inequality, Instanceof, Subtraction};
        let both = [&binary.left, &binary.right];
        match binary.operator {
            Equality | Inequality if !both.iter().any(|it| it.is_null_or_undefined()) => {
                self.convert_plain_objects(both)
            }
            operator if operator.is_equality() || operator == Instanceof => {}
            operator if operator == Addition || operator.is_compare() => self.convert(both),
            // TypeScript takes only numbers there.
            Subtraction if !self.parsed.program.source_type.is_typescript() => self.convert(both),
            _ => self.convert_plain_objects(both),
        }
    }

    fn look_into_if(&mut self, operand: &Expression<'a>, least: ObjectSign) {
        if self.sign_of(self.parsed.node_of(operand), MOST_STEPS) >= least {
            self.look_into(operand);
        }
    }

    fn sign_of(&self, value: NodeId, steps: usize) -> ObjectSign {
        let (parsed, Some(steps)) = (self.parsed, steps.checked_sub(1)) else { return ObjectSign::Plain };
        let of = |part: &Expression<'a>| self.sign_of(parsed.node_of(part), steps);
        match (self.standard(value), parsed.kind(value)) {
            (Some(Standard::Primitive), _) => ObjectSign::None,
            (Some(Standard::Collection), _) | (_, AstKind::NewExpression(_)) => ObjectSign::Plain,
            (_, AstKind::ConditionalExpression(it)) => of(&it.consequent).max(of(&it.alternate)),
            (_, AstKind::LogicalExpression(it)) => of(&it.left).max(of(&it.right)),
            (_, AstKind::ThisExpression(_)) => ObjectSign::Plain,
            (_, AstKind::IdentifierReference(name)) => match parsed.symbol_of(name) {
                Some(symbol) => self.sign_of_variable(symbol, steps).max(self.sign_of_import(value)),
                None => ObjectSign::None,
            },
            // To read a member or to call a function has effects of its own.
            _ => ObjectSign::None,
        }
    }

    fn sign_of_variable(&self, symbol: SymbolId, steps: usize) -> ObjectSign {
        let (parsed, scoping) = (self.parsed, self.parsed.scoping());
        let (annotation, value) = match parsed.kind(scoping.symbol_declaration(symbol)) {
            AstKind::VariableDeclarator(it) if it.id.is_binding_identifier() => (&it.type_annotation, it.init.as_ref()),
            AstKind::FormalParameter(it) if it.pattern.is_binding_identifier() => {
                (&it.type_annotation, it.initializer.as_deref())
            }
            AstKind::Function(_) | AstKind::Class(_) | AstKind::TSEnumDeclaration(_) => return ObjectSign::None,
            _ => (&None, None),
        };
        if let Some(TSType::TSTypeReference(it)) = annotation.as_ref().map(|it| &it.type_annotation)
            && it.type_arguments.is_none()
            && let Some(name) = parsed.kind(it.type_name.node_id()).as_identifier_reference()
            && parsed.symbol_of(name).is_none()
        {
            return ObjectSign::Plain;
        }
        let value = value.map(|value| parsed.node_of(value));
        // A counter that starts as a number stays one.
        if value.is_some_and(|it| matches!(parsed.kind(it), AstKind::NumericLiteral(_) | AstKind::StringLiteral(_))) {
            return ObjectSign::None;
        }
        let uses = scoping.get_resolved_references(symbol).map(|it| self.sign_of_use(it.node_id()));
        uses.chain(value.map(|value| self.sign_of(value, steps))).max().unwrap_or(ObjectSign::None)
    }

    fn sign_of_use(&self, node: NodeId) -> ObjectSign {
        let (parsed, span) = (self.parsed, self.parsed.kind(node).span());
        let only_reads = |name: &str| name == "length" || lists(TEXT_METHODS, name) || lists(READING_METHODS, name);
        match parsed.user(node).kind() {
            AstKind::ComputedMemberExpression(it) if !it.object.span().contains_inclusive(span) => ObjectSign::None,
            kind if kind.as_member_expression_kind().is_some() => match member_of(kind) {
                Some((_, name, _)) if only_reads(name) => ObjectSign::None,
                _ => ObjectSign::Plain,
            },
            AstKind::CallExpression(call)
                if parsed.behaves(&call.callee, JsBehaviour::Computes) || dotted(&call.callee)[0] == "console" =>
            {
                ObjectSign::None
            }
            AstKind::AssignmentExpression(it) if !it.operator.is_assign() => ObjectSign::None,
            AstKind::ArrayExpression(_)
            | AstKind::AssignmentExpression(_)
            | AstKind::CallExpression(_)
            | AstKind::NewExpression(_)
            | AstKind::ObjectProperty(_)
            | AstKind::VariableDeclarator(_) => ObjectSign::Shared,
            _ => ObjectSign::None,
        }
    }

    /// Its own module may change an imported object.
    fn sign_of_import(&self, name: NodeId) -> ObjectSign {
        let Some(Reached::Item(token)) = self.project.reached(self.parsed, name) else { return ObjectSign::None };
        let is_made = self.project.parse(&token.path, |home| {
            let value = home.value_at(&token).map(|it| home.kind(it));
            matches!(value, Some(AstKind::NewExpression(_) | AstKind::ArrayExpression(_)))
        });
        if is_made.unwrap_or(true) { ObjectSign::Plain } else { ObjectSign::None }
    }
}
