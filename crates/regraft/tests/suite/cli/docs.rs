//! The commands in the README and the manual.

use std::{fs, path::PathBuf};

use regraft_testkit::{Project, repository};

/// The README and the manual's pages, each with its text.
pub fn pages() -> Vec<(PathBuf, String)> {
    let paths = walkdir::WalkDir::new(repository().join("docs")).into_iter().map(|entry| entry.unwrap().into_path());
    let paths =
        paths.chain([repository().join("README.md")]).filter(|it| it.extension().is_some_and(|end| end == "md"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// Each fenced block of the pages, with its file and its info string.
fn blocks() -> Vec<(String, String, String)> {
    let mut found = Vec::new();
    for (page, text) in pages() {
        let fenced = text.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
        found.extend(fenced.map(|(info, body)| (page.display().to_string(), info.into(), body.into())));
    }
    found
}

/// A copy of one of the sample projects.
pub fn example(name: &str) -> Project {
    let project = Project::new(&[]);
    project.shell(&format!("cp -R '{}/.' .", repository().join("examples").join(name).display()));
    project
}

/// A block marked `sh example` is a script that works in a fresh copy of `examples/shop`.
#[test]
fn the_examples_run() {
    let scripts: Vec<_> = blocks().into_iter().filter(|(_, info, _)| info == "sh example").collect();
    assert!(scripts.len() > 3);
    let binary = regraft_testkit::binary();
    for (_, _, script) in scripts {
        example("shop").shell(&format!("set -e; PATH='{}':$PATH\n{script}", binary.parent().unwrap().display()));
    }
}

/// Other commands are about the reader's own project, so here they only have to be understood.
#[test]
fn every_other_command_is_well_formed() {
    let project = Project::new(&[]);
    let mut checked = 0;
    let hooks = fs::read_to_string(repository().join(".pre-commit-hooks.yaml")).unwrap();
    let others = blocks().into_iter().filter(|(_, info, _)| info != "sh example" && !info.starts_with("console "));
    for (page, body) in others.map(|(page, _, body)| (page, body)).chain([("the hooks".into(), hooks)]) {
        for line in body.replace("\\\n", " ").lines().filter_map(arguments) {
            let words = shlex::split(line).unwrap_or_else(|| panic!("{page}: {line}"));
            let words: Vec<&str> =
                words.iter().map(String::as_str).take_while(|word| !["|", ">", "&&"].contains(word)).collect();
            // A root that is not there ends the command right after its arguments are read.
            let run = regraft_testkit::Run::of(
                project.command(regraft_testkit::binary()).args(&words).args(missing_root(&words)),
            );
            assert!(
                run.stdout.contains("is not a folder") || run.code == Some(0),
                "{page}: regraft {line}\n{}",
                run.stderr
            );
            checked += 1;
        }
    }
    assert!(checked > 10);
}

fn missing_root(words: &[&str]) -> &'static [&'static str] {
    if words.contains(&"-C") { &[] } else { &["-C", "missing"] }
}

/// What follows `regraft` in a line of a script, a session, a CI job or a hook.
fn arguments(line: &str) -> Option<&str> {
    let command = ["$ ", "- run: ", "entry: "].iter().find_map(|mark| line.trim_start().strip_prefix(mark));
    command.unwrap_or(line).strip_prefix("regraft ").filter(|rest| !rest.starts_with('='))
}

#[test]
fn the_manual_page_and_the_completions_have_every_commands_flags() {
    let project = Project::new(&[]);
    for command in [&["man"][..], &["completions", "bash"], &["completions", "zsh"]] {
        let text = project.regraft(command).stdout.replace("\\-", "-");
        assert!(text.contains("--keep-export") && text.contains("--tombstone"), "{command:?}");
    }
}
