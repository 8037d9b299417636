//! A server that crashes, hangs or is cancelled gives an error and leaves nothing running.
//! The language crates test the rest with their real servers.

#![allow(clippy::unwrap_used, reason = "a set-up step that fails should fail the test")]

use std::{
    process::Command,
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use regraft_lsp::{Server, ServerLaunch};
use regraft_plan::{Error, FailureKind, Monitor, Stamps};
use regraft_testkit::Project;
use serde_json::{Value, json};

fn failure(project: &Project, script: &str, patience: Duration, monitor: Monitor) -> Error {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    let launch = ServerLaunch {
        name: "the server",
        command,
        root: project.root().into(),
        capabilities: json!({}),
        options: Value::Null,
        settings: Value::Null,
        language_id: |_| None,
        patience,
        stamps: Stamps::default(),
    };
    Server::start(launch, &project.snapshot().monitored(monitor)).err().unwrap()
}

#[test]
fn a_crash_is_an_error() {
    let error = failure(&Project::new(&[]), "exit 1", Duration::MAX, Monitor::default());
    assert_eq!((error.outcome, error.message.as_str()), (FailureKind::Failed, "the server stopped before it answered"));
}

#[test]
fn a_hang_is_an_error_and_ends_what_the_server_started() {
    let project = Project::new(&[]);
    let script = "echo stuck >&2; flock held sleep 600 & wait";
    let error = failure(&project, script, Duration::from_secs(2), Monitor::default());
    assert_eq!(error.message, "the server gave no answer in 2 s\n  stuck");
    project.shell("test -e held && flock --timeout 10 held true");
}

#[test]
fn cancelling_ends_the_wait() {
    let cancelled = Monitor::new(Arc::new(AtomicBool::new(true)), |_| {});
    assert_eq!(failure(&Project::new(&[]), "sleep 600", Duration::MAX, cancelled).outcome, FailureKind::Interrupted);
}
