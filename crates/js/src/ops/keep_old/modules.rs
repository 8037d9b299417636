//! Keeping the old path of moved items and modules.

use regraft_model::relocate::{Moves, Transfer};
use regraft_plan::{Draft, Result, lines};

use crate::{
    edit::header::Header,
    semantic::{
        modules::{Export, links::LinkVerb},
        project::JsProject,
    },
    syntax::{component::is_component, is_declaration_file, is_source},
};

/// Marks the statements by which the source passes on the moved items.
pub(super) fn mark_re_exports(project: &JsProject, transfer: &Transfer, draft: &mut Draft) -> Result<()> {
    let Transfer { source, destination, names, .. } = transfer;
    let header = Header::read(project, source)?;
    let advice = project.specifier(source, destination, &project.habit(source)?);
    let comment = format!("/** @deprecated Import it from `{advice}`. */");
    for link in header.links.iter().filter(|link| !link.is_import()) {
        let moved = link.entries.iter().filter(|(entry, _)| entry.name().is_some_and(|name| names.contains(name)));
        let moved: Vec<usize> = moved.map(|(_, range)| range.start).collect();
        if moved.len() == link.entries.len() && link.verb != LinkVerb::Exports && !moved.is_empty() {
            draft.insert(source, lines::start(&header.text, link.range.start), format!("{comment}\n"));
        } else {
            moved.into_iter().for_each(|start| draft.insert(source, start, format!("{comment} ")));
        }
    }
    Ok(())
}

pub(super) fn keep(before: &JsProject, project: &JsProject, moves: &Moves, draft: &mut Draft) -> Result<()> {
    for (from, to) in
        moves.files.iter().filter(|(from, _)| is_source(from) && !is_component(from) && before.snapshot.lists(from))
    {
        let module = before.module(from)?;
        let is_offered = !module.exports.is_empty() || !module.stars.is_empty() || module.is_open;
        if !is_offered || from.parent().file_name() == "__mocks__" {
            continue;
        }
        // A declaration file names the script that it describes.
        let script = project.with_twins(to).into_iter().find(|twin| !is_declaration_file(twin));
        let target = script.filter(|_| is_declaration_file(to)).unwrap_or_else(|| to.clone());
        let specifier = project.specifier(from, &target, &project.habit(&target)?);
        let habits = Header::read(before, from)?.habits;
        let (quoted, end) = (format!("{0}{specifier}{0}", habits.quote), habits.end);
        let mut text = format!("/** @deprecated Import `{specifier}`. */\n");
        if habits.is_commonjs {
            text += &format!("module.exports = require({quoted}){end}\n");
        } else if module.is_commonjs {
            text += &format!("import moved = require({quoted}){end}\nexport = moved{end}\n");
        } else {
            text += &format!("export * from {quoted}{end}\n");
            if let Some(default) = module.exports.iter().find(|it| it.name == "default") {
                // A merge makes a named export of a default one.
                let local = |export: &Export| export.local.as_ref().map(|(name, _)| name.clone());
                let is_default =
                    project.module(to)?.exports.iter().any(|it| it.name == "default" && local(it) == local(default));
                let taken =
                    local(default).filter(|_| !is_default).map(|name| format!("{name} as ")).unwrap_or_default();
                text += &format!("export {{ {taken}default }} from {quoted}{end}\n");
            }
        }
        draft.create(from);
        draft.insert(from, 0, text);
    }
    Ok(())
}
