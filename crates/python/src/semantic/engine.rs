//! ty's database, kept warm from one snapshot to the next.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::{Mutex, PoisonError},
    thread,
};

use regraft_plan::{Error, Result, Snapshot};

use crate::semantic::{
    program::Program,
    project::{PythonLayout, PythonSettings},
    ty::Database,
};

/// ty walks expressions recursively, and generated code nests them deeply.
const STACK_BYTES: usize = 16 * ruff_db::STACK_SIZE;

pub(crate) struct TyEngine {
    settings: PythonSettings,
    /// For the disk, and for a tree with a plan laid over it. One command never turns back, so it needs only the first.
    warm: [Mutex<Option<WarmDatabase>>; 2],
}

struct WarmDatabase {
    database: Database,
    pool: rayon::ThreadPool,
}

impl TyEngine {
    pub fn new(settings: PythonSettings) -> Self {
        Self { settings, warm: Default::default() }
    }

    pub fn settings(&self) -> &PythonSettings {
        &self.settings
    }

    /// Runs `work` on the project as `snapshot` shows it. Visits take turns, so `work` must not start another.
    pub fn visit<T: Send>(&self, snapshot: &Snapshot, work: impl FnOnce(&Program) -> Result<T> + Send) -> Result<T> {
        let is_apart = self.settings.serves_many_commands && snapshot.has_plan();
        let mut slot = self.warm[usize::from(is_apart)].lock().unwrap_or_else(PoisonError::into_inner);
        let WarmDatabase { mut database, pool } = match slot.take() {
            Some(warm) => warm,
            None => {
                let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
                let pool = pool.map_err(|cause| Error::bug(format!("cannot start ty's threads: {cause}")))?;
                WarmDatabase {
                    database: Database::new(snapshot, PythonLayout::discover(snapshot, &self.settings)?)?,
                    pool,
                }
            }
        };
        let visit = || {
            if !database.shows(snapshot) {
                database.show(snapshot, PythonLayout::discover(snapshot, &self.settings)?)?;
            }
            work(&Program::new(&database, snapshot))
        };
        // A caller on another rayon pool would take up other jobs while it waits, and one of them may want the lock.
        let outcome = match rayon::current_thread_index() {
            Some(_) => thread::scope(|scope| scope.spawn(|| pool.install(visit)).join()),
            None => panic::catch_unwind(AssertUnwindSafe(|| pool.install(visit))),
        };
        let outcome = outcome.map_err(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
            Error::bug(format!("the Python engine crashed: {text}"))
        })?;
        *slot = Some(WarmDatabase { database, pool });
        outcome
    }
}

impl Drop for TyEngine {
    /// Freeing every syntax tree takes a while, and a process that is about to end need not wait for it.
    fn drop(&mut self) {
        for warm in
            self.warm.iter_mut().filter_map(|slot| slot.get_mut().unwrap_or_else(PoisonError::into_inner).take())
        {
            _ = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || drop(warm));
        }
    }
}
