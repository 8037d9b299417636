//! Reading JUnit XML.

use quick_xml::{
    Reader, XmlVersion,
    escape::resolve_predefined_entity,
    events::{BytesStart, Event},
};

use super::{Account, Reported, Status};

/// Does nothing with XML of another kind.
pub(super) fn read(report: &str, account: &mut Account) {
    let mut reader = Reader::from_str(report);
    let mut tests: Vec<Reported> = Vec::new();
    let (mut is_junit, mut in_failure) = (false, false);
    loop {
        let Ok(event) = reader.read_event() else { return };
        match (&event, tests.last_mut()) {
            (Event::Eof, _) => break,
            (Event::Start(tag) | Event::Empty(tag), last) => match (tag.name().0, last) {
                ("testsuite" | "testsuites", _) => is_junit = true,
                _ if !is_junit => return,
                ("testcase", _) => tests.push(test(tag)),
                ("skipped", Some(test)) => test.status = Status::Skipped,
                ("failure" | "error", Some(test)) => {
                    (test.status, test.message) = (Status::Failed, attribute(tag, "message").unwrap_or_default());
                    in_failure = matches!(event, Event::Start(_));
                }
                _ => {}
            },
            (Event::End(_), _) => in_failure = false,
            (Event::Text(text), Some(test)) if in_failure => test.trace.push_str(text),
            (Event::CData(text), Some(test)) if in_failure => test.trace.push_str(text),
            (Event::GeneralRef(name), Some(test)) if in_failure => {
                test.trace.extend(resolve_predefined_entity(name));
                test.trace.extend(name.resolve_char_ref().ok().flatten());
            }
            _ => {}
        }
    }
    account.itemised |= is_junit;
    account.tests.extend(tests);
}

fn test(tag: &BytesStart) -> Reported {
    let parts: Vec<String> = ["classname", "name"].iter().filter_map(|name| attribute(tag, name)).collect();
    Reported::new(parts.join("::"), Status::Passed)
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let value = tag.try_get_attribute(name).ok()??.normalized_value(XmlVersion::Implicit1_0).ok()?;
    (!value.is_empty()).then(|| value.into_owned())
}
