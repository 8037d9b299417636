//! What a `def` or a `class` statement does besides binding its name.

use ruff_python_ast::{
    self as ast, Decorator, Expr,
    helpers::{map_callable, map_subscript},
};
use ruff_text_size::Ranged;

use super::Evaluation;
use crate::{
    knowledge::{self, Fact},
    semantic::{
        decorators::is_harmless,
        entities::{Class, Function, Variable},
        program::Program,
        types::assigned_value,
    },
};

impl<'a> Evaluation<'_, 'a> {
    pub(super) fn define_function(&mut self, function: &'a ast::StmtFunctionDef) {
        self.defaults(&function.parameters);
        function.decorator_list.iter().for_each(|decorator| self.decorate(decorator));
    }

    /// Whether a decorator has the class call this method, as with a validator or the default of a field.
    pub(super) fn is_filed_with_class(&self, node: &'a ast::StmtFunctionDef) -> bool {
        let files = |decorator: &Decorator| {
            let facts = self.program.decorator_facts(self.module, &decorator.expression);
            let owner = map_callable(&decorator.expression).as_attribute_expr().map(|it| &*it.value);
            // One that publishes the method's name is judged as that outside name.
            let is_called = facts.contains(&Fact::Filler)
                && facts.contains(&Fact::CalledByOthers)
                && !facts.iter().any(|it| matches!(it, Fact::Publishes(_) | Fact::Defers | Fact::KeepsClass));
            is_called || facts.is_empty() && owner.is_some_and(|it| self.is_registry(it))
        };
        Function::at(self.module, node.name.range).is_some_and(|it| it.class().is_some())
            && node.decorator_list.iter().any(files)
    }

    pub(super) fn defaults(&mut self, parameters: &'a ast::Parameters) {
        parameters.iter_non_variadic_params().filter_map(|it| it.default()).for_each(|it| self.expression(it));
    }

    pub(super) fn define_class(&mut self, node: &'a ast::StmtClassDef) {
        node.decorator_list.iter().for_each(|decorator| self.decorate(decorator));
        node.bases().iter().map(map_subscript).filter(|base| base.is_call_expr()).for_each(|it| self.expression(it));
        self.statements(&node.body);
        let Some(class) = Class::at(self.module, node.name.range).filter(|_| node.arguments.is_some()) else { return };
        // Its base lists it only once it is defined, so its module must be loaded as before.
        if !self.stance.discards && !self.program.listings_of_subclass(class).is_empty() {
            self.unknown(&node.name);
        }
        match self.program.subclass_hooks(class) {
            Some(hooks) => hooks.into_iter().for_each(|hook| self.run(hook, node.name.range, true)),
            None => self.unknown(&node.name),
        }
    }

    /// Whether a known library made `value`, so that `@value.method` only adds to it, as `@show.register` does.
    fn is_registry(&self, value: &Expr) -> bool {
        let variable = value.as_name_expr().and_then(|name| self.program.variable(self.module, name));
        let is_made = |variable: &Variable<'a>| {
            let calls = variable.binders().filter_map(|binder| assigned_value(variable.module, binder)?.as_call_expr());
            let mut facts = calls.map(|call| self.program.facts(variable.module, &call.func));
            let mut decorations = Function::bound_to(variable).flat_map(|it| self.program.decorations(it).take(1));
            facts.any(|it| it.contains(&Fact::MakesObject)) || decorations.any(|it| it.contains(&Fact::Filler))
        };
        variable.iter().any(is_made)
    }

    fn decorate(&mut self, decorator: &'a Decorator) {
        let (expression, at) = (&decorator.expression, decorator.range());
        if is_harmless(self.program.decorator_facts(self.module, expression)) {
            return expression.as_call_expr().into_iter().for_each(|call| self.arguments(&call.arguments));
        }
        if let Some(registry) =
            map_callable(expression).as_attribute_expr().map(|it| &*it.value).filter(|it| self.is_registry(it))
        {
            expression.as_call_expr().into_iter().for_each(|call| self.arguments(&call.arguments));
            return self.change(registry);
        }
        self.expression(expression);
        match self.program.own_decorators(self.module, expression) {
            Some(functions) => functions.into_iter().for_each(|function| self.run(function, at, true)),
            None => self.unknown(at),
        }
    }
}

impl<'a> Program<'a> {
    /// The project's functions that defining `class` runs. `None` if a library may learn of it.
    pub fn subclass_hooks(&self, class: Class<'a>) -> Option<Vec<Function<'a>>> {
        let ancestry = self.ancestry(class);
        let (own, outside): (Vec<Class>, Vec<Class>) = ancestry.classes.iter().partition(|it| it.module.is_own());
        let is_readable = |metaclass: &Class<'a>| {
            let bases = self.ancestry(*metaclass);
            let is_seen = |base: &Class| base.module.is_own() || base.module.standard_name().is_some();
            metaclass.module.is_own() && bases.unknown.is_empty() && bases.classes.iter().all(is_seen)
        };
        let metaclass = self.metaclass(class).filter(is_readable);
        let is_plain = |class: &Class<'a>| {
            let given = class.node.arguments.as_ref().and_then(|arguments| arguments.find_keyword("metaclass"));
            given.is_none_or(|it| {
                class.module.is_own() && metaclass.is_some() || self.is(class.module, &it.value, Fact::PlainBase)
            })
        };
        let is_quiet = |base: &Class<'a>| {
            base.module.standard_name().is_some() || is_plain(base) && base.own_member("__init_subclass__").is_none()
        };
        let mut plain_bases = knowledge::names_with(Fact::PlainBase);
        let is_known = ancestry.unknown.is_empty() && outside.iter().all(is_quiet)
            || self.base_facts(class).contains(&Fact::PlainBase) && ancestry.unknown.len() <= 1
            || ancestry.unknown.len() <= 1 && plain_bases.any(|name| self.derives_from(class, name));
        let makers =
            ["__prepare__", "__new__", "__init__"].into_iter().filter_map(|it| self.class_member(metaclass?, it));
        let hooks = own[1..].iter().filter_map(|base| base.own_member("__init_subclass__"));
        let hooks = hooks.chain(makers.filter(|maker| maker.module.is_own()));
        (is_known && own.iter().all(is_plain)).then(|| hooks.flat_map(|hook| Function::bound_to(&hook)).collect())
    }
}
