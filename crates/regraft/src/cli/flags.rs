//! The flags that every changing command takes.

use clap::Args;
use regraft_engine::{Goal, Options};

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Checking and writing")]
pub struct Flags {
    /// Print the diff and a plan id; start no compiler or test, and write nothing
    #[arg(long, conflicts_with = "check")]
    dry_run: bool,
    /// Run every gate, and write nothing
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    tests: TestFlags,
    /// Edit an undecided site: path:line:column, or a path glob
    #[arg(long, value_name = "SITE")]
    include: Vec<String>,
    /// Leave a site as it is: path:line:column, or a path glob
    #[arg(long, value_name = "SITE")]
    exclude: Vec<String>,
    /// Write although undecided sites remain
    #[arg(long)]
    leave_undecided: bool,
    /// List the comments, prose and strings that spell the name, and not only their number
    #[arg(long)]
    pub list_mentions: bool,
}

/// The flags of the gates, which `verify` takes too.
#[derive(Args, Clone, Debug, Default)]
pub struct TestFlags {
    /// Run the tests with this shell command
    #[arg(long, value_name = "CMD", value_parser = command)]
    test_cmd: Option<String>,
    /// The tests' time limit
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    timeout: Option<u64>,
    /// Go on without running the tests
    #[arg(long, conflicts_with = "mutants")]
    skip_tests: bool,
    /// Go on when tests already fail; only newly failing ones reject
    #[arg(long)]
    allow_failing_baseline: bool,
    /// Accept changed code that the tests did not run; it stays listed
    #[arg(long)]
    allow_untested: bool,
    /// Also break up to N changed places, one at a time, and list those that no test noticed
    #[arg(long, value_name = "N")]
    mutants: Option<usize>,
    /// Let a column, JSON key, route, task name or flag change with the code; each is listed
    #[arg(long)]
    change_outside_names: bool,
}

impl TestFlags {
    pub fn options(&self) -> Options {
        let Self {
            test_cmd,
            timeout,
            skip_tests,
            allow_failing_baseline,
            allow_untested,
            mutants,
            change_outside_names,
        } = self.clone();
        Options {
            test_cmd,
            timeout,
            skip_tests,
            allow_failing_baseline,
            allow_untested,
            mutants,
            change_outside_names,
            ..Options::default()
        }
    }
}

impl Flags {
    pub fn goal(&self) -> Goal {
        match self {
            Self { dry_run: true, .. } => Goal::Preview,
            Self { check: true, .. } => Goal::Check,
            _ => Goal::Write,
        }
    }

    pub fn options(&self) -> Options {
        let Self { include, exclude, leave_undecided, .. } = self.clone();
        Options { include, exclude, leave_undecided, ..self.tests.options() }
    }
}

fn command(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("an empty command would pass without running a test") } else { Ok(text.into()) }
}
