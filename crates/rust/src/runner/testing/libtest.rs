//! Reading the output of `cargo test` and nextest, since stable Rust has no report for programs.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use regex::Regex;
use regraft_model::testing::{Account, OutputReader, Reported, TestStatus};
use regraft_plan::pattern;

static BINARY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^ +(?:Running .*\(.*[/\\]([^/\\]+)-[0-9a-f]{16}(?:\.exe)?\)|Doc-tests \S+)$"));
static STARTED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^running \d+ tests?$"));
static VERDICT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"test (\S+|.+? \(line \d+\))(?: - [a-z ]+)? +\.\.\. (ok|FAILED|ignored)?(?:, (.*))?"));
static CAPTURED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^---- (.+) stdout ----$"));
static NEXTEST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^ *(?:TRY \d+ )?([A-Z][A-Z+-]+) \[[^\]]*\] (?:\([^)]*\) )?(\S+) (\S+)$"));
static NEXTEST_CUT_SHORT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^warning: \d+/\d+ tests? (?:was|were) not run"));

/// Of what a failing test prints, about this much of the end is kept, which holds its panic.
const LONGEST_TRACE: usize = 32 << 10;

#[derive(Default)]
pub(super) struct LibtestReader {
    found: Account,
    binary: Option<TestBinary>,
    nextest: Option<Nextest>,
}

impl OutputReader for LibtestReader {
    fn line(&mut self, line: &str) {
        if line.contains("Nextest run ID") {
            self.end_runner();
            self.nextest = Some(Nextest::default());
        } else if let Some(heading) = BINARY.captures(line) {
            self.end_runner();
            self.binary = Some(TestBinary { name: heading.get(1).map(|it| it.as_str().into()), ..Default::default() });
        } else if let Some(binary) = &mut self.binary {
            binary.line(line);
        } else if let Some(nextest) = &mut self.nextest {
            self.found.stopped_early |= NEXTEST_CUT_SHORT.is_match(line);
            nextest.line(line);
        }
    }

    fn finish(mut self: Box<Self>, account: &mut Account) {
        self.end_runner();
        account.itemised |= self.found.itemised;
        account.stopped_early |= self.found.stopped_early;
        account.tests.append(&mut self.found.tests);
    }
}

impl LibtestReader {
    fn end_runner(&mut self) {
        if let Some(nextest) = self.nextest.take() {
            self.found.itemised = true;
            self.found.tests.extend(nextest.tests.into_values());
        }
        // A target with a harness of its own prints nothing that can be read.
        if let Some(binary) = self.binary.take().filter(|binary| binary.stage != LibtestStage::Unstarted) {
            self.found.itemised = true;
            self.found.stopped_early |= binary.stage != LibtestStage::Finished;
            self.found.tests.extend(binary.into_tests());
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum LibtestStage {
    #[default]
    Unstarted,
    Verdicts,
    /// What failing tests printed, which may look like a verdict or a summary.
    Printouts,
    /// The names of the failing tests.
    Failures,
    Finished,
}

#[derive(Default)]
struct TestBinary {
    /// Doctests have none.
    name: Option<String>,
    stage: LibtestStage,
    /// Each test with its outcome and its reason to be skipped. A test's child process may write over the outcome.
    verdicts: Vec<(String, Option<TestStatus>, String)>,
    printouts: Vec<(String, String)>,
    failures: BTreeSet<String>,
}

impl TestBinary {
    fn line(&mut self, line: &str) {
        let is_summary = line.starts_with("test result: ");
        match self.stage {
            // Doctests may come in several runs.
            LibtestStage::Unstarted | LibtestStage::Finished if STARTED.is_match(line) => {
                self.stage = LibtestStage::Verdicts
            }
            LibtestStage::Unstarted => {}
            LibtestStage::Verdicts | LibtestStage::Finished if line == "failures:" => {
                self.stage = LibtestStage::Printouts
            }
            LibtestStage::Verdicts | LibtestStage::Failures if is_summary => self.stage = LibtestStage::Finished,
            // The summary may have been that of a test's child process.
            LibtestStage::Verdicts | LibtestStage::Finished => {
                self.verdicts.extend(VERDICT.captures_iter(line).map(verdict))
            }
            LibtestStage::Printouts if line == "failures:" => self.stage = LibtestStage::Failures,
            // Without captured output there is only the list of names.
            LibtestStage::Printouts if self.printouts.is_empty() && is_summary => self.stage = LibtestStage::Finished,
            LibtestStage::Printouts => match (CAPTURED.captures(line), self.printouts.last_mut()) {
                (Some(heading), _) => self.printouts.push((heading[1].into(), String::new())),
                (None, Some((_, printout))) => add_line(printout, line),
                (None, None) => self.failures.extend(line.strip_prefix("    ").map(String::from)),
            },
            LibtestStage::Failures => self.failures.extend(line.strip_prefix("    ").map(String::from)),
        }
    }

    fn into_tests(self) -> impl Iterator<Item = Reported> {
        let Self { name, stage, verdicts, printouts, failures } = self;
        let mut printouts: BTreeMap<String, String> = printouts.into_iter().collect();
        verdicts.into_iter().map(move |(test, status, message)| {
            let has_passed = stage == LibtestStage::Finished && !failures.contains(&test);
            let status = status.unwrap_or(if has_passed { TestStatus::Passed } else { TestStatus::Failed });
            let trace = printouts.remove(&test).unwrap_or_default();
            let id = name.as_ref().map_or_else(|| test.clone(), |binary| format!("{binary}::{test}"));
            Reported { message, trace, doctest: name.is_none(), ..Reported::new(id, status) }
        })
    }
}

fn verdict(found: regex::Captures) -> (String, Option<TestStatus>, String) {
    let status = found.get(2).map(|word| match word.as_str() {
        "ok" => TestStatus::Passed,
        "ignored" => TestStatus::Skipped,
        _ => TestStatus::Failed,
    });
    let reason = found.get(3).filter(|_| status == Some(TestStatus::Skipped));
    (found[1].into(), status, reason.map_or("", |it| it.as_str()).into())
}

#[derive(Default)]
struct Nextest {
    /// By id, so that a test's last try counts.
    tests: BTreeMap<String, Reported>,
    /// The failed test whose output follows.
    printing: Option<String>,
}

impl Nextest {
    fn line(&mut self, line: &str) {
        let Some(found) = NEXTEST.captures(line) else {
            if let Some(test) = self.printing.as_ref().and_then(|id| self.tests.get_mut(id)) {
                add_line(&mut test.trace, line);
            }
            return;
        };
        self.printing = None;
        let status = match &found[1] {
            "PASS" | "LEAK" | "FLAKY" => TestStatus::Passed,
            "SKIP" => TestStatus::Skipped,
            "SLOW" | "START" | "RETRY" | "DELAY" | "TERMINATING" | "TRMNTG" | "SETUP" => return,
            _ => TestStatus::Failed,
        };
        let id = format!("{}::{}", &found[2], &found[3]);
        self.printing = (status == TestStatus::Failed).then(|| id.clone());
        self.tests.insert(id.clone(), Reported::new(id, status));
    }
}

fn add_line(trace: &mut String, line: &str) {
    if trace.len() > 2 * LONGEST_TRACE {
        trace.drain(..trace.ceil_char_boundary(trace.len() - LONGEST_TRACE));
    }
    trace.extend([line, "\n"]);
}
