//! Code that may call a constructor or a method through a class or a name that it only gets as it runs.

use std::sync::LazyLock;

use regex::Regex;
use regraft_model::{Lookup, is_test_path};
use regraft_plan::{Span, pattern};
use ruff_python_ast::{AnyNodeRef, Expr};
use ruff_text_size::Ranged;

use crate::{
    semantic::{
        entities::{Class, Function, Value},
        lookups::Searched,
        program::Program,
        types::call_of,
    },
    syntax::{Module, Nodes, expressions, last_name},
};

static CALLS_A_CLASS_OF: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:type\([\w.]+\)|\.__class__)\([^)]"));
static COPIES: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:copy\.copy|deepcopy|pickle\.\w+)\("));
static STARTS_PROCESSES: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:ProcessPoolExecutor|multiprocessing\.Pool)\("));

/// Whether `callee` is the class of the method that it stands in.
pub(super) fn is_own_class(module: &Module, callee: &Expr) -> bool {
    ["cls", "type(self)", "self.__class__"].contains(&&module.text()[callee.range()])
}

/// The places that may give arguments to the constructor of `class`, apart from the direct calls in its own body.
pub(super) fn constructions<'a>(program: &Program<'a>, class: Class<'a>) -> Vec<Span> {
    let mut found = Vec::new();
    let has_constructor = class.own_member("__init__").is_some();
    for relative in program.ancestry(class).classes.iter().filter(|it| it.module.is_own()) {
        let (module, is_base) = (relative.module, *relative != class);
        if is_base && !has_constructor {
            continue;
        }
        let is_wanted = |it: &&Expr| {
            is_own_class(module, it)
                && (is_kept_to_call(module, it) || is_base && call_of(module, it.range()).is_some())
        };
        let own_classes = Nodes::of(&relative.node.body).expressions.into_iter().filter(is_wanted);
        found.extend(own_classes.filter_map(|it| module.span(object_of(it).unwrap_or(it).range())));
        // `__new__` is given the same arguments.
        let makers = relative.own_member("__new__").into_iter().flat_map(|it| Function::bound_to(&it));
        let named = makers.filter(|it| has_constructor && it.node.parameters.iter_non_variadic_params().count() > 1);
        found.extend(named.filter_map(|it| module.span(it.node.name.range)));
    }
    found.extend(remade_exception(program, class));
    let copying = program.sources().iter().filter(|(_, text)| CALLS_A_CLASS_OF.is_match(text));
    for module in copying.filter_map(|(path, _)| program.module(path).ok()) {
        let calls = expressions(module).into_iter().filter_map(Expr::as_call_expr);
        let objects = calls.filter(|call| !is_own_class(module, &call.func)).filter_map(|call| object_of(&call.func));
        let of_class = objects.filter(|it| program.values(module, it).items.contains(&Value::Instance(class)));
        found.extend(of_class.filter_map(|it| module.span(it.range())));
    }
    found
}

/// A copy of an exception, and one that comes from another process, is made by calling its class with its `args`.
/// Gives a place where the program may do that to `class`.
fn remade_exception<'a>(program: &Program<'a>, class: Class<'a>) -> Option<Span> {
    let has_own_way = program.class_member(class, "__reduce__").is_some_and(|it| it.module.is_own());
    if has_own_way || !program.derives_from(class, "BaseException") {
        return None;
    }
    program.sources().iter().filter(|(path, _)| !is_test_path(path)).find_map(|(path, text)| {
        let copy = || COPIES.find(text).filter(|_| text.contains(class.name()));
        Some(Span::new(path, STARTS_PROCESSES.find(text).or_else(copy)?.range()))
    })
}

/// The lookups by data, in the class of `method` or in a base, whose result is called.
pub(super) fn dispatches<'a>(program: &Program<'a>, method: Function<'a>) -> Vec<Span> {
    let Some(class) = method.class().filter(|_| !method.name().starts_with("__")) else { return Vec::new() };
    let mut found = Vec::new();
    for Class { module, node, .. } in program.ancestry(class).classes.iter().copied().filter(|it| it.module.is_own()) {
        for (at, site) in program.lookups_in(module).into_iter().filter(|(at, _)| node.range.contains_range(at.range()))
        {
            let Searched::Members(object) = site.namespace else { continue };
            let is_called = call_of(module, at.range()).is_some() || is_kept_to_call(module, at);
            if site.names.contains(&Lookup::Any) && program.is_receiver(module, object) && is_called {
                found.extend(module.span(object.range()));
            }
        }
    }
    found
}

/// The `value` of `type(value)` and of `value.__class__`.
fn object_of(class: &Expr) -> Option<&Expr> {
    match class {
        Expr::Attribute(member) if member.attr.id == "__class__" => Some(&member.value),
        Expr::Call(call) if last_name(&call.func) == Some("type") && call.arguments.len() == 1 => {
            call.arguments.args.first()
        }
        _ => None,
    }
}

/// Whether `value` goes into a variable that its function calls, or into what `__reduce__` returns.
fn is_kept_to_call(module: &Module, value: &Expr) -> bool {
    let Some(function) = Function::around(module, value.range()) else { return false };
    match module.ancestors(value.range()).into_iter().find(|node| node.range() != value.range()) {
        Some(AnyNodeRef::ExprTuple(_)) => function.name().starts_with("__reduce"),
        Some(AnyNodeRef::StmtAssign(assignment)) => {
            let names = assignment.targets.iter().filter_map(Expr::as_name_expr);
            let mut uses = names.flat_map(|name| module.occurrences(&name.id, function.node.range));
            uses.any(|at| call_of(module, at).is_some())
        }
        _ => false,
    }
}
