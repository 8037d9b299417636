//! Breaking changed code that ran, one unit at a time, to see whether a test notices.

use std::{collections::BTreeSet, path::Path, time::Duration};

use regraft_model::marks::{ChangedUnit, Hits};
use regraft_plan::{Plan, RelPath, Result, Span};

use super::{
    TestTrial,
    marks::Marks,
    results::{Case, Nature, Results},
    run::Run,
};
use crate::{Mutants, Problem, shadow::ShadowState};

/// What a mutant's tests may take beyond five times the whole suite. Many mutants never end.
const GRACE: Duration = Duration::from_secs(10);

#[derive(PartialEq)]
enum MutantFate {
    Noticed,
    Survived,
    /// It does not compile, which says nothing of the tests.
    Unviable,
}

impl TestTrial<'_> {
    /// Gives the tally, and a problem for each survivor.
    pub(super) fn mutants(&self, marks: &Marks, suites: &[(Run, &Results)]) -> Result<(Mutants, Vec<Problem>)> {
        let (settings, after) = (&self.gates.settings, &self.sides.after);
        let hits_of = |(_, results): &(Run, &Results)| {
            let mut hits = Hits::default();
            hits.read(&results.log);
            hits
        };
        let hits: Vec<Hits> = suites.iter().map(hits_of).collect();
        let has_run = |unit: &&ChangedUnit| hits.iter().any(|hits| unit.reached_by(hits).next().is_some());
        let units: Vec<&ChangedUnit> =
            marks.code.units.iter().filter(|it| !it.breaks.is_empty()).filter(has_run).collect();

        let (mut mutants, mut survivors) = (Mutants::default(), Vec::new());
        let wanted = settings.mutants.min(units.len());
        // Spread over the whole change, so that one long file does not use them all.
        for unit in (0..wanted).map(|turn| units[turn * units.len() / wanted]) {
            for way in &unit.breaks {
                let what = format!("the tests on mutant {} of {wanted}", mutants.tried + 1);
                let broken = self.plan_with(&unit.broken(after, way)?);
                let fate = self.fate(&what, &broken, unit, suites.iter().zip(&hits))?;
                if fate == MutantFate::Survived {
                    let span = Span::new(&unit.span.path, way.0.clone());
                    survivors.push(self.problem(&span, &describe(&after.text(&span.path)?[span.range()], &way.1)));
                    mutants.survived.push(after.place(&span));
                }
                if fate != MutantFate::Unviable {
                    mutants.tried += 1;
                    break;
                }
            }
        }
        Ok((mutants, survivors))
    }

    fn fate<'s>(
        &self,
        what: &str,
        broken: &Plan,
        unit: &ChangedUnit,
        suites: impl Iterator<Item = (&'s (Run<'s>, &'s Results), &'s Hits)>,
    ) -> Result<MutantFate> {
        for ((whole, green), hits) in suites.filter(|(_, hits)| unit.reached_by(hits).next().is_some()) {
            let tests = selection(unit.reached_by(hits), green, self.shadow.get()?.root());
            let selection = &tests.filter(|_| whole.suite.can_select()).unwrap_or_default();
            let limit = whole.limit.total.min(green.elapsed * 5 + GRACE).into();
            let results = self.run(what, &Run { state: ShadowState::After(broken), selection, limit, ..*whole })?;
            if results.timed_out.is_some() {
                return Ok(MutantFate::Noticed);
            }
            if !self.breaks(green, &results).is_empty() {
                return Ok(if results.is_unbuilt { MutantFate::Unviable } else { MutantFate::Noticed });
            }
        }
        Ok(MutantFate::Survived)
    }
}

/// The tests and test files that loggers named, as a run selects them. `None` if any hit was outside a known test, as
/// during an import, since every test may then depend on it.
fn selection<'n>(names: impl Iterator<Item = &'n String>, green: &Results, shadow: &Path) -> Option<Vec<String>> {
    let mut selected = BTreeSet::new();
    for name in names.collect::<BTreeSet<_>>() {
        let file = RelPath::within(shadow, Path::new(name)).or_else(|| RelPath::new(name).ok());
        let tests = || green.cases.iter().filter(|case| case.nature != Nature::Command);
        let is_named = |case: &&Case| case.id == *name || case.id.split_once("::").is_some_and(|(_, own)| own == name);
        match file.filter(|file| tests().any(|case| case.file.as_ref() == Some(file))) {
            Some(file) => _ = selected.insert(file.to_string()),
            None if tests().any(|case| is_named(&case)) => {
                selected.extend(tests().filter(is_named).map(|it| it.id.clone()))
            }
            None => return None,
        }
    }
    Some(selected.into_iter().collect())
}

fn describe(old: &str, new: &str) -> String {
    const LONGEST: usize = 40;
    let short = |code: &str| {
        let head: String = code.lines().next().unwrap_or_default().chars().take(LONGEST).collect();
        if head.len() < code.len() { head + "..." } else { head }
    };
    match new {
        "" | "{}" | "pass" => "no test notices when this is left out".into(),
        _ => format!("no test notices `{}` in place of `{}`", short(new), short(old)),
    }
}
