//! What every command needs: the project, and the way to answer.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use regraft_engine::{History, Operation, Options, Project, Recipe, Reply, read_diff, read_input};
use regraft_plan::{Error, Mention, Monitor, RealPath, RelPath, Result};
use serde::Serialize;

use super::{flags::Flags, paths::CurrentFolder, questions};
use crate::{
    progress::{self, Progress},
    show::{self, Page, Show, harmless},
};

#[derive(Clone, Copy, PartialEq)]
pub enum OutputFormat {
    Text,
    Json,
}

impl OutputFormat {
    pub fn fail(self, error: Error) -> u8 {
        let reply = Reply::from(error);
        self.print(&reply, || show::change(&reply))
    }

    fn print<T: Serialize>(self, reply: &Reply<T>, page: impl FnOnce() -> Page) -> u8 {
        match self {
            Self::Json => _ = writeln!(io::stdout(), "{}", serde_json::to_string(reply).unwrap_or_default()),
            Self::Text => page().print(),
        }
        reply.status.exit_code()
    }
}

pub struct Session {
    root: PathBuf,
    is_root_given: bool,
    pub here: CurrentFolder,
    format: OutputFormat,
    progress: Progress,
}

impl Session {
    pub fn start(directory: Option<PathBuf>, format: OutputFormat, style: progress::MonitorStyle) -> Result<Self> {
        let root = Project::find_root(directory.as_deref())?;
        let here = if directory.is_some() { CurrentFolder::at_root(&root) } else { CurrentFolder::within(&root) };
        Ok(Self { root, is_root_given: directory.is_some(), here, format, progress: Progress::new(style) })
    }

    /// The project root, once any write that was cut short is rolled back.
    pub fn root(&self) -> Result<&Path> {
        let recovery = History::recover(self.root_as_found())?;
        if recovery.data.recovered.is_some() {
            _ = writeln!(io::stderr(), "{}", harmless(&recovery.summary));
        }
        Ok(&self.root)
    }

    pub fn root_as_found(&self) -> &Path {
        &self.root
    }

    /// The root, if `-C` named it.
    pub fn given_root(&self) -> Option<&Path> {
        self.is_root_given.then_some(&self.root)
    }

    pub fn project(&self) -> Result<Project> {
        Ok(Project::open(self.root()?)?.monitored(self.monitor().clone()))
    }

    /// Runs work that starts processes or writes, which a signal must not cut short.
    pub fn guarded<T>(&self, work: impl FnOnce() -> T) -> T {
        self.progress.catching_signals(work)
    }

    pub fn monitor(&self) -> &Monitor {
        &self.progress.monitor
    }

    pub fn input(&self, path: &Path) -> Result<String> {
        read_input(&self.here.input(path)?)
    }

    pub fn diff(&self, path: &Path) -> Result<String> {
        read_diff(&self.here.input(path)?)
    }

    pub fn run_recipe(&self, path: &Path, flags: &Flags) -> Result<u8> {
        let Recipe { operations, change_outside_names, .. } =
            Recipe::parse(&path.to_string_lossy(), &self.input(path)?)?;
        let recipe = self.here.input(path)?.real().ok().and_then(|file| RelPath::within(&self.root, &file));
        let mut options = Options { recipe, ..self.here.options(flags.options())? };
        options.change_outside_names |= change_outside_names;
        self.conclude(flags, |project| project.change(&operations, flags.goal(), &options))
    }

    /// Takes `operations` as far as the flags say, prints the report, and gives the exit code.
    pub fn change(&self, operations: &[Operation], flags: &Flags) -> Result<u8> {
        let (mut operations, options) = (operations.to_vec(), self.here.options(flags.options())?);
        operations.iter_mut().try_for_each(|operation| self.here.adapt(operation))?;
        self.conclude(flags, |project| project.change(&operations, flags.goal(), &options))
    }

    pub fn apply(&self, id: &str, flags: &Flags) -> Result<u8> {
        let options = self.here.options(flags.options())?;
        self.conclude(flags, |project| project.apply(id, flags.goal(), &options))
    }

    /// Prints the reply of a command that only reads, and gives the exit code.
    pub fn answer<T: Serialize + Show>(&self, reply: &Reply<T>) -> u8 {
        self.progress.clear();
        self.format.print(reply, || {
            let mut page = Page::default();
            reply.data.show(&reply.summary, &mut page);
            page.error(reply);
            page
        })
    }

    pub fn report(&self, reply: &Reply) -> u8 {
        self.print(reply, || show::change(reply))
    }

    /// Prints `reply` as JSON, or else `page`, and gives the exit code.
    pub fn print(&self, reply: &Reply, page: impl FnOnce() -> Page) -> u8 {
        self.progress.clear();
        self.format.print(reply, page)
    }

    /// Prints them ahead of a report, which only counts them. JSON has them all anyway.
    pub fn list_mentions(&self, mentions: &[Mention]) {
        if self.format == OutputFormat::Text {
            self.progress.clear();
            show::mention_list(mentions).print();
        }
    }

    fn conclude(&self, flags: &Flags, run: impl FnOnce(&Project) -> Reply) -> Result<u8> {
        let project = self.project()?;
        let reply = self.guarded(|| run(&project));
        if let Some(plan) = reply.plan.as_ref().filter(|_| flags.list_mentions) {
            self.list_mentions(&plan.mentions);
        }
        let code = self.report(&reply);
        let undecided = reply.error.as_ref().is_some_and(|error| error.code == "undecided");
        let Some(plan) = reply.plan.filter(|_| undecided && self.format == OutputFormat::Text) else { return Ok(code) };
        let Some(options) = questions::decide(&plan.undecided, self.here.options(flags.options())?) else {
            questions::commands_to_go_on(&plan.undecided, reply.error.as_ref()).print();
            return Ok(code);
        };
        Ok(self.report(&self.guarded(|| project.apply(&plan.id, flags.goal(), &options))))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.progress.clear();
    }
}
