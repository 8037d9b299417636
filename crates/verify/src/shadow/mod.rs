//! The private copy of the project in which compilers and tests run.
//!
//! A survey lists what the shadow should hold, a [`State`] lays a plan over that, and a sync writes the difference.

mod git;
mod layout;
mod ledger;
mod survey;
mod sync;

use std::{
    cell::{OnceCell, RefCell},
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use regraft_plan::{Error, File, Hash, Monitor, Plan, RelPath, Result, Snapshot};

pub use self::sync::remove;
use self::{
    layout::Layout,
    ledger::Ledger,
    survey::{Entry, Survey},
};
use crate::{Settings, platform, spawn::Environment};

/// Which side of a plan the shadow holds.
#[derive(Clone, Copy)]
pub(crate) enum State<'a> {
    /// The plan's files are as it found them, even if they have been saved since.
    Before(&'a Plan),
    After(&'a Plan),
}

impl<'a> State<'a> {
    fn files(self) -> impl Iterator<Item = (&'a RelPath, Option<&'a File>)> {
        let (Self::Before(plan) | Self::After(plan)) = self;
        plan.changes().iter().map(move |(path, change)| match self {
            Self::Before(_) => (path, change.before.as_ref()),
            Self::After(_) => (path, change.after.as_ref()),
        })
    }
}

/// Opens the shadow when it is first needed, and keeps it locked from then on.
pub(crate) struct LazyShadow<'a> {
    pub settings: &'a Settings,
    pub snapshot: &'a Snapshot,
    opened: OnceCell<Shadow>,
}

impl<'a> LazyShadow<'a> {
    pub fn new(settings: &'a Settings, snapshot: &'a Snapshot) -> Self {
        Self { settings, snapshot, opened: OnceCell::new() }
    }

    pub fn get(&self) -> Result<&Shadow> {
        match self.opened.get() {
            Some(shadow) => Ok(shadow),
            None => Shadow::open(self.settings, self.snapshot).map(|shadow| self.opened.get_or_init(|| shadow)),
        }
    }
}

pub(crate) struct Shadow {
    layout: Layout,
    survey: Survey,
    ledger: RefCell<Ledger>,
    inherited: Environment,
    monitor: Monitor,
    _lock: fs::File,
}

/// What a run did to the shadow.
#[derive(Default)]
pub(crate) struct Disturbance {
    pub rewritten: Vec<RelPath>,
    pub created: Vec<RelPath>,
}

impl Shadow {
    fn open(settings: &Settings, snapshot: &Snapshot) -> Result<Self> {
        let monitor = snapshot.monitor().clone();
        let cache = fs::create_dir_all(&settings.cache).and_then(|()| settings.cache.canonicalize());
        let cache = cache.map_err(|cause| Error::io("create", &settings.cache, &cause))?;
        let lock = lock(&cache.join("shadow.lock"), &monitor)?;
        let layout = Layout::new(snapshot.root(), cache);
        platform::private_folder(&layout.home).map_err(|cause| Error::io("create", &layout.home, &cause))?;
        let mut ledger = Ledger::load(&layout.cache);
        let survey = Survey::take(&layout, &mut ledger, &monitor)?;
        let inherited = Environment::inherited(&settings.pass_env);
        Ok(Self { layout, survey, ledger: RefCell::new(ledger), inherited, monitor, _lock: lock })
    }

    pub fn root(&self) -> &Path {
        &self.layout.root
    }

    pub fn real_root(&self) -> &Path {
        &self.layout.real
    }

    pub fn cache(&self) -> &Path {
        &self.layout.cache
    }

    pub fn scratch(&self, name: &str) -> PathBuf {
        self.layout.scratch(name)
    }

    /// Names the content of the tree in `state`, without syncing it.
    pub fn key(&self, state: State) -> Hash {
        let overlay = self.overlay(state);
        let wanted = self.wanted(&overlay);
        let counted = wanted.iter().filter(|(_, entry)| entry.is_input);
        Hash::of_parts(counted.flat_map(|(path, entry)| [path.as_os_str().as_encoded_bytes(), entry.identity.as_ref()]))
    }

    /// Whether every file was copied as it was surveyed, so that [`Shadow::key`] names what the shadow holds.
    pub fn is_faithful(&self) -> bool {
        !self.ledger.borrow().drifted
    }

    /// Makes the shadow hold exactly `state`, whatever ran in it before.
    pub fn hold(&self, state: State) -> Result<()> {
        let overlay = self.overlay(state);
        sync::sync(&self.layout, &self.wanted(&overlay), &mut self.ledger.borrow_mut(), &self.monitor)
    }

    /// What has happened to the project's files since the last [`Shadow::hold`].
    pub fn disturbance(&self) -> Disturbance {
        sync::disturbance(&self.layout, &self.ledger.borrow())
    }

    /// The variables of any process in the shadow.
    pub fn environment(&self) -> Environment {
        let mut environment = self.inherited.clone();
        for name in ["PYTHONPATH", "NODE_PATH"] {
            let folders = environment.get(name).map(|list| env::split_paths(list).map(|path| self.counterpart(path)));
            if let Some(list) = folders.and_then(|folders| env::join_paths(folders).ok()) {
                environment.set(name, list);
            }
        }
        environment.set("GIT_CEILING_DIRECTORIES", self.layout.home.parent().unwrap_or(&self.layout.home));
        environment.set("CARGO_TARGET_DIR", self.scratch("cargo-target"));
        environment.set("CARGO_NET_OFFLINE", "true");
        environment.set("RUSTUP_AUTO_INSTALL", "0");
        // `uv run` would otherwise point the user's editable install at the shadow.
        environment.set("UV_NO_SYNC", "1");
        environment.remove("PYTHONPYCACHEPREFIX");
        if self.survey.has_environment {
            environment.set("PYTHONPYCACHEPREFIX", self.layout.bytecode());
            // Python then reads no other bytecode, and would compile even its own library on every run.
            environment.remove("PYTHONDONTWRITEBYTECODE");
        }
        environment
    }

    fn counterpart(&self, path: PathBuf) -> PathBuf {
        path.strip_prefix(self.real_root()).map(|rest| self.root().join(rest)).unwrap_or(path)
    }

    fn overlay(&self, state: State) -> Vec<(PathBuf, Option<Entry>)> {
        let entry = |(path, file): (&RelPath, Option<&File>)| {
            let real = path.under(self.real_root());
            (self.layout.key(&real).to_owned(), file.map(|file| Entry::planned(&self.layout, &real, file)))
        };
        state.files().map(entry).collect()
    }

    fn wanted<'a>(&'a self, overlay: &'a [(PathBuf, Option<Entry>)]) -> BTreeMap<&'a Path, &'a Entry> {
        let mut wanted: BTreeMap<_, _> = self.survey.entries.iter().map(|(path, it)| (path.as_path(), it)).collect();
        let root = self.layout.key(self.real_root());
        let folders = |path: &'a Path| path.ancestors().skip(1).take_while(move |folder| *folder != root);
        let is_empty = |wanted: &BTreeMap<&'a Path, _>, folder: &'a Path| {
            wanted.range(folder..).nth(1).is_none_or(|(next, _)| !next.starts_with(folder))
        };
        for (path, _) in overlay.iter().filter(|(_, entry)| entry.is_none()) {
            wanted.remove(path.as_path());
            // An emptied folder would still import, as a namespace package.
            for folder in folders(path) {
                if is_empty(&wanted, folder) {
                    wanted.remove(folder);
                }
            }
        }
        for (path, entry) in overlay.iter().filter_map(|(path, entry)| Some((path, entry.as_ref()?))) {
            wanted.extend(folders(path).map(|folder| (folder, &self.survey.folder)));
            wanted.insert(path, entry);
        }
        wanted
    }
}

impl Drop for Shadow {
    fn drop(&mut self) {
        self.ledger.get_mut().save(&self.layout.cache);
        if self.layout.is_temporary() {
            let _ = remove(&self.layout.home);
        }
    }
}

/// Empties a folder of Regraft's own.
pub(crate) fn clear(folder: &Path) -> Result<()> {
    remove(folder).and_then(|()| fs::create_dir_all(folder)).map_err(|cause| Error::io("clear", folder, &cause))
}

fn lock(path: &Path, monitor: &Monitor) -> Result<fs::File> {
    let file = fs::File::create(path).map_err(|cause| Error::io("create", path, &cause))?;
    let mut announced = false;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(fs::TryLockError::Error(cause)) => return Err(Error::io("lock", path, &cause)),
            Err(fs::TryLockError::WouldBlock) => {
                if !std::mem::replace(&mut announced, true) {
                    monitor.step("Waiting for another Regraft to finish with the shadow");
                }
                monitor.check()?;
                thread::sleep(Duration::from_millis(50));
            }
        }
    }
}
