//! Code that relies on a field of a record without spelling it.

use regraft_plan::Span;
use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::Ranged;

use crate::{
    semantic::{
        entities::{Class, Function, Variable, unpacks},
        program::Program,
        types::assigned_value,
    },
    syntax::{BinderForm, last_name},
};

/// The places that would notice if `member` went, because they go by positions, by equality or by what members an
/// object has. Where no one place can be named, that is its class's name.
pub(super) fn unspelled_uses<'a>(program: &Program<'a>, member: &Variable<'a>) -> Vec<Span> {
    let Some(class) = Class::owning(member) else { return Vec::new() };
    let of_class = || Vec::from_iter(class.module.span(class.node.name.range));
    if Function::bound_to(member).next().is_some() {
        return checked_protocols(program, class, &member.name);
    }
    // Any code can unpack a named tuple, count its fields or take one by its position.
    if class.has_base_named("NamedTuple") {
        return of_class();
    }
    let position = fields(class).position(|it| member.binders().any(|binder| binder.extent == it.range()));
    let Some(position) = position.filter(|_| program.gets_constructor(class) && !class.has_base_named("TypedDict"))
    else {
        return Vec::new();
    };
    let is_last = position + 1 == fields(class).count();
    let uses = program.constructions(class);
    let is_unseen = uses.escapes || uses.calls.is_empty() || !uses.doubtful.is_empty();
    if !is_last && is_unseen || tells_objects_apart(member) {
        return of_class();
    }
    let mut found = Vec::new();
    for heir in program.lineage(class) {
        // The fields of a base come first, so any argument by position may be this one or a later one.
        let has_base = program.ancestry(class).classes[1..].iter().any(|base| program.is_record(*base));
        let earlier = if has_base { 0 } else { position };
        let calls = program.constructions(heir).calls.clone().into_iter();
        let reaching = calls.filter(|(_, call)| call.arguments.args.len() > earlier || unpacks(call));
        found.extend(reaching.filter_map(|(module, call)| module.span(call.func.range())));
        for module in program.spelling_any(&[heir.name()]) {
            let (text, pattern) = (module.text(), format!("case {}(", heir.name()));
            let is_by_position = |at: &usize| {
                let inside = text[at + pattern.len()..].split(')').next().unwrap_or_default();
                inside.split(',').filter(|it| !it.contains('=') && !it.trim().is_empty()).count() > earlier
            };
            let places =
                text.match_indices(&pattern).map(|(at, _)| at).filter(is_by_position).chain(text.find("astuple("));
            found.extend(places.filter_map(|at| Some(Span::new(module.path.as_ref()?, at..at))));
        }
    }
    found
}

fn fields(record: Class<'_>) -> impl Iterator<Item = &Stmt> {
    record.node.body.iter().filter(|it| it.is_ann_assign_stmt())
}

/// Whether a factory gives each object a value of its own, such as a serial number, which equality then compares.
fn tells_objects_apart(field: &Variable) -> bool {
    let values = field.binders().filter(|it| it.form == BinderForm::Assignment);
    let mut calls = values.filter_map(|binder| assigned_value(field.module, binder)?.as_call_expr());
    calls.any(|call| {
        let factory = call.arguments.find_keyword("default_factory").or(call.arguments.find_keyword("factory"));
        let is_empty = |it: &Expr| matches!(last_name(it), Some("list" | "dict" | "set" | "tuple"));
        factory.is_some_and(|it| !is_empty(&it.value)) && call.arguments.find_keyword("compare").is_none()
    })
}

/// The protocols that `isinstance` checks by their members, and that `class` would no longer fit without `name`.
fn checked_protocols<'a>(program: &Program<'a>, class: Class<'a>, name: &str) -> Vec<Span> {
    let is_checked = |protocol: &Class<'a>| {
        let mut decorators = protocol.node.decorator_list.iter();
        let mut names = protocol.member_names();
        *protocol != class
            && decorators.any(|it| last_name(&it.expression) == Some("runtime_checkable"))
            && protocol.own_member(name).is_some()
            && names.all(|it| program.class_member(class, it).is_some())
            && program.ancestry(class).classes[1..].iter().all(|base| base.own_member(name).is_none())
    };
    let protocols = program.spelling_any(&["runtime_checkable"]).into_iter().flat_map(Class::all_in);
    protocols.filter(is_checked).filter_map(|it| it.module.span(it.node.name.range)).collect()
}
