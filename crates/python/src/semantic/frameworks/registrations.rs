//! Top-level statements that do nothing but declare something to a framework.
//!
//! A model, an admin or a Flask view is filed under a name of its own, so two of them may load in either order. The
//! receivers of one signal run in the order in which they were connected, and FastAPI tries its routes in turn.

use std::iter::successors;

use ruff_python_ast::{
    Decorator, Expr, Stmt,
    helpers::{map_callable, map_subscript},
};
use ruff_text_size::Ranged;

use super::declared;
use crate::{
    knowledge::Fact,
    semantic::{decorators::is_harmless, entities::Class, program::Program},
    syntax::{Module, last_name, string_value},
};

/// The place that all settings take, so that they keep their order among themselves.
const SETTINGS: &str = "the settings";

impl<'a> Program<'a> {
    /// The place that `statement` takes in a framework's tables, if it does nothing else.
    pub fn registered_as(&self, module: &'a Module, statement: &'a Stmt) -> Option<String> {
        if self.sets_registry_up(module, statement) {
            return Some(SETTINGS.into());
        }
        let (name, decorators) = match statement {
            Stmt::FunctionDef(function) => (&function.name, &function.decorator_list),
            Stmt::ClassDef(class) => (&class.name, &class.decorator_list),
            Stmt::Expr(call) => {
                let callee = &call.value.as_call_expr()?.func;
                return self
                    .member_facts(module, callee)
                    .contains(&Fact::Registers)
                    .then(|| module.text()[call.range()].into());
            }
            _ => return None,
        };
        let places: Vec<Option<String>> =
            decorators.iter().map(|it| self.place_by(module, it, name)).collect::<Option<_>>()?;
        let is_declared = |class: Class<'a>| {
            let own_bases = self.ancestry(class).classes.clone().into_iter().filter(|base| base.module.is_own());
            let has_hook = own_bases.into_iter().any(|base| base.own_member("__init_subclass__").is_some());
            !has_hook
                && self.metaclass(class).is_none_or(|it| !it.module.is_own())
                && self.base_facts(class).iter().any(|fact| fact.makes_use_of_fields())
        };
        match Class::at(module, name.range) {
            Some(class) => is_declared(class).then(|| name.to_string()),
            None => places.into_iter().flatten().next(),
        }
    }

    /// Whether `statement` makes an application, or sets one of its options: `app.config["DEBUG"] = True`.
    fn sets_registry_up(&self, module: &'a Module, statement: &'a Stmt) -> bool {
        let makes_one = |module, value: &Expr| self.is(module, map_callable(value), Fact::KeepsRegistrations);
        let is_part_of_one = |part: &'a Expr| {
            let mut owners = successors(Some(map_subscript(part)), |it| Some(&it.as_attribute_expr()?.value)).skip(1);
            owners.any(|owner| {
                let made = self.named_variable_of(module, owner).and_then(|it| declared(&it));
                makes_one(module, owner)
                    || made.is_some_and(|it| it.value.is_some_and(|value| makes_one(it.module, value)))
            })
        };
        match statement {
            Stmt::Assign(assign) if makes_one(module, &assign.value) => true,
            Stmt::Assign(assign) => {
                assign.targets.iter().all(is_part_of_one) && !self.effects(module, &assign.value).changes_anything()
            }
            Stmt::Expr(call) => call
                .value
                .as_call_expr()
                .is_some_and(|it| module.text()[it.func.range()].contains(".conf") && is_part_of_one(&it.func)),
            _ => false,
        }
    }

    /// `Some(None)` for a decorator that files nothing, and `None` for one of which that is not known.
    fn place_by(&self, module: &'a Module, decorator: &'a Decorator, name: &str) -> Option<Option<String>> {
        let (expression, callee) = (&decorator.expression, map_callable(&decorator.expression));
        let facts = self.member_facts(module, callee);
        let first = expression.as_call_expr().and_then(|call| call.arguments.args.first());
        if facts.contains(&Fact::FillsFromRequest) {
            // Two routes can match one URL only if they have as many parts.
            let url = first.and_then(string_value).filter(|url| !url.contains(":path}"))?;
            return Some(Some(format!("{} {}", last_name(callee)?, url.matches('/').count())));
        }
        let signal =
            first.filter(|_| last_name(callee) == Some("receiver")).map(|it: &Expr| &module.text()[it.range()]);
        match facts.contains(&Fact::Registers) {
            true => Some(Some(signal.unwrap_or(name).into())),
            false => {
                self.passes_arguments_on(module, expression).then_some(None).or(is_harmless(facts).then_some(None))
            }
        }
    }
}
