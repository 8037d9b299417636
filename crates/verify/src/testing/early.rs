//! Running the changed tree first, so that the baseline need not run what passes there.
//!
//! A baseline tells two things: whether a failure is new, and whether a test was lost. Neither is asked of a test that
//! passes after the change. So where the runner can, the baseline only collects those tests and presumes that they
//! passed, and really runs the rest: the tests that now fail, are skipped or are gone. Whenever that short baseline
//! is not green, or anything else is out of the ordinary, the whole baseline runs after all.

use std::time::Duration;

use regraft_plan::Result;

use super::{
    TestTrial,
    compare::compare,
    marks::Marks,
    results::{Nature, Results},
    run::Run,
    store::ResultSlot,
};
use crate::{
    runners::{Suite, TestStatus},
    shadow::ShadowState,
    spawn::Limit,
};

/// A marked run of the changed tree, made before its baseline.
pub(super) struct EarlyRun {
    pub results: Results,
    /// For how long it was allowed to be silent.
    patience: Duration,
}

impl EarlyRun {
    /// Its results, unless it was ended sooner than `limit` would have it.
    pub fn within(self, limit: Duration) -> Option<Results> {
        (self.results.timed_out.is_none() || self.patience >= limit).then_some(self.results)
    }
}

impl TestTrial<'_> {
    /// Nothing tells yet how long the suite may take, so it is ended when it has been silent for the usual limit.
    pub(super) fn run_early(&self, suite: &Suite, marks: &Marks) -> Result<EarlyRun> {
        let (settings, marked) = (&self.gates.settings, ShadowState::After(&marks.plan));
        let patience = settings.limit(Duration::ZERO);
        let limit = Limit { total: settings.timeout.unwrap_or(settings.generous_limit()), silence: patience };
        let results = match ResultSlot::new(self.shadow.get()?, suite, marked).load().filter(Results::is_green) {
            Some(known) => known,
            None => self.run_with_marks(marks, &Run { limit, ..Run::whole(suite, marked, patience) })?,
        };
        Ok(EarlyRun { results, patience })
    }

    /// A green baseline in which the tests that pass in `after` are presumed to have passed, if there is one.
    pub(super) fn short_baseline(&self, suite: &Suite, after: &Results) -> Result<Option<Results>> {
        let is_ordinary = after.timed_out.is_none()
            && !after.stopped_early
            && after.rewritten.is_empty()
            && after.cases.iter().all(|case| case.nature != Nature::Command)
            && self.stale_builds(&self.sides.after, after)?.is_empty();
        let presumed: Vec<String> = after.with(TestStatus::Passed).map(|case| case.id.clone()).collect();
        if !is_ordinary || presumed.is_empty() {
            return Ok(None);
        }
        let state = ShadowState::Before(self.sides.plan);
        let slot = ResultSlot::new(self.shadow.get()?, suite, state);
        // An earlier change's presumptions serve only as long as no verdict rests on them.
        let raises_no_question = |known: &Results| compare(self.sides, known, after).is_even();
        if let Some(known) = slot.load().filter(|known| known.is_green() && raises_no_question(known)) {
            return Ok(Some(known));
        }
        let run = Run { presumed: &presumed, ..Run::whole(suite, state, self.gates.settings.generous_limit()) };
        let results = self.run("the baseline", &run)?;
        if !results.is_green() || results.stopped_early {
            return Ok(None);
        }
        let results = Results { is_presumed: true, elapsed: results.elapsed.max(after.elapsed), ..results };
        slot.save(&results);
        Ok(Some(results))
    }
}
