//! What a rename needs besides its census: a valid name, and no collision.

use std::collections::BTreeMap;

use regraft_model::{Census, Definition, Kind, Role, whole_words};
use regraft_plan::{Basis, Draft, Error, Note, Result, Span};
use ruff_python_ast::helpers::is_dunder;
use ruff_python_parser::parse_expression;
use ruff_python_stdlib::{
    identifiers::{is_identifier, is_mangled_private},
    keyword::is_keyword,
};
use ruff_text_size::TextRange;

use crate::{
    semantic::{
        census::variables_at,
        entities::{Class, Variable},
        program::Program,
        project::is_python,
    },
    syntax::{ScopeId, Token, range_of},
};

/// Top-level names with double underscores that are the project's own to choose.
fn is_reserved(symbol: &Definition, name: &str) -> bool {
    const MODULE_HOOKS: &[&str] =
        &["__all__", "__getattr__", "__dir__", "__path__", "__name__", "__doc__", "__file__", "__version__"];
    if symbol.kind.is_member() { is_dunder(name) } else { MODULE_HOOKS.contains(&name) && !symbol.kind.is_local() }
}

pub(crate) fn check_name(symbol: &Definition, name: &str) -> Result<()> {
    if is_keyword(name) || name == "__debug__" {
        return Err(Error::invalid(
            "bad-name",
            format!("`{name}` is a keyword of Python"),
            format!("choose another name, such as `{name}_`"),
        ));
    }
    if !is_identifier(name) {
        let hint = "use letters, digits and underscores, and do not start with a digit";
        return Err(Error::invalid("bad-name", format!("`{name}` is not a Python name"), hint));
    }
    if let Ok(parsed) = parse_expression(name)
        && let Some(read) = parsed.expr().as_name_expr().filter(|read| read.id != name)
    {
        let message = format!("Python normalises `{name}` to `{}`", read.id);
        return Err(Error::invalid("bad-name", message, format!("write it as `{}`", read.id)));
    }
    match [symbol.name(), name].into_iter().find(|name| is_reserved(symbol, name)) {
        Some(special) => Err(Error::refused(
            "outside-project",
            format!("`{special}` is a special name, which Python or a tool looks up by itself"),
            "keep it, and add what you need beside it",
        )),
        None => Ok(()),
    }
}

pub(crate) fn collisions(program: &Program, census: &Census, name: &str) -> Result<Vec<Note>> {
    let in_code = |span: &&Span| {
        let module = is_python(&span.path).then(|| program.module(&span.path).ok()).flatten();
        module.is_some_and(|module| module.outline.binder_at(range_of(span)).is_some())
    };
    let bound = census.references().filter(|site| matches!(site.role, Role::Definition | Role::Import));
    let mut variables = variables_at(program, bound.map(|site| &site.span).filter(in_code))?;
    variables.sort();
    variables.dedup();
    let mut notes = Vec::new();
    for variable in &variables {
        let place = |span: Option<Span>| span.map(|span| program.snapshot.disk_place(&span));
        let mut note = |site, text| notes.extend(place(site).map(|site| Note { site, text }));
        for other in neighbours(program, variable, name) {
            match other.span() {
                None => note(variable.span(), format!("would override {}", other.describe())),
                span => note(span, format!("`{name}` is already defined here")),
            }
        }
        for (range, text) in clashes_with_imports(variable, name) {
            note(variable.module.span(range), text);
        }
        let package =
            variable.module.path.as_ref().filter(|it| it.stem() == "__init__" && variable.scope == ScopeId::MODULE);
        let hides = |namespace| program.submodule(&namespace, name).is_some_and(|it| !it.modules.is_empty());
        // `from .name import name` is a common pair, in which the package's name is meant to hide the module.
        let is_from_it = variable
            .binders()
            .any(|binder| binder.import().is_some_and(|it| it.module.rsplit('.').next() == Some(name)));
        if package.and_then(|path| program.namespace(path)).is_some_and(hides) && !is_from_it {
            note(variable.span(), format!("would hide the package's module `{name}`"));
        }
    }
    notes.extend(mangled_apart(program, census, name)?);
    notes.dedup();
    Ok(notes)
}

/// The names that an import would capture. The rebind check looks past imports, and so cannot tell them apart.
fn clashes_with_imports(variable: &Variable, name: &str) -> Vec<(TextRange, String)> {
    let (module, outline, own) = (variable.module, &variable.module.outline, Some(variable.scope));
    let scope = outline.scope(variable.scope).range;
    if variable.is_member() || module.occurrences(name, scope).next().is_none() {
        return Vec::new();
    }
    let is_under = |at: &TextRange| {
        matches!(Token::at(module, *at), Token::Name(_)) && outline.visible(at.start(), &variable.name) == own
    };
    // Scopes are numbered from the outside in.
    let is_alias = variable.binders().any(|binder| binder.kind == Kind::Alias);
    let namesakes = module.occurrences(name, scope).filter(|at| is_alias && outline.visible(at.start(), name) < own);
    let captured = namesakes.filter(is_under).map(|at| (at, format!("this `{name}` would then read the import")));
    let is_hidden = |at: &TextRange| {
        let inner = outline.visible(at.start(), name).filter(|scope| Some(*scope) > own);
        inner.is_some_and(|scope| outline.binders_of(scope, name).any(|binder| binder.import().is_some()))
    };
    let hidden = module.occurrences(&variable.name, scope).filter(is_hidden).filter(is_under);
    captured.chain(hidden.map(|at| (at, format!("an import of `{name}` would hide it here")))).collect()
}

/// The variables called `name` that would share a scope or an object with `variable`.
fn neighbours<'a>(program: &Program<'a>, variable: &Variable<'a>, name: &str) -> Vec<Variable<'a>> {
    let Some(class) = Class::owning(variable) else {
        let beside = Variable { name: name.into(), ..variable.clone() };
        return beside.binders().next().map(|_| beside.clone()).into_iter().collect();
    };
    let relatives = program.lineage(class).into_iter().flat_map(|heir| program.ancestry(heir).classes.clone());
    let mut found: Vec<Variable> = relatives.filter_map(|relative| relative.own_member(name)).collect();
    found.sort();
    found.dedup();
    found
}

/// Inside a class Python rewrites `__name` to `_Class__name`, so such a name cannot be shared beyond one class.
fn mangled_apart(program: &Program, census: &Census, name: &str) -> Result<Option<Note>> {
    if !is_mangled_private(name) || is_mangled_private(census.name()) {
        return Ok(None);
    }
    let class_of = |span: &Span| {
        program
            .module(&span.path)
            .map(|it| Class::around(it, range_of(span)).filter(|it| it.node.name.range != range_of(span)))
    };
    let home = class_of(&census.symbol().span)?;
    for site in census.references().filter(|site| site.role != Role::Prose) {
        let is_unmangled = matches!(site.role, Role::String | Role::Keyword) && home.is_some();
        if is_unmangled || class_of(&site.span)? != home {
            let text = format!("Python would mangle `{name}` differently here");
            return Ok(Some(Note { site: program.snapshot.disk_place(&site.span), text }));
        }
    }
    Ok(None)
}

/// Code outside a class reaches its private `__name` as `_Class__name`, which is not a site of the census.
pub(crate) fn follow_mangled(census: &Census, name: &str, draft: &mut Draft) -> Result<()> {
    let mangle = |class: &str, member: &str| match is_mangled_private(member) {
        true => format!("_{}{member}", class.trim_start_matches('_')),
        false => member.into(),
    };
    let symbol = census.symbol();
    let mut changes = BTreeMap::new();
    for found in census.language.definitions(draft.snapshot(), &symbol.span.path)? {
        let [.., class, member] = &found.names[..] else { continue };
        if !found.kind.is_member() || !is_mangled_private(member) {
            continue;
        }
        if found.names == symbol.names {
            changes.insert(mangle(class, member), mangle(class, name));
        } else if found.names[..found.names.len() - 1] == symbol.names {
            changes.insert(mangle(class, member), mangle(name, member));
        }
    }
    for (old, new) in changes.iter().filter(|(old, new)| old != new) {
        for span in whole_words(draft.snapshot(), &*census.language, old, is_python)? {
            draft.replace_because(&span, new, Basis::Rule, Some("the mangled form of a private name".into()));
        }
    }
    Ok(())
}
