//! The `transform` command.

use clap::Args;
use regraft_engine::{CodeOperation, Transform};
use regraft_plan::Result;

use super::{flags::Flags, session::Session};

#[derive(Args)]
pub struct TransformCommand {
    /// The transforms to run [default: all that keep behaviour]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Change only this file, folder or glob
    #[arg(long = "path", value_name = "PATH")]
    paths: Vec<String>,
    /// List the transforms; with --json, their examples and preconditions too
    #[arg(long, conflicts_with_all = ["ids", "paths"])]
    list: bool,
    #[command(flatten)]
    flags: Flags,
}

impl TransformCommand {
    pub fn run(self, session: &Session) -> Result<u8> {
        if self.list {
            return Ok(session.answer(&session.project()?.transforms()));
        }
        session.change(&[CodeOperation::Transform(Transform { ids: self.ids, paths: self.paths }).into()], &self.flags)
    }
}
