//! What the languages with an outside engine share: finding and installing it, and a client for its language server
//! that speaks in [`Span`](regraft_plan::Span)s. It knows no one language.
//!
//! [`Server::start`] a server, [`Server::sync`] it with a snapshot before each use, then ask. A server that crashes
//! or hangs gives an error, and after any error but a cancellation it must be dropped,
//! which ends it and all that it started.

mod connection;
mod install;
mod position;
mod process;
mod server;
mod snippet;
mod unlisted;

pub use connection::Connection;
pub use install::{EngineFolder, engine_failed, engine_missing, path_from_variable};
pub use position::{ColumnUnit, Location, utf16_offset};
pub use process::run;
pub use server::{Server, ServerLaunch, is_sound_after};
pub use snippet::Snippet;
pub use unlisted::{Inputs, Unlisted};
