//! What decorators do with the function or the class that they are given.

use ruff_python_ast::{self as ast, AnyNodeRef, Decorator, Expr};
use ruff_text_size::Ranged;

use super::program::Program;
use crate::{
    knowledge::Fact,
    semantic::entities::{Class, Function, Value},
    syntax::{Module, Token, last_name},
};

/// Whether a decorator of which these facts are known tells nothing else of what it decorates.
pub(crate) fn is_harmless(facts: &[Fact]) -> bool {
    facts.iter().any(|fact| matches!(fact, Fact::Marker | Fact::Wrapper | Fact::Filler | Fact::Property))
}

impl<'a> Program<'a> {
    /// What is known of each of the function's decorators.
    pub fn decorations(&self, function: Function<'a>) -> impl Iterator<Item = &'static [Fact]> {
        function.node.decorator_list.iter().map(move |it| self.decorator_facts(function.module, &it.expression))
    }

    /// Whether its decorators leave its parameters as they are, and hand it to nobody.
    pub fn is_plain(&self, function: Function<'a>) -> bool {
        self.decorations(function).all(|facts| facts.contains(&Fact::Marker))
    }

    /// Whether nothing gets to use what these decorate unless it spells the name.
    pub fn only_wrap(&self, module: &'a Module, decorators: &[Decorator]) -> bool {
        let mut all = decorators.iter().map(|it| self.decorator_facts(module, &it.expression));
        all.all(|facts| is_harmless(facts) && !facts.contains(&Fact::CalledByOthers))
    }

    /// Whether the class's own statement asks for a constructor that takes its fields.
    pub fn is_record(&self, class: Class<'a>) -> bool {
        let mut decorators = class.node.decorator_list.iter().map(|it| ast::helpers::map_callable(&it.expression));
        decorators.any(|decorator| self.may_be(class.module, decorator, Fact::Record))
            || class.has_base_named("NamedTuple")
            || class.has_base_named("TypedDict")
    }

    /// Whether it is a record that gets such a constructor. One with `init=False` inherits its base's.
    pub fn gets_constructor(&self, class: Class<'a>) -> bool {
        let calls = class.node.decorator_list.iter().filter_map(|it| it.expression.as_call_expr());
        let mut options = calls.filter_map(|call| call.arguments.find_keyword("init"));
        self.is_record(class) && !options.any(|it| ast::helpers::is_const_false(&it.value))
    }

    /// The project's functions that are given what `decorator` decorates, if nothing else can be.
    /// For `@retry(3)` those are the ones that `retry` returns.
    pub fn own_decorators(&self, module: &'a Module, decorator: &Expr) -> Option<Vec<Function<'a>>> {
        let own = |value| if let Value::Function(it) = value { Some(it).filter(|it| it.module.is_own()) } else { None };
        let named = self.named_values(module, ast::helpers::map_callable(decorator))?;
        let functions: Vec<Function> = named.items.into_iter().map(own).collect::<Option<_>>()?;
        if !decorator.is_call_expr() {
            return Some(functions);
        }
        let made = |factory: Function<'a>| {
            let inner = move |value: &Expr| {
                let local = factory.local(&value.as_name_expr()?.id);
                Function::bound_to(&local).next().filter(|_| local.binders().count() == 1)
            };
            factory.results().returned.into_iter().map(inner)
        };
        functions.into_iter().flat_map(made).collect::<Option<Vec<_>>>().filter(|found| !found.is_empty())
    }

    /// Whether the decorated function gets no arguments but those that its callers write, as they write them.
    pub fn passes_arguments_on(&self, module: &'a Module, decorator: &Expr) -> bool {
        self.decorator_facts(module, decorator).iter().any(|fact| matches!(fact, Fact::Marker | Fact::Wrapper))
            || self.own_decorators(module, decorator).is_some_and(|all| all.iter().all(|it| self.only_forwards(*it)))
    }

    /// Whether the class's name is still bound to the class once `decorator` has run.
    pub fn keeps_class(&self, module: &'a Module, decorator: &Expr) -> bool {
        let facts = self.decorator_facts(module, decorator);
        let may_have_slots = |it: &ast::Keyword| it.arg.as_ref().is_none_or(|name| name == "slots");
        match decorator {
            Expr::Call(call)
                if call.arguments.keywords.iter().any(may_have_slots)
                    && self.qualified_name(module, &call.func).as_deref() == Some("dataclasses.dataclass") =>
            {
                false
            }
            _ if facts.contains(&Fact::KeepsClass) => true,
            _ => self.own_decorators(module, decorator).is_some_and(|all| all.into_iter().all(returns_its_argument)),
        }
    }

    /// Whether all that the decorator does with its function is return it, describe it, or call it with `*args`.
    fn only_forwards(&self, decorator: Function<'a>) -> bool {
        let module = decorator.module;
        let Some(given) = decorator.positional().next() else { return false };
        let uses = module.occurrences(given.name(), decorator.node.range);
        uses.filter(|at| matches!(Token::at(module, *at), Token::Name(_))).all(|at| match module.ancestors(at)[..] {
            [_, AnyNodeRef::StmtReturn(_), ..] => true,
            [_, AnyNodeRef::ExprAttribute(member), ..] => member.attr.ends_with("__") || member.ctx.is_store(),
            [_, AnyNodeRef::Arguments(_), AnyNodeRef::ExprCall(call), ..] => {
                self.is(module, &call.func, Fact::OnlyLooks)
            }
            [_, AnyNodeRef::ExprCall(call), ..] => {
                Function::around(module, call.range()).is_some_and(|wrapper| repeats_parameters(call, wrapper))
            }
            _ => false,
        })
    }
}

/// Whether `wrapper` takes `*args`, after `self` at most, and spells its parameters only to pass them on in `call`.
fn repeats_parameters(call: &ast::ExprCall, wrapper: Function) -> bool {
    let parameters = &wrapper.node.parameters;
    let passed = call.arguments.iter_source_order().map(|argument| match argument.value() {
        Expr::Starred(starred) => last_name(&starred.value),
        value => last_name(value),
    });
    let is_only_passed =
        |rest: &ast::Parameter| wrapper.module.occurrences(&rest.name, wrapper.node.range).count() == 2;
    parameters.vararg.is_some()
        && wrapper.positional().all(|it| matches!(it.name().as_str(), "self" | "cls"))
        && parameters.vararg.iter().chain(&parameters.kwarg).all(|rest| is_only_passed(rest))
        && passed.eq(parameters.iter().map(|it| Some(it.name().as_str())))
}

fn returns_its_argument(function: Function) -> bool {
    let Some(first) = function.positional().next().map(|parameter| &parameter.name().id) else { return false };
    let returned = function.results().returned;
    !returned.is_empty()
        && returned.iter().all(|value| value.as_name_expr().is_some_and(|name| name.id == *first))
        && function.local(first).binders().count() == 1
}
