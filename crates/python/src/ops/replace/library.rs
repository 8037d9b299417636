//! The uses of a dotted name, such as `os.path.basename`, and the parameters of what it names.

use std::collections::BTreeSet;

use regraft_model::{Role, Site, SiteClass, Spelling, replace::FunctionHeader, signature::Slot};
use regraft_plan::Span;
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;

use crate::{
    semantic::{
        entities::{Class, Function, Namespace, Target, Variable},
        program::Program,
    },
    syntax::{Import, Module, expressions, range_of},
};

pub(super) fn uses(program: &Program, name: &str) -> Vec<Site> {
    let mut words = BTreeSet::from([name.rsplit('.').next().unwrap_or(name).to_owned()]);
    let modules = loop {
        let modules = program.spelling_any(&Vec::from_iter(words.iter().map(String::as_str)));
        let imports = modules.iter().flat_map(|it| &it.outline.binders).filter_map(|it| Some((it, it.import()?)));
        let takes_word = |import: &Import| words.contains(import.member.as_deref().unwrap_or(&import.module));
        let aliases: Vec<String> = imports
            .filter(|(it, import)| takes_word(import) && !words.contains(it.name.as_str()))
            .map(|it| it.0.name.to_string())
            .collect();
        if aliases.is_empty() {
            break modules;
        }
        words.extend(aliases);
    };
    let mut found = Vec::new();
    for module in modules {
        let member = split(program, module, name).and_then(|(namespace, rest)| member_of(program, &namespace, &rest));
        for expression in expressions(module) {
            let (word, token) = match expression {
                Expr::Name(it) => (it.id.as_str(), it.range),
                Expr::Attribute(it) => (it.attr.as_str(), it.attr.range),
                _ => continue,
            };
            let class =
                words.contains(word).then(|| class_of(program, module, expression, name, member.as_ref())).flatten();
            found.extend(class.zip(module.span(token)).map(|(class, span)| Site {
                span,
                class,
                role: Role::Use,
                spelling: Spelling::default(),
            }));
        }
    }
    found.sort_by(|a, b| a.span.cmp(&b.span));
    found
}

/// `member` is the definition of `name`, if that belongs to a class.
fn class_of<'a>(
    program: &Program<'a>,
    module: &'a Module,
    expression: &'a Expr,
    name: &str,
    member: Option<&Variable<'a>>,
) -> Option<SiteClass> {
    let is_bound_here = expression.as_name_expr().is_some_and(|it| {
        !it.ctx.is_load()
            || module.outline.visible(it.start(), &it.id).is_some()
                && imported_as(program, module, expression).is_none()
    });
    let names = [program.qualified_name(module, expression), imported_as(program, module, expression)];
    if !is_bound_here && names.iter().flatten().any(|it| it == name.strip_prefix("builtins.").unwrap_or(name)) {
        return Some(SiteClass::Resolved);
    }
    let (member, attribute) = member.zip(expression.as_attribute_expr())?;
    let reach = program.attribute(module, &attribute.value, &attribute.attr);
    match (reach.variables.contains(member), reach.variables.len(), reach.gap) {
        (true, 1, None) => Some(SiteClass::Resolved),
        (false, _, None) => None,
        _ => Some(SiteClass::undecided("the type of an object is unknown", format!("this may or may not be `{name}`"))),
    }
}

/// The dotted name that the file's own import gives to `expression`, without following it into the module.
pub(super) fn imported_as(program: &Program, module: &Module, expression: &Expr) -> Option<String> {
    match expression {
        Expr::Attribute(it) => Some(format!("{}.{}", imported_as(program, module, &it.value)?, it.attr)),
        Expr::Name(name) => {
            let mut binders = module.outline.binders_of(module.outline.visible(name.start(), &name.id)?, &name.id);
            absolute(program, module, binders.next()?.import()?)
        }
        _ => None,
    }
}

/// The dotted name of what `import` binds.
pub(super) fn absolute(program: &Program, module: &Module, import: &Import) -> Option<String> {
    let Some(member) = &import.member else {
        return Some(if import.has_alias { &import.module } else { import.module.split('.').next()? }.into());
    };
    let mut parts: Vec<String> = Vec::new();
    if import.level > 0 {
        parts = dotted_name(program, module)?.split('.').map(String::from).collect();
        let is_package = module.location.rsplit(['/', '\\']).next().is_some_and(|it| it.starts_with("__init__."));
        parts.truncate((parts.len() + usize::from(is_package)).checked_sub(import.level as usize)?);
    }
    parts.extend([import.module.clone(), member.to_string()].into_iter().filter(|part| !part.is_empty()));
    Some(parts.join("."))
}

/// The name by which `module` is imported.
pub(super) fn dotted_name(program: &Program, module: &Module) -> Option<String> {
    if let Some(path) = &module.path {
        return program.module_names(path).into_iter().next();
    }
    let (_, installed) = module.location.rsplit_once("-packages/")?;
    Some(installed.rsplit_once('.')?.0.trim_end_matches("/__init__").replace('/', "."))
}

/// The longest start of `name` that is a module, and the names after it. A built-in is in `builtins`.
pub(super) fn split<'a, 'n>(
    program: &Program<'a>,
    from: &'a Module,
    name: &'n str,
) -> Option<(Namespace<'a>, Vec<&'n str>)> {
    let parts: Vec<&str> = name.split('.').collect();
    let module = |count: usize| Some((program.import(from, 0, &parts[..count].join("."))?, parts[count..].to_vec()));
    (1..=parts.len()).rev().find_map(module).or_else(|| Some((program.import(from, 0, "builtins")?, parts.clone())))
}

/// What `Class.member` is in `namespace`.
fn member_of<'a>(program: &Program<'a>, namespace: &Namespace<'a>, names: &[&str]) -> Option<Variable<'a>> {
    let [class, member] = names else { return None };
    let origin = program.origins(program.member(namespace, class)?).into_iter().find_map(Target::into_variable)?;
    program.class_member(origin.binders().find_map(|it| Class::at(origin.module, it.range))?, member)
}

pub(super) fn header<'a>(program: &Program<'a>, module: &'a Module, site: &Span) -> Option<FunctionHeader> {
    let reached = program.reference(module, range_of(site)).reach.variables;
    let variable = reached.into_iter().flat_map(|it| program.definitions_of(it)).next()?;
    let class = variable.binders().find_map(|it| Class::at(variable.module, it.range));
    let constructor = class.and_then(|class| {
        ["__init__", "__new__"]
            .into_iter()
            .filter_map(|it| program.class_member(class, it))
            .find(|it| Class::owning(it).is_some_and(|it| it.name() != "object"))
    });
    let function =
        Function::bound_to(constructor.as_ref().unwrap_or(&variable)).max_by_key(|it| it.node.parameters.len())?;
    let (all, text) = (&function.node.parameters, function.module.text());
    let written = |it: &ast::ParameterWithDefault| match &it.default {
        // Only a literal means the same outside the library.
        Some(default) if default.is_literal_expr() => format!("{}={}", it.name(), &text[default.range()]),
        Some(_) => format!("{}=...", it.name()),
        None => it.name().to_string(),
    };
    let mut parameters: Vec<String> = all.posonlyargs.iter().map(written).collect();
    parameters.extend((all.posonlyargs.len() > usize::from(class.is_some())).then(|| "/".into()));
    parameters.extend(all.args.iter().map(written));
    let rest = all.vararg.as_ref().map(|it| format!("*{}", it.name));
    parameters.extend(rest.or((!all.kwonlyargs.is_empty()).then(|| "*".into())));
    parameters.extend(all.kwonlyargs.iter().map(written).chain(all.kwarg.iter().map(|it| format!("**{}", it.name))));
    let slot = if function.decorators().any(|it| it == "classmethod") { Slot::Implied } else { Slot::Instance };
    Some(FunctionHeader {
        parameters: parameters[usize::from(class.is_some()).min(parameters.len())..].join(", "),
        receiver: function.receiver().filter(|_| class.is_none()).map(|_| slot),
    })
}
