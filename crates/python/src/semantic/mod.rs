//! What the code means. Every operation asks its questions here, and answers none itself.

pub(crate) mod address;
pub(crate) mod census;
mod corpus;
pub(crate) mod decorators;
pub(crate) mod effects;
mod engine;
pub(crate) mod entities;
pub(crate) mod frameworks;
pub(crate) mod loading;
pub(crate) mod lookups;
mod member_index;
pub(crate) mod names;
pub(crate) mod program;
pub(crate) mod project;
mod qualified;
pub(crate) mod reads;
pub(crate) mod reference;
pub(crate) mod referents;
pub(crate) mod ty;
pub(crate) mod types;

use regraft_plan::{Result, Snapshot};

use engine::TyEngine;
use program::Program;
use project::{PythonLayout, PythonSettings};

pub struct Python {
    engine: TyEngine,
}

impl Python {
    pub fn new(settings: PythonSettings) -> Self {
        Self { engine: TyEngine::new(settings) }
    }

    /// Runs `work` on the project as `snapshot` shows it. `work` must not call back into this value.
    pub(crate) fn visit<T: Send>(
        &self,
        snapshot: &Snapshot,
        work: impl FnOnce(&Program) -> Result<T> + Send,
    ) -> Result<T> {
        self.engine.visit(snapshot, work)
    }

    pub(crate) fn layout(&self, snapshot: &Snapshot) -> Result<PythonLayout> {
        PythonLayout::discover(snapshot, self.engine.settings())
    }
}
