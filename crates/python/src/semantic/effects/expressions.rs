//! What each kind of expression does.

use regraft_model::{effects::Raising, lists};
use ruff_python_ast::{self as ast, CmpOp, Expr, Operator, UnaryOp};
use ruff_text_size::Ranged;

use super::Evaluation;
use crate::{
    knowledge::{CONTAINERS, Fact},
    semantic::entities::Value,
    syntax::Part,
};

const FORMATTING: &str = "__format__ __repr__ __str__";

impl<'a> Evaluation<'_, 'a> {
    pub(super) fn expression(&mut self, expression: &'a Expr) {
        if self.is_settled() {
            return;
        }
        let made_earlier = std::mem::take(&mut self.effects.makes_object);
        self.evaluate(expression);
        // An object that only serves to compute a number or a string is never seen.
        let is_seen =
            self.effects.makes_object && (self.effects.changes_anything() || !self.gives_plain_value(expression));
        self.effects.makes_object = made_earlier || is_seen;
    }

    fn gives_plain_value(&self, expression: &'a Expr) -> bool {
        let is_instance = |value: &Value| matches!(value, Value::Instance(_));
        match expression {
            Expr::FString(_) | Expr::Compare(_) => true,
            Expr::Call(call) if self.program.is(self.module, &call.func, Fact::MakesObject) => false,
            Expr::Call(_) | Expr::BinOp(_) | Expr::Subscript(_)
                if !self.stance.seeks_acts && self.stance.loading.is_none() =>
            {
                self.program.values(self.module, expression).items.iter().all(is_instance)
                    && self.program.is_immutable(self.module, expression)
            }
            _ => false,
        }
    }

    fn evaluate(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) if name.ctx.is_load() => self.read(name),
            Expr::Name(name) => self.assign(name),
            Expr::Attribute(attribute) => self.attribute(expression, attribute),
            Expr::Subscript(item) => self.item(item),
            Expr::Call(call) => self.call(call),
            Expr::BinOp(operation) => self.binary(operation),
            Expr::UnaryOp(operation) => match operation.op {
                UnaryOp::Not => self.test(&operation.operand),
                _ => self.operand(&operation.operand, "__invert__ __neg__ __pos__"),
            },
            Expr::Compare(comparison) => self.compare(comparison),
            Expr::BoolOp(choice) => choice.values.iter().for_each(|value| self.test(value)),
            Expr::If(choice) => {
                self.test(&choice.test);
                [&choice.body, &choice.orelse].into_iter().for_each(|branch| self.expression(branch));
            }
            Expr::FString(_) => {
                for field in Part::Expression(expression).children().into_iter().filter_map(Part::expression) {
                    self.operand(field, FORMATTING);
                }
            }
            Expr::Starred(starred) if starred.ctx.is_load() => self.iterate(&starred.value),
            Expr::Lambda(lambda) => {
                lambda.parameters.iter().for_each(|parameters| self.defaults(parameters));
                self.effects.makes_object = true;
            }
            Expr::Generator(generator) => {
                generator.generators.iter().take(1).for_each(|first| self.expression(&first.iter));
                self.effects.makes_object = true;
            }
            Expr::ListComp(ast::ExprListComp { generators, elt, .. })
            | Expr::SetComp(ast::ExprSetComp { generators, elt, .. }) => self.comprehension(generators, &[elt]),
            Expr::DictComp(mapping) => {
                let results: Vec<&Expr> = mapping.key.as_deref().into_iter().chain([&*mapping.value]).collect();
                self.comprehension(&mapping.generators, &results);
            }
            Expr::Await(_) | Expr::Yield(_) | Expr::YieldFrom(_) => {
                self.children(Part::Expression(expression));
                self.suspend(expression);
            }
            Expr::Dict(mapping) => {
                self.children(Part::Expression(expression));
                mapping.items.iter().filter(|item| item.key.is_none()).for_each(|item| self.look_into(&item.value));
                self.effects.makes_object = true;
            }
            _ => {
                self.children(Part::Expression(expression));
                self.effects.makes_object |= matches!(expression, Expr::List(_) | Expr::Set(_) | Expr::TString(_));
            }
        }
    }

    pub(super) fn children(&mut self, part: Part<'a>) {
        part.children().into_iter().for_each(|child| self.part(child));
    }

    /// `value` is evaluated, and then given to one of the special `methods`.
    pub(super) fn operand(&mut self, value: &'a Expr, methods: &str) {
        self.expression(value);
        self.operate(value, methods);
    }

    pub(super) fn operate(&mut self, value: &'a Expr, methods: &str) {
        if !value.is_literal_expr() {
            self.look_into(value);
            self.special_methods(value, methods);
            self.raises(Raising::ByFault);
        }
    }

    /// `value` is evaluated for its truth.
    pub(super) fn test(&mut self, value: &'a Expr) {
        match value {
            Expr::Compare(_) | Expr::BoolOp(_) | Expr::UnaryOp(_) => self.expression(value),
            _ => {
                self.expression(value);
                self.look_into(value);
                self.special_methods(value, "__bool__ __len__");
            }
        }
    }

    fn binary(&mut self, operation: &'a ast::ExprBinOp) {
        let (left, right) = (&*operation.left, &*operation.right);
        let is_formatting = operation.op == Operator::Mod && left.is_string_literal_expr();
        self.operand(left, operation.op.dunder());
        self.operand(right, if is_formatting { FORMATTING } else { operation.op.reflected_dunder() });
        let is_container = |side: &'a Expr| self.is_container(side) && !self.program.is_immutable(self.module, side);
        self.effects.makes_object |=
            !is_formatting && (self.stance.seeks_acts || is_container(left) || is_container(right));
    }

    fn compare(&mut self, comparison: &'a ast::ExprCompare) {
        let operands = || [&*comparison.left].into_iter().chain(&comparison.comparators);
        operands().for_each(|operand| self.expression(operand));
        for ((left, right), operator) in operands().zip(&comparison.comparators).zip(&comparison.ops) {
            let methods = match operator {
                CmpOp::Is | CmpOp::IsNot => continue,
                CmpOp::In | CmpOp::NotIn => "__contains__",
                CmpOp::Eq | CmpOp::NotEq => "__eq__ __ne__",
                _ => "__ge__ __gt__ __le__ __lt__",
            };
            [left, right].into_iter().for_each(|operand| self.operate(operand, methods));
            if methods == "__contains__" && self.is_iterator(right) {
                self.unknown(right);
            }
        }
    }

    fn item(&mut self, item: &'a ast::ExprSubscript) {
        if item.ctx.is_load() && self.is_type(&item.value) {
            return self.expression(&item.value);
        }
        self.expression(&item.slice);
        if !item.ctx.is_load() {
            self.operand(&item.value, "__delitem__ __setitem__");
            return self.change(&item.value);
        }
        self.operand(&item.value, "__getitem__ __missing__");
        if self.is_instance(&item.value, "defaultdict") {
            self.change(&item.value);
        }
        let is_fixed_place =
            || item.slice.is_number_literal_expr() && self.is_instance(&item.value, "tuple _version_info");
        match &*item.slice {
            Expr::Slice(_) => self.effects.makes_object = true,
            _ if is_fixed_place() => {}
            _ => self.raises(Raising::May),
        }
    }

    /// Whether a subscript of `value` spells a type.
    fn is_type(&self, value: &'a Expr) -> bool {
        let is_generic = |value: &Value<'a>| match value {
            Value::Class(class) => !self.program.derives_from(*class, "Enum"),
            _ => false,
        };
        let name = self.program.qualified_name(self.module, value).unwrap_or_default();
        name.starts_with("typing") || lists("dict frozenset list set tuple type", &name) || {
            let values = self.program.values(self.module, value);
            !values.items.is_empty() && values.items.iter().all(|it| is_generic(it) || *it == Value::Foreign)
        }
    }

    fn comprehension(&mut self, generators: &'a [ast::Comprehension], results: &[&'a Expr]) {
        for generator in generators {
            self.iterate(&generator.iter);
            generator.ifs.iter().for_each(|condition| self.test(condition));
            if generator.is_async {
                self.suspend(generator);
            }
        }
        results.iter().for_each(|result| self.expression(result));
        self.effects.makes_object = true;
    }

    /// `iterable` is evaluated and run through, which uses it up unless it is a container or was made for this.
    pub(super) fn iterate(&mut self, iterable: &'a Expr) {
        if let Expr::Generator(generator) = iterable {
            return self.comprehension(&generator.generators, &[&generator.elt]);
        }
        self.expression(iterable);
        let is_enum = |class| self.program.derives_from(class, "Enum");
        let is_repeatable = match iterable {
            Expr::Call(call) if self.call_facts(call).iter().any(|it| matches!(it, Fact::Computes)) => true,
            _ => self.is_container(iterable) || self.program.values(self.module, iterable).classes().any(is_enum),
        };
        if is_repeatable { self.look_into(iterable) } else { self.unknown(iterable.range()) }
    }

    pub(super) fn is_container(&self, value: &'a Expr) -> bool {
        match value {
            Expr::List(_) | Expr::Tuple(_) | Expr::Set(_) | Expr::Dict(_) | Expr::StringLiteral(_) => true,
            Expr::ListComp(_) | Expr::SetComp(_) | Expr::DictComp(_) => true,
            _ => self.is_instance(value, CONTAINERS),
        }
    }

    /// Whether something shows that `value` can be run through only once.
    fn is_iterator(&self, value: &'a Expr) -> bool {
        let has_next = |value: &Value<'a>| match value {
            Value::Instance(class) => self.program.class_member(*class, "__next__").is_some(),
            other => *other == Value::Foreign,
        };
        self.program.values(self.module, value).items.iter().any(has_next)
    }

    /// Whether `value` is certain to be of one of these classes of the standard library.
    pub(super) fn is_instance(&self, value: &'a Expr, classes: &str) -> bool {
        let is_listed = |value: &Value| matches!(value, Value::Instance(class) if class.module.standard_name().is_some() && lists(classes, class.name()));
        let values = self.program.values(self.module, value);
        !values.items.is_empty() && values.items.iter().all(is_listed)
    }
}
