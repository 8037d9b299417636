//! Planning the operations of one change, each on the result of the one before.

use std::sync::Arc;

use regraft_model::{Census, Decisions};
use regraft_plan::{Error, Plan, RelPath, Result, Snapshot, Span};
use regraft_refactor::{CensusCache, Planner};

use crate::{Operation, Options, Project, errands, formatting, specs, unread::UnreadCheck};

const MAX_OPERATIONS: usize = 1000;

/// One operation's part of a change.
pub(crate) struct PlannedStep {
    /// The tree that the operation saw.
    pub snapshot: Snapshot,
    pub plan: Plan,
    pub censuses: Vec<Census>,
    pub is_rename: bool,
}

pub(crate) struct Planned {
    pub plan: Plan,
    pub steps: Vec<PlannedStep>,
}

/// What stays the same while a change is planned again with other decisions.
pub(crate) struct Planning<'a> {
    pub project: &'a Project,
    pub snapshot: Snapshot,
    pub operations: &'a [Operation],
    cache: Arc<CensusCache>,
}

/// The project at one moment. Plans that are made from it share what has been read, and the censuses.
#[derive(Clone)]
pub struct Moment {
    project: Project,
    snapshot: Snapshot,
    cache: Arc<CensusCache>,
}

impl Project {
    pub fn moment(&self) -> Result<Moment> {
        Ok(Moment { project: self.clone(), snapshot: self.snapshot()?, cache: Arc::default() })
    }
}

impl Moment {
    pub(crate) fn planning<'a>(&'a self, operations: &'a [Operation]) -> Result<Planning<'a>> {
        let Self { project, snapshot, cache } = self;
        check_length(operations)?;
        Ok(Planning { project, snapshot: snapshot.clone(), operations, cache: cache.clone() })
    }
}

fn check_length(operations: &[Operation]) -> Result<()> {
    if (1..=MAX_OPERATIONS).contains(&operations.len()) {
        return Ok(());
    }
    let message = format!("a change has 1 to {MAX_OPERATIONS} operations, and this one has {}", operations.len());
    Err(Error::invalid("bad-recipe", message, "list the operations under `operations`; split a longer recipe"))
}

impl<'a> Planning<'a> {
    pub fn new(project: &'a Project, operations: &'a [Operation], options: &Options) -> Result<Self> {
        check_length(operations)?;
        Ok(Self {
            project,
            snapshot: project.snapshot_without(options.recipe.clone())?,
            operations,
            cache: Arc::default(),
        })
    }

    pub fn plan(&self, decisions: &Decisions) -> Result<Planned> {
        let mut planned = Planned { plan: Plan::default(), steps: Vec::new() };
        let mut snapshot = self.snapshot.clone();
        for (number, operation) in (1..).zip(self.operations) {
            let step = self.step(operation, snapshot, decisions).map_err(|error| match self.operations.len() {
                1 => error,
                _ => error.during(format!("step {number} ({})", operation.name())),
            })?;
            snapshot = step.snapshot.with(&step.plan);
            planned.plan = planned.plan.then(step.plan.clone());
            planned.steps.push(step);
        }
        if self.operations.len() > 3 {
            planned.plan.title = format!("Run {} operations", self.operations.len());
        }
        if !decisions.choices.changes_outside_names {
            planned.plan.require_outside_names_kept()?;
        }
        planned.plan = errands::add_fetched(&snapshot, planned.plan, decisions)?;
        planned.warn_of_unmatched(decisions);
        Ok(planned)
    }

    fn step(&self, operation: &Operation, snapshot: Snapshot, decisions: &Decisions) -> Result<PlannedStep> {
        snapshot.monitor().check()?;
        let planner = Planner::new(&snapshot, &self.project.languages, decisions, &self.cache);
        let mut plan = operation.plan(&planner, &self.project.config)?;
        let censuses = planner.into_censuses();
        if operation.wants_formatting() {
            plan = formatting::tidy(self.project, &snapshot, plan)?;
        }
        let mut plan = specs::upkeep(&snapshot, plan)?;
        let unread = UnreadCheck { snapshot: &snapshot, languages: &self.project.languages, decisions };
        unread.account(operation, &censuses, &mut plan)?;
        Ok(PlannedStep { snapshot, plan, censuses, is_rename: operation.is_rename() })
    }
}

impl Planned {
    /// Where `span`, in the tree that step `index` saw, is once all steps are done.
    pub fn finally(&self, index: usize, span: &Span) -> Option<(RelPath, usize)> {
        let start = (span.path.clone(), span.start);
        self.steps[index..].iter().try_fold(start, |(path, offset), step| step.plan.forward(&path, offset))
    }

    /// A mistyped position must not pass for a decision.
    fn warn_of_unmatched(&mut self, decisions: &Decisions) {
        for place in decisions.choices.named_sites() {
            let holds = |step: &PlannedStep| {
                let mut sites = step.censuses.iter().flat_map(|census| &census.sites);
                sites.any(|site| step.snapshot.disk_place(&site.span) == *place)
            };
            if self.steps.iter().any(|step| !step.censuses.is_empty()) && !self.steps.iter().any(holds) {
                self.plan.warnings.push(format!("{place} is not where a site of the name starts"));
            }
        }
    }
}
