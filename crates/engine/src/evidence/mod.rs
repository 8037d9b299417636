//! Settling by evidence what no engine can resolve.
//!
//! In `def show(row): return row.total()` nothing says what `row` is, so a rename of `Cart.total` leaves the site
//! undecided. Asking the user about every such site would make the tool useless in untyped code. But the project's tests
//! may run that line, and then the program itself can say what it reaches.
//!
//! There are three ways to ask. A probe *watches* the sites while the tests run, and logs the definition that each
//! reaches. If the gates then reject the plan, `repair` reads from the failures which sites were missed. For strings,
//! which cannot be watched, `trial` edits some and sees whether the failing tests pass.
//!
//! Evidence never edits a plan: it adds decisions, and the change is planned again. It speaks only of code that ran, so
//! a site that no test reaches stays undecided.

mod repair;
mod trial;

use std::collections::BTreeSet;

use regraft_model::{Census, Decisions, Finding, Observation, Probe, Question, Site, SiteClass};
use regraft_plan::{FailureKind, Plan, Result};
use regraft_verify::{Gates, Report, Verdict};

use crate::{
    errands,
    planning::{Planned, PlannedStep, Planning},
};

/// How often a failure may add sites before the plan is given up.
const ROUNDS: usize = 3;

pub(crate) struct EvidenceInquiry<'a> {
    planning: &'a Planning<'a>,
    decisions: Decisions,
    planned: Planned,
    /// The steps that have had their watched run.
    observed: BTreeSet<usize>,
}

/// What makes a step worth a watched run of the tests.
#[derive(Clone, Copy)]
enum EvidenceDoubt {
    Undecided,
    PresumedToo,
    /// A gate fails, which a stand-in for the family can cause although every site is resolved.
    Failure,
}

impl EvidenceDoubt {
    fn falls_on(self, site: &Site) -> bool {
        match self {
            Self::Undecided => site.class.is_undecided(),
            Self::PresumedToo => matches!(site.class, SiteClass::Undecided { .. } | SiteClass::Presumed(_)),
            Self::Failure => true,
        }
    }
}

impl<'a> EvidenceInquiry<'a> {
    pub fn new(planning: &'a Planning<'a>, decisions: Decisions) -> Result<Self> {
        Ok(Self { planned: planning.plan(&decisions)?, planning, decisions, observed: BTreeSet::new() })
    }

    pub fn plan(&self) -> &Plan {
        &self.planned.plan
    }

    pub fn planned(&self) -> &Planned {
        &self.planned
    }

    pub fn decisions(&self) -> &Decisions {
        &self.decisions
    }

    /// The quick checks, with the repairs that their faults point at.
    pub fn preview(&mut self, gates: &Gates) -> Result<Verdict> {
        let mut report = gates.preview(self.plan(), &self.planning.snapshot)?;
        for _ in 0..ROUNDS {
            if !is_rejected(&report) || !self.adopt(repair::repair(self, &report))? {
                break;
            }
            report = gates.preview(self.plan(), &self.planning.snapshot)?;
        }
        Ok(Verdict { report, verified: None })
    }

    /// All gates, after observation and with repair and trial. The verdict is on the final plan as a whole.
    pub fn verify(&mut self, gates: &Gates, leave_undecided: bool) -> Result<Verdict> {
        // Each watched step costs a run of the tests, so a recipe has its presumptions watched only once they fail.
        let doubt = if self.planned.steps.len() == 1 { EvidenceDoubt::PresumedToo } else { EvidenceDoubt::Undecided };
        self.observe(gates, doubt)?;
        if self.has_polymorphic_site() && !leave_undecided {
            return Ok(Verdict { report: gates.preview(self.plan(), &self.planning.snapshot)?, verified: None });
        }
        self.run_errands(gates)?;
        let mut verdict = gates.verify(self.plan(), &self.planning.snapshot)?;
        for _ in 0..ROUNDS {
            if !is_rejected(&verdict.report) || !self.learn_from(&verdict.report, gates)? {
                break;
            }
            verdict = gates.verify(self.plan(), &self.planning.snapshot)?;
        }
        Ok(verdict)
    }

    /// Has the project's framework write the files that the plan asks for, unless an earlier check did.
    fn run_errands(&mut self, gates: &Gates) -> Result<()> {
        if !self.plan().errands.is_empty() && self.decisions.fetched.is_none() {
            self.decisions.fetched = errands::fetch(gates, &self.planning.snapshot, self.plan())?;
            self.planned = self.planning.plan(&self.decisions)?;
        }
        Ok(())
    }

    /// Whether a rejection led to another plan.
    fn learn_from(&mut self, report: &Report, gates: &Gates) -> Result<bool> {
        if self.adopt(repair::repair(self, report))? {
            return Ok(true);
        }
        let is_rename = self.planned.steps.iter().any(|step| step.is_rename);
        if self.observe(gates, if is_rename { EvidenceDoubt::Failure } else { EvidenceDoubt::PresumedToo })? {
            return Ok(true);
        }
        Ok(!report.failing.is_empty() && self.adopt(trial::trial(self, report, gates)?)?)
    }

    /// Plans again with `decisions`, and says whether that changed what would be written.
    fn adopt(&mut self, decisions: Decisions) -> Result<bool> {
        if decisions.findings == self.decisions.findings && decisions.companions == self.decisions.companions {
            return Ok(false);
        }
        let before = self.plan().fingerprint();
        self.planned = self.planning.plan(&decisions)?;
        self.decisions = decisions;
        Ok(self.plan().fingerprint() != before)
    }

    fn observe(&mut self, gates: &Gates, doubt: EvidenceDoubt) -> Result<bool> {
        let mut changed = false;
        for index in (0..self.planned.steps.len()).filter(|_| !gates.settings.skip_tests) {
            let step = &self.planned.steps[index];
            let has_doubt = |census: &Census| {
                census.sites.iter().any(|site| doubt.falls_on(site) && self.is_open(step, census, site))
            };
            if self.observed.contains(&index) || !step.censuses.iter().any(has_doubt) {
                continue;
            }
            let mut decisions = self.decisions.clone();
            for census in step.censuses.iter().filter(|census| has_doubt(census)) {
                self.watch(step, census, gates, &mut decisions)?;
            }
            self.observed.insert(index);
            changed |= self.adopt(decisions)?;
        }
        Ok(changed)
    }

    /// Whether watching `site` could still tell something.
    fn is_open(&self, step: &PlannedStep, census: &Census, site: &Site) -> bool {
        !step.snapshot.is_excluded(&site.span.path)
            && !self.decisions.findings.contains_key(&Question::new(&step.snapshot, census, site))
    }

    fn watch(&self, step: &PlannedStep, census: &Census, gates: &Gates, decisions: &mut Decisions) -> Result<()> {
        let question = |index: usize| Question::new(&step.snapshot, census, &census.sites[index]);
        let in_doubt = |site: &Site| EvidenceDoubt::PresumedToo.falls_on(site) && self.is_open(step, census, site);
        let watched: Vec<usize> = (0..census.sites.len()).filter(|&index| in_doubt(&census.sites[index])).collect();
        let Some(language) = census.language.capabilities().watching else { return Ok(()) };
        let Some(probe) = language.probe(&step.snapshot, census, &watched)? else { return Ok(()) };
        step.snapshot.monitor().step(format!("Watching what `{}` reaches in the tests", census.name()));
        let probe = Probe { plan: step.snapshot.overlay().clone().then(probe.plan), ..probe };
        let log = match gates.observe(&probe, &self.planning.snapshot) {
            // The gates will say why the tests give no verdict.
            Err(error) if matches!(error.outcome, FailureKind::Unproven | FailureKind::Rejected) => return Ok(()),
            log => log?,
        };
        decisions.findings.extend(watched.iter().map(|&index| (question(index), Finding::NeverRan)));
        for (index, observation) in language.read_probe(&step.snapshot, census, &log)? {
            let finding = match observation {
                Observation::Family => Finding::Family("in the tests it reaches only the family".into()),
                Observation::Other => Finding::Other,
                Observation::Both(others) => Finding::Polymorphic(others),
            };
            decisions.findings.extend((index < census.sites.len()).then(|| (question(index), finding)));
        }
        Ok(())
    }

    fn has_polymorphic_site(&self) -> bool {
        self.plan().undecided.iter().any(|undecided| self.decisions.rivals_at(&undecided.site).next().is_some())
    }
}

fn is_rejected(report: &Report) -> bool {
    report.blocked.as_ref().is_some_and(|error| error.outcome == FailureKind::Rejected)
}
