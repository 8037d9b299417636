//! The names that code outside the project may use, and the deprecated aliases that keep them working.
//!
//! An alias is written after the change, in the tree that the change leaves. So a rename or a move is planned and
//! checked in the same way with `--keep-old` as without it, and the project's own code uses only the new names.

use regraft_plan::{Draft, Error, RelPath, Result, Snapshot, Span};

use crate::{
    Definition, Language,
    relocate::{Moves, Transfer},
};

pub trait Publishing: Language {
    /// Who may use a top-level item or a member, by the language's rules and its package's manifest.
    fn audience(&self, snapshot: &Snapshot, symbol: &Definition) -> Result<Audience>;

    /// Whether the users of a published package can import the module at `path` by its name.
    fn is_published_module(&self, snapshot: &Snapshot, path: &RelPath) -> Result<bool>;

    /// Leaves the old name wherever it was offered: beside the definition, and in the modules that pass it on.
    fn keep_name(&self, renamed: &Renamed, draft: &mut Draft) -> Result<()>;

    /// Whether moved items stay at their old path by a re-export, which the move then writes itself.
    fn keeps_items_by_re_export(&self) -> bool {
        true
    }

    /// Marks the old path of moved items as deprecated, and provides it if no re-export does.
    fn keep_items(&self, transfer: &Transfer, draft: &mut Draft) -> Result<()>;

    /// Leaves a module in the place of each one that has moved. `before` is the tree in which they had not.
    fn keep_modules(&self, before: &Snapshot, moves: &Moves, draft: &mut Draft) -> Result<()>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// It is marked as private, or is not exported.
    Module,
    Project,
    /// The users of a published package.
    Public,
}

/// A rename that has been made. Its spans are in the tree afterwards.
pub struct Renamed<'a> {
    pub before: &'a Snapshot,
    pub old: &'a str,
    pub new: &'a str,
    /// The definitions that were renamed, the target first.
    pub family: Vec<Definition>,
    /// Where the new name was written, in the language's files.
    pub sites: Vec<Span>,
}

impl Renamed<'_> {
    /// The files that hold a site, each once.
    pub fn files(&self) -> Vec<&RelPath> {
        let mut files: Vec<&RelPath> = self.sites.iter().map(|site| &site.path).collect();
        files.sort();
        files.dedup();
        files
    }

    /// The refusal for a kind of name that can have no alias, such as "a field of a struct".
    pub fn has_no_alias(&self, kind: &str) -> Error {
        let message = format!("`{}` cannot be kept under its old name: {kind} can have no alias", self.old);
        Error::refused("no-alias", message, "rename it without --keep-old, in a release that may break its users")
    }
}
