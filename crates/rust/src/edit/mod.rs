//! The code that composes Rust source text: imports, and expressions in a new place.

mod imports;
mod phrasing;
mod place;
mod qualify;

pub(crate) use imports::{Importer, NewImport, prefixed};
pub(crate) use phrasing::RustPhrasing;
pub(crate) use place::fitted;
