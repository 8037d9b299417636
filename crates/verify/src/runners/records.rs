//! Reading the records that the injected reporters write, one JSON object to a line.

use std::path::Path;

use regraft_model::testing::{Account, Reported};
use serde::Deserialize;

use super::files::lines_of;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum TestRecord {
    Started,
    Test(Reported),
    Deselected { count: usize },
    Finished,
}

/// `report` holds the records of one process.
pub(super) fn read(report: &Path, account: &mut Account) {
    let mut unfinished = 0_usize;
    // A process that is ended may leave half a line.
    for record in lines_of(report).filter_map(|line| serde_json::from_str(&line).ok()) {
        account.itemised = true;
        match record {
            TestRecord::Started => unfinished += 1,
            TestRecord::Test(test) => account.tests.push(test),
            TestRecord::Deselected { count } => account.deselected += count,
            TestRecord::Finished => unfinished = unfinished.saturating_sub(1),
        }
    }
    account.stopped_early |= unfinished > 0;
}
