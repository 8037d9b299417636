//! Python: binding, imports, edits and transforms, on ty's and Ruff's crates in process.
//!
//! Each folder imports only those above it in this list:
//!
//! - `syntax`: what one file says by itself.
//! - `knowledge`: what libraries do, as tables.
//! - `semantic`: what the code means. A `Program` is one visit to ty's database, and answers every such question.
//! - `edit`: writing imports, and code in a new place.
//! - `ops`: Python's part of each operation.
//! - `check`: gates 1 and 2.
//! - `runner`: what is added to a test run.

#![allow(unexpected_cfgs, reason = "the code that salsa generates names a target that this compiler does not know")]
#![allow(clippy::mutable_key_type, reason = "a module is ordered and hashed by its file, which never changes")]

mod check;
mod edit;
mod knowledge;
mod language;
mod ops;
mod runner;
mod semantic;
mod syntax;

pub use knowledge::{Treatment, known_names, outside_name_table};
pub use semantic::{Python, project::PythonSettings};
