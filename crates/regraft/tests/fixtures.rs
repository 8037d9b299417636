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

use std::{fs, path::Path};

use libtest_mimic::{Arguments, Trial};
use regraft_testkit::Project;
use serde_json::Value;

fn main() {
    let folder = regraft_testkit::repository().join("crates/regraft/tests/fixtures");
    let mut trials = Vec::new();
    collect(&folder, &folder, &mut trials);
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
                check(&fs::read_to_string(&path)?);
                Ok(())
            }));
        }
    }
}

fn check(fixture: &str) {
    let (script, parts) = split(fixture);
    let project = Project::new(&[]);
    let expectation = |title: &str| title.starts_with("after ") || title.starts_with("gone ");
    parts.iter().filter(|(title, _)| !expectation(title)).for_each(|(path, text)| project.write(path, text));

    let mut expected = None;
    let mut reply = Value::Null;
    let mut lines = script.lines().filter_map(|line| line.split_at_checked(2));
    while let Some((mark, rest)) = lines.next() {
        match mark {
            "$ " => {
                expected.get_or_insert_with(|| texts(&project));
                let args = shlex::split(rest).expect("the arguments are quoted as in a shell");
                let Some(("? ", status)) = lines.next() else { panic!("`$ {rest}` needs a `?` line") };
                reply = project.expect(status, &args.iter().map(String::as_str).collect::<Vec<_>>());
            }
            "> " => assert!(says(&reply, rest), "the reply lacks {rest:?}:\n{reply:#}"),
            "! " => assert!(!says(&reply, rest), "the reply holds {rest:?}:\n{reply:#}"),
            "% " => drop(project.shell(rest)),
            _ => {}
        }
    }

    let mut expected = expected.expect("a fixture runs at least one command");
    for (title, text) in parts {
        if let Some(path) = title.strip_prefix("after ") {
            expected.insert(path.into(), text);
        } else if let Some(path) = title.strip_prefix("gone ") {
            assert!(expected.remove(path).is_some(), "{path} was never there");
        }
    }
    let actual = texts(&project);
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

fn texts(project: &Project) -> std::collections::BTreeMap<String, String> {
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
