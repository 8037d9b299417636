//! Python's part of each operation.

mod extract;
mod graph;
mod inline;
mod keep_old;
mod members;
mod merge;
pub(crate) mod outside;
mod relocate;
pub(crate) mod rename;
mod replace;
mod signature;
mod transform;
