//! Rust's syntax for moving items and modules.
//!
//! A move changes the way to an item and not the item. So each path is followed along its [`Routes`], in every `cfg`
//! at once, and written anew where a step of that way is gone. The rebind check and the compiler then check the result.

mod anatomy;
mod at_risk;
mod change;
mod declare;
mod examples;
mod follow;
mod globs;
mod includes;
mod macros;
mod members;
mod repath;
mod transfer;
mod visibility;

use regraft_model::relocate::{Anatomy, Imported, ModuleSystem, Moves, Relocating, Transfer};
use regraft_plan::{Draft, Plan, RelPath, Result, Snapshot, Span};

use crate::{
    edit::Importer,
    semantic::{Oracle, Routes, Rust, is_rust},
};

impl Relocating for Rust {
    fn module_system(&self, _: &Snapshot, _: &RelPath) -> ModuleSystem {
        ModuleSystem::Compiled
    }

    fn anatomies(&self, snapshot: &Snapshot, paths: &[RelPath]) -> Result<Vec<Anatomy>> {
        self.with_routes(snapshot, |routes| paths.iter().map(|path| anatomy::of(routes, path)).collect())
    }

    fn remove_imports(&self, path: &RelPath, unused: &[Imported], draft: &mut Draft) -> Result<()> {
        self.with_routes(draft.snapshot(), |routes| {
            let mut importer = Importer::default();
            unused.iter().for_each(|import| globs::retire(routes, path, import, &mut importer));
            importer.write(routes.oracle.analysis, draft)
        })
    }

    fn write_transfer(&self, transfer: &Transfer, draft: &mut Draft) -> Result<()> {
        self.with_routes(&transfer.snapshot, |routes| transfer::write(routes, transfer, draft))
    }

    fn words_at_risk(&self, before: &Snapshot, plan: &Plan, copies: &[(Span, RelPath)]) -> Result<Vec<(Span, Span)>> {
        let is_packaged = |path: &RelPath| is_in_package(before, path);
        if plan.changes().keys().any(is_packaged) { at_risk::words(self, before, plan, copies) } else { Ok(Vec::new()) }
    }

    fn complete_moves(&self, snapshot: &Snapshot, moves: &mut Moves) -> Result<()> {
        if !has_crate_code(snapshot, moves) {
            return Ok(());
        }
        follow::complete(&*self.analysis(snapshot)?, moves)
    }

    fn follow_moves(&self, moves: &Moves, _: &Snapshot, draft: &mut Draft) -> Result<()> {
        if !has_crate_code(draft.snapshot(), moves) {
            return Ok(());
        }
        self.with_routes(draft.snapshot(), |routes| follow::write(routes, moves, draft))
    }
}

impl Rust {
    pub(super) fn with_routes<T>(&self, snapshot: &Snapshot, work: impl FnOnce(&Routes) -> Result<T>) -> Result<T> {
        let analysis = self.analysis(snapshot)?;
        let oracle = Oracle::new(self, &analysis);
        let result = work(&Routes::of(&oracle)?);
        oracle.vouch(result)?
    }
}

/// Other moves must not need cargo.
fn has_crate_code(snapshot: &Snapshot, moves: &Moves) -> bool {
    moves.files.keys().any(|path| is_in_package(snapshot, path))
}

fn is_in_package(snapshot: &Snapshot, path: &RelPath) -> bool {
    let has_manifest = |folder: RelPath| folder.join("Cargo.toml").is_ok_and(|manifest| snapshot.lists(&manifest));
    is_rust(path) && path.ancestors().any(has_manifest)
}
