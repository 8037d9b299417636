//! The command line: from arguments to one reply and an exit code.

mod arguments;
mod changes;
mod flags;
mod graph;
mod housekeeping;
mod manual;
mod paths;
mod questions;
mod session;
mod specs;
mod transforms;
mod verify;

use std::{env, ffi::OsString, panic};

use clap::{Parser, error::ErrorKind};
use regraft_engine::History;
use regraft_plan::{Error, Result};
use tracing_subscriber::{filter, fmt, prelude::*};

use arguments::{Command, CommandLine};
use session::{OutputFormat, Session};

pub fn run() -> u8 {
    let words: Vec<OsString> = env::args_os().collect();
    let arguments = match CommandLine::try_parse_from(&words) {
        Ok(arguments) => arguments,
        Err(error) => return usage(&error, &words),
    };
    let format = if arguments.json { OutputFormat::Json } else { OutputFormat::Text };
    if env::var_os("REGRAFT_LOG").is_some() {
        let ours = filter::filter_fn(|event| event.target().starts_with("regraft"));
        let log = fmt::layer().with_writer(std::io::stderr).with_timer(fmt::time::uptime());
        tracing_subscriber::registry().with(log.with_filter(ours)).init();
    }
    let outcome = panic::catch_unwind(panic::AssertUnwindSafe(|| dispatch(arguments, format)));
    let outcome = outcome.unwrap_or_else(|_| Err(Error::bug("Regraft panicked; standard error has the details")));
    outcome.unwrap_or_else(|error| format.fail(error))
}

fn dispatch(arguments: CommandLine, format: OutputFormat) -> Result<u8> {
    let session = Session::start(arguments.directory, format, arguments.progress)?;
    match arguments.command {
        Command::Change(command) => command.run(&session),
        Command::Transform(command) => command.run(&session),
        Command::Verify(command) => command.run(&session),
        Command::Specs(command) => command.run(&session),
        Command::Graph(command) => command.run(&session),
        Command::Housekeeping(command) => command.run(&session),
        Command::Refs { target, list_mentions } => {
            let reply = session.guarded(|| session.project()?.references(&session.here.target(&target)?))?;
            if list_mentions {
                session.list_mentions(&reply.data.mentions);
            }
            Ok(session.answer(&reply))
        }
        Command::History => Ok(session.answer(&History::read(session.root()?)?)),
        Command::Undo { skip_checks, drop } => {
            let undo = || match (drop, skip_checks) {
                (true, _) => History::drop_last(session.root()?, session.monitor()),
                (_, true) => History::undo(session.root()?, session.monitor()),
                _ => History::undo_checked(session.root()?, || session.project()),
            };
            Ok(session.report(&session.guarded(undo)?))
        }
    }
}

/// Help and usage errors come from clap, except that `--json` gets its one object whatever happens.
fn usage(error: &clap::Error, words: &[OsString]) -> u8 {
    let asked = matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion);
    if asked || !words.iter().any(|word| word == "--json") {
        _ = error.print();
        return if asked { 0 } else { 2 };
    }
    let text = error.to_string();
    let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    let message = match error.kind() {
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => "a command is missing".into(),
        _ => cause.split_whitespace().collect::<Vec<_>>().join(" "),
    };
    OutputFormat::Json.fail(Error::invalid("usage", message, "`regraft help COMMAND` shows how it is used"))
}
