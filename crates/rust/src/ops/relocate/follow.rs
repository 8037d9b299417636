//! Making `mod` items and paths follow the modules whose files move.

use std::collections::BTreeSet;

use ra_ap_syntax::{AstNode, SyntaxKind, ast};
use regraft_model::relocate::Moves;
use regraft_plan::{Draft, Error, RelPath, Result, Span, lines};

use super::{
    change::RustRelocation,
    declare::{ModItem, Newcomer, folder_of},
    repath::Repath,
    visibility::holds_at,
};
use crate::{
    ops::own_place,
    semantic::{Analysis, ModulePlacement, ModuleScope, Routes, RustModule, is_rust},
    syntax::{comments, extent, token_range, tokens, visibility_range},
};

/// A module's file and the folder of its children move together.
pub(super) fn complete(analysis: &Analysis, moves: &mut Moves) -> Result<()> {
    let (snapshot, modules) = (&analysis.snapshot, analysis.modules()?);
    let tops: Vec<(RelPath, RelPath)> = moves.tops().map(|(from, to)| (from.clone(), to.clone())).collect();
    for (from, to) in tops {
        for module in modules.all.iter().filter(|it| it.placement == ModulePlacement::ByName) {
            let has_children = || {
                modules.all.iter().any(|it| {
                    it.file != module.file && it.file.starts_with(&module.folder) && it.path.starts_with(&module.path)
                })
            };
            if module.folder == from && module.file.parent() != from {
                moves.files.insert(module.file.clone(), RelPath::new(&format!("{to}.rs"))?);
            } else if module.file == from && !is_rust(&to) {
                let message = format!("{from} is a module, and {to} is no Rust file");
                return Err(Error::invalid("bad-destination", message, "end the name with .rs"));
            } else if module.file == from && folder_of(&to)? != module.folder && has_children() {
                moves.add(snapshot, &module.folder, &folder_of(&to)?)?;
                moves.files.insert(from.clone(), to.clone());
            }
        }
    }
    let mut roots = modules.all.iter().filter(|it| it.placement == ModulePlacement::Root);
    roots.try_for_each(|root| check_root(analysis, moves, root))
}

/// Cargo finds a library or a main program by its place, unless the manifest names it.
fn check_root(analysis: &Analysis, moves: &Moves, root: &RustModule) -> Result<()> {
    let (package, new) = (&root.krate.package, moves.place_of(&root.file));
    let (old_way, new_way) = (root.file.relative_to(package), new.relative_to(&moves.place_of(package)));
    let is_named = analysis.snapshot.text(&package.join("Cargo.toml")?)?.contains(&format!("{old_way}\""));
    let top = |way: &str| way.rsplit_once('/').map(|(folder, _)| folder.to_string());
    let is_found = top(&old_way) == top(&new_way)
        && !matches!(old_way.as_str(), "src/lib.rs" | "src/main.rs" | "build.rs")
        || root.file.file_name() == "main.rs" && new_way.starts_with("src/bin/")
        || new.file_name() == "main.rs" && top(&old_way) == top(&top(&new_way).unwrap_or_default());
    if old_way == new_way || is_named || is_found {
        return Ok(());
    }
    let message =
        format!("{} is the root of the crate `{}`, and cargo would not find it at {new}", root.file, root.krate.name);
    Err(Error::refused("crate-root", message, format!("give the target `path = \"{old_way}\"` in Cargo.toml first")))
}

pub(super) fn write(routes: &Routes, moves: &Moves, draft: &mut Draft) -> Result<()> {
    let mut displaced: Vec<(&ModuleScope, Newcomer)> = Vec::new();
    for scope in &routes.all {
        let Some(name) = &scope.module.declaration else { continue };
        let Some(parent) = routes.at(&scope.place.parent()).find(|it| it.module.file == name.path) else { continue };
        let (file, folder) = (moves.place_of(&scope.module.file), children_folder(routes, moves, parent)?);
        match scope.module.placement {
            ModulePlacement::ByAttribute => follow_attribute(routes, scope, parent, moves, draft)?,
            ModulePlacement::ByName if folder_of(&file)? == folder.join(scope.place.name())? => {}
            ModulePlacement::ByName if file == scope.module.file => {
                pin(routes, scope, &moves.place_of(&parent.module.file), draft)
            }
            ModulePlacement::ByName => displaced.push((scope, newcomer(routes, scope, &file)?)),
            _ => {}
        }
    }
    for (scope, _) in displaced.iter().filter(|(scope, _)| routes.is_public(&scope.place)) {
        let path = scope.place.path.join("::");
        draft.warn(format!("`{path}` is a public module, and other crates must follow its new path"));
    }
    let moved = displaced.iter().flat_map(|(scope, _)| routes.within(&scope.place));
    own_place::give_up(routes.oracle, &moved.map(|it| it.module.span()).collect::<Vec<_>>(), draft)?;
    let change = RustRelocation {
        moved: displaced.iter().map(|(scope, new)| (scope.place.clone(), new.place.clone())).collect(),
        cargo: None,
    };
    let mut repath = Repath::new(routes, &change);
    repath.everywhere(draft)?;
    repath.demands.widen(routes, &change, draft)?;
    let mut done = BTreeSet::new();
    for (scope, newcomer) in displaced.iter().filter(|(scope, _)| done.insert(&scope.module.declaration)) {
        redeclare(&repath, scope, newcomer, draft)?;
    }
    repath.imports.write(routes.oracle.analysis, draft)
}

fn newcomer<'s>(routes: &'s Routes<'s>, scope: &ModuleScope, file: &RelPath) -> Result<Newcomer<'s>> {
    let newcomer = Newcomer::at(routes, scope, file)?;
    if newcomer.place.is_within(&scope.place) {
        let message = format!("the module `{}` cannot move into itself", scope.place.name());
        return Err(Error::invalid("bad-destination", message, "move its items with `regraft move`"));
    }
    newcomer.check_name(routes, Some(&scope.place))?;
    Ok(newcomer)
}

/// Where the compiler will look for the files of the modules that `scope` declares.
fn children_folder(routes: &Routes, moves: &Moves, scope: &ModuleScope) -> Result<RelPath> {
    let file = moves.place_of(&scope.module.file);
    match (scope.module.placement, routes.of_file(&scope.module.file)) {
        (ModulePlacement::ByName, _) => folder_of(&file),
        (ModulePlacement::Inline, Some(outer)) => {
            children_folder(routes, moves, outer)?.join(&scope.module.folder.relative_to(&outer.module.folder))
        }
        _ => Ok(file.parent()),
    }
}

/// Keeps a module in view whose declaring file moves away from it.
fn pin(routes: &Routes, scope: &ModuleScope, declarer: &RelPath, draft: &mut Draft) {
    if let Some((parent, item)) = routes.declaration_of(scope) {
        let (at, way) = (visibility_range(&item.node).start, scope.module.file.relative_to(&declarer.parent()));
        let indent = lines::indent(&parent.source.text, at);
        draft.insert(&parent.module.file, at, format!("#[path = \"{way}\"]\n{indent}"));
    }
}

fn follow_attribute(
    routes: &Routes,
    scope: &ModuleScope,
    parent: &ModuleScope,
    moves: &Moves,
    draft: &mut Draft,
) -> Result<()> {
    let Some((_, item)) = routes.declaration_of(scope) else { return Ok(()) };
    let (old, new) = match parent.module.placement {
        ModulePlacement::Inline => (parent.module.folder.clone(), children_folder(routes, moves, parent)?),
        _ => (parent.module.file.parent(), moves.place_of(&parent.module.file).parent()),
    };
    for string in tokens(&item.node).iter().filter(|it| it.kind() == SyntaxKind::STRING) {
        let (written, file) = (string.text().trim_matches('"'), moves.place_of(&scope.module.file));
        let span = Span::new(&parent.module.file, token_range(string).start + 1..token_range(string).end - 1);
        draft.claim(&span);
        if old.join(written).is_ok_and(|it| it == scope.module.file) && !new.join(written).is_ok_and(|it| it == file) {
            draft.rewrite(&span.path, span.range(), file.relative_to(&new));
        }
    }
    Ok(())
}

fn redeclare(repath: &Repath, scope: &ModuleScope, newcomer: &Newcomer, draft: &mut Draft) -> Result<()> {
    let (Some((parent, item)), Some(name)) = (repath.routes.declaration_of(scope), &scope.module.declaration) else {
        return Ok(());
    };
    draft.renames(scope.place.path.join("::"), newcomer.place.path.join("::"));
    if newcomer.place.parent() == scope.place.parent() {
        draft.rewrite(&name.path, name.range(), newcomer.place.name());
        return Ok(());
    }
    let (text, lines) = (&parent.source.text, extent(&parent.source, &item.node, &comments(&parent.source)));
    let own_line = lines::start(text, visibility_range(&item.node).start).max(lines.start);
    let attributes = text[own_line..visibility_range(&item.node).start].trim();
    let mut above =
        format!("{}{attributes}{}", &text[lines.start..own_line], if attributes.is_empty() { "" } else { "\n" });
    let has_own = ast::Module::cast(item.node.clone())
        .is_some_and(|it| ast::HasAttrs::attrs(&it).any(|it| it.syntax().text().to_string().starts_with("#[cfg(")));
    above += &newcomer.condition(if has_own { &parent.module.guard } else { &scope.module.guard });
    let declaration = ModItem {
        visibility: if holds_at(&newcomer.place.parent(), &item.visibility) {
            item.visibility.clone()
        } else {
            "pub(crate)".into()
        },
        parents_visibility: if repath.routes.is_public(&scope.place) { "pub".into() } else { String::new() },
        after: if newcomer.parent_file() == &name.path { name.start } else { 0 },
        at: (item.has_attribute("macro_use") && newcomer.parent_file() == &name.path).then_some(lines.start),
        above,
    };
    draft.remove(&name.path, lines);
    newcomer.declare(repath.routes, &declaration, &repath.demands, draft)
}
