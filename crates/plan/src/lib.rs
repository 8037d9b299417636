//! The values that every other crate speaks in: paths, text, snapshots, plans and diffs.
//!
//! An operation reads a [`Snapshot`], gathers edits in a [`Draft`] and returns a [`Plan`].
//! Nothing here writes to the project.

pub mod lines;

mod choices;
mod content;
mod diff;
mod disk;
mod draft;
mod encoding;
mod error;
mod file;
mod filter;
mod git;
mod hash;
mod listing;
mod memo;
mod memory;
mod monitor;
mod nesting;
mod outside;
mod patch;
mod path;
mod pattern;
mod place;
mod plan;
mod platform;
mod settle;
mod shift;
mod snapshot;
mod splices;
mod stamp;
mod text;
mod unread;
mod unsaved;
mod walk;

pub use choices::Choices;
pub use diff::{ChangeKind, FileDiff};
pub use disk::Disk;
pub use draft::Draft;
pub use error::{Error, FailureKind, Note, Result};
pub use file::{Bytes, File, Mode};
pub use filter::{PathSet, path_glob};
pub use git::git_folders;
pub use hash::Hash;
pub use memory::Memory;
pub use monitor::{Event, Monitor};
pub use outside::{OutsideName, OutsideNameFate};
pub use patch::{diff_text, plan_patch};
pub use path::{RealPath, RelPath};
pub use pattern::pattern;
pub use place::{Fault, Place, Span};
pub use plan::{Basis, Change, Edit, Errand, Mention, Plan, Skipped, Undecided};
pub use settle::spliced;
pub use snapshot::{MAX_FILE_BYTES, Snapshot};
pub use splices::Splices;
pub use stamp::Stamps;
pub use text::Text;
pub use unread::{Sighting, UnreadCause, UnreadFile};
pub use unsaved::Unsaved;
pub use walk::TOOL_MARKS;
