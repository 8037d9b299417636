//! Trial: when a failure points at no site, try the remaining candidates and keep the fewest that the tests need.

use std::collections::BTreeSet;

use regraft_model::{Census, Decisions, Finding, Question, Role, SiteClass, is_test_path};
use regraft_plan::{FailureKind, Result};
use regraft_verify::{Gates, Report};

use super::{
    EvidenceInquiry,
    repair::{Unedited, unedited},
};

/// The most runs of the failing tests that one trial may spend.
const BUDGET: usize = 32;

#[derive(Clone, PartialEq)]
enum TrialCandidate {
    /// Code that nothing has settled.
    Undecided(Question),
    /// A string outside the tests, which may be a template for generated code.
    String(Question),
    /// Another definition of the name that is built from the family, as in a module that rewraps it.
    Wrapper(Question),
}

/// The inquiry's decisions with what the failing tests need; unchanged if the budget finds no such set.
pub(super) fn trial(inquiry: &EvidenceInquiry, report: &Report, gates: &Gates) -> Result<Decisions> {
    let candidates = candidates(inquiry)?;
    let mut trial = EvidenceTrial { inquiry, gates, failing: report.failing.clone(), runs: 0 };
    let Some(enough) = trial.find_enough(&candidates)? else { return Ok(inquiry.decisions.clone()) };
    let Some(needed) = trial.minimise(&[], &enough)? else { return Ok(inquiry.decisions.clone()) };

    let mut decisions = trial.decisions(&needed);
    let templates: BTreeSet<_> = needed.iter().filter_map(TrialCandidate::string).map(|it| &it.place.path).collect();
    for question in candidates.iter().filter_map(TrialCandidate::string).filter(|it| templates.contains(&it.place.path))
    {
        decisions.findings.entry(question.clone()).or_insert(Finding::LikeNeeded);
    }
    Ok(decisions)
}

impl TrialCandidate {
    fn string(&self) -> Option<&Question> {
        if let Self::String(question) = self { Some(question) } else { None }
    }

    fn question(&self) -> &Question {
        let (Self::Undecided(question) | Self::String(question) | Self::Wrapper(question)) = self;
        question
    }
}

fn candidates(inquiry: &EvidenceInquiry) -> Result<Vec<TrialCandidate>> {
    let mut found = Vec::new();
    for unedited in unedited(inquiry) {
        let (question, in_test) = (unedited.question.clone(), is_test_path(&unedited.site.span.path));
        match (&unedited.site.class, unedited.site.role) {
            (SiteClass::Undecided { .. } | SiteClass::Mention, Role::String) if !in_test => {
                found.push(TrialCandidate::String(question))
            }
            (SiteClass::Undecided { .. }, _) => found.push(TrialCandidate::Undecided(question)),
            (SiteClass::Other, _) if !in_test && wraps_family(inquiry, &unedited)? => {
                found.push(TrialCandidate::Wrapper(question))
            }
            _ => {}
        }
    }
    Ok(found)
}

fn wraps_family(inquiry: &EvidenceInquiry, unedited: &Unedited) -> Result<bool> {
    let (step, span) = (&inquiry.planned.steps[unedited.step], &unedited.site.span);
    let is_defined = |census: &&Census| unedited.site.role == Role::Definition && census.language.owns(&span.path);
    let Some(census) = step.censuses.last().filter(is_defined) else { return Ok(false) };
    let definition =
        census.language.definitions(&step.snapshot, &span.path)?.into_iter().find(|found| found.span == *span);
    Ok(definition.is_some_and(|found| census.references().any(|site| found.extent.contains(&site.span))))
}

struct EvidenceTrial<'a> {
    inquiry: &'a EvidenceInquiry<'a>,
    gates: &'a Gates<'a>,
    failing: Vec<String>,
    runs: usize,
}

impl EvidenceTrial<'_> {
    /// A set that makes the failing tests pass. One candidate can break what another mends, so after all of them
    /// it tries each file's, then each alone.
    fn find_enough(&mut self, all: &[TrialCandidate]) -> Result<Option<Vec<TrialCandidate>>> {
        let by_file = all.chunk_by(|a, b| a.question().place.path == b.question().place.path);
        let mut tried: Vec<&[TrialCandidate]> = Vec::new();
        for set in std::iter::once(all).chain(by_file).chain(all.chunks(1)) {
            if self.runs >= BUDGET / 3 {
                break;
            }
            if !set.is_empty() && !tried.contains(&set) && self.passes(set)? == Some(true) {
                return Ok(Some(set.into()));
            }
            tried.push(set);
        }
        Ok(None)
    }

    /// The part of `set` that is needed beside `given`, where both together pass and `given` alone does not.
    /// `None` when the budget runs out, since a site that was not shown to be needed must not be edited.
    fn minimise(&mut self, given: &[TrialCandidate], set: &[TrialCandidate]) -> Result<Option<Vec<TrialCandidate>>> {
        if set.len() == 1 {
            return Ok(Some(set.into()));
        }
        let (left, right) = set.split_at(set.len() / 2);
        let Some(right) = self.needed_beside(&[given, left].concat(), right)? else { return Ok(None) };
        let left = if right.is_empty() {
            self.minimise(given, left)?
        } else {
            self.needed_beside(&[given, &right].concat(), left)?
        };
        Ok(left.map(|left| [left, right].concat()))
    }

    fn needed_beside(
        &mut self,
        given: &[TrialCandidate],
        set: &[TrialCandidate],
    ) -> Result<Option<Vec<TrialCandidate>>> {
        match self.passes(given)? {
            Some(true) => Ok(Some(Vec::new())),
            Some(false) => self.minimise(given, set),
            None => Ok(None),
        }
    }

    /// `None` once the budget is spent.
    fn passes(&mut self, set: &[TrialCandidate]) -> Result<Option<bool>> {
        let planning = self.inquiry.planning;
        if self.runs >= BUDGET {
            return Ok(None);
        }
        self.runs += 1;
        let step = format!("Trying sites on the failing tests (run {} of at most {BUDGET})", self.runs);
        planning.snapshot.monitor().step(step);
        let retest =
            || self.gates.retest(&planning.plan(&self.decisions(set))?.plan, &planning.snapshot, &self.failing);
        match retest() {
            Ok(failing) => Ok(Some(failing.is_empty())),
            Err(error) if matches!(error.outcome, FailureKind::Interrupted | FailureKind::Failed) => Err(error),
            Err(_) => Ok(Some(false)),
        }
    }

    fn decisions(&self, set: &[TrialCandidate]) -> Decisions {
        let mut decisions = self.inquiry.decisions.clone();
        for candidate in set {
            let question = candidate.question().clone();
            match candidate {
                TrialCandidate::Wrapper(_) => _ = decisions.companions.insert(question.place),
                _ => _ = decisions.findings.insert(question, Finding::Family("the tests fail without it".into())),
            }
        }
        decisions
    }
}
