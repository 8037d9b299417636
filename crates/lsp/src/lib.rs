//! A client for language servers that speaks in [`Span`](regraft_plan::Span)s and knows no one language.
//!
//! [`Server::start`] a server, [`Server::sync`] it with a snapshot before each use, then ask. A server that crashes
//! or hangs gives an error, and after any error it must be dropped, which ends it and all that it started.

mod connection;
mod position;
mod server;

pub use connection::{Connection, Refusal};
pub use position::Location;
pub use server::{Launch, Server};
