//! Gate 3: the project's tests pass on the changed tree as they did before. Also the runs that gather evidence.

mod compare;
mod early;
mod escapes;
mod evidence;
mod findings;
mod losses;
mod marks;
mod mutants;
mod origins;
mod rebuilds;
mod results;
mod run;
mod scout;
mod skips;
mod store;
mod trace;

use std::time::Duration;

pub(crate) use evidence::{observe, retest};
use regraft_plan::{RelPath, Result};

use self::{
    compare::compare,
    early::EarlyRun,
    marks::{MarkedRun, Marks},
    results::{Case, Nature, Results},
    run::Run,
    store::ResultSlot,
};
use crate::{
    GateResult, Gates,
    faults::Sides,
    report::GateFinding,
    runners::{self, Suite, TestSelection, TestStatus},
    shadow::{LazyShadow, ShadowState},
};

const BASELINE_TRIES: usize = 3;
/// More new failures than this are no accident, and are not tried again.
const MOST_FLAKY: usize = 3;
/// A suite that is quicker than this is simply run whole.
const QUICK: Duration = Duration::from_secs(15);

pub(crate) fn check(gates: &Gates, sides: &Sides, shadow: &LazyShadow) -> Result<GateFinding> {
    let finding = verdict(gates, sides, shadow)?;
    Ok(findings::explaining_denied_writes(finding))
}

fn verdict(gates: &Gates, sides: &Sides, shadow: &LazyShadow) -> Result<GateFinding> {
    let (before, mut after) = suites(gates, sides)?;
    if after.suites.is_empty() {
        return Ok(if gates.settings.runner_optional {
            GateFinding::skipped("no code changes")
        } else {
            findings::no_runner(&after.untested)
        });
    }
    let trial = TestTrial { gates, sides, shadow };
    let marks = trial.marks()?;
    let mut stages: Vec<SuiteStage> = after.suites.iter().map(|_| SuiteStage::Waiting).collect();
    if let Some(rejection) = trial.scout_all(&after.suites, &mut stages, &marks)? {
        return Ok(rejection);
    }

    let has_mainline = before.suites.iter().any(|suite| !suite.is_sideline());
    let may_fail = |suite: &Suite| gates.settings.allow_failing_baseline || has_mainline && suite.is_sideline();
    let mut baselines = Vec::new();
    for suite in &before.suites {
        let twin = after.suites.iter().position(|it| it.folder == suite.folder && it.commands == suite.commands);
        let mut known = trial.known_baseline(suite, may_fail(suite))?;
        if let Some(twin) = twin.filter(|_| known.is_none() && suite.presumes && !may_fail(suite)) {
            let early = trial.run_early(&after.suites[twin], &marks)?;
            known = trial.short_baseline(suite, &early.results)?;
            stages[twin] = SuiteStage::Ran(Box::new(early));
        }
        let mut results = known.map_or_else(|| trial.baseline(suite, may_fail(suite)), Ok)?;
        // Both sides are built in the same way, so that an old or a broken build is not blamed on the change.
        if let Some(rebuilding) = trial.with_rebuilds(suite, &results)? {
            results = trial.baseline(&rebuilding, may_fail(suite))?;
            let twins = after.suites.iter_mut().filter(|it| it.folder == suite.folder && it.language == suite.language);
            twins.for_each(|twin| twin.builds.clone_from(&rebuilding.builds));
            twin.into_iter().for_each(|twin| stages[twin] = SuiteStage::Waiting);
        }
        if let Some(command) = &results.timed_out {
            return Ok(findings::slow_baseline(command, gates.settings.generous_limit()));
        }
        if !results.is_green() && !may_fail(suite) {
            return Ok(findings::red_baseline(&results, &shadow.get()?.environment().withheld));
        }
        baselines.push(results);
    }
    let baseline = Results::joined(&baselines);
    if !baseline.is_green() && baseline.with(TestStatus::Passed).next().is_none() {
        return Ok(findings::red_baseline(&baseline, &shadow.get()?.environment().withheld));
    }
    // The baselines have told of the suites that had never run.
    if let Some(rejection) = trial.scout_all(&after.suites, &mut stages, &marks)? {
        return Ok(rejection);
    }
    trial.changed(&after, stages, &marks, &baseline)
}

/// How far a suite has come on the changed tree.
enum SuiteStage {
    Waiting,
    Scouted,
    Ran(Box<EarlyRun>),
}

/// The suites on each side of the plan.
fn suites(gates: &Gates, sides: &Sides) -> Result<(TestSelection, TestSelection)> {
    let before = runners::affected(gates, sides, sides.before, &TestSelection::default())?;
    let reshapes = sides.plan.changes().values().any(|change| change.before.is_none() || change.after.is_none());
    let after = reshapes.then(|| runners::affected(gates, sides, &sides.after, &before)).transpose()?;
    let after = after.filter(|after| !after.suites.is_empty()).unwrap_or_else(|| before.clone());
    Ok((before, after))
}

struct TestTrial<'a> {
    gates: &'a Gates<'a>,
    sides: &'a Sides<'a>,
    shadow: &'a LazyShadow<'a>,
}

impl TestTrial<'_> {
    fn run(&self, what: &str, run: &Run) -> Result<Results> {
        let place = if run.suite.folder.is_root() { String::new() } else { format!(" in {}", run.suite.folder) };
        self.sides.before.monitor().step(format!("Running {what} ({}{place})", run.suite.name));
        run.results(self.shadow)
    }

    /// Scouts the suites that are waiting, and that have run before.
    fn scout_all(&self, suites: &[Suite], stages: &mut [SuiteStage], marks: &Marks) -> Result<Option<GateFinding>> {
        for (suite, stage) in suites.iter().zip(stages).filter(|(_, stage)| matches!(stage, SuiteStage::Waiting)) {
            let Some(experience) = self.experience(suite)? else { continue };
            *stage = SuiteStage::Scouted;
            if let Some(rejection) = self.scout(suite, &experience, marks)? {
                return Ok(Some(rejection));
            }
        }
        Ok(None)
    }

    fn known_baseline(&self, suite: &Suite, may_fail: bool) -> Result<Option<Results>> {
        let known = ResultSlot::new(self.shadow.get()?, suite, ShadowState::Before(self.sides.plan)).load();
        // What made a baseline red may have been put right outside the tree.
        Ok(known.filter(|known| !known.is_presumed && (known.is_green() || may_fail)))
    }

    fn baseline(&self, suite: &Suite, may_fail: bool) -> Result<Results> {
        if let Some(known) = self.known_baseline(suite, may_fail)? {
            return Ok(known);
        }
        let state = ShadowState::Before(self.sides.plan);
        let run = Run::whole(suite, state, self.gates.settings.generous_limit());
        let mut best = self.run("the baseline", &run)?;
        for _ in 1..BASELINE_TRIES {
            if best.is_green() || best.timed_out.is_some() || best.is_unbuilt {
                break;
            }
            let again = self.run("the baseline again", &run)?;
            let passes = |results: &Results| results.with(TestStatus::Passed).count();
            if again.is_green() || again.timed_out.is_none() && passes(&again) > passes(&best) {
                best = again;
            }
        }
        if best.timed_out.is_none() {
            ResultSlot::new(self.shadow.get()?, suite, state).save(&best);
        }
        self.learn(suite, &best, None)?;
        Ok(best)
    }

    fn changed(
        &self,
        selection: &TestSelection,
        stages: Vec<SuiteStage>,
        marks: &Marks,
        baseline: &Results,
    ) -> Result<GateFinding> {
        let settings = &self.gates.settings;
        let (plain, marked) = (ShadowState::After(self.sides.plan), ShadowState::After(&marks.plan));
        let limit = settings.limit(baseline.elapsed);
        let (mut parts, mut fresh, mut flips) = (Vec::new(), Vec::new(), Vec::new());
        for (suite, stage) in selection.suites.iter().zip(stages) {
            let slot = ResultSlot::new(self.shadow.get()?, suite, marked);
            if let Some(known) = slot.load().filter(|known| self.breaks(baseline, known).is_empty()) {
                parts.push(known);
                continue;
            }
            let run = Run::whole(suite, plain, limit);
            let early = if let SuiteStage::Ran(early) = stage { early.within(limit) } else { None };
            let first = early.map_or_else(|| self.run_with_marks(marks, &run), Ok)?;
            let MarkedRun { mut results, second } = self.confirm(first, marks, &run, baseline)?;
            if let Some(command) = &results.timed_out {
                return Ok(findings::timed_out(command, limit, baseline));
            }
            if let Some(again) = second {
                let broken = self.breaks(baseline, &results);
                if !settings.allow_failing_baseline {
                    return Ok(findings::flaky(&broken));
                }
                flips.extend(broken.iter().map(|case| format!("{} failed once, then passed", case.id)));
                results = again;
            }
            // Once the plan is applied, this run is the next baseline.
            fresh.push(([slot, ResultSlot::new(self.shadow.get()?, suite, plain)], parts.len()));
            parts.push(results);
        }
        let mut finding = self.judge(selection, baseline, &Results::joined(&parts))?;
        if finding.blocked.is_none() {
            fresh.iter().for_each(|(slots, index)| slots.iter().for_each(|slot| slot.save(&parts[*index])));
        }
        finding.warnings.extend(flips);
        if finding.result != GateResult::Pass {
            return Ok(finding);
        }
        let runs = selection.suites.iter().map(|suite| Run::whole(suite, plain, limit));
        self.account(finding, marks, &Vec::from_iter(runs.zip(&parts)))
    }

    fn breaks<'r>(&self, baseline: &'r Results, results: &'r Results) -> Vec<&'r Case> {
        if results.is_green() { Vec::new() } else { compare(self.sides, baseline, results).failing }
    }

    /// The results of a second run, if the few tests that broke pass in it.
    fn second_opinion(&self, whole: &Run, baseline: &Results, broken: &[&Case]) -> Result<Option<Results>> {
        if !(1..=MOST_FLAKY).contains(&broken.len()) {
            return Ok(None);
        }
        let holds = |results: &Results| results.timed_out.is_none() && self.breaks(baseline, results).is_empty();
        if whole.suite.can_select() && broken.iter().all(|case| case.nature != Nature::Command) {
            let selection: &Vec<String> = &broken.iter().map(|case| case.id.clone()).collect();
            let alone = self.run("the failing tests again", &Run { selection, ..*whole })?;
            if alone.with(TestStatus::Failed).any(|case| selection.contains(&case.id)) {
                return Ok(None);
            }
        } else if baseline.elapsed > QUICK {
            return Ok(None);
        }
        Ok(Some(self.run("the tests again", whole)?).filter(holds))
    }

    fn judge(&self, selection: &TestSelection, baseline: &Results, after: &Results) -> Result<GateFinding> {
        let mut comparison = compare(self.sides, baseline, after);
        comparison.excuse_deleted_doctests(self.gates.languages, self.sides);
        if !comparison.failing.is_empty() {
            return Ok(findings::failing(&comparison.failing, baseline, after));
        }
        if let Some(lost) = findings::lost(&comparison) {
            return Ok(lost);
        }
        if after.with(TestStatus::Passed).next().is_none() {
            let commands: Vec<String> = selection.suites.iter().flat_map(|suite| suite.commands.clone()).collect();
            return Ok(if self.gates.settings.runner_optional {
                GateFinding::skipped("no tests")
            } else {
                findings::no_tests(&commands.join("; "), after)
            });
        }
        if let Some(loss) = self.unseen_loss(baseline, after) {
            return Ok(findings::maybe_lost(loss));
        }
        if after.stopped_early {
            return Ok(findings::stopped_early(after));
        }
        if let Some(escape) = self.escape(selection, baseline, after)? {
            return Ok(escape);
        }
        if let Some(stale) = self.stale_builds(&self.sides.after, after)?.first() {
            return Ok(findings::stale_build(stale));
        }
        let updated: Vec<&RelPath> =
            after.rewritten.difference(&baseline.rewritten).filter(|it| is_expectation(it)).collect();
        if !updated.is_empty() {
            return Ok(findings::rewrote_expectations(&updated));
        }
        let starved = self.starved(after)?;
        if !starved.tests.is_empty() && self.gates.settings.needs_every_test() {
            return Ok(findings::starved(&starved));
        }
        Ok(findings::passed(self.sides, after, &selection.untested, &starved.variables))
    }
}

fn is_expectation(path: &RelPath) -> bool {
    let path = path.as_str().to_lowercase();
    [".snap", "snapshot", "golden", "expected", "approved", ".ambr", ".stderr"].iter().any(|mark| path.contains(mark))
}
