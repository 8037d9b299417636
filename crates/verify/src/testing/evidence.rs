//! Runs that gather evidence for planning, and prove nothing.

use std::{collections::BTreeSet, time::Duration};

use regraft_model::Probe;
use regraft_plan::{Plan, RelPath, Result};

use super::{results::Results, run::Run, store::ResultSlot, suites};
use crate::{
    Gates,
    faults::Sides,
    matching::CommonSpelling,
    runners::{self, Suite, TestSelection, TestStatus},
    shadow::{LazyShadow, ShadowState},
};

pub(crate) fn observe(gates: &Gates, probe: &Probe, shadow: &LazyShadow) -> Result<Vec<String>> {
    let mut lines = BTreeSet::new();
    let sides = Sides::new(&probe.plan, shadow.snapshot);
    for suite in &runners::affected(gates, &sides, sides.before, &TestSelection::default())?.suites {
        shadow.snapshot.monitor().step(format!("Watching undecided sites while the tests run ({})", suite.name));
        let run = Run::whole(suite, ShadowState::After(&probe.plan), limit(shadow, suite, &probe.plan)?);
        lines.extend(Run { probe: Some(probe), ..run }.results(shadow)?.log);
    }
    Ok(lines.into_iter().filter(|line| !line.is_empty()).collect())
}

pub(crate) fn retest(gates: &Gates, sides: &Sides, shadow: &LazyShadow, tests: &[String]) -> Result<Vec<String>> {
    // A command that failed as a whole has its line for an id, and names nothing to select.
    let is_selectable = !tests.iter().any(|test| test.starts_with('`'));
    let mut parts = Vec::new();
    for suite in &suites(gates, sides)?.1.suites {
        let own: Vec<String> = tests.iter().filter(|test| suite.may_hold(test, &sides.after)).cloned().collect();
        let selection = match own.as_slice() {
            _ if !is_selectable => &[],
            [] => continue,
            own => own,
        };
        sides.before.monitor().step(format!("Trying the failing tests again ({})", suite.name));
        let limit = limit(shadow, suite, sides.plan)?;
        parts.push(Run { selection, ..Run::whole(suite, ShadowState::After(sides.plan), limit) }.results(shadow)?);
    }
    let results = Results::joined(&parts);
    let respelling = CommonSpelling::of(sides.plan);
    let ids = |status| -> BTreeSet<String> {
        let names = results.with(status).flat_map(|case| [Some(&*case.id), case.file.as_ref().map(RelPath::as_str)]);
        names.flatten().map(|name| respelling.apply(name)).collect()
    };
    let (passed, failed) = (ids(TestStatus::Passed), ids(TestStatus::Failed));
    let still_fails = |test: &&String| {
        let id = respelling.apply(test);
        if test.starts_with('`') { !results.is_green() } else { failed.contains(&id) || !passed.contains(&id) }
    };
    Ok(tests.iter().filter(still_fails).cloned().collect())
}

/// As for the changed tree, if it is known how long the suite takes.
fn limit(shadow: &LazyShadow, suite: &Suite, plan: &Plan) -> Result<Duration> {
    let baseline = ResultSlot::new(shadow.get()?, suite, ShadowState::Before(plan)).load();
    let settings = shadow.settings;
    Ok(baseline.map_or(settings.timeout.unwrap_or(settings.generous_limit()), |known| settings.limit(known.elapsed)))
}
