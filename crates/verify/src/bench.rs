//! The shadow as a language or a formatter gets it.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use regraft_model::{Output, Process, Workbench};
use regraft_plan::{Error, Result};

use crate::{
    platform,
    shadow::{LazyShadow, ShadowState},
    spawn::{self, Launch, ProcessEnding, Streams},
};

pub(crate) struct Bench<'a> {
    shadow: &'a LazyShadow<'a>,
    state: ShadowState<'a>,
    synced: Cell<bool>,
    pub remarks: RefCell<BTreeSet<String>>,
}

impl<'a> Bench<'a> {
    pub fn new(shadow: &'a LazyShadow<'a>, state: ShadowState<'a>) -> Self {
        Self { shadow, state, synced: Cell::new(false), remarks: RefCell::default() }
    }
}

impl Workbench for Bench<'_> {
    fn root(&self) -> Result<&Path> {
        let shadow = self.shadow.get()?;
        if !self.synced.get() {
            shadow.hold(self.state)?;
            self.synced.set(true);
        }
        Ok(shadow.root())
    }

    fn scratch(&self, name: &str) -> Result<PathBuf> {
        let folder = self.shadow.get()?.scratch(name);
        fs::create_dir_all(&folder).map_err(|cause| Error::io("create", &folder, &cause))?;
        Ok(folder)
    }

    fn remark(&self, remark: String) {
        self.remarks.borrow_mut().insert(remark);
    }

    fn run(&self, process: &Process) -> Result<Output> {
        let folder = process.folder.under(self.root()?);
        let shadow = self.shadow.get()?;
        let mut environment = shadow.environment();
        process.env.iter().for_each(|(name, value)| environment.variables.set(name, value));
        let limit = self.shadow.settings.generous_limit();
        let mut command = platform::program(&process.program, &environment.variables, &folder);
        command.args(&process.args);
        let launch = Launch {
            command,
            folder: &folder,
            environment: &environment,
            input: process.input.as_deref(),
            streams: Streams::Apart,
            limit: limit.into(),
        };
        let finished = shadow.watching(|| spawn::run(launch, self.shadow.snapshot.monitor()))?;
        let code = match finished.ending {
            ProcessEnding::Exited(code) => Some(code),
            ProcessEnding::Signalled => None,
            ProcessEnding::TimedOut => {
                let message = format!("{} did not finish in {} s", process.program.display(), limit.as_secs());
                return Err(Error::unproven("tool-timeout", message, "raise tests.baseline-timeout in regraft.toml"));
            }
        };
        Ok(Output { code, stdout: finished.stdout, stderr: finished.stderr })
    }
}
