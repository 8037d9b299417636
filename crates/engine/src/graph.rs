//! The commands that read the code graph.

pub use regraft_code::{
    Kind,
    graph::{Advice, DeadCode, DeadCodeFilter, Impact, Relation, Suggestion, Suggestions, Symbol, Unused, User},
};
use regraft_plan::{Error, Result};

use crate::{Project, Reply};

impl Project {
    pub fn impact(&self, _target: &str) -> Result<Reply<Impact>> {
        Err(Error::bug("`impact` is not built yet"))
    }

    pub fn dead_code(&self, _filter: &DeadCodeFilter) -> Result<Reply<DeadCode>> {
        Err(Error::bug("`dead-code` is not built yet"))
    }

    pub fn suggest(&self) -> Result<Reply<Suggestions>> {
        Err(Error::bug("`suggest` is not built yet"))
    }
}
