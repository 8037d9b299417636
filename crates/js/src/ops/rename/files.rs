//! The files that are named after a component: its own, its test, its story, its stylesheet and its folder.

use regraft_model::{Definition, Kind};
use regraft_plan::{RelPath, Result};

use crate::{
    semantic::project::{JsProject, Reached},
    syntax::{
        Parsed,
        component::{
            casing::{kebab, pascal},
            is_component,
        },
        definitions::definitions,
        is_declaration_file, is_source,
    },
};

/// A file's name up to its first dot, or for an index its folder's name.
fn base_name(path: &RelPath) -> String {
    let first = path.file_name().split('.').next().unwrap_or_default();
    if first == "index" { path.parent().file_name().into() } else { first.into() }
}

/// What the file at `home` would be called after `new`, if it is called after `old`.
fn new_base_name(home: &RelPath, old: &str, new: &str) -> Option<String> {
    // `user-card.component.ts` holds `UserCardComponent`, and `UserCard` is as often in `user-card.tsx`.
    let kind = pascal(home.stem().split('.').nth(1).unwrap_or_default());
    let bare = |name: &str| name.strip_suffix(&kind).filter(|it| !it.is_empty()).unwrap_or(name).to_owned();
    let lowered = |name: &str| name.chars().take(1).flat_map(char::to_lowercase).chain(name.chars().skip(1)).collect();
    let forms: [&dyn Fn(&str) -> String; 4] = [&str::to_owned, &kebab, &lowered, &|name| kebab(name).replace('-', "_")];
    let pairs = [(old.to_owned(), new.to_owned()), (bare(old), bare(new))];
    let mut spellings = pairs.iter().flat_map(|(old, new)| forms.iter().map(move |form| (form(old), form(new))));
    spellings.find(|(old, _)| *old == base_name(home)).map(|(_, new)| new)
}

/// The name that code has for the file at `path`, and the definitions that have it.
pub(crate) fn names_of(project: &JsProject, path: &RelPath) -> Result<(String, Vec<Definition>)> {
    if !is_component(path) {
        let mut own = project.parse(path, definitions)?;
        own.retain(|it| it.names.len() == 1 && !it.kind.is_local() && !matches!(it.kind, Kind::Import | Kind::Alias));
        own.retain(|it| new_base_name(path, it.name(), "").is_some());
        // Of `Card` and `card`, the component is the one with a capital.
        let first = own.into_iter().min_by_key(|it| !it.name().starts_with(char::is_uppercase));
        return Ok((
            first.as_ref().map_or_else(|| pascal(&base_name(path)), |it| it.name().into()),
            Vec::from_iter(first),
        ));
    }
    let (name, mut found) = (pascal(&base_name(path)), Vec::new());
    for user in project.snapshot.containing_any(&[&name], is_source)?.iter().filter(|user| !is_declaration_file(user)) {
        let is_ours = |parsed: &Parsed, it: &Definition| {
            let node = parsed.node_at(&it.span);
            let export = project
                .module_of(parsed)
                .exports
                .iter()
                .find(|export| export.span == it.span)
                .and_then(|it| it.route.clone());
            let symbol = node.kind().as_binding_identifier().and_then(|name| name.symbol_id.get());
            let route = symbol.and_then(|symbol| parsed.symbol_route(symbol)).or(export);
            route.is_some_and(
                |route| matches!(project.follow(user, &route), Ok(Reached::Item(item)) if item.path == *path),
            )
        };
        found.extend(project.parse(user, |parsed| -> Vec<Definition> {
            let aliases = definitions(parsed).into_iter().filter(|it| it.kind == Kind::Alias && it.name() == name);
            aliases.filter(|it| is_ours(parsed, it)).collect()
        })?);
    }
    Ok((name, found))
}

/// Each file that is named after `old` of `home`, with its new path, and last their folder.
pub(crate) fn named_after(
    project: &JsProject,
    home: &RelPath,
    old: &str,
    new: &str,
) -> Result<Vec<(RelPath, RelPath)>> {
    let (base, folder) = (base_name(home), home.parent());
    let Some(new_base) = new_base_name(home, old, new) else { return Ok(Vec::new()) };
    let importers = project.importers(home)?;
    // One of the same name elsewhere is its test or its story only if it imports it.
    let belongs = |path: &&RelPath| {
        path.file_name().split('.').next() == Some(base.as_str())
            && (path.parent() == folder || importers.contains(path) && path.stem().contains('.'))
    };
    let mut moves = Vec::new();
    for path in project.snapshot.files().iter().filter(belongs) {
        moves.push((path.clone(), path.parent().join(&path.file_name().replacen(&base, &new_base, 1))?));
    }
    // A folder that is a route keeps its name.
    let is_route = project.snapshot.files_under(&folder).iter().any(|path| project.routed(path).is_some());
    let new_folder = new_base_name(&folder, old, new).or((folder.file_name() == base).then_some(new_base));
    if let Some(name) =
        new_folder.filter(|_| !is_route && project.package_folder(home) != Some(&folder) && !folder.is_root())
    {
        moves.push((folder.clone(), folder.parent().join(&name)?));
    }
    Ok(moves)
}
