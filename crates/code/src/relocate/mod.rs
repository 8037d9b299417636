//! Moving items and files.
//!
//! What moves, what it needs and what conflicts is decided here, from each file's [`Anatomy`].
//! A language turns the decisions into [`Edits`], and says how its modules load.

mod anatomy;
mod edits;
mod file;
mod filling;
mod item;
mod landing;
pub(crate) mod leftovers;
pub mod lines;
mod list;
mod loading;
mod meaning;
mod moves;
mod paths;
pub(crate) mod splices;
mod transfer;
mod warnings;

use std::collections::BTreeSet;

pub use anatomy::{Anatomy, ImportForm, Imported, Item, Origin, Read, Time};
pub use edits::Edits;
pub use list::{LastComma, List, sorted_place};
pub use loading::LoadStep;
pub use moves::{ImportOrder, Moves};
pub use paths::is_history;
use regraft_plan::{RelPath, Result, Snapshot};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use transfer::{Need, Transfer};

/// The syntax that a language supplies for moves.
pub trait Relocating {
    fn module_system(&self, snapshot: &Snapshot, path: &RelPath) -> ModuleSystem;

    /// The top-level items, imports and reads of each file.
    fn anatomies(&self, snapshot: &Snapshot, paths: &[RelPath]) -> Result<Vec<Anatomy>>;

    /// Takes `imports` of the file at `path` out of their statements, and the statements that this empties.
    fn remove_imports(&self, path: &RelPath, imports: &[Imported], edits: &mut Edits) -> Result<()>;

    /// Keeps the file at `path` a module, if its text `was` one and it has lost what made it so.
    fn keep_module(&self, _path: &RelPath, _was: &str, _edits: &mut Edits) -> Result<()> {
        Ok(())
    }

    /// Gives each of `names` a statement of its own, where it shares one that can be split.
    fn split_statements(&self, _path: &RelPath, _names: &BTreeSet<String>, _edits: &mut Edits) -> Result<()> {
        Ok(())
    }

    /// Why the source must go on exporting what moves, if it must: a stub declares it, or a user cannot follow.
    fn reason_to_keep_export(&self, _transfer: &Transfer) -> Result<Option<String>> {
        Ok(None)
    }

    /// Writes all of a transfer but the carrying of its text: the imports and exports of both files, and every user.
    /// Edits inside the items go along with them.
    fn write_transfer(&self, transfer: &Transfer, edits: &mut Edits) -> Result<()>;

    /// Adds the files that must go with those that move, and refuses a place that they cannot have.
    fn complete_moves(&self, snapshot: &Snapshot, moves: &mut Moves) -> Result<()>;

    /// Makes this language's code follow `moves`. In `ahead` the files have moved and the manifests have followed.
    fn follow_moves(&self, moves: &Moves, ahead: &Snapshot, edits: &mut Edits) -> Result<()>;

    /// What loading each file does, in order. A language whose modules do not run has no steps.
    fn load_steps(&self, _snapshot: &Snapshot, paths: &[RelPath]) -> Result<Vec<Vec<LoadStep>>> {
        Ok(vec![Vec::new(); paths.len()])
    }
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

/// Moves top-level items to a new or existing file, and repoints every user.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct MoveItem {
    /// The items, such as `shop/cart.py::total`.
    pub targets: Vec<String>,
    /// The file to move them to.
    pub to: String,
    /// Leave the old path working, by a re-export.
    #[serde(default, alias = "keep_export", skip_serializing_if = "std::ops::Not::not")]
    pub keep_export: bool,
}

/// Moves a file, module or folder, and updates all that names it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct MoveFile {
    /// The path that it has.
    pub from: String,
    /// The path that it gets.
    pub to: String,
}
