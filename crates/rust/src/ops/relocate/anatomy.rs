//! A file's top-level items and imports, and where it reads their names.

use std::collections::BTreeSet;

use ra_ap_syntax::{AstNode, SyntaxNode, ast};
use regraft_model::relocate::{Anatomy, ImportForm, Imported, Item, Origin, Read, Time};
use regraft_plan::{RelPath, Result};

use super::globs;
use crate::{
    semantic::{ItemPath, ModulePlacement, ModuleScope, Routes, is_textual},
    syntax::{PathSetting, Segment, UseLeaf, WrittenPath, comments, extent, header_range, names, range},
};

pub(super) fn of(routes: &Routes, path: &RelPath) -> Result<Anatomy> {
    let Some(scope) = routes.of_file(path) else { return Ok(Anatomy { gap: 1, ..Anatomy::default() }) };
    let mut anatomy = Anatomy { items: items(scope), gap: 1, ..Anatomy::default() };
    for leaf in scope.own_leaves() {
        let (Some(name), Some(target)) = (leaf.name(), routes.target(scope, leaf)) else { continue };
        let form = if leaf.visibility.is_empty() { ImportForm::Plain } else { ImportForm::Reexport };
        // `pub(crate) use name;` only gives a macro of this file a path.
        if target.parent() != scope.place || target.name() != name {
            anatomy.imports.push(Imported { name, entry: leaf.range.clone(), origin: origin(routes, &target), form });
        }
    }
    for module in scope.declared().iter().filter(|it| it.has_own_file()) {
        let origin = origin(routes, &scope.place.child(&module.name, true));
        let (name, entry) = (module.name.clone(), range(&module.node));
        anatomy.imports.push(Imported { name, entry, origin, form: ImportForm::Reexport });
    }
    // Of the imports that `cfg` chooses between, the project's own stands for the name, as its definition does.
    anatomy.imports.sort_by_key(|import| matches!(import.origin, Origin::Outside(_)));
    if routes.has_library_glob(scope) {
        // In one batch, since each `cfg` costs the engine a new analysis.
        routes
            .oracle
            .descriptions(&routes.spelled(scope).iter().map(|it| scope.word(&it.segments[0])).collect::<Vec<_>>());
    }
    let mut starred = BTreeSet::new();
    for (path, leaf) in all_paths(routes, scope) {
        let Some((read, stars)) = read(routes, scope, &path, leaf) else { continue };
        if !stars.is_empty() && starred.insert(read.name.clone()) {
            anatomy.imports.extend(stars);
        }
        anatomy.reads.push(read);
    }
    anatomy.reads.sort_by_key(|read| read.range.start);
    Ok(anatomy)
}

/// The top-level name that `path` starts with, if it does, and the globs that may bring that name.
fn read(
    routes: &Routes,
    scope: &ModuleScope,
    path: &WrittenPath,
    leaf: Option<&UseLeaf>,
) -> Option<(Read, Vec<Imported>)> {
    let Segment { name, range } = &path.segments[0];
    let steps = routes.walk(scope, &names(&path.segments), leaf.map_or(range.start, |leaf| leaf.range.start));
    let star = |glob: &UseLeaf, origin| Imported {
        name: name.clone(),
        entry: glob.range.clone(),
        origin,
        form: ImportForm::Star,
    };
    let stars = match steps.first() {
        Some(step) => {
            let binding = step.binding.as_ref().filter(|it| !it.is_in_block())?;
            let is_lone = path.segments.len() == 1 && path.setting == PathSetting::Code && leaf.is_none();
            // A module is no value, so this is a variable of the same name.
            if is_lone && binding.target.is_module {
                return None;
            }
            let all = std::iter::once(binding).chain(step.twins());
            all.filter_map(|it| Some(star(it.globs.first()?, origin(routes, &it.target)))).collect()
        }
        None => {
            let globs = globs::unseen(routes, scope, path);
            if globs.is_empty() && !name.starts_with(char::is_uppercase) {
                return None;
            }
            globs.into_iter().map(|glob| star(glob, Origin::Outside(name.clone()))).collect()
        }
    };
    let field = scope.source.token_at(range.start).and_then(|it| it.parent_ancestors().nth(4));
    let is_shorthand = field.and_then(ast::RecordExprField::cast).is_some_and(|it| it.name_ref().is_none());
    let member = path.segments.get(1).map(|member| member.range.clone());
    let read = Read { member, is_shorthand, ..Read::new(name, range.clone(), Time::Call) };
    (!is_textual(routes, scope, path)).then_some((read, stars))
}

/// The paths that the module's code looks up, each with its leaf if it is an import.
pub(super) fn all_paths<'s>(routes: &Routes, scope: &'s ModuleScope) -> Vec<(WrittenPath, Option<&'s UseLeaf>)> {
    let own = routes.paths(scope).filter(|path| matches!(path.setting, PathSetting::Code | PathSetting::Implied));
    let leaves =
        scope.leaves().iter().filter(|leaf| leaf.segments.len() > 1 || leaf.is_glob && !leaf.segments.is_empty());
    let imported = leaves.map(|leaf| (WrittenPath::new(leaf.segments.clone(), PathSetting::Code), Some(leaf)));
    own.map(|path| (path.clone(), None)).chain(imported).collect()
}

fn origin(routes: &Routes, place: &ItemPath) -> Origin {
    let file = |module: &ItemPath| {
        routes.at(module).find(|it| it.module.placement != ModulePlacement::Inline).map(|it| it.module.file.clone())
    };
    let holder = (0..place.path.len()).rev().find_map(|depth| Some((file(&place.ancestor(depth))?, depth)));
    match (file(place), holder) {
        (Some(file), _) => Origin::Module(file),
        (None, Some((file, depth))) => Origin::Item(file, place.path[depth..].join("::")),
        (None, None) => {
            let path = place.path.join("::");
            Origin::Outside(format!(
                "::{}",
                path.trim_start_matches("std").trim_start_matches("core").trim_start_matches("alloc")
            ))
        }
    }
}

fn items(scope: &ModuleScope) -> Vec<Item> {
    let (source, comments) = (&scope.source, comments(&scope.source));
    let defines = |name: &String| scope.declared().iter().any(|it| it.name == *name && !it.is_module());
    let item = |node: SyntaxNode| {
        let module = ast::Module::cast(node.clone());
        let inner = scope.declared().iter().filter(|it| node.text_range().contains_range(it.node.text_range()));
        let is_test = source.text[header_range(&node)].contains("cfg(test)");
        Item {
            names: inner.filter(|it| !it.has_own_file()).map(|it| it.name.clone()).collect(),
            serves: subjects(&node).into_iter().find(defines),
            is_trailer: is_test && module.is_some_and(|it| it.item_list().is_some()),
            extent: extent(source, &node, &comments),
            ..Item::default()
        }
    };
    let is_item = |node: &SyntaxNode| match ast::Item::cast(node.clone()) {
        Some(ast::Item::Use(import)) => {
            import.use_tree().is_some_and(|tree| defines(&tree.syntax().text().to_string()))
        }
        other => other.is_some(),
    };
    source.tree().syntax().children().filter(is_item).map(item).collect()
}

/// The names that an `impl` may belong to, its type first; and the macro that a `use` gives a path.
fn subjects(node: &SyntaxNode) -> Vec<String> {
    let header = match ast::Item::cast(node.clone()) {
        Some(ast::Item::Impl(it)) => {
            it.self_ty().into_iter().chain(it.trait_()).map(|ty| ty.syntax().clone()).collect()
        }
        Some(ast::Item::Use(_)) => vec![node.clone()],
        _ => Vec::new(),
    };
    header
        .iter()
        .flat_map(|part| part.descendants().filter_map(ast::NameRef::cast))
        .map(|name| name.text().to_string())
        .collect()
}
