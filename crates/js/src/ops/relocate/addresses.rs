//! What a framework reads from the places of files and exports: routes, and components that need no import.

use std::collections::{BTreeMap, BTreeSet};

use regraft_model::relocate::{Moves, Transfer};
use regraft_plan::{Draft, Error, OutsideName, RelPath, Result, Span};

use super::users::{JsUsers, names_a_type};
use crate::{
    semantic::{project::JsProject, routing::RoutedFile},
    syntax::{
        Parsed,
        component::casing::{kebab, pascal},
        is_source,
    },
};

/// Lists the routes that `moves` change. In `after` the files have moved.
pub(super) fn follow_routes(before: &JsProject, after: &JsProject, moves: &Moves, draft: &mut Draft) -> Result<()> {
    let mut is_any_routed = false;
    for (from, to) in moves.files.iter().filter(|(from, _)| before.snapshot.lists(from)) {
        let (was, is, at) = (before.routed(from), after.routed(to), Span::new(from, 0..0));
        is_any_routed |= was.is_some();
        if is_source(from) && (from.parent(), from.stem()) != (to.parent(), to.stem()) {
            for handler in before.deployed_handlers(from)? {
                let name = format!("{}.{handler}", from.stem());
                draft.change_outside_name(OutsideName::new(&at, "handler of a deployment", name));
            }
        }
        // A list gives these files their addresses, wherever they are.
        if let Some(listed) = before
            .listed_routes(from)?
            .filter(|_| !matches!(from.stem(), "root" | "routes") && from.parts().any(|it| it == "app"))
        {
            for (string, _) in listed.into_iter().filter(|(_, file)| file == from) {
                draft.by_rule(&string, to.relative_to(&moves.place_of(&string.path).parent()), "a route's module");
            }
            continue;
        }
        match (was.map(|it| it.address), is.map(|it| it.address)) {
            (Some(old), Some(new)) if old == new => {}
            (Some(old), Some(new)) => draft.change_outside_name(OutsideName::new(&at, "route", old).becoming(new)),
            (Some(old), None) => draft.change_outside_name(OutsideName::new(&at, "route", old)),
            (None, Some(new)) => draft.change_outside_name(
                OutsideName::new(&at, "module", from.as_str()).becoming(format!("the route {new}")),
            ),
            (None, None) if before.is_auto_imported(from) && !after.is_auto_imported(to) => {
                draft.ask(
                    &at,
                    "imported by the framework",
                    format!("other files may use it with no import, and would not find {to}"),
                );
            }
            (None, None) => {}
        }
    }
    if is_any_routed {
        ask_about_layouts(before, after, moves, draft);
    }
    Ok(())
}

/// A route that keeps its address may still lose the layout that guards it, or the file beside it that loads its data.
fn ask_about_layouts(before: &JsProject, after: &JsProject, moves: &Moves, draft: &mut Draft) {
    let (old, new) = (files_with_roles(before), files_with_roles(after));
    for (path, file) in &old {
        let home = moves.place_of(path);
        let was: BTreeSet<RelPath> = serving(&old, path).map(|it| moves.place_of(it)).collect();
        let is: BTreeSet<RelPath> = serving(&new, &home).cloned().collect();
        let is_same_address = new.get(&home).is_some_and(|it| it.address == file.address);
        if let Some(other) = was.symmetric_difference(&is).next().filter(|_| is_same_address) {
            let reason = format!("it would be served {} {other}", if was.contains(other) { "without" } else { "with" });
            draft.ask(&Span::new(path, 0..0), "a route whose layouts change", reason);
        }
    }
}

fn files_with_roles(project: &JsProject) -> BTreeMap<RelPath, RoutedFile> {
    let routed = project.snapshot.files().iter().filter_map(|path| Some((path.clone(), project.routed(path)?)));
    routed.filter(|(_, file)| file.role.is_some()).collect()
}

/// Those of `files` that take part when `path` is served.
fn serving<'f>(files: &'f BTreeMap<RelPath, RoutedFile>, path: &'f RelPath) -> impl Iterator<Item = &'f RelPath> {
    let folder = path.parent();
    let serves = move |(other, file): &(&RelPath, &RoutedFile)| {
        other.parent() == folder || file.wraps() && path.starts_with(&other.parent())
    };
    files.iter().filter(serves).map(|(other, _)| other)
}

/// A tag that finds a component by its file's name follows that name.
pub(super) fn follow_tags(before: &JsProject, after: &JsProject, moves: &Moves, draft: &mut Draft) -> Result<()> {
    for (from, to) in moves.files.iter().filter(|(from, to)| from.extension() == "vue" && to.extension() == "vue") {
        let (old, new) = (before.tag_name(from), after.tag_name(to));
        // Any component can use itself so.
        let may_use =
            |path: &RelPath| old != new && path.extension() == "vue" && (path == from || before.is_auto_imported(from));
        for path in before.snapshot.containing_any(&[&old, &kebab(&old)], may_use)? {
            before.parse(&path, |parsed: &Parsed| {
                let (tags, text) =
                    (parsed.component.into_iter().flat_map(|it| &it.template.tags), parsed.program.source_text);
                let is_ours = |name: &str| before.component_named(&path, name).as_ref() == Some(from);
                for tag in tags.filter(|tag| parsed.node_of_tag(tag).is_none() && is_ours(&text[tag.name.clone()])) {
                    let written = &text[tag.name.clone()];
                    let name = format!("{}{new}", pascal(written).strip_suffix(&old).unwrap_or_default());
                    let name = if written.contains('-') && kebab(&name).contains('-') { kebab(&name) } else { name };
                    for range in std::iter::once(tag.name.clone()).chain(tag.closing_name.clone()) {
                        draft.by_rule(&Span::new(&path, range), &name, "a tag that is named after its file");
                    }
                }
            })?;
        }
    }
    Ok(())
}

/// A route must go on exporting what its framework asks for, and may not start to export anything else.
pub(super) fn check_exports(users: &JsUsers, draft: &mut Draft) -> Result<()> {
    let (project, transfer) = (users.project, users.transfer);
    let Transfer { source, destination, .. } = transfer;
    for export in users.exports.iter().filter(|export| !export.is_type) {
        let at = Span::new(source, transfer.from.item(&export.local).map_or(0..0, |item| item.extent.clone()));
        let asking = match export.name.as_str() {
            "default" => project.routed(source).map(|file| file.framework),
            name => project.reserving(source, name)?,
        };
        // Next reads the values of a route's settings from its text, so only a function can be passed on.
        let is_kept = transfer.keep_export
            && (export.name.starts_with(char::is_uppercase) || asking != Some("next") || export.name == "default");
        let asking = asking.filter(|_| !is_kept).or(project.reserving(destination, &export.local)?);
        asking.into_iter().for_each(|name| {
            draft.change_outside_name(OutsideName::new(&at, format!("export for {name}"), &export.name))
        });
    }
    let shared = transfer.needs.iter().filter(|need| need.imports.is_empty()).map(|need| (source, &need.name));
    let arriving = transfer.returns.iter().map(|need| &need.name).chain(users.exports.iter().map(|it| &it.local));
    for (path, name) in shared.chain(arriving.map(|name| (destination, name))) {
        let is_exported = project.module(path)?.exports.iter().any(|export| export.name == *name);
        if let Some(file) = project.routed(path).filter(|file| file.is_closed() && !file.reserves(name) && !is_exported)
            && !names_a_type(project, source, name)?
            && !(name.starts_with('_') && file.framework == "@sveltejs/kit")
        {
            let message =
                format!("{path} would export `{name}`, and {} takes no such export from a route", file.framework);
            return Err(Error::refused("boundary", message, format!("move `{name}` to a file that is no route")));
        }
    }
    Ok(())
}
