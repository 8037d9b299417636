//! Python: binding, imports, edits and transforms, on ty's and Ruff's crates in process.
//!
//! `project` finds packages and environments, and `ty` keeps a database over the snapshot. A `Program` is one visit
//! to that database: `syntax` says what each file binds, and `names` what a name or an import refers to.

#![allow(dead_code)]

mod check;
mod graph;
mod language;
mod names;
mod program;
mod project;
mod relocate;
mod signature;
mod syntax;
mod transform;
mod ty;

pub use language::Python;
pub use project::Settings;
