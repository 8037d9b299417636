//! Gate 3's run with the changed code marked, and what the marks then say of a pass.

use std::{fs, path::PathBuf};

use regraft_model::marks::{ChangedCode, Hits, MarkLog, UnitState};
use regraft_plan::{Error, Place, Plan, Result, Span};

use super::{TestTrial, results::Results, run::Run};
use crate::{
    Changed, Problem,
    report::{GateFinding, count, some_of},
    shadow::{self, ShadowState},
};

/// A line that Regraft adds to the log of a suite which fails with marks and passes without.
const NOTICED: &str = "the tests notice marks";
const NAMED: usize = 3;

pub(super) struct Marks {
    pub code: ChangedCode,
    /// The plan that is being verified, with the marks.
    pub plan: Plan,
    folder: PathBuf,
}

impl Marks {
    fn log(&self) -> PathBuf {
        self.folder.join("hits")
    }
}

impl TestTrial<'_> {
    pub(super) fn marks(&self) -> Result<Marks> {
        let (sides, languages) = (self.sides, self.gates.languages);
        let code = ChangedCode::of(languages, sides.plan, sides.before, &sides.after)?;
        let mut marks = Marks { code, plan: Plan::default(), folder: self.shadow.get()?.scratch("marks") };
        let log = MarkLog { file: marks.log().to_string_lossy().into(), names_tests: self.gates.settings.mutants > 0 };
        marks.plan = self.plan_with(&marks.code.marked(languages, &sides.after, &log)?);
        Ok(marks)
    }

    /// The plan with `overlay` on top, for the shadow to hold. A file stays in it even if `overlay` gives it its old
    /// text back, since the disk need not have that.
    pub(super) fn plan_with(&self, overlay: &Plan) -> Plan {
        let changes = self.sides.plan.changes().iter().chain(overlay.changes());
        Plan::from_changes(changes.map(|(path, change)| (path.clone(), change.clone())))
    }

    /// Makes `run` on the marked tree. The results hold the marks' log.
    pub(super) fn run_with_marks(&self, marks: &Marks, run: &Run) -> Result<Results> {
        shadow::clear(&marks.folder)?;
        let results = self.run("the tests", &Run { state: ShadowState::After(&marks.plan), ..*run })?;
        let log = String::from_utf8_lossy(&fs::read(marks.log()).unwrap_or_default()).into_owned();
        let results = Results { log: log.lines().map(String::from).collect(), ..results };
        self.learn(run.suite, &results, Some(marks))?;
        Ok(results)
    }

    /// The `first` run gives both the verdict and the marks. Only if it fails does the plain tree run, and then that
    /// decides: a test that reads source text, or a linter, can notice marks.
    pub(super) fn confirm(&self, first: Results, marks: &Marks, plain: &Run, baseline: &Results) -> Result<MarkedRun> {
        let marked = Run { state: ShadowState::After(&marks.plan), ..*plain };
        let mut log = first.log.clone();
        let is_decided = |results: &Results| results.timed_out.is_some() || self.breaks(baseline, results).is_empty();
        let second_opinion =
            |run: &Run, results: &Results| self.second_opinion(run, baseline, &self.breaks(baseline, results));
        let (results, second) = if is_decided(&first) {
            (first, None)
        } else if !marks.code.has_marks() {
            let second = second_opinion(plain, &first)?;
            (first, second)
        } else {
            let unmarked = self.run("the tests without marks", plain)?;
            if !is_decided(&unmarked) {
                let second = second_opinion(plain, &unmarked)?;
                (unmarked, second)
            } else if let Some(second) = second_opinion(&marked, &first)? {
                // Chance made the difference, and not the marks.
                (first, Some(second))
            } else {
                log.insert(NOTICED.into());
                (unmarked, None)
            }
        };
        let second = second.map(|second| Results { log: log.clone(), ..second });
        Ok(MarkedRun { results: Results { log, ..results }, second })
    }

    /// Adds to a passing `finding` how much of the change ran, and blocks it if the settings demand more.
    /// `suites` pairs a plain run of each suite with its results.
    pub(super) fn account(
        &self,
        finding: GateFinding,
        marks: &Marks,
        suites: &[(Run, &Results)],
    ) -> Result<GateFinding> {
        let (settings, after, code) = (&self.gates.settings, &self.sides.after, &marks.code);
        let mut hits = Hits::default();
        suites.iter().for_each(|(_, results)| hits.read(&results.log));
        let is_noticed = suites.iter().any(|(_, results)| results.log.contains(NOTICED));
        let mut changed = Changed { excused: code.excused, unmeasured: code.unmeasured.clone(), ..Changed::default() };
        let (mut untested, mut problems) = (Vec::new(), Vec::new());
        for unit in &code.units {
            let (places, reason) = match unit.state(&hits) {
                UnitState::Ran => {
                    changed.ran += 1;
                    continue;
                }
                UnitState::NotRun(_) if is_noticed => {
                    (&mut changed.unknown, "the tests fail with marks, and pass without".into())
                }
                UnitState::NotRun(complaint) => (&mut changed.not_run, complaint.into()),
                UnitState::Unknown(cause) => (&mut changed.unknown, cause),
            };
            places.push(after.place(&unit.span));
            untested.push(unit.span.clone());
            if settings.must_run.contains(&unit.span.path) {
                problems.push(self.problem(&unit.span, &reason));
            }
        }
        let blocks = |problems: &[Problem]| !problems.is_empty() && !settings.allow_untested;
        let mut blocked = blocks(&problems).then(|| not_run(&problems));
        if settings.mutants > 0 && blocked.is_none() {
            let (mutants, survivors) = self.mutants(marks, suites)?;
            let is_demanded = |it: &&Problem| it.path.as_ref().is_some_and(|path| settings.must_run.contains(path));
            let demanded: Vec<Problem> = survivors.iter().filter(is_demanded).cloned().collect();
            blocked = blocks(&demanded).then(|| survived(&demanded));
            changed.mutants = Some(mutants);
            problems.extend(survivors);
        }
        let summary = format!("{}; {}", finding.summary, changed.summary());
        let verdict = match blocked {
            Some(error) => GateFinding::blocked(summary, error, problems),
            None => GateFinding { problems, ..GateFinding::pass(summary) },
        };
        Ok(GateFinding { changed: Some(changed), untested, warnings: finding.warnings, ..verdict })
    }

    pub(super) fn problem(&self, span: &Span, reason: &str) -> Problem {
        let Place { path, line, column } = self.sides.after.place(span);
        let message = format!("{reason}: {}", self.sides.after.excerpt(span));
        Problem { message, path: Some(path), line: Some(line), column: Some(column), test: None }
    }
}

/// Both results hold the marks' log.
pub(super) struct MarkedRun {
    pub results: Results,
    /// Those of another run, if the few tests that broke pass in it.
    pub second: Option<Results>,
}

fn lines(problems: &[Problem]) -> String {
    let line = |it: &Problem| Some(format!("{}:{}", it.path.as_ref()?, it.line?));
    let mut lines: Vec<String> = problems.iter().filter_map(line).collect();
    lines.dedup();
    some_of(lines, NAMED)
}

fn not_run(problems: &[Problem]) -> Error {
    let message = format!(
        "the tests pass, but were not seen to run {}: {}",
        count(problems.len(), "changed place"),
        lines(problems)
    );
    Error::unproven("untested", message, "add tests that run those places, or pass --allow-untested to accept them")
}

fn survived(problems: &[Problem]) -> Error {
    let message = format!("the tests still pass when the changed code is broken at {}", lines(problems));
    Error::unproven(
        "mutant-survived",
        message,
        "add tests that check those places, or pass --allow-untested to accept them",
    )
}
