//! `regraft lsp`: the operations as a language server, over standard input and output.
//!
//! The server never writes a change. It plans on the editor's text and hands the edit over, so the editor's own undo
//! works. A request goes this way:
//!
//! 1. `requests` reads it, and `actions` says what can be done at the cursor. That gives an `Intent`.
//! 2. An `Attempt` plans the intent on a `View`, which is the project as the editor has it.
//! 3. `delivery` turns the plan into edits, or shows the `ways` on from what blocks it.
//! 4. `verdict` runs gates 2 and 3 after the edit has gone out.
//!
//! An editor with a preview panel goes through `review` in place of the last two steps.

mod actions;
mod attempt;
mod call;
mod dead_code;
mod delivery;
mod edits;
mod intent;
mod protocol;
mod questions;
mod requests;
mod review;
mod server;
mod undo;
mod verdict;
mod view;
mod ways;

use std::{
    path::Path,
    sync::{Mutex, MutexGuard, PoisonError},
};

use lsp_server::Connection;
use regraft_plan::{Error, Monitor, Result};

use protocol::{Abilities, Client};
use server::LspServer;
use view::RootFinder;

/// Serves until the editor says so or goes away, or `signals` is cancelled. `root` overrides each file's own root.
pub fn serve(root: Option<&Path>, signals: &Monitor) -> Result<()> {
    let failed =
        |cause: String| Error::failed("lsp", format!("the language server failed: {cause}"), "start it from an editor");
    let is_wanted = || signals.check().is_ok();
    let (connection, threads) = Connection::stdio();
    let (id, params) = connection.initialize_start_while(is_wanted).map_err(|cause| failed(cause.to_string()))?;
    let abilities = Abilities::of(&params);
    let greeting = requests::greeting(&abilities);
    connection.initialize_finish_while(id, greeting, is_wanted).map_err(|cause| failed(cause.to_string()))?;

    let server = LspServer::new(Client::new(connection.sender, abilities), RootFinder::new(root, &params));
    server.configure(&params["initializationOptions"]);
    server.run(&connection.receiver, signals);
    drop(server);
    // After a signal the reader still waits for input.
    if is_wanted() { threads.join().map_err(|cause| failed(cause.to_string())) } else { Ok(()) }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
