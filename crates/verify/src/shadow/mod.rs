//! The private copy of the project in which compilers and tests run.
//!
//! A survey lists what the shadow should hold, a [`ShadowState`] lays a plan over that, and a sync writes the difference.

mod confinement;
mod git;
mod layout;
mod ledger;
mod surroundings;
mod survey;
mod sync;
mod watch;

use std::{
    cell::{OnceCell, RefCell},
    collections::{BTreeMap, BTreeSet},
    env, fs,
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use regraft_model::{Languages, testing::ShadowSite};
use regraft_plan::{Error, File, Hash, Monitor, Plan, RealPath, RelPath, Result, Snapshot};

pub(crate) use self::ledger::LedgerStamp;
pub use self::sync::remove;
use self::{
    confinement::Confinement,
    layout::ShadowLayout,
    ledger::Ledger,
    survey::{Survey, SurveyEntry},
};
use crate::{Gates, Settings, habitats::Habitats, platform, spawn::Environment};

/// Which side of a plan the shadow holds.
#[derive(Clone, Copy)]
pub(crate) enum ShadowState<'a> {
    /// The plan's files are as it found them, even if they have been saved since.
    Before(&'a Plan),
    After(&'a Plan),
}

impl<'a> ShadowState<'a> {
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
    pub languages: &'a Languages,
    pub settings: &'a Settings,
    pub snapshot: &'a Snapshot,
    opened: OnceCell<Shadow>,
}

impl<'a> LazyShadow<'a> {
    pub fn new(gates: &'a Gates, snapshot: &'a Snapshot) -> Self {
        Self { languages: gates.languages, settings: &gates.settings, snapshot, opened: OnceCell::new() }
    }

    pub fn get(&self) -> Result<&Shadow> {
        match self.opened.get() {
            Some(shadow) => Ok(shadow),
            None => Shadow::open(self).map(|shadow| self.opened.get_or_init(|| shadow)),
        }
    }
}

pub(crate) struct Shadow {
    layout: ShadowLayout,
    survey: Survey,
    ledger: RefCell<Ledger>,
    inherited: Environment,
    confinement: Confinement,
    snapshot: Snapshot,
    /// What the project's text names outside the root; `None` if some of it could not be searched.
    named_outside: OnceCell<Option<BTreeSet<PathBuf>>>,
    _lock: fs::File,
}

/// What a run did to the shadow.
#[derive(Default)]
pub(crate) struct Disturbance {
    /// The files that it made or wrote to.
    pub written: BTreeSet<RelPath>,
    /// Those that were there, and now have another content.
    pub rewritten: BTreeSet<RelPath>,
}

impl Shadow {
    fn open(&LazyShadow { languages, settings, snapshot, .. }: &LazyShadow) -> Result<Self> {
        let cache = fs::create_dir_all(&settings.cache).and_then(|()| settings.cache.real());
        let cache = cache.map_err(|cause| Error::io("create", &settings.cache, &cause))?;
        let lock = lock(&cache.join("shadow.lock"), snapshot.monitor())?;
        let layout = ShadowLayout::new(snapshot.root(), cache, Habitats::of(languages));
        let private = |folder: &Path| platform::private_folder(folder).map_err(|it| Error::io("create", folder, &it));
        private(&layout.home)?;
        let mut ledger = Ledger::load(&layout.cache);
        let survey = Survey::take(&layout, &mut ledger, snapshot.monitor())?;

        let mut inherited = Environment::inherited(&settings.pass_env);
        let confinement = Confinement::new(&layout, settings);
        if !settings.unconfined && platform::can_confine() {
            inherited.writable = Some(confinement.writable.as_slice().into());
            if let Some(temp) = &confinement.own_temp {
                private(temp)?;
                inherited.variables.set("TMPDIR", temp);
            }
        }
        let (ledger, snapshot, named_outside) = (RefCell::new(ledger), snapshot.clone(), OnceCell::new());
        Ok(Self { layout, survey, ledger, inherited, confinement, snapshot, named_outside, _lock: lock })
    }

    pub fn habitats(&self) -> &Habitats {
        &self.layout.habitats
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
        self.layout.scratch().join(name)
    }

    /// Names the content of the tree in `state`, without syncing it.
    pub fn key(&self, state: ShadowState) -> Hash {
        let overlay = self.overlay(state);
        let wanted = self.wanted(&overlay);
        let counted = wanted.iter().filter(|(_, entry)| entry.is_input);
        Hash::of_parts(counted.flat_map(|(path, entry)| [path.as_os_str().as_encoded_bytes(), entry.identity.as_ref()]))
    }

    /// Names the state of the files outside the root that the tree in `state` names, unless that cannot be told.
    pub fn surroundings_key(&self, state: ShadowState) -> Option<Hash> {
        let mut named = self.named_outside()?.clone();
        for (path, file) in state.files().filter_map(|(path, file)| Some((path, file?))) {
            named.extend(surroundings::named_in(&self.layout, path, &String::from_utf8_lossy(&file.bytes)));
        }
        let stamps = surroundings::stamps(&self.layout, named)?;
        Some(Hash::of_parts(stamps.values().map(|stamp| stamp.hash())))
    }

    fn named_outside(&self) -> Option<&BTreeSet<PathBuf>> {
        self.named_outside.get_or_init(|| surroundings::named_in_tree(&self.layout, &self.snapshot).ok()).as_ref()
    }

    /// Whether `path` is Regraft's own: in the shadow, or among what its runs keep.
    pub fn owns(&self, path: &Path) -> bool {
        path.starts_with(&self.layout.home) || path.starts_with(&self.layout.cache)
    }

    /// Whether a run is meant to be able to write at `path`.
    pub fn allows_writing(&self, path: &Path) -> bool {
        self.confinement.allows(path)
    }

    /// Runs `work`, which starts processes. Where they are not confined, it fails if the user's files change meanwhile.
    pub fn watching<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.inherited.writable.is_some() {
            return work();
        }
        let look = || {
            let mut stamps = watch::project(&self.layout);
            let named = self.named_outside().cloned().unwrap_or_default();
            stamps.extend(surroundings::stamps(&self.layout, named).unwrap_or_default());
            stamps.retain(|path, _| !self.allows_writing(path));
            stamps
        };
        let (before, outcome, after) = (look(), work(), look());
        let changed = watch::differing(&before, &after);
        if changed.is_empty() {
            return outcome;
        }
        Err(watch::alarm(&self.layout, &self.survey, &self.ledger.borrow(), &changed))
    }

    /// Whether every file was copied as it was surveyed, so that [`Shadow::key`] names what the shadow holds.
    pub fn is_faithful(&self) -> bool {
        !self.ledger.borrow().drifted
    }

    /// Makes the shadow hold exactly `state`, whatever ran in it before.
    pub fn hold(&self, state: ShadowState) -> Result<()> {
        let overlay = self.overlay(state);
        let mut planned: Vec<&Path> = overlay.iter().map(|(key, _)| key.as_path()).collect();
        planned.sort();
        let ledger = &mut self.ledger.borrow_mut();
        sync::sync(&self.layout, &self.wanted(&overlay), &planned, ledger, self.snapshot.monitor())
    }

    /// What has happened to the project's files since the last [`Shadow::hold`].
    pub fn disturbance(&self) -> Disturbance {
        sync::disturbance(&self.layout, &self.ledger.borrow())
    }

    /// The variables and the confinement of any process in the shadow.
    pub fn environment(&self) -> Environment {
        let mut environment = self.inherited.clone();
        let variables = &mut environment.variables;
        for name in self.habitats().all(|it| it.search_paths) {
            let folders = variables.get(name).map(|list| env::split_paths(list).map(|path| self.counterpart(path)));
            if let Some(list) = folders.and_then(|folders| env::join_paths(folders).ok()) {
                variables.set(name, list);
            }
        }
        variables.set("GIT_CEILING_DIRECTORIES", self.layout.home.parent().unwrap_or(&self.layout.home));
        let site = ShadowSite { scratch: &self.layout.scratch(), has_environment: self.survey.has_environment };
        self.habitats().iter().for_each(|habitat| (habitat.settle)(variables, &site));
        environment
    }

    fn counterpart(&self, path: PathBuf) -> PathBuf {
        path.strip_prefix(self.real_root()).map(|rest| self.root().join(rest)).unwrap_or(path)
    }

    fn overlay(&self, state: ShadowState) -> Vec<(PathBuf, Option<SurveyEntry>)> {
        let entry = |(path, file): (&RelPath, Option<&File>)| {
            let real = path.under(self.real_root());
            (self.layout.key(&real).to_owned(), file.map(|file| SurveyEntry::planned(&self.layout, &real, file)))
        };
        let (ShadowState::Before(plan) | ShadowState::After(plan)) = state;
        let unsaved = self.snapshot.unsaved().changes().iter().filter(|(path, _)| !plan.changes().contains_key(*path));
        state.files().chain(unsaved.map(|(path, change)| (path, change.after.as_ref()))).map(entry).collect()
    }

    fn wanted<'a>(&'a self, overlay: &'a [(PathBuf, Option<SurveyEntry>)]) -> BTreeMap<&'a Path, &'a SurveyEntry> {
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
        if let Some(temp) = &self.confinement.own_temp {
            let _ = remove(temp);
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
