//! `typing.List` and its kin become the classes that they stand for.

use regraft_model::transform::{About, Obstacle, Safety, Tier};
use ruff_python_ast::Expr;
use ruff_text_size::Ranged;

use crate::{
    ops::transform::{Outcome, PythonFile, PythonRule, require},
    syntax::{Binder, last_name},
};

pub(super) const RULE: PythonRule = PythonRule {
    about: About {
        id: "pep585_generics",
        tier: Tier::Debt,
        safety: Safety::KeepsBehaviour,
        summary: "`typing.List` and its kin become `list`, `collections.abc.Mapping` and so on",
        before: "from typing import Dict, Iterable\n\n\ndef index(words: Iterable[str]) -> Dict[str, int]: ...\n",
        after: "from collections.abc import Iterable\n\n\ndef index(words: Iterable[str]) -> dict[str, int]: ...\n",
        preconditions: "Python 3.9, or the type is never evaluated. It is used as a type and not as a value, and the new \
            name is not hidden. Neither the file nor one that imports it reads annotations, and the project does not look inside `typing`'s \
            aliases. An import stays if another file takes the name from here.",
        trigger: r"typing(?-u:\b)",
    },
    find,
};

const ABC: &str = "collections.abc";
/// Each alias with its module and name, where the name changes.
const RENAMED: &[(&str, &str, &str)] = &[
    ("Dict", "builtins", "dict"),
    ("FrozenSet", "builtins", "frozenset"),
    ("List", "builtins", "list"),
    ("Set", "builtins", "set"),
    ("Tuple", "builtins", "tuple"),
    ("Type", "builtins", "type"),
    ("DefaultDict", "collections", "defaultdict"),
    ("Deque", "collections", "deque"),
    ("AsyncContextManager", "contextlib", "AbstractAsyncContextManager"),
    ("ContextManager", "contextlib", "AbstractContextManager"),
];
const MOVED: &[(&str, &[&str])] = &[
    ("collections", &["ChainMap", "Counter", "OrderedDict"]),
    ("re", &["Match", "Pattern"]),
    (ABC, &["AsyncGenerator", "AsyncIterable", "AsyncIterator", "Awaitable", "Callable", "Collection", "Container"]),
    (ABC, &["Coroutine", "Generator", "ItemsView", "Iterable", "Iterator", "KeysView", "Mapping", "MappingView"]),
    (ABC, &["MutableMapping", "MutableSequence", "MutableSet", "Reversible", "Sequence", "ValuesView"]),
];
/// Code that tells `typing`'s aliases from the classes.
const INSPECTORS: &str =
    r"_GenericAlias|(?:==|!=| is| is not) (?:\w+\.)?(?:List|Dict|Set|Tuple|Type)(?-u:\b)\s*[\[:)\r\n]";

#[derive(Clone, Copy)]
struct TypingAlias {
    module: &'static str,
    name: &'static str,
}

fn class_for(alias: &str) -> Option<TypingAlias> {
    let renamed = RENAMED.iter().find(|(old, ..)| *old == alias).map(|&(_, module, name)| TypingAlias { module, name });
    let moved = |&(module, names): &(&'static str, &[&'static str])| {
        Some(TypingAlias { module, name: names.iter().find(|it| **it == alias)? })
    };
    renamed.or_else(|| MOVED.iter().find_map(moved))
}

fn find(file: &mut PythonFile) {
    let imports = file.module.outline.binders.iter();
    let aliases: Vec<&Binder> = imports.filter(|it| it.import().is_some_and(|it| it.module == "typing")).collect();
    let may_be_alias = |name: &str| class_for(name).is_some() || aliases.iter().any(|binder| binder.name == name);
    let mut moving: Vec<(&Binder, TypingAlias, Vec<&Expr>)> = Vec::new();
    for alias in file.nodes().expressions.into_iter().filter(|it| last_name(it).is_some_and(may_be_alias)) {
        let meaning = file.meaning(alias);
        let Some(class) = meaning.as_deref().and_then(|it| it.strip_prefix("typing.")).and_then(class_for) else {
            continue;
        };
        match file.import_of(alias).filter(|binder| binder.name == class.name) {
            Some(binder) => match moving.iter_mut().find(|(other, ..)| other.range == binder.range) {
                Some((.., uses)) => uses.push(alias),
                None => moving.push((binder, class, vec![alias])),
            },
            None => {
                let outcome = rewrite(file, alias, class);
                file.site(alias, outcome);
            }
        }
    }
    for (binder, class, uses) in moving {
        let outcome = move_import(file, binder, class, &uses);
        file.site(binder.range, outcome);
    }
}

fn check_use(file: &PythonFile, alias: &Expr, class: TypingAlias) -> Outcome<()> {
    // Before 3.9.2 the class's subscript flattened its parameters.
    file.as_type(alias, if class.name == "Callable" { 10 } else { 9 })?;
    match file.pass.search(INSPECTORS).first() {
        Some(place) => Err(Obstacle::at(place.clone(), "the project tells `typing`'s aliases from the classes")),
        None => Ok(()),
    }
}

fn rewrite(file: &mut PythonFile, alias: &Expr, class: TypingAlias) -> Outcome {
    check_use(file, alias, class)?;
    file.keep_comments(alias.range())?;
    if class.module == "builtins" {
        file.require_builtin(alias, class.name)?;
    } else {
        file.import(alias, class.module, class.name)?;
    }
    file.release(alias);
    Ok(vec![file.edit(alias, class.name)])
}

/// Where the name stays the same only the import changes, so every use must allow it.
fn move_import<'a>(file: &mut PythonFile<'_, 'a>, binder: &'a Binder, class: TypingAlias, uses: &[&Expr]) -> Outcome {
    for alias in uses {
        let is_tested = file
            .around(*alias)
            .filter_map(|up| up.expr_call())
            .take(1)
            .any(|call| matches!(file.meaning(&call.func).as_deref(), Some("isinstance" | "issubclass")));
        if !is_tested {
            check_use(file, alias, class)
                .map_err(|it| Obstacle { place: it.place.or(Some(file.span(*alias))), ..it })?;
        }
    }
    if let Some(place) = file.reached(&binder.name) {
        return Err(Obstacle::at(place, format!("another file takes `{}` from this one", binder.name)));
    }
    let is_exported =
        file.module.exports().is_some_and(|all| all.names.iter().any(|it| it.value.to_str() == binder.name));
    require(!is_exported && binder.import().is_some_and(|it| !it.has_alias), "the name is exported")?;
    file.move_import(binder, class.module, class.name)?;
    Ok(Vec::new())
}
