//! Runs each `fixtures/**/*.txt` as one test. A fixture is a script, then a small project, then what it becomes:
//!
//! ```text
//! Any line that starts with none of the marks below is a comment.
//! $ rename cart.py::total amount --skip-tests    runs `regraft --json` with these arguments
//! ? applied                                      the status that it must reply with; required
//! > cart.py:3:5                                  a string of the reply must hold this text
//! ! test_cart.py                                 none may hold this
//! % python main.py                               a shell command that must succeed; $TOOLS is `.tools`
//! -- cart.py --                                  a file of the project
//! -- after cart.py --                            its whole text at the end; any file with no such part must not change
//! -- gone old.py --                              a file that must be gone at the end
//! ```
//!
//! Shell commands before the first `$` are set-up: the tree is recorded after them. A lock file that cargo
//! makes is not compared.
//!
//! Where a command leaves sites undecided, the commands that its report prints are run too, as previews.
//!
//! With `UPDATE_EXPECT=1`, each fixture's `after` and `gone` parts are rewritten to what its commands did.
//!
//! The example that opens an operation's source file, in a `fixture` block of its doc comment, is a fixture too.

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs,
    path::Path,
};

use libtest_mimic::{Arguments, Trial};
use regraft_testkit::Project;
use serde_json::Value;

fn main() {
    let folder = regraft_testkit::repository().join("crates/regraft/tests/fixtures");
    let mut trials = Vec::new();
    collect(&folder, &folder, &mut trials);
    collect_examples(&regraft_testkit::repository().join("crates"), &mut trials);
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn collect(top: &Path, folder: &Path, trials: &mut Vec<Trial>) {
    for path in fs::read_dir(folder).expect("the fixtures are there").flatten().map(|entry| entry.path()) {
        if path.is_dir() {
            collect(top, &path, trials);
        } else if path.extension().is_some_and(|extension| extension == "txt") {
            let name = path.strip_prefix(top).unwrap_or(&path).with_extension("").display().to_string();
            trials.push(Trial::test(name, move || {
                let fixture = fs::read_to_string(&path)?;
                let trees = run(&fixture);
                if env::var_os("UPDATE_EXPECT").is_none() {
                    check(&fixture, trees);
                } else if expected(&fixture, trees.before.clone()) != trees.after {
                    fs::write(&path, updated(&fixture, &trees))?;
                }
                Ok(())
            }));
        }
    }
}

/// The examples in doc comments, which are tested where they stand.
fn collect_examples(crates: &Path, trials: &mut Vec<Trial>) {
    let files = walkdir::WalkDir::new(crates).into_iter().flatten().map(walkdir::DirEntry::into_path);
    for path in files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")) {
        let source = fs::read_to_string(&path).expect("source files are text");
        let Some((_, rest)) = source.split_once("\n//! ```fixture\n") else { continue };
        let lines = rest.lines().take_while(|line| *line != "//! ```");
        let fixture: String = lines.map(|line| format!("{}\n", line.get("//! ".len()..).unwrap_or_default())).collect();
        let name = format!("examples/{}", path.strip_prefix(crates).unwrap_or(&path).with_extension("").display());
        trials.push(Trial::test(name, move || {
            check(&fixture, run(&fixture));
            Ok(())
        }));
    }
}

/// Each file's text, by path.
type Texts = BTreeMap<String, String>;

struct Trees {
    before: Texts,
    after: Texts,
}

fn is_expectation(title: &str) -> bool {
    title.starts_with("after ") || title.starts_with("gone ")
}

/// Every command that a report prints to settle its undecided sites must do so when it is pasted.
fn paste_printed_commands(project: &Project, args: &[&str]) {
    let previewing = args.iter().copied().filter(|arg| !matches!(*arg, "--check" | "--dry-run")).chain(["--dry-run"]);
    let report = project.regraft(&previewing.collect::<Vec<_>>()).stdout;
    for line in report.lines().filter(|line| line.starts_with("  regraft ") && line.contains("clude ")) {
        let words = shlex::split(line).expect("the command is quoted as in a shell");
        let mut command = project.command(regraft_testkit::binary());
        let output = command.args(&words[1..]).arg("--json").output().expect("the command starts");
        let reply: Value = serde_json::from_slice(&output.stdout).expect("the reply is JSON");
        assert_ne!(reply["status"], "invalid", "{line}\n{reply:#}");
        let mut left = reply["plan"]["undecided"].as_array().into_iter().flatten();
        assert!(left.all(|site| words.iter().all(|word| site["site"] != *word)), "{line}\n{reply:#}");
    }
}

fn run(fixture: &str) -> Trees {
    let (script, parts) = split(fixture);
    let project = Project::new(&[]);
    parts.iter().filter(|(title, _)| !is_expectation(title)).for_each(|(path, text)| project.write(path, text));

    let mut before = None;
    let mut reply = Value::Null;
    let mut lines = script.lines().filter_map(|line| line.split_at_checked(2));
    while let Some((mark, rest)) = lines.next() {
        match mark {
            "$ " => {
                before.get_or_insert_with(|| texts(&project));
                let args = shlex::split(rest).expect("the arguments are quoted as in a shell");
                let Some(("? ", status)) = lines.next() else { panic!("`$ {rest}` needs a `?` line") };
                let args: Vec<&str> = args.iter().map(String::as_str).collect();
                reply = project.expect(status, &args);
                // Each command of a Rust project starts rust-analyzer, which takes too long to do thrice.
                if reply["error"]["code"] == "undecided" && !parts.iter().any(|(path, _)| path.ends_with("Cargo.toml"))
                {
                    paste_printed_commands(&project, &args);
                }
            }
            "> " => assert!(says(&reply, rest), "the reply lacks {rest:?}:\n{reply:#}"),
            "! " => assert!(!says(&reply, rest), "the reply holds {rest:?}:\n{reply:#}"),
            "% " => drop(project.shell(rest)),
            _ => {}
        }
    }
    Trees { before: before.expect("a fixture runs at least one command"), after: texts(&project) }
}

/// The tree that `fixture` says becomes of `before`.
fn expected(fixture: &str, before: Texts) -> Texts {
    let mut expected = before;
    for (title, text) in split(fixture).1 {
        if let Some(path) = title.strip_prefix("after ") {
            expected.insert(path.into(), text);
        } else if let Some(path) = title.strip_prefix("gone ") {
            assert!(expected.remove(path).is_some(), "{path} was never there");
        }
    }
    expected
}

/// `fixture` with the expectations that `trees` bear out, each after the file that it speaks of.
fn updated(fixture: &str, trees: &Trees) -> String {
    let outcome = |path: &str| match (trees.before.get(path), trees.after.get(path)) {
        (before, Some(after)) if before != Some(after) => format!("-- after {path} --\n{after}"),
        (Some(_), None) => format!("-- gone {path} --\n"),
        _ => String::new(),
    };
    let (mut updated, mut parts) = split(fixture);
    parts.retain(|(title, _)| !is_expectation(title));
    for (path, text) in &parts {
        updated += &format!("-- {path} --\n{text}{}", outcome(path));
    }
    let paths: BTreeSet<&String> = trees.before.keys().chain(trees.after.keys()).collect();
    let others = paths.into_iter().filter(|path| parts.iter().all(|(title, _)| title != path));
    updated + &others.map(|path| outcome(path)).collect::<String>()
}

fn check(fixture: &str, trees: Trees) {
    let (expected, actual) = (expected(fixture, trees.before), trees.after);
    assert_eq!(actual.keys().collect::<Vec<_>>(), expected.keys().collect::<Vec<_>>(), "the files differ");
    for (path, text) in &actual {
        assert!(*text == expected[path], "{path} is\n{text}\nand should be\n{}", expected[path]);
    }
}

fn split(fixture: &str) -> (String, Vec<(&str, String)>) {
    let (mut script, mut parts) = (String::new(), Vec::<(&str, String)>::new());
    for line in fixture.split_inclusive('\n') {
        match line.trim_end().strip_prefix("-- ").and_then(|rest| rest.strip_suffix(" --")) {
            Some(title) => parts.push((title, String::new())),
            None => parts.last_mut().map_or(&mut script, |(_, text)| text).push_str(line),
        }
    }
    (script, parts)
}

fn texts(project: &Project) -> Texts {
    let files = project.tree().into_iter().filter(|(path, _)| !path.ends_with("Cargo.lock"));
    files.map(|(path, file)| (path, String::from_utf8_lossy(&file.bytes).into_owned())).collect()
}

fn says(value: &Value, text: &str) -> bool {
    match value {
        Value::String(string) => string.contains(text),
        Value::Array(items) => items.iter().any(|item| says(item, text)),
        Value::Object(fields) => fields.values().any(|field| says(field, text)),
        _ => false,
    }
}
