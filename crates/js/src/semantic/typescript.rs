//! The value that implements the language's traits, and what it keeps between questions.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use regraft_plan::Snapshot;

use super::{
    project::{JsProject, SavedTables},
    server::NativeEngine,
};

/// A command looks at the tree before, the tree after, and a few steps between.
const VIEWS_KEPT: usize = 4;

pub struct TypeScript {
    pub(crate) engine: NativeEngine,
    /// Each with the snapshot that it was last asked for by.
    projects: Mutex<Vec<(Snapshot, Arc<JsProject>)>>,
    tables: Arc<SavedTables>,
}

impl TypeScript {
    /// `engines` is the cache folder that engines are installed in.
    pub fn new(engines: PathBuf) -> Self {
        Self { engine: NativeEngine::new(engines), projects: Mutex::default(), tables: Arc::default() }
    }

    pub(crate) fn project(&self, snapshot: &Snapshot) -> Arc<JsProject> {
        let mut projects = self.projects.lock().unwrap_or_else(PoisonError::into_inner);
        projects.retain(|(_, project)| project.snapshot.shares_disk(snapshot));
        let is_identical = |known: &Snapshot| std::ptr::eq(known.overlay(), snapshot.overlay());
        if let Some((_, project)) = projects.iter().find(|(last, it)| is_identical(last) || is_identical(&it.snapshot))
        {
            return project.clone();
        }
        // Comparing takes as long as the plan is, so the next question about this very snapshot is spared it.
        let is_equal = |known: &Snapshot| known.overlay().changes() == snapshot.overlay().changes();
        if let Some((last, project)) = projects.iter_mut().find(|(last, _)| is_equal(last)) {
            *last = snapshot.clone();
            return project.clone();
        }
        let project = Arc::new(JsProject::new(snapshot, self.tables.clone()));
        if projects.is_empty() {
            self.tables.prune(snapshot);
        }
        projects.insert(0, (snapshot.clone(), project.clone()));
        projects.truncate(VIEWS_KEPT);
        project
    }
}
