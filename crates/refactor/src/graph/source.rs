//! Where a question gets its graph: from those that a server has kept, or by building it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use regraft_model::{Language, Languages};
use regraft_plan::{Hash, Result, Snapshot};

use super::links::Graph;

/// The graphs of one state of a project.
#[derive(Default)]
pub struct KeptGraphs(Mutex<StampedGraphs>);

#[derive(Default)]
struct StampedGraphs {
    stamp: Option<Hash>,
    /// By the names of the languages that each covers.
    graphs: HashMap<Vec<&'static str>, Arc<Graph>>,
}

pub struct GraphSource<'a> {
    pub snapshot: &'a Snapshot,
    pub languages: &'a Languages,
    /// Globs of files, and targets, that something outside the project uses.
    pub entry_points: &'a [String],
    /// Differs once anything that a graph rests on has changed. Without one, no graph is kept or taken.
    pub stamp: Option<Hash>,
    pub kept: &'a KeptGraphs,
}

impl GraphSource<'_> {
    /// The graph of those of the `wanted` languages that have files in the project.
    pub(super) fn graph(&self, wanted: impl Fn(&dyn Language) -> bool) -> Result<Arc<Graph>> {
        let has_files = |language: &dyn Language| self.snapshot.files().iter().any(|path| language.owns(path));
        let covered: Vec<&dyn Language> =
            self.languages.iter().map(|it| &**it).filter(|it| wanted(*it) && has_files(*it)).collect();
        let names: Vec<&str> = covered.iter().map(|language| language.name()).collect();
        if let Some(known) = self.current().graphs.get(&names) {
            return Ok(known.clone());
        }
        let mut graph = Graph::build(self.snapshot, self.languages, &covered)?;
        graph.add_entry_points(self.entry_points)?;
        let graph = Arc::new(graph);
        if self.stamp.is_some() {
            self.current().graphs.insert(names, graph.clone());
        }
        Ok(graph)
    }

    /// What is kept, less the graphs of any other state.
    fn current(&self) -> MutexGuard<'_, StampedGraphs> {
        let mut kept = self.kept.0.lock().unwrap_or_else(PoisonError::into_inner);
        if kept.stamp != self.stamp {
            *kept = StampedGraphs { stamp: self.stamp, graphs: HashMap::new() };
        }
        kept
    }
}
