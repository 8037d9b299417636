//! The terminal sessions that the README and the manual show, and the page of commands that the help gives.
//!
//! A block marked `console NAME` is a session in a copy of `examples/NAME`, and a page's blocks share one copy. Each
//! line that starts with `$ ` is run, and must print the lines that follow it. `UPDATE_EXPECT=1` rewrites those.

use std::{collections::HashMap, env, fs, path::Path, sync::LazyLock};

use regex::{Captures, Regex};
use regraft_testkit::{Project, Run, binary, repository};

use super::docs::{example, pages};

static SESSION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?ms)^```console (\w+)\n(.*?)^```$").unwrap());
/// What differs from run to run: a plan's id, and a time of day.
static FLEETING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b[0-9a-f]{8}\b|\d{4}-\d\d-\d\d[T ][\d:]+Z?").unwrap());

/// One page's copy of a sample project.
struct Terminal {
    project: Project,
    /// What this run printed for each id and time that the page shows.
    actual: HashMap<String, String>,
}

impl Terminal {
    /// What `command` prints, with the ids and times of `shown` where it prints the same otherwise.
    fn run(&mut self, command: &str, shown: &str) -> String {
        let command =
            FLEETING.replace_all(command, |it: &Captures| self.actual.get(&it[0]).cloned().unwrap_or(it[0].into()));
        let script = format!("PATH='{}':$PATH; exec 2>&1; {command}", binary().parent().unwrap().display());
        let mut shell = self.project.command("sh");
        for role in ["AUTHOR", "COMMITTER"] {
            shell.env(format!("GIT_{role}_NAME"), "test").env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
        }
        let printed = Run::of(shell.args(["-c", &script]).env("PYTHONDONTWRITEBYTECODE", "1")).stdout;
        let printed: String = printed.lines().map(|line| format!("{}\n", line.trim_end())).collect();
        let pairs = FLEETING.find_iter(shown).zip(FLEETING.find_iter(&printed));
        self.actual.extend(pairs.map(|(shown, printed)| (shown.as_str().into(), printed.as_str().into())));
        if FLEETING.replace_all(shown, "") == FLEETING.replace_all(&printed, "") { shown.into() } else { printed }
    }
}

/// `page` with what its sessions really print.
fn replayed(page: &str) -> String {
    let mut terminals: HashMap<String, Terminal> = HashMap::new();
    let replay = |session: &Captures| {
        let open = || Terminal { project: example(&session[1]), actual: HashMap::new() };
        let terminal = terminals.entry(session[1].into()).or_insert_with(open);
        let mut block = format!("```console {}\n", &session[1]);
        let mut lines = session[2].split_inclusive('\n').peekable();
        while let Some(line) = lines.next() {
            let shown: String = std::iter::from_fn(|| lines.next_if(|line| !line.starts_with("$ "))).collect();
            block += line;
            block += &terminal.run(line.strip_prefix("$ ").expect("a session starts with a command"), &shown);
        }
        block + "```"
    };
    SESSION.replace_all(page, replay).into_owned()
}

#[track_caller]
fn expect_page(path: &Path, text: &str) {
    if env::var_os("UPDATE_EXPECT").is_some() {
        fs::write(path, text).unwrap();
    }
    let diff =
        similar::TextDiff::from_lines(fs::read_to_string(path).unwrap(), text.to_owned()).unified_diff().to_string();
    assert!(diff.is_empty(), "{} is out of date; UPDATE_EXPECT=1 rewrites it:\n{diff}", path.display());
}

#[test]
fn each_session_prints_what_its_page_shows() {
    let pages: Vec<_> = pages().into_iter().filter(|(_, text)| SESSION.is_match(text)).collect();
    assert!(pages.len() > 4);
    for (path, text) in pages {
        expect_page(&path, &replayed(&text));
    }
}

#[test]
fn the_page_of_commands_is_the_help() {
    let project = Project::new(&[]);
    let mut page = String::from("# Commands\n\nThis page is generated from `regraft COMMAND -h`.\n");
    let mut shared = Vec::new();
    describe(&project, &[], &mut page, &mut shared);
    page += &format!("\n## Options that commands share\n\n```text\n{}\n```\n", shared.join("\n\n"));
    expect_page(&repository().join("docs/commands.md"), &page);
}

/// Adds the help of `command`, or of its subcommands, to `page`. Sections that many have go to `shared`, once.
fn describe(project: &Project, command: &[&str], page: &mut String, shared: &mut Vec<String>) {
    let help = project.regraft(&[command, &["-h"]].concat()).stdout;
    let lines = help.lines().map(str::trim_end).filter(|line| !line.trim_start().starts_with("-h, --help"));
    let help = lines.collect::<Vec<_>>().join("\n");
    if let Some(list) = help.split("\n\n").find_map(|section| section.strip_prefix("Commands:\n")) {
        let names = list.lines().filter(|line| !line.starts_with("   ")).filter_map(|it| it.split_whitespace().next());
        names
            .filter(|name| *name != "help")
            .for_each(|name| describe(project, &[command, &[name]].concat(), page, shared));
        return;
    }
    let mut sections = help.split("\n\n").filter(|section| *section != "Options:");
    let (about, mut own) = (sections.next().unwrap(), Vec::new());
    for section in sections {
        match ["Checking and writing:", "Global options:"].iter().find(|title| section.starts_with(**title)) {
            Some(title) if shared.iter().all(|known| !known.starts_with(title)) => shared.push(section.into()),
            Some(_) => {}
            None => own.push(section),
        }
    }
    *page += &format!("\n## {}\n\n{about}.\n\n```text\n{}\n```\n", command.join(" "), own.join("\n\n"));
}
