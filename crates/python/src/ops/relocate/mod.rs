//! Python's syntax for moving items and files.

mod anatomy;
mod dotted;

mod fixtures;
mod follow;

mod loaders;
mod loggers;
mod scripts;

mod transfer;
mod users;

use regraft_model::relocate::{Anatomy, Imported, ModuleSystem, Moves, Relocating, Transfer};
use regraft_plan::{Draft, RelPath, Result, Snapshot};

use crate::{
    edit::Imports,
    ops::outside,
    semantic::{Python, project::is_python},
    syntax::{ScopeId, template::may_be_template},
};

impl Relocating for Python {
    fn module_system(&self, _: &Snapshot, _: &RelPath) -> ModuleSystem {
        ModuleSystem::Copied
    }

    fn anatomies(&self, snapshot: &Snapshot, paths: &[RelPath]) -> Result<Vec<Anatomy>> {
        self.visit(snapshot, |program| {
            program.in_parallel(paths, |program, path| Ok(anatomy::of(program, program.module(path)?, path)))
        })
    }

    fn remove_imports(&self, path: &RelPath, unused: &[Imported], draft: &mut Draft) -> Result<()> {
        self.visit(draft.snapshot(), |program| {
            let mut imports = Imports::of(program, path)?;
            imports.remove_unless_taken(unused, &[])?;
            imports.write(draft);
            Ok(())
        })
    }

    fn renames_needs(&self) -> bool {
        true
    }

    fn reason_to_keep_export(&self, transfer: &Transfer) -> Result<Option<String>> {
        let stub = RelPath::new(&format!("{}i", transfer.source))?;
        if !transfer.snapshot.lists(&stub) {
            return Ok(None);
        }
        self.visit(&transfer.snapshot, |program| {
            let outline = &program.module(&stub)?.outline;
            let declared = transfer.names.iter().find(|name| outline.binds(ScopeId::MODULE, name));
            Ok(declared.map(|name| format!("{stub} declares `{name}`")))
        })
    }

    fn write_transfer(&self, transfer: &Transfer, draft: &mut Draft) -> Result<()> {
        self.visit(&transfer.snapshot, |program| {
            outside::moves::keep_for_items(program, transfer, draft)?;
            transfer::write(program, transfer, draft)
        })
    }

    fn complete_moves(&self, snapshot: &Snapshot, moves: &mut Moves) -> Result<()> {
        follow::complete(snapshot, moves)
    }

    fn follow_moves(&self, moves: &Moves, ahead: &Snapshot, draft: &mut Draft) -> Result<()> {
        if moves.files.keys().any(|path| is_python(path) || may_be_template(path)) {
            self.visit(draft.snapshot(), |program| outside::moves::keep_for_files(program, moves, draft))?;
        }
        if !moves.files.keys().any(is_python) {
            return Ok(());
        }
        self.visit(draft.snapshot(), |program| follow::write(program, moves, ahead, draft))
    }
}
