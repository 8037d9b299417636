//! What gate 3 says in each of its outcomes.

use std::time::Duration;

use regraft_model::{is_test_path, testing::StaleBuild};
use regraft_plan::{Error, FailureKind, RelPath};

use super::{
    compare::Comparison,
    results::{Case, Nature, Results},
    skips::Starved,
};
use crate::{
    Problem,
    faults::Sides,
    report::{GateFinding, count, some_of},
    runners::{TestStatus, without_escapes},
};

const NAMED: usize = 3;
const SKIP: &str = "pass --skip-tests to write without tests";
/// How programs word a write that the confinement denied.
const DENIALS: &[&str] =
    &["Permission denied", "PermissionDenied", "EACCES", "readonly database", "unable to open database"];

fn ids(cases: &[&Case]) -> String {
    some_of(cases.iter().map(|case| &case.id), NAMED)
}

fn failures(cases: &[&Case]) -> Vec<Problem> {
    cases.iter().map(|case| case.problem(if case.message.is_empty() { "failed" } else { &case.message })).collect()
}

fn with_cause(cases: &[&Case]) -> String {
    let cause = cases.first().map(|case| case.message.as_str()).filter(|message| !message.is_empty());
    cause.map_or_else(|| ids(cases), |cause| format!("{}: {cause}", ids(cases)))
}

fn unproven(summary: impl Into<String>, code: &'static str, message: String, hint: String) -> GateFinding {
    GateFinding::blocked(summary, Error::unproven(code, message, hint), Vec::new())
}

pub(super) fn no_runner(untested: &[RelPath]) -> GateFinding {
    let subject = if untested.is_empty() { "this project".into() } else { some_of(untested, NAMED) };
    let hint = format!("activate the environment that has the test runner, name a command with --test-cmd, or {SKIP}");
    unproven("no test runner found", "no-runner", format!("no tests or no test runner found for {subject}"), hint)
}

pub(super) fn no_tests(commands: &str, results: &Results) -> GateFinding {
    let left_out = results.deselected + results.with(TestStatus::Skipped).count();
    let message = format!("no test passed under `{commands}` ({left_out} skipped or deselected), which proves nothing");
    unproven(
        "no test passed",
        "no-tests",
        message,
        format!("name a command that runs tests with --test-cmd, or {SKIP}"),
    )
}

pub(super) fn slow_baseline(command: &str, limit: Duration) -> GateFinding {
    let message = format!("`{command}` did not finish in {} s, before any change", limit.as_secs());
    let hint = "raise tests.baseline-timeout in regraft.toml, or name a quicker command with --test-cmd";
    unproven("the baseline timed out", "baseline-timeout", message, hint.into())
}

pub(super) fn red_baseline(baseline: &Results, withheld: &[String]) -> GateFinding {
    let failed: Vec<&Case> = baseline.with(TestStatus::Failed).collect();
    let mut hint = match baseline.with(TestStatus::Passed).next() {
        Some(_) => "fix them, or pass --allow-failing-baseline so that only new failures count".to_owned(),
        None => format!("make the tests run, name another command with --test-cmd, or {SKIP}"),
    };
    if !withheld.is_empty() {
        let names = some_of(withheld, NAMED);
        hint += &format!("; if they need {names}, withheld as secret, list it in tests.pass-env in regraft.toml");
    }
    let message = format!("tests fail before any change: {}", with_cause(&failed));
    let finding = unproven(format!("{} failing before the change", failed.len()), "red-baseline", message, hint);
    GateFinding { problems: failures(&failed), ..finding }
}

pub(super) fn timed_out(command: &str, limit: Duration, baseline: &Results) -> GateFinding {
    let (limit, was) = (limit.as_secs(), baseline.elapsed.as_secs_f64());
    let message = format!("`{command}` did not finish in {limit} s after the change; it took {was:.1} s before");
    let hint = "look for a loop or a wait that the change brings, or raise the limit with --timeout";
    let error = Error::new(FailureKind::Rejected, "tests-timeout", message, hint);
    GateFinding::blocked(format!("timed out after {limit} s"), error, Vec::new())
}

pub(super) fn failing(cases: &[&Case], baseline: &Results, after: &Results) -> GateFinding {
    let [was, now] = [baseline, after].map(|results| results.with(TestStatus::Failed).count());
    let message = format!("the change breaks {}", with_cause(cases));
    let hint = "update what these tests reach, in the same change";
    let error = Error::new(FailureKind::Rejected, "tests", message, hint);
    GateFinding {
        pointers: cases.iter().map(|case| case.frames.clone()).collect(),
        failing: cases.iter().map(|case| case.id.clone()).collect(),
        ..GateFinding::blocked(format!("{now} failing (was {was})"), error, failures(cases))
    }
}

pub(super) fn flaky(cases: &[&Case]) -> GateFinding {
    let message = format!("{} failed after the change, then passed on a clean tree", ids(cases));
    let hint = "run the command again, or pass --allow-failing-baseline to accept the second run".to_owned();
    GateFinding { problems: failures(cases), ..unproven(count(cases.len(), "flaky test"), "flaky", message, hint) }
}

pub(super) fn lost(comparison: &Comparison) -> Option<GateFinding> {
    let Comparison { missing, skipped, .. } = comparison;
    let all = [missing.as_slice(), skipped].concat();
    let problems = missing.iter().map(|case| case.problem("passed before, and no longer runs"));
    let problems = problems.chain(skipped.iter().map(|case| case.problem("passed before, and is now skipped")));
    let message = format!("tests that passed before no longer run: {}", ids(&all));
    let hint = format!("keep those tests, remove them yourself first, or {SKIP}");
    let finding = unproven(format!("{} lost", count(all.len(), "test")), "tests-lost", message, hint);
    (!all.is_empty()).then(|| GateFinding { problems: problems.collect(), ..finding })
}

pub(super) fn maybe_lost(message: String) -> GateFinding {
    let hint = format!("keep those tests, have the command write a JUnit report to $REGRAFT_JUNIT, or {SKIP}");
    unproven("tests may be lost", "tests-lost", message, hint)
}

pub(super) fn stopped_early(after: &Results) -> GateFinding {
    let failed: Vec<&Case> = after.with(TestStatus::Failed).collect();
    let cause = if failed.is_empty() { String::new() } else { format!("; failing: {}", with_cause(&failed)) };
    let message = format!("the runner stopped before it had run all its tests{cause}");
    let hint = format!("fix or skip the test that ends the run, or {SKIP}");
    unproven("the tests stopped early", "tests-unfinished", message, hint)
}

pub(super) fn starved(Starved { variables, tests }: &Starved) -> GateFinding {
    let (skipped, names) = (count(tests.len(), "test"), some_of(variables, NAMED));
    let message = format!("{skipped} skipped, probably because {names} is withheld as a secret: {}", ids(tests));
    let hint =
        format!("list {names} in tests.pass-env in regraft.toml, or pass --allow-untested to go on without them");
    let problems = tests.iter().map(|case| case.problem(&format!("skipped without {names}"))).collect();
    GateFinding { problems, ..unproven(format!("{skipped} skipped without {names}"), "tests-skipped", message, hint) }
}

pub(super) fn stale_build(StaleBuild { output, source, .. }: &StaleBuild) -> GateFinding {
    let message = format!("the tests load {output}, which was built before the change to {source}");
    let hint = format!("name a command that builds first and then tests with --test-cmd, or {SKIP}");
    unproven("the tests loaded an old build", "stale-build", message, hint)
}

pub(super) fn escaped(command: &str, files: &[&RelPath]) -> GateFinding {
    let (command, files) = (without_escapes(command), some_of(files, NAMED));
    let message = format!("a test starts `{command}`, which would load {files} as installed and not as changed");
    let hint = format!("have the test start the interpreter itself, with no shell between, or {SKIP}");
    unproven("a child process does not load the changed copy", "not-shadow", message, hint)
}

/// Adds the way out for tests that fail because they write outside the shadow.
pub(super) fn explaining_denied_writes(mut finding: GateFinding) -> GateFinding {
    let is_denial = |problem: &Problem| DENIALS.iter().any(|words| problem.message.contains(words));
    if let Some(error) = finding.blocked.as_mut().filter(|_| finding.problems.iter().any(is_denial)) {
        let advice = "tests may write only to their copy of the project, temporary folders and caches";
        error.hint = format!("{advice}: list other folders in tests.writable in regraft.toml; else {}", error.hint);
    }
    finding
}

pub(super) fn not_shadow(files: &[&RelPath]) -> GateFinding {
    let message = format!("the tests did not load {} from the changed copy", some_of(files, NAMED));
    let hint = format!(
        "have them find the project by relative paths and pass their variables on to child processes, or {SKIP}"
    );
    unproven("the tests did not load the changed copy", "not-shadow", message, hint)
}

pub(super) fn rewrote_expectations(files: &[&RelPath]) -> GateFinding {
    let message = format!("the tests passed by rewriting what they expect: {}", some_of(files, NAMED));
    let hint = "turn off the update mode of the snapshot tool, or update those files in the same change";
    unproven("the tests rewrote their snapshots", "snapshots-rewritten", message, hint.into())
}

/// `withheld` holds the secrets that the project reads, if tests were skipped.
pub(super) fn passed(sides: &Sides, after: &Results, untested: &[RelPath], withheld: &[String]) -> GateFinding {
    let tests = after.with(TestStatus::Passed).filter(|case| case.nature != Nature::Command).count();
    let commands = after.with(TestStatus::Passed).count() - tests;
    let counts = [
        (tests, "passed"),
        (commands, if commands == 1 { "command succeeded" } else { "commands succeeded" }),
        (after.with(TestStatus::Failed).count(), "failing as before"),
        (after.with(TestStatus::Skipped).count(), "skipped"),
        (after.deselected, "deselected"),
    ];
    let counts = counts.iter().filter(|(number, _)| *number > 0).map(|(number, what)| format!("{number} {what}"));
    let mut warnings = caveats(sides, after, untested);
    if !withheld.is_empty() {
        let (skipped, names) = (count(after.skipped(), "test"), some_of(withheld, NAMED));
        warnings.push(format!("{skipped} skipped, maybe because {names} is withheld as a secret; see tests.pass-env"));
    }
    GateFinding { warnings, ..GateFinding::pass(some_of(counts, usize::MAX)) }
}

/// What a pass does not show.
fn caveats(sides: &Sides, after: &Results, untested: &[RelPath]) -> Vec<String> {
    let plan = sides.plan;
    let mut warnings = Vec::new();
    let mut warn = |what: &str, files: Vec<&RelPath>| {
        warnings.extend((!files.is_empty()).then(|| format!("{what}: {}", some_of(files, NAMED))));
    };
    warn("no tests of their own package were found for", untested.iter().collect());
    warn("the tests wrote to their copy of", after.rewritten.iter().collect());
    if plan.renames.is_empty() && plan.relocations.is_empty() {
        let holds_tests = |path: &&RelPath| {
            let is_in = |case: &Case| case.nature == Nature::Test && case.file.as_ref() == Some(path);
            is_test_path(path) || after.cases.iter().any(is_in)
        };
        let edited = plan.written().filter(|path| sides.before.is_file(path));
        warn("the change edits the tests that vouch for it", edited.filter(holds_tests).collect());
    }
    let unbuilt = after.with(TestStatus::Failed).filter(|case| case.nature == Nature::Command);
    warnings.extend(unbuilt.map(|case| format!("{} fails with and without the change: {}", case.id, case.message)));
    warnings
}
