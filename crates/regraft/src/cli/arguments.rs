//! The top level of the command line.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use super::{changes, graph, housekeeping, specs, transforms, verify};
use crate::progress;

const EXAMPLES: &str = "\
Examples:
  regraft rename src/shop/cart.py::Cart.total amount     plan, check and write
  regraft rename UserService Accounts --dry-run          show the diff and a plan id
  regraft apply 9f3a1c7b                                 check and write that plan
  git diff main other | regraft patch - --check          run the gates on any diff
  regraft verify                                         run them on what is not committed yet
  regraft undo

A TARGET is a unique name (Cart.total), a path and a name (cart.py::Cart.total.currency),
a name on a line (cart.py:14:total), or a position (cart.py:14:9).
A path is read from the current folder, and else from the project root.

Exit codes: 0 done, 1 rejected by a gate, 2 invalid, 3 refused, 4 unproven, 5 failed, 130 interrupted.";

/// A refactoring engine that checks a change before it writes it
#[derive(Parser)]
#[command(name = "regraft", version, after_help = EXAMPLES, max_term_width = 110)]
pub struct CommandLine {
    /// The project root [default: the nearest folder with regraft.toml, else with .git, else this one]
    #[arg(short = 'C', long, value_name = "DIR", global = true, help_heading = "Global options")]
    pub directory: Option<PathBuf>,
    /// Print one JSON object, whatever the outcome
    #[arg(long, global = true, help_heading = "Global options")]
    pub json: bool,
    /// How progress is shown on standard error
    #[arg(long, value_enum, default_value_t, value_name = "STYLE", global = true, help_heading = "Global options")]
    pub progress: progress::MonitorStyle,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Change(changes::ChangeCommand),
    /// Modernise code, keeping its behaviour
    Transform(transforms::TransformCommand),
    #[command(flatten)]
    Specs(specs::SpecsCommand),
    /// Take back the last change, if the syntax and imports gates pass
    Undo {
        /// Undo although a gate fails or cannot run
        #[arg(long)]
        skip_checks: bool,
        /// Let the last change stand, so that the next undo takes back the one before
        #[arg(long, conflicts_with = "skip_checks")]
        drop: bool,
    },
    /// Check the work tree against a git revision, through every gate; writes nothing
    Verify(verify::VerifyCommand),
    /// List every site of a symbol
    #[command(after_help = "Example:\n  regraft refs src/shop/cart.py::Cart.total")]
    Refs {
        target: String,
        /// List the comments, prose and strings that spell the name, and not only their number
        #[arg(long)]
        list_mentions: bool,
    },
    #[command(flatten)]
    Graph(graph::GraphCommand),
    /// List the changes that were written, newest first
    History,
    #[command(flatten)]
    Housekeeping(housekeeping::HousekeepingCommand),
}
