//! `rename-address`.

use regraft_plan::{Draft, Error, Plan, RelPath, Result, Snapshot, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    destination,
    move_document::{leave_stub, move_documents},
    move_unit::{self, UnitTarget},
};
use crate::{
    address,
    arguments::NamedArgument,
    format::Format,
    outline::SpecAnchor,
    paths::PathMoves,
    relocation::Relocation,
    rewriter::{Decide, Rewriter},
    shelf::Document,
    tombstone,
    tree::Tree,
};

/// Rename an anchor or a whole spec document, with every code tag, citation and link to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct RenameAddress {
    /// The address of a unit, `spec://com.acme/shop/core/PROP-007#refund`, or without the anchor of a document.
    pub from: String,
    /// The new address. For a unit, `#new-anchor` is enough.
    pub to: String,
    /// Leave a stub, so that the old address still resolves.
    #[serde(default)]
    pub tombstone: bool,
}

impl RenameAddress {
    pub fn plan(&self, snapshot: &Snapshot, decide: Decide) -> Result<Plan> {
        let tree = Tree::require(snapshot)?;
        let from = tree.named(&self.from)?;
        let bare = Some(self.to.strip_prefix('#').unwrap_or(&self.to)).filter(|id| address::is_id(id));
        let (document, id) = bare.map_or_else(
            || tree.parse_argument(&self.to, Some(&from.document.file)),
            |id| Ok((Some(from.document), Some(id))),
        )?;
        match (from.anchor, id) {
            (Some(anchor), Some(id)) if document.is_some_and(|document| document.file == from.document.file) => {
                self.rename_anchor(&tree, &from, anchor, id, decide)
            }
            (Some(_), Some(id)) => {
                let target = UnitTarget { parent: None, id: Some(id), ..UnitTarget::of(&tree, &from, &self.to)? };
                move_unit::plan(&tree, &from, &target, self.tombstone, decide)
            }
            (None, None) => self.rename_document(&tree, &from, decide),
            _ => {
                let message = format!("of {} and {}, one is a document and the other a unit", self.from, self.to);
                Err(Error::invalid(
                    "bad-address",
                    message,
                    "give an anchor in both or in neither; `spec move-unit` moves a unit",
                ))
            }
        }
    }

    fn rename_anchor(
        &self,
        tree: &Tree,
        from: &NamedArgument,
        anchor: &SpecAnchor,
        id: &str,
        decide: Decide,
    ) -> Result<Plan> {
        let (document, file) = (from.document, &from.document.file);
        let mut rewriter = Rewriter::new(tree, format!("Rename {} to #{id}", from.uri()), decide);
        if anchor.id == id {
            return rewriter.finish();
        }
        require_free(tree, file, id)?;
        define(&mut rewriter.draft, document, anchor, id)?;
        rewriter.draft.renames(from.uri(), address::uri(&from.project.config.namespace, &document.doc_path, Some(id)));
        let units = [((file.clone(), Some(anchor.id.clone())), (file.clone(), Some(id.into())))].into();
        let needs = Relocation { units, ..Relocation::default() }.follow(&mut rewriter)?;
        let mut plan = rewriter.finish()?;
        if self.tombstone {
            let parent = document.outline()?.parent(anchor).map(|parent| parent.id.as_str());
            let stub = tombstone::stubs(&[anchor], |_| format!("#{id}"));
            let pasted = move_unit::paste(&tree.snapshot.with(&plan), file, parent, &stub)?;
            plan = plan.then(pasted);
        }
        Relocation::complete(tree, plan, &needs)
    }

    fn rename_document(&self, tree: &Tree, from: &NamedArgument, decide: Decide) -> Result<Plan> {
        let (file, (project, doc_path)) =
            (&from.document.file, destination::locate(tree, &self.to, &from.document.file)?);
        let to = destination::file_for(project, doc_path, from.document.format, Some(file))?;
        let title = format!("Rename {} to {}", from.uri(), self.to);
        if to == *file {
            return Draft::new(&tree.snapshot, title).finish();
        }
        let is_snippet =
            from.project.manifest.iter().flat_map(|it| &it.snippet).any(|it| it.source == from.project.relative(file));
        if is_snippet && project.root != from.project.root {
            let message = format!("{file} is the boot snippet of {}", from.project.public_name());
            return Err(Error::refused("boot-snippet", message, "use `package split` or `package merge` to move it"));
        }
        let (mut plan, needs) = move_documents(tree, title, &PathMoves([(file.clone(), to.clone())].into()), decide)?;
        if self.tombstone
            && (&project.root, project.doc_path(&to)) != (&from.project.root, from.document.doc_path.clone())
        {
            let stub = leave_stub(tree, &plan, from.document, &to)?;
            plan = plan.then(stub);
        }
        Relocation::complete(tree, plan, &needs)
    }
}

/// Gives `anchor` another id where it is defined.
pub fn define(draft: &mut Draft, document: &Document, anchor: &SpecAnchor, id: &str) -> Result<()> {
    for (range, text) in Format::rename(document.format, &document.text()?, anchor, id) {
        draft.replace(&Span::new(&document.file, range), text);
    }
    Ok(())
}

/// Fails if the address that `id` would have in the document `file` is taken.
pub fn require_free(tree: &Tree, file: &RelPath, id: &str) -> Result<()> {
    let holder = tree.owner(file).and_then(|project| project.shelf().find(&project.doc_path(file), Some(id)));
    let Some(holder) = holder else { return Ok(()) };
    let Some(taken) = holder.outline()?.find(id) else { return Ok(()) };
    let message = format!("{} already has the anchor `{id}`", holder.file);
    let error = Error::refused("name-conflict", message, "choose another anchor, or rename that one first");
    Err(error.note(tree.place(holder, taken), format!("`{id}` is defined here")))
}
