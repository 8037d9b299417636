//! Rust where a fixture cannot go: engines that are missing or broken, and files as people really keep them.

use std::{fs, os::unix::fs::PermissionsExt};

use regraft_testkit::{Project, Run, binary};
use serde_json::Value;

const MANIFEST: &str = "[package]\nname = \"demo\"\nversion = \"0.0.0\"\nedition = \"2021\"\n";

fn rename_with(project: &Project, analyzer: &str) -> Value {
    let mut command = project.command(binary());
    command.env("REGRAFT_RUST_ANALYZER", project.beside(analyzer));
    Run::of(command.args(["--json", "rename", "old", "new", "--skip-tests"])).json()
}

#[test]
fn a_missing_or_crashing_engine_changes_nothing() {
    let project = Project::new(&[("Cargo.toml", MANIFEST), ("src/lib.rs", "pub fn old() {}\n")]);
    let before = project.tree();
    let reply = rename_with(&project, "absent");
    assert_eq!(reply["status"], "unproven");
    assert_eq!(reply["error"]["hint"], "run `regraft engines install rust`");

    let crashing = project.beside("crashing");
    fs::write(&crashing, "#!/bin/sh\n[ \"$1\" = --version ] && echo rust-analyzer 1.95.0\n").unwrap();
    fs::set_permissions(&crashing, fs::Permissions::from_mode(0o755)).unwrap();
    let reply = rename_with(&project, "crashing");
    assert_eq!((&reply["status"], &reply["error"]["code"]), (&"failed".into(), &"engine-failed".into()));
    assert_eq!(project.tree(), before);
}

/// The rustup here is a stand-in, which leaves the record of some other download.
#[test]
fn an_install_whose_hashes_are_not_the_pinned_ones_is_removed() {
    let project = Project::new(&[]);
    let script = r#"#!/bin/sh
[ "$1" = --version ] && exit
lib=$RUSTUP_HOME/toolchains/1.95.0/lib/rustlib
/bin/mkdir -p "$lib/src/rust/library"
printf '[pkg.rustc.target.any]\nhash = "00"\n' >"$lib/multirust-channel-manifest.toml"
"#;
    project.write("bin/rustup", script);
    fs::set_permissions(project.root().join("bin/rustup"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = project.command(binary());
    let reply = Run::of(command.env("PATH", project.root().join("bin")).args(["--json", "engines", "install", "rust"]));
    assert!(reply.stdout.contains("rustup: what it downloaded does not have the pinned hashes"), "{reply:?}");
    assert!(!project.cache().join("engines/rust-1.95.0/toolchain").exists());
}

#[test]
fn dependencies_that_are_not_fetched_give_no_plan() {
    let manifest = format!("{MANIFEST}[dependencies]\nserde = \"=0.0.999\"\n");
    let project = Project::new(&[("Cargo.toml", &manifest), ("src/lib.rs", "pub fn old() {}\n")]);
    let reply = project.expect("unproven", &["rename", "old", "new", "--dry-run"]);
    assert_eq!(reply["error"]["hint"], "run `cargo fetch` in .");
}

/// The receiver's type passes through a library beside the project and through code that the build script writes,
/// so the call resolves only if both are seen. What the script leaves in `src` may not reach the project.
#[test]
fn a_preview_sees_the_whole_build_and_writes_nothing() {
    let manifest = format!("{MANIFEST}[dependencies]\nnear = {{ path = \"../../near\" }}\n");
    let script = r#"fn main() {
        std::fs::write("src/stamp.txt", "built").unwrap();
        std::fs::write(std::env::var("OUT_DIR").unwrap() + "/made.rs", "fn made<T>(it: T) -> T { it }").unwrap();
    }"#;
    let source = "\u{feff}pub struct Zoë; impl Zoë { pub fn len(&self) {} }\r\n\
        include!(concat!(env!(\"OUT_DIR\"), \"/made.rs\"));\r\n\
        /// ```\r\n/// let _ = \"🦀\"; demo::Zoë.len();\r\n/// ```\r\n\
        pub fn call() { \"🦀\".len(); made(near::same(Zoë)).len() }";
    let project =
        Project::new(&[("my app/Cargo.toml", &manifest), ("my app/build.rs", script), ("my app/src/lib.rs", source)]);
    project.write("../near/Cargo.toml", MANIFEST.replace("demo", "near"));
    project.write("../near/src/lib.rs", "pub fn same<T>(it: T) -> T { it }\n");
    let before = project.tree();

    let reply = project.expect("previewed", &["rename", "Zoë.len", "größe", "--dry-run"]);
    let edit = |edit: &Value| format!("{}:{} {}", edit["line"], edit["column"], edit["basis"].as_str().unwrap());
    let edits: Vec<String> = reply["plan"]["edits"].as_array().unwrap().iter().map(edit).collect();
    assert_eq!(edits, ["1:35 resolved", "4:28 rule", "6:50 resolved"]);
    assert_eq!(project.tree(), before);
    assert!(!project.root().join("my app/target").exists());
}

#[test]
fn only_a_local_that_syntax_resolves_is_renamed_without_the_engine() {
    let rename = |code: &str| {
        let project = Project::new(&[("Cargo.toml", MANIFEST), ("src/lib.rs", code)]);
        let mut command = project.command(binary());
        command.env("REGRAFT_RUST_ANALYZER", project.beside("absent"));
        let reply = Run::of(command.args(["--json", "rename", "src/lib.rs:1:10", "new", "--dry-run"])).json();
        reply["plan"]["edits"].as_array().map(Vec::len)
    };
    let plain = "pub fn f(old: u8) -> String { assert!(old > 0, \"old\"); format!(\"{old} {}\", old.pow(2)) }\n";
    assert_eq!(rename(plain), Some(4));
    for code in [
        "pub fn f(old: u8) -> u8 { [1].map(|old| old)[0] + old }\n",
        "pub fn f(old: u8) -> Point { Point { old } }\npub struct Point { pub old: u8 }\n",
        "pub fn f(old: u8) -> bool { matches!(1, old) }\n",
        "pub fn f(old: u8) -> u8 { use std::u8::MAX as old; old }\n",
    ] {
        assert_eq!(rename(code), None, "{code}");
    }
}

/// The project has a build script that leaves a trace, and only loading the workspace runs it.
#[test]
fn only_a_name_that_its_crate_alone_resolves_is_renamed_without_the_workspace() {
    let rename = |code: &str| {
        let project = Project::new(&[("Cargo.toml", MANIFEST), ("src/lib.rs", code)]);
        let trace = project.beside("loaded");
        project.write("build.rs", format!("fn main() {{ std::fs::write({trace:?}, \"\").unwrap() }}"));
        let arguments = ["--json", "rename", "src/lib.rs::old_name", "new_name", "--dry-run"];
        let reply = Run::of(project.command(binary()).args(arguments)).json();
        (reply["plan"]["edits"].as_array().map(Vec::len), trace.exists())
    };
    let plain = "/// [`old_name`]
        const old_name: u8 = 1;
        pub fn f() -> String { log::info!(); for _ in 0..old_name { assert!(matches!(1, old_name)) } format!(\"{old_name}\") }
        #[cfg(test)] mod tests { use super::*; #[test] fn t() { assert_eq!(vec![old_name], [1], \"{}\", old_name) } }";
    assert_eq!(rename(plain), (Some(7), false));
    for (rest, edits) in [
        ("fn f() { vec![|old_name: u8| old_name]; }", 1),
        ("macro_rules! m { () => { old_name() } } fn f() { m!() }", 2),
        ("mod a { use super::*; use std::io::*; fn f() { old_name() } }", 2),
        ("mod a { use super::*; include!(\"made.txt\"); fn f() { old_name() } }", 2),
        ("fn f() { use std::io::*; old_name() }", 2),
    ] {
        assert_eq!(rename(&format!("fn old_name() {{}}\n{rest}\n")), (Some(edits), true), "{rest}");
    }
}
