//! `regraft verify`.

use clap::Args;
use regraft_engine::repository_prefix;
use regraft_plan::Result;

use super::{flags::TestFlags, session::Session};
use crate::show;

#[derive(Args)]
#[command(after_help = "Examples:
  regraft verify                       what is not committed yet
  regraft verify origin/main --github  a branch, in a GitHub workflow")]
pub struct VerifyCommand {
    /// The revision to compare with [default: HEAD]
    #[arg(value_name = "REV")]
    revision: Option<String>,
    /// Also print each finding as an annotation for GitHub Actions
    #[arg(long, conflicts_with = "json")]
    github: bool,
    #[command(flatten)]
    tests: TestFlags,
}

impl VerifyCommand {
    pub fn run(self, session: &Session) -> Result<u8> {
        let project = session.project()?;
        let reply = session.guarded(|| project.verify(self.revision.as_deref(), &self.tests.options()));
        Ok(session.print(&reply, || {
            let mut page = show::verdict(&reply);
            if self.github {
                show::annotations(&mut page, &reply, &repository_prefix(project.root()));
            }
            page
        }))
    }
}
