//! What merging one module into another asks of a language, besides the moving of its items.

use regraft_plan::{Draft, Error, RelPath, Result, Snapshot, Span};

use crate::relocate::{Moves, Relocating};

pub trait Merging: Relocating {
    /// Whether `name` only describes the module that binds it, as `__all__` does. It is not moved.
    fn describes_module(&self, _name: &str) -> bool {
        false
    }

    /// Gives `destination` what `source` still passes on to other modules, now that its items have moved there.
    fn pass_on_rest(&self, source: &RelPath, destination: &RelPath, draft: &mut Draft) -> Result<()>;

    /// Makes the code that still names the module `source` name `destination`. In `ahead` the source is gone.
    fn forget_module(
        &self,
        source: &RelPath,
        destination: &RelPath,
        ahead: &Snapshot,
        draft: &mut Draft,
    ) -> Result<()> {
        let moves = Moves { files: [(source.clone(), destination.clone())].into(), ..Moves::default() };
        self.follow_moves(&moves, ahead, draft)
    }
}

/// The refusal of a merge for the code at `at`. `problem` completes "because ...".
pub fn unmergeable(snapshot: &Snapshot, at: &Span, problem: &str) -> Error {
    let message = format!("{} cannot be merged into another module, because {problem}", at.path);
    Error::refused("unmergeable", message, "remove or move that first, or move the items with `regraft move`")
        .note(snapshot.disk_place(at), snapshot.excerpt(at))
}
