//! The flow of each kind of expression.

use regraft_model::{
    extract::{FlowForm, FlowId, Pin, Step, Timing},
    lists,
};
use ruff_python_ast::{self as ast, Expr, token::parentheses_iterator};
use ruff_text_size::Ranged;

use super::PythonLowering;
use crate::syntax::Part;

/// What is done with a generator or a `key` by the time that it returns: built-ins, and methods of built-in types.
const CONSUMERS: &str = "all any dict frozenset list max min next set sorted sum tuple";
const CONSUMING_METHODS: &str = "extend join sort";
/// Functions whose first argument is a type, or the name of a new one.
const TYPING_CALLS: &str = "cast NamedTuple namedtuple NewType ParamSpec TypedDict TypeVar TypeVarTuple";

impl PythonLowering<'_> {
    pub(super) fn expression(&mut self, expression: &Expr) {
        self.value(expression, Timing::Later);
    }

    /// `timing` is that of a lambda or a generator.
    fn value(&mut self, expression: &Expr, timing: Timing) {
        let is_part = |it: &Expr| matches!(it, Expr::Starred(_) | Expr::Slice(_));
        let has_slice = expression.as_tuple_expr().is_some_and(|tuple| tuple.iter().any(Expr::is_slice_expr));
        let form = if is_part(expression) || has_slice { FlowForm::Part } else { FlowForm::Expression };
        let node = self.flow.open(expression.range().into(), form, Step::Compute);
        let groups = parentheses_iterator(expression.into(), None, self.tokens);
        if let Some(outermost) = groups.take_while(|group| !self.lists.contains(&group.start())).last() {
            self.flow.nodes[node].enclosed = outermost.into();
        }
        self.flow.nodes[node].step = self.evaluation(expression, node, timing);
        self.flow.close(node);
    }

    /// Adds the children of `node`, which is open, and gives its step.
    fn evaluation(&mut self, expression: &Expr, node: FlowId, timing: Timing) -> Step {
        match expression {
            Expr::Name(name) => return self.variable(&name.id, name.range).map_or(Step::Compute, Step::Read),
            Expr::Named(named) => {
                self.expression(&named.value);
                self.target(&named.target);
            }
            Expr::BoolOp(choice) => self.lazily(choice.values.iter(), 1),
            Expr::Compare(chain) => self.lazily([&*chain.left].into_iter().chain(&chain.comparators), 2),
            Expr::If(choice) => {
                self.expression(&choice.test);
                self.flow.open_part(Step::Choice);
                [&choice.body, &choice.orelse].into_iter().for_each(|branch| self.expression(branch));
            }
            Expr::Lambda(lambda) => {
                lambda.parameters.iter().for_each(|parameters| self.defaults(parameters));
                self.flow.open_part(Step::Closure(timing));
                self.expression(&lambda.body);
            }
            Expr::ListComp(it) => self.comprehension(&it.generators, &[&it.elt], None),
            Expr::SetComp(it) => self.comprehension(&it.generators, &[&it.elt], None),
            Expr::Generator(it) => self.comprehension(&it.generators, &[&it.elt], Some(timing)),
            Expr::DictComp(it) => {
                let results: Vec<&Expr> = it.key.as_deref().into_iter().chain([&*it.value]).collect();
                self.comprehension(&it.generators, &results, None);
            }
            Expr::Call(call) => {
                let consumes = match &*call.func {
                    Expr::Name(name) => lists(CONSUMERS, &name.id) && self.is_unbound(&name.id, name.start()),
                    other => other.as_attribute_expr().is_some_and(|method| lists(CONSUMING_METHODS, &method.attr)),
                };
                self.expression(&call.func);
                let first = self.flow.nodes.len();
                self.arguments(&call.arguments, consumes);
                let callee = match &*call.func {
                    Expr::Name(name) => name.id.as_str(),
                    other => other.as_attribute_expr().map_or("", |member| member.attr.as_str()),
                };
                if lists(TYPING_CALLS, callee) && !call.arguments.args.is_empty() {
                    self.flow.nodes[first].pinned = Some(Pin::Throughout("type checkers read this as it is written"));
                }
            }
            Expr::Dict(mapping) => {
                for item in &mapping.items {
                    item.key.iter().for_each(|key| self.expression(key));
                    if item.key.is_some() { self.expression(&item.value) } else { _ = self.inspected(&item.value) }
                }
            }
            Expr::FString(_) | Expr::TString(_) => {
                for field in Part::Expression(expression).children().into_iter().filter_map(Part::expression) {
                    let node = self.inspected(field);
                    if self.flow.text[self.flow.nodes[node + 1].enclosed.end..].trim_start().starts_with('=') {
                        self.flow.nodes[node].pinned = Some(Pin::Throughout("this f-string prints the code itself"));
                    }
                }
            }
            _ => self.operands(expression),
        }
        let has_literals = || self.flow.nodes[node + 1..].iter().all(|it| it.step == Step::Literal);
        match expression {
            Expr::Attribute(_) => Step::Member,
            Expr::Await(_) => Step::Await,
            Expr::Yield(_) | Expr::YieldFrom(_) => Step::Yield,
            Expr::Slice(_) => Step::Sequence,
            Expr::Tuple(_) | Expr::UnaryOp(_) if has_literals() => Step::Literal,
            _ if expression.is_literal_expr() => Step::Literal,
            _ => Step::Compute,
        }
    }

    pub(super) fn operands(&mut self, expression: &Expr) {
        let operands = Part::Expression(expression).children().into_iter().filter_map(Part::expression);
        operands.for_each(|operand| self.expression(operand));
    }

    /// After the first `certain` of `operands`, each is evaluated only if those before it say so.
    fn lazily<'e>(&mut self, operands: impl Iterator<Item = &'e Expr>, certain: usize) {
        for (index, operand) in operands.enumerate() {
            if index >= certain {
                self.flow.open_optional();
            }
            self.expression(operand);
        }
    }

    fn inspected(&mut self, value: &Expr) -> FlowId {
        let node = self.flow.open(value.range().into(), FlowForm::Part, Step::Inspect);
        self.expression(value);
        self.flow.close(node);
        node
    }

    /// Positional arguments run first, even those that are unpacked after a keyword.
    pub(super) fn arguments(&mut self, arguments: &ast::Arguments, is_consumed: bool) {
        self.lists.insert(arguments.start());
        let timing = |is_used_up: bool| if is_consumed && is_used_up { Timing::AtOnce } else { Timing::Later };
        arguments.args.iter().for_each(|argument| self.value(argument, timing(argument.is_generator_expr())));
        for keyword in &arguments.keywords {
            match &keyword.arg {
                Some(name) => self.value(&keyword.value, timing(name.as_str() == "key")),
                None => _ = self.inspected(&keyword.value),
            }
        }
    }

    pub(super) fn defaults(&mut self, parameters: &ast::Parameters) {
        parameters.iter_non_variadic_params().filter_map(|it| it.default()).for_each(|value| self.expression(value));
    }

    /// Only the first iterable is evaluated outside the loop. A generator has a `timing`.
    fn comprehension(&mut self, generators: &[ast::Comprehension], results: &[&Expr], timing: Option<Timing>) {
        for (index, generator) in generators.iter().enumerate() {
            self.expression(&generator.iter);
            if let Some(timing) = timing.filter(|_| index == 0) {
                self.flow.open_part(Step::Closure(timing));
            }
            self.flow.open_part(Step::Loop);
            self.flow.mark(if generator.is_async { Step::Await } else { Step::Inspect });
            self.target(&generator.target);
            for condition in &generator.ifs {
                self.expression(condition);
                self.flow.open_optional();
            }
        }
        results.iter().for_each(|result| self.expression(result));
    }

    /// What is assigned or deleted.
    pub(super) fn target(&mut self, target: &Expr) {
        if let Expr::Name(name) = target {
            if name.ctx.is_del() {
                self.touch(&name.id, name.range, Step::Read);
            }
            return self.touch(&name.id, name.range, if name.ctx.is_del() { Step::Unset } else { Step::Write });
        }
        let unpacks = matches!(target, Expr::Tuple(_) | Expr::List(_) | Expr::Starred(_));
        let node = self.flow.open(target.range().into(), FlowForm::Part, Step::Sequence);
        if unpacks {
            self.flow.mark(Step::Compute);
            Part::Expression(target).children().into_iter().filter_map(Part::expression).for_each(|it| self.target(it));
        } else {
            self.operands(target);
            self.flow.mark(Step::Compute);
        }
        self.flow.close(node);
    }
}
