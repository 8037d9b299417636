//! The only writer: it puts a [`Verified`](regraft_verify::Verified) plan into the project all or nothing,
//! keeps the history, undoes, and rolls back a write that was cut short.

mod history;
mod journal;
mod platform;
mod preconditions;
mod state;
mod undo;
mod write;

pub use history::{HistoryEntry, commit, history, newest_number};
pub use preconditions::{check, stale};
pub use undo::{Reversal, drop_last};
pub use write::{Recovery, recover};
