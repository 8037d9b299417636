//! Editing `__all__`.

use std::{collections::BTreeSet, fmt::Display, ops::Range};

use regraft_model::relocate::{LastComma, List};
use regraft_plan::{Draft, RelPath, Result, lines};
use ruff_python_ast::{AnyNodeRef, Expr, Stmt};
use ruff_text_size::Ranged;

use crate::syntax::{Module, last_name};

pub(crate) fn lists(module: &Module, name: &str) -> bool {
    module.exports().is_some_and(|all| all.names.iter().any(|listed| listed.value.to_str() == name))
}

pub(crate) fn remove(module: &Module, path: &RelPath, goes: impl Fn(&str) -> bool, draft: &mut Draft) {
    let listed = module.exports().map(|all| all.names).unwrap_or_default();
    let gone: Vec<_> = listed.into_iter().filter(|name| goes(name.value.to_str())).map(|name| name.range).collect();
    for range in &gone {
        let around = module.ancestors(*range);
        let is_gone = |entry: &Range<usize>| gone.iter().any(|range| Range::<usize>::from(*range) == *entry);
        let elements = around.iter().find_map(|node| match node {
            AnyNodeRef::ExprList(list) => Some((&list.elts[..], LastComma::Optional)),
            AnyNodeRef::ExprTuple(tuple) => Some((&tuple.elts[..], LastComma::NeededIfAlone)),
            AnyNodeRef::ExprSet(set) => Some((&set.elts[..], LastComma::Optional)),
            _ => None,
        });
        match (elements, around.iter().find(|node| node.is_statement())) {
            (Some((elements, comma)), _) => list(module, path, elements).remove(is_gone, comma, draft),
            (None, Some(call)) => draft.remove(path, lines::extent(module.text(), call.range().into(), &[])),
            (None, None) => {}
        }
    }
}

/// Adds `names` to the `__all__` that the module assigns, if it has one.
pub(crate) fn add(module: &Module, path: &RelPath, names: &[&String], draft: &mut Draft) {
    let (value, elements) = match assigned(module) {
        Some(value @ Expr::List(list)) => (value, &list.elts[..]),
        Some(value @ Expr::Tuple(tuple)) => (value, &tuple.elts[..]),
        _ => return,
    };
    let added = quoted(module, names.iter().filter(|name| !lists(module, name)));
    if !elements.is_empty() {
        list(module, path, elements).edit(|_| false, &added, draft);
    } else if !added.is_empty() {
        let comma = if value.is_tuple_expr() && added.len() == 1 { "," } else { "" };
        draft.insert(path, usize::from(value.start()) + 1, added.join(", ") + comma);
    }
}

/// Gives the new file at `path` an `__all__` like that of `model`, for those of `names` that `model` lists.
pub(crate) fn start(model: &Module, path: &RelPath, names: &BTreeSet<String>, draft: &mut Draft) -> Result<()> {
    let listed: Vec<&String> = names.iter().filter(|name| lists(model, name)).collect();
    if !listed.is_empty() {
        let above = draft.text_before(path, 0)?;
        let gap = if above.is_empty() || above.ends_with("\n\n") { "" } else { "\n" };
        draft.insert(path, 0, format!("{gap}__all__ = {}\n", literal(model, &listed)));
    }
    Ok(())
}

/// `names` as a value that can be added to the module's `__all__`.
pub(crate) fn literal(module: &Module, names: &[&String]) -> String {
    let names = quoted(module, names.iter()).join(", ");
    if assigned(module).is_some_and(Expr::is_tuple_expr) { format!("({names},)") } else { format!("[{names}]") }
}

fn assigned(module: &Module) -> Option<&Expr> {
    module.body().iter().find_map(|statement| match statement {
        Stmt::Assign(it) if it.targets.iter().any(|target| last_name(target) == Some("__all__")) => Some(&*it.value),
        Stmt::AnnAssign(it) if last_name(&it.target) == Some("__all__") => it.value.as_deref(),
        _ => None,
    })
}

fn quoted(module: &Module, names: impl Iterator<Item = impl Display>) -> Vec<String> {
    let quote = if assigned(module).is_some_and(|all| module.text()[all.range()].contains('\'')) { '\'' } else { '"' };
    names.map(|name| format!("{quote}{name}{quote}")).collect()
}

fn list<'a>(module: &'a Module, path: &'a RelPath, elements: &[Expr]) -> List<'a> {
    List { path, text: module.text(), entries: elements.iter().map(|element| element.range().into()).collect() }
}
