//! Scratch projects and real tools for the tests of every crate.

#![allow(clippy::unwrap_used, reason = "a set-up step that fails should fail the test")]

mod project;
mod tools;

pub use project::{Project, Run, Tree};
pub use tools::{binary, repository, tool};
