//! Giving whole documents other files, and so other addresses.

use std::collections::BTreeMap;

use regraft_plan::{Draft, Error, Plan, RelPath, Result};

use crate::{
    address,
    format::Format,
    outline::SpecAnchor,
    paths::PathMoves,
    relocation::Relocation,
    rewriter::{Decide, Rewriter},
    shelf::Document,
    tombstone,
    tree::Tree,
    wiring::{Needs, WiringSpelling},
};

/// Moves each file of `moves`, with all that cites it. [`Relocation::complete`] finishes the plan.
pub fn move_documents(tree: &Tree, title: String, moves: &PathMoves, decide: Decide) -> Result<(Plan, Needs)> {
    let mut rewriter = Rewriter::new(tree, title, decide);
    let (mut followed, mut taken) = (moves.clone(), BTreeMap::new());
    for (from, to) in &moves.0 {
        rewriter.draft.move_file(from, to);
        followed.0.extend(installed_copies(tree, from, to));
        let (Some(old), Some(new), Some(_)) = (tree.owner(from), tree.project_of(to), Format::of(from)) else {
            continue;
        };
        let doc_path = new.doc_path(to);
        let held =
            new.shelf().find(&doc_path, None).map(|other| &other.file).filter(|other| !moves.0.contains_key(*other));
        let twin =
            taken.insert((&new.root, doc_path.clone()), from).filter(|twin| old.doc_path(twin) != old.doc_path(from));
        if let Some(other) = held.or(twin) {
            let message =
                format!("{} is already the address of {other}", address::uri(new.public_name(), &doc_path, None));
            return Err(Error::refused(
                "name-conflict",
                message,
                "choose another address, or rename that document first",
            ));
        }
        let old_uri = address::uri(old.public_name(), &old.doc_path(from), None);
        rewriter.draft.renames(old_uri, address::uri(new.public_name(), &doc_path, None));
    }
    let needs = Relocation::of(followed).follow(&mut rewriter)?;
    Ok((rewriter.finish()?, needs))
}

/// The paths in slots that change because a file moves within its package.
fn installed_copies(tree: &Tree, from: &RelPath, to: &RelPath) -> Vec<(RelPath, RelPath)> {
    let package = tree.project_of(from).filter(|package| package.package().is_some() && to.starts_with(&package.root));
    let Some(package) = package else { return Vec::new() };
    let (old, new) = (package.relative(from), package.relative(to));
    let converted = Format::of(from).map(|format| (format.other().name(old), format.other().name(new)));
    let names: Vec<(String, String)> = [(old.into(), new.into())].into_iter().chain(converted).collect();
    let slots = tree.slots().iter().filter(|slot| slot.is_copy_of(package));
    slots
        .flat_map(|slot| names.iter().filter_map(|(old, new)| slot.root.join(old).ok().zip(slot.root.join(new).ok())))
        .collect()
}

/// The plan that leaves a stub with the anchors of `document` in its old file. `moved` took it to `to`.
pub fn leave_stub(tree: &Tree, moved: &Plan, document: &Document, to: &RelPath) -> Result<Plan> {
    let successor = tree.spell(to, &document.file, WiringSpelling::Public);
    let anchors: Vec<&SpecAnchor> = document.outline()?.anchors.iter().collect();
    let stubs = tombstone::stubs(&anchors, |anchor| format!("{successor}#{}", anchor.id)).markdown;
    let markdown = if stubs.is_empty() { format!("<!-- RETIRED: superseded by {successor} -->") } else { stubs } + "\n";
    let text = Format::Markdown.convert(&markdown, document.format).unwrap_or(markdown);
    let after = tree.snapshot.with(moved);
    let mut draft = Draft::new(&after, "");
    draft.write_text(&document.file, &document.text()?.with_newlines(&text))?;
    draft.finish()
}
