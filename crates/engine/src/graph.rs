//! The commands that read the code graph.

pub use regraft_model::{Kind, graph::Relation};
use regraft_plan::{Result, Snapshot};
use regraft_refactor::graph::{self, GraphSource};
pub use regraft_refactor::graph::{Advice, DeadCode, DeadCodeFilter, Impact, Suggestions, Unused, User};
use regraft_verify::count;

use crate::{Project, Reply};

impl Project {
    pub fn impact(&self, target: &str) -> Result<Reply<Impact>> {
        let found = graph::impact(&self.graph_source(&self.snapshot()?), target)?;
        let summary = format!(
            "{}: {} radius; {} and {} transitive in {}; {}; {}",
            found.symbol.target,
            found.radius.name(),
            count(found.direct.len(), "direct user"),
            found.transitive.len(),
            count(found.files.len(), "file"),
            count(found.tests.len(), "test"),
            if found.public { "public API" } else { "not public API" },
        );
        Ok(Reply::ok(summary, found))
    }

    pub fn dead_code(&self, filter: &DeadCodeFilter) -> Result<Reply<DeadCode>> {
        let snapshot = self.snapshot()?;
        let source = self.graph_source(&snapshot);
        let found = self.kept_answer("dead-code", filter, source.stamp, || graph::dead_code(&source, filter))?;
        let dead = count(found.dead.len(), "dead definition");
        Ok(Reply::ok(format!("{dead}, and {} that only tests use", found.test_only.len()), found))
    }

    pub fn suggest(&self) -> Result<Reply<Suggestions>> {
        let found = graph::suggest(&self.graph_source(&self.snapshot()?))?;
        let of = |advice| found.suggestions.iter().filter(|suggestion| suggestion.advice == advice).count();
        let (removals, moves) = (count(of(Advice::Remove), "removal"), count(of(Advice::Move), "move"));
        let summary = match of(Advice::Extract) {
            0 => format!("{removals} and {moves}"),
            extractions => format!("{removals}, {moves} and {}", count(extractions, "extraction")),
        };
        Ok(Reply::ok(summary, found))
    }

    fn graph_source<'a>(&'a self, snapshot: &'a Snapshot) -> GraphSource<'a> {
        GraphSource {
            snapshot,
            languages: &self.languages,
            entry_points: &self.config.dead_code.entry_points,
            stamp: self.stamp_of_inputs(snapshot),
            kept: &self.graphs,
        }
    }
}
