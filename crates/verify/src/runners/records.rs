//! Reading the records that the injected reporters write, one JSON object to a line.

use serde::Deserialize;

use super::{Account, Reported};

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Record {
    Started,
    Test(Reported),
    Deselected { count: usize },
}

pub(super) fn read(report: &str, account: &mut Account) {
    // A process that is ended may leave half a line.
    for record in report.lines().filter_map(|line| serde_json::from_str(line).ok()) {
        account.itemised = true;
        match record {
            Record::Started => {}
            Record::Test(test) => account.tests.push(test),
            Record::Deselected { count } => account.deselected += count,
        }
    }
}
