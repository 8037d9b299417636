//! The commands that look after Regraft itself.

use std::{io, path::PathBuf};

use clap::{CommandFactory, Subcommand, ValueEnum};
use regraft_engine::{Cache, Config, History, Recipe, Reply};
use regraft_plan::Result;
use schemars::schema_for;
use serde::Serialize;
use serde_json::Value;

use super::{arguments::CommandLine, manual, session::Session};
use crate::{
    lsp, mcp,
    show::{PLAIN, Page, Show, harmless},
};

#[derive(Subcommand)]
pub enum HousekeepingCommand {
    /// Serve the Model Context Protocol on standard input and output, for coding agents
    Mcp {
        /// Another folder that callers may work in, besides the project root
        #[arg(long = "root", value_name = "DIR")]
        roots: Vec<PathBuf>,
        #[command(flatten)]
        permissions: mcp::Permissions,
    },
    /// Serve the Language Server Protocol on standard input and output, for editors
    Lsp {
        /// Some clients add this flag
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Show the languages, engines and test runners that were found
    Doctor,
    /// Manage the engines for TypeScript and Rust
    #[command(subcommand)]
    Engines(Engines),
    /// Roll back a write that a kill or a power loss cut short
    Recover,
    /// Show the size of the cache, or clear it
    Cache {
        #[command(subcommand)]
        action: Option<CacheAction>,
    },
    /// Print the JSON Schema of recipes, the configuration and replies
    Schema {
        /// Only this one
        #[arg(value_enum)]
        of: Option<Described>,
    },
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}

#[derive(Subcommand)]
pub enum Engines {
    /// Put pinned engines into the cache, with your own package tools; the only command that uses the network
    Install {
        /// Only these [default: both]
        #[arg(value_parser = ["typescript", "rust"])]
        engines: Vec<String>,
    },
}

#[derive(Subcommand)]
pub enum CacheAction {
    /// Remove all shadows, baselines and previews; engines stay
    #[command(alias = "clean")]
    Clear,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Described {
    Recipe,
    Config,
    Reply,
}

/// Text that is printed as it is, or wrapped in a reply under `--json`.
#[derive(Serialize)]
struct Generated {
    text: String,
}

#[derive(Serialize)]
struct Schemas {
    schemas: Value,
}

impl HousekeepingCommand {
    pub fn run(self, session: &Session) -> Result<u8> {
        Ok(match self {
            Self::Mcp { roots, permissions } => {
                let roots = mcp::Roots::new(session.root_as_found(), &roots);
                served(session.guarded(|| mcp::serve(roots?, permissions, session.monitor().flag())))
            }
            Self::Lsp { .. } => served(session.guarded(|| lsp::serve(session.given_root(), session.monitor()))),
            Self::Doctor => session.answer(&session.project()?.doctor()?),
            Self::Engines(Engines::Install { engines }) => {
                session.answer(&session.guarded(|| session.project()?.install_engines(&engines))?)
            }
            Self::Recover => session.answer(&session.guarded(|| History::recover(session.root_as_found()))?),
            Self::Cache { action: None } => session.answer(&Reply::ok("The cache", Cache::locate()?.measure())),
            Self::Cache { action: Some(CacheAction::Clear) } => {
                let cache = Cache::locate()?;
                cache.clear()?;
                session.answer(&Reply::ok("Cleared the cache", cache.measure()))
            }
            Self::Schema { of } => session.answer(&Reply::ok("JSON Schemas", Schemas { schemas: schemas(of) })),
            Self::Completions { shell } => generated(session, |out| {
                clap_complete::generate(shell, &mut CommandLine::command(), "regraft", out);
                Ok(())
            }),
            Self::Man => generated(session, |out| manual::write(CommandLine::command(), out)),
        })
    }
}

/// The exit code of a server. Standard output belongs to its protocol.
fn served(outcome: Result<()>) -> u8 {
    let Err(error) = outcome else { return 0 };
    eprintln!("error: {}", harmless(&error.message));
    Reply::from(error).status.exit_code()
}

fn schemas(of: Option<Described>) -> Value {
    match of {
        Some(Described::Recipe) => schema_for!(Recipe).to_value(),
        Some(Described::Config) => schema_for!(Config).to_value(),
        Some(Described::Reply) => schemars::generate::SchemaSettings::default()
            .for_serialize()
            .into_generator()
            .into_root_schema_for::<Reply>()
            .to_value(),
        None => serde_json::json!({
            "recipe": schemas(Some(Described::Recipe)),
            "config": schemas(Some(Described::Config)),
            "reply": schemas(Some(Described::Reply)),
        }),
    }
}

fn generated(session: &Session, write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> u8 {
    let mut bytes = Vec::new();
    // Writing to memory cannot fail.
    _ = write(&mut bytes);
    session.answer(&Reply::ok("Generated", Generated { text: String::from_utf8_lossy(&bytes).into() }))
}

impl Show for Generated {
    fn show(&self, _summary: &str, page: &mut Page) {
        page.text(PLAIN, &self.text);
    }
}

impl Show for Schemas {
    fn show(&self, _summary: &str, page: &mut Page) {
        page.line(PLAIN, format!("{:#}", self.schemas));
    }
}
