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
    projects: Mutex<Vec<Arc<JsProject>>>,
    tables: Arc<SavedTables>,
}

impl TypeScript {
    /// `engines` is the cache folder that engines are installed in.
    pub fn new(engines: PathBuf) -> Self {
        Self { engine: NativeEngine::new(engines), projects: Mutex::default(), tables: Arc::default() }
    }

    pub(crate) fn project(&self, snapshot: &Snapshot) -> Arc<JsProject> {
        let mut projects = self.projects.lock().unwrap_or_else(PoisonError::into_inner);
        projects.retain(|project| project.snapshot.shares_disk(snapshot));
        let same = |project: &&Arc<JsProject>| {
            let (known, wanted) = (project.snapshot.overlay(), snapshot.overlay());
            std::ptr::eq(known, wanted) || known.changes() == wanted.changes()
        };
        if let Some(project) = projects.iter().find(same) {
            return project.clone();
        }
        let project = Arc::new(JsProject::new(snapshot, self.tables.clone()));
        if projects.is_empty() {
            self.tables.prune(snapshot);
        }
        projects.insert(0, project.clone());
        projects.truncate(VIEWS_KEPT);
        project
    }
}
