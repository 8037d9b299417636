//! The commands that read the code graph.

use clap::Subcommand;
use regraft_plan::Result;

use super::session::Session;

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _session: &Session) -> Result<u8> {
        match self {}
    }
}
