//! Python's part of each operation.

mod extract;
mod graph;
mod inline;
mod relocate;
pub(crate) mod rename;
mod signature;
mod transform;
