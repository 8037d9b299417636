//! The commands that read the code graph.

use clap::{Subcommand, ValueEnum};
use regraft_engine::graph::{DeadCodeFilter, Kind};
use regraft_plan::{Error, FailureKind, Result};

use super::session::Session;
use crate::show::draw;

#[derive(Subcommand)]
pub enum GraphCommand {
    /// Show who uses a symbol, directly or not, and which tests reach it
    #[command(after_help = "Example:\n  regraft impact src/shop/cart.py::Cart.total --format mermaid")]
    Impact {
        target: String,
        #[arg(long, value_enum, default_value_t)]
        format: GraphFormat,
    },
    /// List the definitions that no entry point reaches
    #[command(after_help = "Example:\n  regraft dead-code --kind function,method --path src --fail")]
    DeadCode {
        /// Only these kinds
        #[arg(long = "kind", value_enum, value_name = "KIND", value_delimiter = ',', ignore_case = true)]
        kinds: Vec<DeadKind>,
        /// Only in this file, folder or glob; repeatable
        #[arg(long = "path", value_name = "PATH")]
        paths: Vec<String>,
        /// Also list public API that the project itself does not use
        #[arg(long)]
        include_public: bool,
        /// Exit with 1 if anything is dead, as for CI
        #[arg(long)]
        fail: bool,
    },
    /// Suggest removals, moves and extractions, each with its command
    Suggest,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum GraphFormat {
    #[default]
    Text,
    /// A flowchart of the nearest users
    Mermaid,
}

/// The kinds that can be reported.
#[derive(Clone, Copy, ValueEnum)]
pub enum DeadKind {
    Function,
    Method,
    Class,
    Interface,
    Enum,
    TypeAlias,
    Variable,
    Field,
    Macro,
    Module,
}

impl From<DeadKind> for Kind {
    fn from(kind: DeadKind) -> Self {
        match kind {
            DeadKind::Function => Self::Function,
            DeadKind::Method => Self::Method,
            DeadKind::Class => Self::Class,
            DeadKind::Interface => Self::Interface,
            DeadKind::Enum => Self::Enum,
            DeadKind::TypeAlias => Self::TypeAlias,
            DeadKind::Variable => Self::Variable,
            DeadKind::Field => Self::Field,
            DeadKind::Macro => Self::Macro,
            DeadKind::Module => Self::Module,
        }
    }
}

impl GraphCommand {
    pub fn run(self, session: &Session) -> Result<u8> {
        let project = session.project()?;
        match self {
            Self::Impact { target, format } => {
                let reply = session.guarded(|| project.impact(&session.here.target(&target)?))?;
                Ok(match format {
                    GraphFormat::Text => session.answer(&reply),
                    GraphFormat::Mermaid => session.answer(&draw(reply)),
                })
            }
            Self::DeadCode { kinds, paths, include_public, fail } => {
                let paths = paths.iter().map(|path| session.here.path(path)).collect::<Result<_>>()?;
                let filter =
                    DeadCodeFilter { kinds: kinds.into_iter().map(Kind::from).collect(), paths, include_public };
                let reply = session.guarded(|| project.dead_code(&filter))?;
                let error = reply.data.dead.first().filter(|_| fail).map(|first| found_dead(&first.symbol.target));
                Ok(session.answer(&reply.failing_if(error)))
            }
            Self::Suggest => Ok(session.answer(&session.guarded(|| project.suggest())?)),
        }
    }
}

fn found_dead(first: &str) -> Error {
    let hint = "remove it with `regraft delete`, or list it under `[dead-code] entry-points` in regraft.toml";
    Error::new(FailureKind::Rejected, "dead-code", format!("there is dead code, such as {first}"), hint)
}
