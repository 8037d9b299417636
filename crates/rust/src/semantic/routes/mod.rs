//! By which `mod` items, imports and globs each module comes to have its names.
//!
//! rust-analyzer says which definition a name means, and not which `use` brought it. An edit of imports needs that
//! route, in every `cfg` at once, so it is read from the module tree. What the tree cannot show is asked of
//! rust-analyzer: which of several routes a word means, what a macro defines, and which trait a call needs.

mod item_path;
mod macros;
mod reads;
mod scopes;
mod spelling;
mod traits;
mod walk;

pub(crate) use item_path::ItemPath;
pub(crate) use macros::{FoundMacro, is_textual, macro_definition};
use scopes::Declared;
pub(crate) use scopes::{ModuleScope, Routes};
pub(crate) use spelling::{Stand, path_to};
pub(crate) use walk::{NameRoute, PathStep};
