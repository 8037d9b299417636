//! The language's part of each operation, and the transforms.

mod extract;
mod graph;
mod inline;
mod relocate;
pub(crate) mod rename;
mod signature;
mod transform;
