//! Reading the output of `cargo test` and nextest, since stable Rust has no report for programs.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::Regex;
use regraft_plan::pattern;

use super::{Account, Reported, Status};

static BINARY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^ +(?:Running .*\(.*[/\\]([^/\\]+)-[0-9a-f]{16}(?:\.exe)?\)|Doc-tests \S+)\r?$"));
static STARTED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^running \d+ tests?\r?$"));
static VERDICT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"test (\S+|.+? \(line \d+\))(?: - [a-z ]+)? +\.\.\. (ok|FAILED|ignored)?"));
static CAPTURED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^---- (.+) stdout ----\r?$"));
static NEXTEST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^ *(?:TRY \d+ )?([A-Z][A-Z+-]+) \[[^\]]*\] (?:\([^)]*\) )?(\S+) (\S+)\r?$"));

pub(super) fn read(output: &str, account: &mut Account) {
    if output.contains("Nextest run ID") {
        nextest(output, account);
    }
    for (heading, text) in sections(&BINARY, output) {
        // With `--quiet` there are no headings, and so no names to read.
        if STARTED.is_match(text) {
            account.itemised = true;
            account.tests.extend(binary(heading.get(1).map(|name| name.as_str()), text));
        }
    }
}

/// Each match of `heading` with the text up to the next.
fn sections<'a>(heading: &Regex, text: &'a str) -> Vec<(regex::Captures<'a>, &'a str)> {
    let headings: Vec<regex::Captures> = heading.captures_iter(text).collect();
    let ends: Vec<usize> = headings.iter().skip(1).map(|it| it.get_match().start()).chain([text.len()]).collect();
    let section = |(heading, end): (regex::Captures<'a>, usize)| {
        let start = heading.get_match().end();
        (heading, &text[start..end])
    };
    headings.into_iter().zip(ends).map(section).collect()
}

/// The tests of one binary, or the doctests if it has no name.
fn binary(name: Option<&str>, text: &str) -> Vec<Reported> {
    let captured: BTreeMap<&str, &str> = sections(&CAPTURED, text)
        .into_iter()
        .filter_map(|(heading, text)| Some((heading.get(1)?.as_str(), text.split("\nfailures:").next()?)))
        .collect();
    let finished = text.contains("\ntest result: ");
    // What failing tests printed comes between the verdicts and the summary, and may look like either.
    let runs = sections(&STARTED, text);
    let verdicts =
        runs.iter().flat_map(|(_, run)| VERDICT.captures_iter(run.split("\nfailures:").next().unwrap_or("")));
    let report = |verdict: regex::Captures| {
        let test = &verdict[1];
        let status = match verdict.get(2).map(|it| it.as_str()) {
            Some("ignored") => Status::Skipped,
            Some("ok") => Status::Passed,
            // A test's child process wrote into the line.
            None if finished && !text.contains(&format!("\n    {test}\n")) => Status::Passed,
            _ => Status::Failed,
        };
        let trace = if status == Status::Failed { captured.get(test).copied().unwrap_or("") } else { "" };
        let id = name.map_or_else(|| test.to_owned(), |binary| format!("{binary}::{test}"));
        Reported { trace: trace.into(), doctest: name.is_none(), ..Reported::new(id, status) }
    };
    verdicts.map(report).collect()
}

fn nextest(output: &str, account: &mut Account) {
    account.itemised = true;
    let mut tests = BTreeMap::new();
    for (line, text) in sections(&NEXTEST, output) {
        let status = match &line[1] {
            "PASS" | "LEAK" | "FLAKY" => Status::Passed,
            "SKIP" => Status::Skipped,
            "SLOW" | "START" | "RETRY" | "DELAY" | "TERMINATING" | "TRMNTG" | "SETUP" => continue,
            _ => Status::Failed,
        };
        let id = format!("{}::{}", &line[2], &line[3]);
        let trace = if status == Status::Failed { text.into() } else { String::new() };
        tests.insert(id.clone(), Reported { trace, ..Reported::new(id, status) });
    }
    account.tests.extend(tests.into_values());
}
