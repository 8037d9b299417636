//! The two servers, driven from Python: by the official MCP SDK in `tests/mcp`, and by editors in `tests/lsp`.

use regraft_testkit::{Project, Run, binary, repository};
use serde_json::Value;

fn python(project: &Project, folder: &str, args: &[&str]) -> String {
    let mut python = project.command("python");
    python
        .current_dir(repository().join("crates/regraft/tests").join(folder))
        .env("REGRAFT_BIN", binary())
        .env("PYTHONDONTWRITEBYTECODE", "1");
    let run = Run::of(python.args(args));
    assert_eq!(run.code, Some(0), "{}{}", run.stdout, run.stderr);
    run.stdout
}

fn pytest(folder: &str, path: &str) {
    python(&Project::new(&[]), folder, &["-m", "pytest", "-q", "-p", "no:cacheprovider", "--tb=short", path]);
}

pub fn listed_tools(project: &Project) -> Vec<Value> {
    serde_json::from_str(&python(project, "mcp", &["client.py", project.root().to_str().unwrap()])).unwrap()
}

#[test]
fn the_official_sdk_drives_the_mcp_server() {
    pytest("mcp", ".");
}

#[test]
fn lsp_serves_any_editor() {
    pytest("lsp", "test_protocol.py");
}

#[test]
fn lsp_answers_warm_as_it_does_cold() {
    pytest("lsp", "test_warm.py");
}

#[test]
fn lsp_serves_neovim_and_helix() {
    pytest("lsp", "test_terminal_editors.py");
}
