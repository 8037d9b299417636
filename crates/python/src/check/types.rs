//! Gate 2, ty's part: names that do not resolve, and calls whose arguments do not fit.

use std::collections::{BTreeMap, BTreeSet};

use regraft_model::Scope;
use regraft_plan::{Fault, File, RelPath, Result, Text};
use ruff_python_ast::{Expr, PySourceType, name::Name};
use ruff_python_parser::parse_unchecked_source;
use ruff_text_size::TextRange;
use ty_python_core::scope::ScopeKind;
use ty_python_semantic::Db;

use super::{
    fault,
    losses::{Losses, affected},
};
use crate::{
    semantic::{entities::Function, program::Program, project::is_python, ty::CHECKED_RULES},
    syntax::{BinderForm, Module, Outline},
};

pub(crate) fn type_errors(program: &Program, scope: Scope) -> Result<Vec<Fault>> {
    let mut names = Losses::of(program, scope)?.lost;
    names.extend(reshaped(program, scope)?);
    Ok(program.in_parallel(&affected(program, scope, &names)?, diagnose)?.concat())
}

fn diagnose(program: &Program, path: &RelPath) -> Result<Vec<Fault>> {
    let module = program.module(path)?;
    let diagnostics = program.db.check_file(module.file);
    let counted = diagnostics.iter().filter(|diagnostic| CHECKED_RULES.contains(&diagnostic.id().as_str()));
    let faults = counted.filter_map(|diagnostic| {
        let range = diagnostic.primary_span()?.range()?;
        let is_unseen = || is_left_to_subclasses(program, module, range) || is_of_related_row(program, module, range);
        if diagnostic.id().as_str() == "unresolved-attribute" && is_unseen() {
            return None;
        }
        Some(fault(program.snapshot, path, range, diagnostic.id().as_str(), diagnostic.headline_message()))
    });
    Ok(faults.collect())
}

/// Whether `range` is `self.name` in a mixin, and a class that derives from the mixin has that member.
fn is_left_to_subclasses<'a>(program: &Program<'a>, module: &'a Module, range: TextRange) -> bool {
    let Some(Expr::Attribute(member)) = module.expression_at(range) else { return false };
    let Some(method) = Function::around(module, range) else { return false };
    let receiver = method.receiver().map(|it| &it.parameter.name.id);
    let is_own = receiver.is_some() && member.value.as_name_expr().map(|it| &it.id) == receiver;
    let heirs = method.class().filter(|_| is_own).map(|class| program.subclasses(class));
    heirs.is_some_and(|heirs| heirs.iter().any(|heir| program.class_member(*heir, &member.attr).is_some()))
}

/// Whether `range` is a member that a model has, and that ty looks for in the field which relates to that model.
fn is_of_related_row<'a>(program: &Program<'a>, module: &'a Module, range: TextRange) -> bool {
    let Some(Expr::Attribute(member)) = module.expression_at(range).filter(|_| program.has_models()) else {
        return false;
    };
    let Some(owner) = program.carried(module, &member.value) else { return false };
    let (model, name) = (owner.class(), member.attr.as_str());
    // Django adds these to a model as it loads.
    let made_from = name.strip_suffix("_id").or_else(|| name.strip_prefix("get_")?.strip_suffix("_display"));
    program.step(owner, name).is_some()
        || [Some(name), made_from]
            .into_iter()
            .flatten()
            .any(|it| program.is_model(model) && program.class_member(model, it).is_some())
}

/// The names by which other files use the members that the plan takes away, and the functions whose parameters change.
fn reshaped(program: &Program, scope: Scope) -> Result<Vec<Name>> {
    let changes = scope.plan.changes().iter().filter(|(path, _)| is_python(path) && scope.only.is_none());
    let names = program.in_parallel(&changes.collect::<Vec<_>>(), |_, (_, change)| {
        let (before, after) = (shapes(change.before.as_ref()), shapes(change.after.as_ref()));
        let changed = before.into_iter().filter(|(names, shape)| after.get(names) != Some(shape));
        Ok(changed.filter_map(|(names, _)| called_as(names)).collect::<Vec<_>>())
    })?;
    Ok(names.concat())
}

/// Of a definition's names, innermost first, the one that callers spell: a constructor goes by its class's.
fn called_as(names: impl IntoIterator<Item = Name>) -> Option<Name> {
    names.into_iter().find(|name| !name.ends_with("__"))
}

/// What callers elsewhere rely on: each member and function by its names, innermost first, with its parameters.
fn shapes(file: Option<&File>) -> BTreeMap<Vec<Name>, BTreeSet<(usize, Name, bool)>> {
    let text = file.and_then(|file| Text::decode(&file.bytes)).unwrap_or_else(|| Text::new(""));
    let outline = Outline::of(parse_unchecked_source(&text, PySourceType::Python).syntax());
    let mut shapes: BTreeMap<Vec<Name>, BTreeSet<_>> = BTreeMap::new();
    for binder in &outline.binders {
        let outer = outline.outward(binder.scope).filter_map(|id| outline.scope(id).name.clone());
        let kind = outline.scope(binder.scope).kind;
        if kind == ScopeKind::Class {
            shapes.entry([binder.name.clone()].into_iter().chain(outer.clone()).collect()).or_default();
        }
        let is_field = kind == ScopeKind::Class && binder.form == BinderForm::Declaration;
        if is_field || (kind == ScopeKind::Function && binder.form == BinderForm::Parameter) {
            let shape = shapes.entry(outer.collect()).or_default();
            shape.insert((shape.len(), binder.name.clone(), text.as_str()[binder.extent].contains('=')));
        }
    }
    shapes
}
