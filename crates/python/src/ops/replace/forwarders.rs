//! The deprecated names that only forward to another.
//!
//! A function forwards if it warns, or is marked `@deprecated`, and then returns one expression. A module forwards a
//! name from an arm of its `__getattr__`, and all its names if it warns when it loads and has one star import.

use std::collections::{BTreeMap, BTreeSet};

use regraft_model::replace::{Forwarder, Named, Successor};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

use super::library::{absolute, dotted_name, imported_as, split};
use crate::{
    semantic::{
        entities::{Class, Function, Namespace, Target, Variable},
        program::Program,
    },
    syntax::{
        BinderForm, Import, Module, ScopeId, expressions, is_docstring, is_import, string_value, warns_of_deprecation,
    },
};

pub(super) fn find(program: &Program) -> Vec<Forwarder> {
    let own: Vec<&Module> = program.sources().iter().filter_map(|(path, _)| program.module(path).ok()).collect();
    let mut used: BTreeMap<String, &Module> = BTreeMap::new();
    for &module in &own {
        let names = expressions(module).into_iter().filter_map(|it| imported_as(program, module, it));
        used.extend(names.map(|name| (name, module)));
    }
    let (mut found, mut libraries) = (BTreeSet::new(), BTreeSet::new());
    for (name, from) in used {
        let Some((namespace, rest)) =
            split(program, from, &name).filter(|(it, _)| it.modules.iter().all(|it| it.standard_name().is_none()))
        else {
            continue;
        };
        let ([member], Some(source)) = (&rest[..], namespace.modules.first().copied()) else { continue };
        let origins = program.member(&namespace, member).map(|it| program.origins(it)).unwrap_or_default();
        let origins: Vec<Variable> = origins.into_iter().filter_map(Target::into_variable).collect();
        let of_library = origins.iter().filter(|it| !it.module.is_own());
        libraries.extend(of_library.clone().map(|it| it.module));
        let new = match successor_module(program, source) {
            Some(module) => Some(Successor::Name(Named::Library(format!("{module}.{member}")))),
            None if origins.is_empty() => {
                from_getattr(program, source, &namespace.name, member).map(|it| Successor::Name(Named::Library(it)))
            }
            None => of_library.flat_map(Function::bound_to).find_map(|it| from_function(program, it, Some(&namespace))),
        };
        found.extend(new.map(|new| Forwarder { old: Named::Library(name.clone()), new }));
    }
    for module in own.into_iter().chain(libraries).filter(|it| it.text().contains("eprecat")) {
        let binders = module
            .outline
            .binders
            .iter()
            .filter(|it| it.form == BinderForm::Function && !module.outline.is_in_function(it.scope));
        for function in
            binders.filter_map(|it| Function::at(module, it.range)).filter(|it| module.is_own() || it.class().is_some())
        {
            let (old, new) =
                (function.variable().and_then(|it| named(program, &it)), from_function(program, function, None));
            found.extend(old.zip(new).map(|(old, new)| Forwarder { old, new }));
        }
    }
    found.into_iter().collect()
}

fn named<'a>(program: &Program<'a>, variable: &Variable<'a>) -> Option<Named> {
    variable.span().map(Named::Project).or_else(|| {
        let names = variable.module.outline.names_of(variable.scope).into_iter().chain([variable.name.as_str()]);
        Some(Named::Library(format!(
            "{}.{}",
            dotted_name(program, variable.module)?,
            names.collect::<Vec<_>>().join(".")
        )))
    })
}

/// The value that `body` returns, if it does nothing else but import and warn. Says whether it warns.
fn forwarded<'a>(module: &Module, body: &'a [Stmt]) -> Option<(&'a Expr, bool)> {
    let (last, before) = body.split_last()?;
    let value = last.as_return_stmt()?.value.as_deref()?;
    let is_idle = before.iter().all(|it| is_docstring(it) || is_import(it) || warns_of_deprecation(module, it));
    is_idle.then(|| (value, before.iter().any(|it| warns_of_deprecation(module, it))))
}

/// The module that has all the names of a deprecated one.
fn successor_module(program: &Program, module: &Module) -> Option<String> {
    let [star] = &module.outline.star_imports[..] else { return None };
    let says_so = module.body().iter().any(|it| {
        warns_of_deprecation(module, it) || is_docstring(it) && module.text()[it.range()].contains("Deprecated: use")
    });
    let has_own = module
        .outline
        .binders
        .iter()
        .any(|it| it.scope == ScopeId::MODULE && !it.name.starts_with('_') && it.import().is_none());
    let all = absolute(program, module, &Import { member: Some("*".into()), ..star.clone() })
        .filter(|_| says_so && !has_own)?;
    all.strip_suffix(".*").map(String::from)
}

/// What the `__getattr__` of `module`, which is imported as `dotted`, gives for `name` with a warning.
pub(super) fn from_getattr<'a>(program: &Program<'a>, module: &'a Module, dotted: &str, name: &str) -> Option<String> {
    let function = Function::bound_to(&program.global(module, "__getattr__")?).next()?;
    let is_asked = |arm: &&ast::StmtIf| {
        arm.test
            .as_compare_expr()
            .is_some_and(|it| it.ops[..] == [ast::CmpOp::Eq] && string_value(&it.comparators[0]) == Some(name))
    };
    let arm = function.node.body.iter().filter_map(Stmt::as_if_stmt).find(is_asked)?;
    let (value, _) = forwarded(module, &arm.body).filter(|(_, warns)| *warns)?;
    let word = &value.as_name_expr()?.id;
    match module.outline.binders_within(arm.range).iter().find(|it| it.name == *word) {
        Some(binder) => absolute(program, module, binder.import()?),
        None => Some(format!("{dotted}.{word}")),
    }
}

/// `through` is the library's module from which the project takes the function.
fn from_function<'a>(
    program: &Program<'a>,
    function: Function<'a>,
    through: Option<&Namespace<'a>>,
) -> Option<Successor> {
    let (module, node) = (function.module, function.node);
    let (value, warns) = forwarded(module, &node.body)?;
    let is_marked = function.decorators().any(|name| name == "deprecated");
    let is_plain =
        function.decorators().all(|it| matches!(it, "classmethod" | "deprecated" | "property" | "staticmethod"));
    if !is_plain || !warns && !is_marked || function.name().starts_with("__") {
        return None;
    }
    let value = value.as_await_expr().filter(|_| node.is_async).map_or(value, |it| &it.value);
    let is_property = function.decorators().any(|it| it == "property");
    let callee = if is_property {
        Some(value)
    } else {
        value.as_call_expr().filter(|call| passes_all(function, call)).map(|call| &*call.func)
    };
    let Some(callee) = callee else {
        // A library's expression would have to take its own names along.
        let has_imports = node.body.iter().any(is_import);
        return (module.is_own() && !has_imports && !node.is_async)
            .then(|| Successor::Expression(module.text()[value.range()].into()));
    };
    let new = match (callee, function.class()) {
        (Expr::Attribute(member), Some(class)) if is_own_object(function, class, &member.value) => {
            program.class_member(class, &member.attr)?
        }
        (Expr::Name(name), None) => {
            let offered = through.filter(|it| program.member(it, &name.id).is_some());
            match offered.map(|it| format!("{}.{}", it.name, name.id)).or_else(|| imported_as(program, module, callee))
            {
                Some(dotted) => return Some(Successor::Name(Named::Library(dotted))),
                None => program.variable(module, name)?,
            }
        }
        (_, None) => return imported_as(program, module, callee).map(|dotted| Successor::Name(Named::Library(dotted))),
        _ => return None,
    };
    named(program, &new).map(Successor::Name)
}

fn is_own_object(function: Function, class: Class, object: &Expr) -> bool {
    object
        .as_name_expr()
        .is_some_and(|it| it.id == class.name() || function.receiver().is_some_and(|own| own.name().id == it.id))
}

/// Whether `call` passes each of the function's parameters on as it came, and nothing else.
fn passes_all(function: Function, call: &ast::ExprCall) -> bool {
    let given = call.arguments.iter_source_order().map(|argument| match argument {
        ast::ArgOrKeyword::Arg(Expr::Starred(rest)) => rest.value.as_name_expr(),
        ast::ArgOrKeyword::Arg(value) => value.as_name_expr(),
        ast::ArgOrKeyword::Keyword(it) => {
            it.value.as_name_expr().filter(|name| it.arg.as_ref().is_none_or(|key| key.id == name.id))
        }
    });
    let own = function.node.parameters.iter().skip(usize::from(function.receiver().is_some()));
    given.map(|name| name.map(|it| it.id.as_str())).eq(own.map(|it| Some(it.name().as_str())))
}
