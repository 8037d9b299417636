//! What each operation needs of Rust.

mod extract;
mod graph;
mod inline;
mod keep_old;
mod members;
mod merge;
mod own_place;
mod relocate;
pub(crate) mod rename;
mod rename_crate;
mod replace;
mod signature;
