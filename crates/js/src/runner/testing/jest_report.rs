//! Reading the JSON report of jest, which vitest writes too.

use std::{
    fs::File,
    io::BufReader,
    path::{Path, PathBuf},
};

use regraft_model::testing::{Account, Reported, TestStatus};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JestReport {
    test_results: Vec<JestFile>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JestFile {
    name: PathBuf,
    status: String,
    message: Option<String>,
    assertion_results: Vec<JestTest>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JestTest {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
    failure_messages: Option<Vec<String>>,
}

pub(super) fn read(report: &Path, account: &mut Account) {
    let file = File::open(report).ok().filter(|_| report.extension().is_some_and(|it| it == "json"));
    let Some(report): Option<JestReport> = file.and_then(|it| serde_json::from_reader(BufReader::new(it)).ok()) else {
        return;
    };
    account.itemised = true;
    for JestFile { name: path, status, message, assertion_results } in report.test_results {
        let file = Some(path);
        if status == "failed" && assertion_results.iter().all(|test| test.status != "failed") {
            let trace = message.unwrap_or_default();
            account.tests.push(Reported { file: file.clone(), trace, ..Reported::new("", TestStatus::Failed) });
        }
        for test in assertion_results {
            let status = match test.status.as_str() {
                "passed" => TestStatus::Passed,
                "failed" => TestStatus::Failed,
                _ => TestStatus::Skipped,
            };
            let titles: Vec<String> = test.ancestor_titles.into_iter().chain([test.title]).collect();
            let trace = test.failure_messages.unwrap_or_default().join("\n");
            account.tests.push(Reported { file: file.clone(), trace, ..Reported::new(titles.join(" > "), status) });
        }
    }
}
