//! The `transform` command.

use clap::Args;
use regraft_engine::{
    CodeOperation, Transform,
    transforms::{Catalogue, Entry, Safety},
};
use regraft_plan::Result;

use super::{flags::Flags, session::Session};
use crate::show::{BOLD, DIM, PLAIN, Page, Show};

#[derive(Args)]
pub struct Command {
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

impl Command {
    pub fn run(self, session: &Session) -> Result<u8> {
        if self.list {
            return Ok(session.answer(&session.project()?.transforms()));
        }
        session.change(&[CodeOperation::Transform(Transform { ids: self.ids, paths: self.paths }).into()], &self.flags)
    }
}

impl Show for Catalogue {
    fn show(&self, summary: &str, page: &mut Page) {
        page.line(PLAIN, summary);
        for entries in self.transforms.chunk_by(|a, b| a.language == b.language) {
            let row = |Entry { about, .. }: &Entry| {
                let mark = if about.safety == Safety::KeepsBehaviour { "" } else { " *" };
                (format!("{}{mark}", about.id), about.summary.into())
            };
            page.line(BOLD, entries[0].language).rows(entries.iter().map(row));
        }
        page.line(DIM, "* changes an API, a dependency or timing, so it runs only when named");
    }
}
