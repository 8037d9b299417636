//! What moving items and files asks of a language, and what the language is told of a move.

mod anatomy;
mod list;
mod moves;
mod transfer;

use std::collections::BTreeSet;

pub use anatomy::{Anatomy, ImportForm, Imported, Item, Origin, Read, Time};
pub use list::{LastComma, List, sorted_place};
pub use moves::{ImportOrder, Moves};
use regraft_plan::{Draft, Plan, RelPath, Result, Snapshot, Span};
pub use transfer::{Need, Transfer, quoted};

use crate::Language;

/// The syntax that a language supplies for moves.
pub trait Relocating: Language {
    fn module_system(&self, snapshot: &Snapshot, path: &RelPath) -> ModuleSystem;

    /// The top-level items, imports and reads of each file.
    fn anatomies(&self, snapshot: &Snapshot, paths: &[RelPath]) -> Result<Vec<Anatomy>>;

    /// Takes `imports` of the file at `path` out of their statements, and the statements that this empties.
    fn remove_imports(&self, path: &RelPath, imports: &[Imported], draft: &mut Draft) -> Result<()>;

    /// Keeps the file at `path` a module, if its text `was` one and it has lost what made it so.
    fn keep_module(&self, _path: &RelPath, _was: &str, _edits: &mut Draft) -> Result<()> {
        Ok(())
    }

    /// Whether a [`Need`] may have another name than the source's import gives it.
    fn renames_needs(&self) -> bool {
        false
    }

    /// Gives each of `names` a statement of its own, where it shares one that can be split.
    fn split_statements(&self, _path: &RelPath, _names: &BTreeSet<String>, _edits: &mut Draft) -> Result<()> {
        Ok(())
    }

    /// Why the source must go on exporting what moves, if it must: a stub declares it, or a user cannot follow.
    fn reason_to_keep_export(&self, _transfer: &Transfer) -> Result<Option<String>> {
        Ok(None)
    }

    /// Writes all of a transfer but the carrying of its text: the imports and exports of both files, and every user.
    /// Draft inside the items go along with them.
    fn write_transfer(&self, transfer: &Transfer, draft: &mut Draft) -> Result<()>;

    /// The words, besides the scoped names of the written files, whose meaning a move could change, each with its place
    /// afterwards. `copies` are the pieces of code that go to another file.
    fn words_at_risk(
        &self,
        _before: &Snapshot,
        _plan: &Plan,
        _copies: &[(Span, RelPath)],
    ) -> Result<Vec<(Span, Span)>> {
        Ok(Vec::new())
    }

    /// Adds the files that must go with those that move, and refuses a place that they cannot have.
    fn complete_moves(&self, snapshot: &Snapshot, moves: &mut Moves) -> Result<()>;

    /// Makes this language's code follow `moves`. In `ahead` the files have moved and the manifests have followed.
    fn follow_moves(&self, moves: &Moves, ahead: &Snapshot, draft: &mut Draft) -> Result<()>;
}

/// How names get from one file to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleSystem {
    /// A compiler links all files at once, and a module is no value.
    Compiled,
    /// Modules run, and an import is a view of the other module's variable.
    Linked,
    /// Modules run, and an import is a statement that copies a value. It may stand in a function.
    Copied,
}

/// Whether the file tells of the past, when the old names were right.
pub fn is_history(path: &RelPath) -> bool {
    let names = ["changelog", "changes", "history", "news", "releases", "release-notes", ".changeset"];
    let stems = path.parts().map(|part| part.rsplit_once('.').filter(|it| !it.0.is_empty()).map_or(part, |it| it.0));
    let is_prose = matches!(path.extension(), "" | "md" | "rst" | "txt");
    is_prose && stems.into_iter().any(|stem| names.iter().any(|name| stem.eq_ignore_ascii_case(name)))
}
