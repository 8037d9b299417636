//! The values that every other crate speaks in: paths, text, snapshots, plans and diffs.
//!
//! An operation reads a [`Snapshot`], gathers edits in a [`Draft`] and returns a [`Plan`].
//! Nothing here writes to the project.

mod diff;
mod draft;
mod error;
mod file;
mod filter;
mod monitor;
mod nesting;
mod patch;
mod path;
mod place;
mod plan;
mod platform;
mod shift;
mod snapshot;
mod text;
mod walk;

pub use diff::{ChangeKind, FileDiff};
pub use draft::Draft;
pub use error::{Error, Note, Outcome, Result};
pub use file::{File, Hash, Mode};
pub use filter::PathSet;
pub use monitor::{Event, Monitor};
pub use patch::plan_patch;
pub use path::RelPath;
pub use place::{Fault, Place, Span};
pub use plan::{Basis, Change, Edit, Mention, Plan, Skipped, Undecided};
pub use snapshot::{MAX_FILE_BYTES, Snapshot};
pub use text::Text;
pub use walk::Stamps;
