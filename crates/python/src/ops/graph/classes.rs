//! What a class's bases do with it: register it, or call its methods.

use regraft_model::{graph::GraphReach, lists};

use super::Context;
use crate::{
    knowledge::{self, DISPATCHING, Fact, PLAIN_MODULES},
    semantic::{entities::Class, program::Program},
    syntax::BinderForm,
};

fn is_from(list: &str, class: &Class) -> bool {
    class.module.standard_name().is_some_and(|name| lists(list, name))
}

/// Whether defining the class is enough for something to find it.
pub(super) fn registers_itself<'a>(program: &Program<'a>, context: &Context, class: Class<'a>) -> bool {
    let is_plain = || knowledge::names_with(Fact::PlainBase).any(|name| program.derives_from(class, name));
    // A library can ask a class for its subclasses, as a test runner does.
    let is_searched = |base: &Class| match base.module.standard_name() {
        Some(name) => name == "unittest",
        None if base.module.is_own() => context.lists_subclasses,
        None => !is_plain(),
    };
    program.metaclass(class).is_some_and(|it| it.module.is_own())
        || program.subclass_hooks(class).is_none_or(|hooks| !hooks.is_empty())
        || program.ancestry(class).classes[1..].iter().any(is_searched)
}

/// The methods of `class`, its own or inherited, that code outside the project may call.
pub(super) fn hooks<'a>(program: &Program<'a>, class: Class<'a>) -> Vec<GraphReach> {
    let ancestry = program.ancestry(class);
    let (own, outside): (Vec<Class>, Vec<Class>) = ancestry.classes.iter().partition(|it| it.module.is_own());
    let token = |class: &Class| class.module.span(class.node.name.range);
    // A class inside a function is no node, so its bases stand in for it.
    let nearest = own.iter().filter(|it| **it == class || class.module.outline.is_in_function(class.scope));
    let nearest = nearest.filter_map(token);
    if class.is_protocol() {
        // Any class may be checked against it, and needs what it asks for.
        return class.member_names().map(|name| GraphReach::Member(name.into())).collect();
    }
    if !ancestry.unknown.is_empty() {
        return nearest.map(GraphReach::Members).collect();
    }
    let is_open = !program.only_wrap(class.module, &class.node.decorator_list)
        || outside.iter().any(|base| base.module.standard_name().is_none() || is_from(DISPATCHING, base));
    let mut found: Vec<GraphReach> = nearest.filter(|_| is_open).map(GraphReach::Interface).collect();
    let hides = outside.iter().any(|base| base.module.standard_name().is_some() && !is_from(PLAIN_MODULES, base));
    for heir in own.iter().filter(|it| !outside.is_empty() && !it.module.is_test()) {
        let methods =
            heir.module.outline.binders.iter().filter(|it| it.scope == heir.scope && it.form == BinderForm::Function);
        let is_called =
            |name: &str| hides && name.starts_with('_') || outside.iter().any(|it| it.own_member(name).is_some());
        found.extend(
            methods
                .filter(|it| is_called(&it.name))
                .filter_map(|it| heir.module.span(it.range))
                .map(GraphReach::Definition),
        );
    }
    found
}
