//! The commands that read the code graph.

use regraft_model::Decisions;
pub use regraft_model::{Kind, graph::Relation};
use regraft_plan::Result;
pub use regraft_refactor::graph::{Advice, DeadCode, DeadCodeFilter, Impact, Suggestions, Unused, User};
use regraft_refactor::{CensusCache, Planner, graph};
use regraft_verify::count;

use crate::{Project, Reply};

impl Project {
    pub fn impact(&self, target: &str) -> Result<Reply<Impact>> {
        let (snapshot, decisions, cache) = (self.snapshot()?, Decisions::default(), CensusCache::default());
        let found = graph::impact(&Planner::new(&snapshot, &self.languages, &decisions, &cache), target)?;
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
        let find = || graph::dead_code(&snapshot, &self.languages, &self.config.dead_code.entry_points, filter);
        let found = self.kept_answer("dead-code", filter, &snapshot, find)?;
        let dead = count(found.dead.len(), "dead definition");
        Ok(Reply::ok(format!("{dead}, and {} that only tests use", found.test_only.len()), found))
    }

    pub fn suggest(&self) -> Result<Reply<Suggestions>> {
        let found = graph::suggest(&self.snapshot()?, &self.languages, &self.config.dead_code.entry_points)?;
        let of = |advice| found.suggestions.iter().filter(|suggestion| suggestion.advice == advice).count();
        let (removals, moves) = (count(of(Advice::Remove), "removal"), count(of(Advice::Move), "move"));
        let summary = match of(Advice::Extract) {
            0 => format!("{removals} and {moves}"),
            extractions => format!("{removals}, {moves} and {}", count(extractions, "extraction")),
        };
        Ok(Reply::ok(summary, found))
    }
}
