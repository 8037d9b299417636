//! Keeping the old path of moved items and modules.

use ra_ap_syntax::SyntaxKind;
use regraft_model::relocate::{Moves, Transfer};
use regraft_plan::{Draft, RelPath, Result, lines};

use super::item_at;
use crate::{
    edit::{Importer, NewImport},
    semantic::{Analysis, ItemPath, ModulePlacement, Routes},
    syntax::{Cfg, leaves, range, visibility_of},
};

/// Documents the `pub use` items by which the source passes on nothing but moved items.
pub(super) fn mark_re_exports(analysis: &Analysis, transfer: &Transfer, draft: &mut Draft) -> Result<()> {
    let source = analysis.source(&transfer.source)?;
    let all = leaves::within(&source.opened());
    for item in all.chunk_by(|a, b| a.item == b.item).filter(|item| item[0].visibility == "pub") {
        if item.iter().all(|leaf| leaf.name().is_some_and(|name| transfer.names.contains(&name))) {
            let (start, way) = (item[0].item.start, item[0].names());
            let home = way[..way.len().saturating_sub(1)].join("::");
            let comment = format!("{}/// Deprecated: moved to `{home}`.\n", lines::indent(&source.text, start));
            draft.insert(&source.path, lines::start(&source.text, start), comment);
        }
    }
    Ok(())
}

/// A `pub` module whose file moves.
pub(super) struct MovedModule {
    place: ItemPath,
    guard: Cfg,
    file: RelPath,
}

/// `analysis` is of the tree before the move.
pub(super) fn public_among(analysis: &Analysis, moves: &Moves) -> Result<Vec<MovedModule>> {
    let mut found: Vec<MovedModule> = Vec::new();
    for module in
        analysis.modules()?.all.iter().filter(|it| it.placement != ModulePlacement::Inline && it.krate.is_library())
    {
        let (Some(file), Some(declaration)) = (moves.files.get(&module.file), &module.declaration) else { continue };
        let place = ItemPath::of(module);
        // The alias of a module passes on the modules in it.
        let is_outermost = found.iter().all(|outer| !place.is_within(&outer.place));
        if is_outermost && item_at(analysis, declaration)?.is_some_and(|item| visibility_of(&item) == "pub") {
            found.push(MovedModule { place, guard: module.guard.clone(), file: file.clone() });
        }
    }
    Ok(found)
}

pub(super) fn keep(routes: &Routes, moved: &[MovedModule], draft: &mut Draft) -> Result<()> {
    let mut importer = Importer::default();
    for MovedModule { place, guard, file } in moved {
        let Some(new) = routes.of_file(file).map(|it| &it.place).filter(|new| *new != place) else { continue };
        let Some(parent) = routes.at(&place.parent()).next() else { continue };
        let (source, old) = (&parent.source, place.name());
        // A parent that now imports the module under its old name cannot define that name as well.
        if let Some(leaf) = parent.own_leaves().find(|leaf| leaf.name().as_deref() == Some(old)) {
            importer.remove(&source.path, &leaf.range);
            importer.add_beside(
                &source.path,
                leaf,
                NewImport { visibility: "pub".into(), ..NewImport::like(leaf, leaf.names()) },
            );
            continue;
        }
        let way = Vec::from_iter(["crate".to_owned()].into_iter().chain(new.path.iter().cloned())).join("::");
        let is_header = |kind| matches!(kind, SyntaxKind::USE | SyntaxKind::MODULE);
        let last = parent.list.children().filter(|it| is_header(it.kind()) && it.to_string().ends_with(';')).last();
        let indent = last.as_ref().map_or("", |it| lines::indent(&source.text, range(it).start));
        let condition = guard.attribute().filter(|_| *guard != parent.module.guard);
        let rows = [format!("/// Deprecated: use `{way}`.")].into_iter().chain(condition).chain([
            format!("#[deprecated(note = \"use `{way}`\")]"),
            format!("pub mod {old} {{"),
            format!("    pub use {way}::*;"),
            "}".into(),
        ]);
        let text: String = rows.map(|row| format!("{indent}{row}\n")).collect();
        match last {
            Some(last) => {
                draft.insert_lines(&source.path, lines::next(&source.text, range(&last).end), format!("\n{text}"))
            }
            None if parent.module.placement == ModulePlacement::Inline => {
                draft.insert(&source.path, range(&parent.list).end - 1, text)
            }
            None => draft.append(&source.path, if source.text.trim().is_empty() { text } else { format!("\n{text}") }),
        }
    }
    importer.write(routes.oracle.analysis, draft)
}
