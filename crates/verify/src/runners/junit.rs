//! Reading JUnit XML.

use std::{fs, io::BufReader, path::Path};

use quick_xml::{
    Reader, XmlVersion,
    escape::resolve_predefined_entity,
    events::{BytesStart, Event},
};
use regraft_model::testing::{Account, Reported, TestStatus};

/// GoogleTest, CTest and others give the outcome in a `status` or a `result` attribute, and maybe in nothing else.
const PASSED: &[&str] = &["run", "completed", "pass", "passed", "ok", "success", "succeeded", "successful", "flaky"];
const FAILED: &[&str] = &["fail", "failed", "failure", "error", "errored", "timeout", "timedout", "crashed"];

/// Does nothing with XML of another kind.
pub(super) fn read(report: &Path, account: &mut Account) {
    let Ok(file) = fs::File::open(report) else { return };
    let (mut reader, mut buffer) = (Reader::from_reader(BufReader::new(file)), Vec::new());
    let mut tests: Vec<Reported> = Vec::new();
    let (mut suite, mut in_case, mut in_failure) = (None, false, false);
    loop {
        buffer.clear();
        let Ok(event) = reader.read_event_into(&mut buffer) else {
            // The runner was cut off while it wrote.
            account.stopped_early |= suite.is_some();
            break;
        };
        let opens = matches!(event, Event::Start(_));
        match (&event, tests.last_mut().filter(|_| in_case || in_failure)) {
            (Event::Eof, _) => break,
            (Event::Start(tag) | Event::Empty(tag), current) => match (tag.name().0, current) {
                ("testsuite" | "testsuites", _) => suite = Some(attribute(tag, "name").unwrap_or_default()),
                _ if suite.is_none() => return,
                ("testcase", _) => {
                    tests.push(test(tag));
                    in_case = opens;
                }
                ("skipped", Some(test)) if test.status != TestStatus::Failed => {
                    (test.status, test.message) = (TestStatus::Skipped, attribute(tag, "message").unwrap_or_default());
                }
                ("failure" | "error", Some(test)) => {
                    (test.status, test.message) = (TestStatus::Failed, attribute(tag, "message").unwrap_or_default());
                    in_failure = opens;
                }
                // The suite failed as a whole, as when its set-up does.
                ("failure" | "error", None) => {
                    let (name, message) = (suite.clone().unwrap_or_default(), attribute(tag, "message"));
                    let failed = Reported::new(name, TestStatus::Failed);
                    tests.push(Reported { message: message.unwrap_or_default(), ..failed });
                    in_failure = opens;
                }
                _ => {}
            },
            (Event::End(tag), _) => (in_case, in_failure) = (in_case && tag.name().0 != "testcase", false),
            (Event::Text(text), Some(test)) if in_failure => test.trace.push_str(text),
            (Event::CData(text), Some(test)) if in_failure => test.trace.push_str(text),
            (Event::GeneralRef(name), Some(test)) if in_failure => {
                test.trace.extend(resolve_predefined_entity(name));
                test.trace.extend(name.resolve_char_ref().ok().flatten());
            }
            _ => {}
        }
    }
    account.itemised |= suite.is_some();
    account.tests.extend(tests);
}

/// A word that is known neither as a pass nor as a failure, such as `notrun` or `disabled`, is no pass.
fn test(tag: &BytesStart) -> Reported {
    let parts: Vec<String> = ["classname", "name"].iter().filter_map(|name| attribute(tag, name)).collect();
    let words = ["status", "result"].iter().filter_map(|name| attribute(tag, name));
    let words: Vec<String> = words.map(|word| word.to_lowercase()).collect();
    let status = if words.iter().any(|word| FAILED.contains(&word.as_str())) {
        TestStatus::Failed
    } else if words.iter().all(|word| PASSED.contains(&word.as_str())) {
        TestStatus::Passed
    } else {
        TestStatus::Skipped
    };
    Reported::new(parts.join("::"), status)
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let value = tag.try_get_attribute(name).ok()??.normalized_value(XmlVersion::Implicit1_0).ok()?;
    (!value.is_empty()).then(|| value.into_owned())
}
