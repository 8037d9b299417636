//! The plumbing of the protocol. It knows nothing of refactoring.

mod abilities;
mod client;
mod documents;
mod marks;
mod tasks;

pub use abilities::Abilities;
pub use client::{Client, Severity, one_line};
pub use documents::{Documents, OpenDocument, real_path};
pub use marks::{EditorMarks, Mark, Topic};
pub use tasks::{Task, Tasks};
