//! Generated programs that log each effect print the same after random extractions, and after those are inlined again.
//!
//! `EXTRACT_SEED` and `EXTRACT_FUNCTIONS` choose other and larger programs.

mod program;

use std::{
    env,
    io::{BufRead, BufReader, Write},
    process::{Child, Stdio},
};

use program::{Dialect, Program};
use regraft_testkit::Project;
use serde_json::{Value, json};

#[test]
fn python_prints_the_same() {
    check(Dialect::Python, &[], "main.py", "python main.py", 24);
}

#[test]
fn javascript_prints_the_same() {
    check(Dialect::Script, &[], "main.mjs", "node main.mjs", 30);
}

#[test]
fn rust_prints_the_same() {
    let manifest = ("Cargo.toml", "[package]\nname = \"logged\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
    check(Dialect::Rust, &[manifest], "src/main.rs", "rustc --edition 2021 -o ../logged src/main.rs && ../logged", 6);
}

fn check(dialect: Dialect, others: &[(&str, &str)], path: &str, command: &str, functions: usize) {
    let setting = |name: &str| env::var(name).ok().and_then(|value| value.parse().ok());
    let program = Program::generate(
        dialect,
        setting("EXTRACT_SEED").unwrap_or(1),
        setting("EXTRACT_FUNCTIONS").unwrap_or(functions),
    );
    let project = Project::new(&[others, &[(path, &program.text)]].concat());
    let printed = project.shell(command);
    let assert_same = |after: &str| {
        let now = project.shell(command);
        let differing = printed.lines().zip(now.lines()).find(|(before, now)| before != now);
        assert!(now == printed, "after {after}, {differing:?} in\n{}\nwhich was\n{}", project.read(path), program.text);
    };

    let mut session = Session::start(&project);
    let mut names = Vec::new();
    for (index, (kind, text)) in program.choices.iter().enumerate() {
        let (range, name) = (format!("{path}::f{index}"), format!("part{index}"));
        let request = json!({"op": "extract", "range": range, "text": text, "name": name, "as": kind});
        names.extend(session.is_applied(&request, &project, path).then_some(name));
    }
    assert_same("extracting");
    assert!(names.len() * 2 > program.choices.len(), "only {names:?} were extracted");

    let inline = |name: &&String| {
        session.is_applied(&json!({"op": "inline", "target": format!("{path}::{name}")}), &project, path)
    };
    let inlined = names.iter().filter(inline).count();
    assert_same("inlining");
    assert!(inlined > 0, "none of {names:?} was inlined");
}

/// One process for all requests, so that an engine starts only once.
struct Session(Child);

impl Session {
    fn start(project: &Project) -> Self {
        let mut command = project.command(regraft_testkit::binary());
        command.args(["mcp", "--allow-skip-tests"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut session = Self(command.spawn().unwrap());
        let client = json!({"name": "test", "version": "0"});
        session
            .request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
        session.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        session
    }

    /// It must be applied or refused. A gate that rejects it has caught a wrong plan.
    fn is_applied(&mut self, operation: &Value, project: &Project, path: &str) -> bool {
        let arguments = json!({"operations": [operation], "skip_tests": true});
        let result = self.request("tools/call", json!({"name": "refactor", "arguments": arguments}));
        let status = &result["structuredContent"]["status"];
        assert!(
            status == "applied" || status == "refused",
            "{operation}: {}\n{}",
            result["content"][0]["text"],
            project.read(path)
        );
        status == "applied"
    }

    fn send(&mut self, message: &Value) {
        writeln!(self.0.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let lines = BufReader::new(self.0.stdout.as_mut().unwrap()).lines();
        let mut messages = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        messages.find(|message| message["id"] == 1).unwrap()["result"].take()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        drop(self.0.stdin.take());
        _ = self.0.wait();
    }
}
