//! Planning one operation in steps, each on the result of the one before.

use regraft_model::{Definition, Site};
use regraft_plan::{Error, Plan, Result, Snapshot, Span};

use crate::{CensusCache, Planner};

pub(crate) struct Sequence<'p> {
    planner: &'p Planner<'p>,
    /// The tree with all the steps so far laid over it.
    snapshot: Snapshot,
    plan: Plan,
    cache: CensusCache,
}

impl<'p> Sequence<'p> {
    pub fn new(planner: &'p Planner<'p>) -> Self {
        Self { planner, snapshot: planner.snapshot.clone(), plan: Plan::default(), cache: CensusCache::default() }
    }

    /// A planner for the next step.
    pub fn planner(&self) -> Planner<'_> {
        Planner::new(&self.snapshot, self.planner.languages, self.planner.decisions, &self.cache)
    }

    pub fn add(&mut self, step: Plan) {
        if !step.is_empty() {
            self.snapshot = self.snapshot.with(&step);
        }
        self.plan = std::mem::take(&mut self.plan).then(step);
    }

    /// Adds a step that a later one takes back, or that takes one back. The report does not list its edits.
    pub fn add_unlisted(&mut self, mut step: Plan) {
        step.edits.clear();
        self.add(step);
    }

    /// Where a word of the tree before the first step is now.
    pub fn follow(&self, word: &Span) -> Result<Span> {
        follow(&self.plan, word)
    }

    pub fn follow_sites(&self, sites: Vec<Site>) -> Result<Vec<Site>> {
        sites.into_iter().map(|site| Ok(Site { span: self.follow(&site.span)?, ..site })).collect()
    }

    /// What a definition of the tree before the first step is now.
    pub fn follow_definition(&self, definition: &Definition) -> Result<Definition> {
        definition_at(&self.planner(), &self.follow(&definition.span)?)
    }

    pub fn finish(self) -> Plan {
        self.plan
    }
}

/// Where a word that `plan` leaves alone is afterwards.
pub(crate) fn follow(plan: &Plan, word: &Span) -> Result<Span> {
    let (path, start) = plan.forward(&word.path, word.start).ok_or_else(|| lost(word))?;
    let end = start + word.range().len();
    match plan.forward(&word.path, word.end.saturating_sub(1)) {
        Some((_, last)) if last + 1 == end => Ok(Span::new(&path, start..end)),
        _ => Err(lost(word)),
    }
}

/// The definition with this name token.
pub(crate) fn definition_at(planner: &Planner, name: &Span) -> Result<Definition> {
    let all = planner.languages.require(&name.path)?.definitions(planner.snapshot, &name.path)?;
    all.into_iter().find(|definition| definition.span == *name).ok_or_else(|| lost(name))
}

fn lost(word: &Span) -> Error {
    Error::bug(format!("a step of the change has removed code of {} that a later step needs", word.path))
}
