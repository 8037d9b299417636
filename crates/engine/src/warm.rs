//! The projects that a server keeps open from one request to the next.

use std::{
    path::Path,
    sync::{Mutex, PoisonError},
};

use regraft_plan::Result;

use crate::{History, Project};

/// Each may hold language servers of hundreds of megabytes.
const MOST_WARM: usize = 4;

/// The one used last is last.
#[derive(Default)]
pub struct WarmProjects(Mutex<Vec<Project>>);

impl WarmProjects {
    /// The project at `root` as it is configured now, once any write that was cut short is rolled back.
    pub fn open(&self, root: &Path) -> Result<Project> {
        History::recover(root)?;
        let mut warm = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = warm.iter().find(|project| project.root() == root);
        let project = known.map_or_else(|| Project::open_warm(root), Project::reopen)?;
        warm.retain(|project| project.root() != root);
        warm.push(project.clone());
        if warm.len() > MOST_WARM {
            warm.remove(0);
        }
        Ok(project)
    }

    /// Ends their engines.
    pub fn close(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }
}
