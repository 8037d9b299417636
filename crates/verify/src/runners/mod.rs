//! Which suites there are, how each is started, and how its results are read.

mod cargo;
mod junit;
mod libtest;
mod node;
mod python;
mod records;
mod select;

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use regraft_plan::{Error, RelPath, Result, Snapshot};
pub(crate) use select::{Selection, affected, all};

use crate::{
    shadow::{self, Shadow},
    spawn::{self, Ending, Environment},
};

const SIDELINE_FOLDERS: &[&str] = &["bench", "benchmarks", "demo", "demos", "docs", "example", "examples", "samples"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Python,
    Node,
    Cargo,
    /// The user's own command, which may start any of the others.
    Command,
}

/// Tests that run together, in one folder and one environment.
#[derive(Clone, Debug)]
pub(crate) struct Suite {
    pub folder: RelPath,
    pub name: &'static str,
    pub kind: Kind,
    /// A shell command that runs first, and whose time does not count against the tests.
    pub build: Option<String>,
    /// Shell commands, all of which run.
    pub commands: Vec<String>,
    pub python: Option<python::Setup>,
    /// Changes when the tools or the installed packages do.
    pub tools: String,
}

impl Suite {
    fn new(folder: &RelPath, name: &'static str, kind: Kind, command: String) -> Self {
        let (folder, commands) = (folder.clone(), vec![command]);
        Self { folder, name, kind, build: None, commands, python: None, tools: String::new() }
    }

    fn may_start(&self, kind: Kind) -> bool {
        self.kind == kind || self.kind == Kind::Command
    }

    /// Whether Python, left to itself, would load the project from outside the shadow.
    pub fn has_installed_project(&self) -> bool {
        self.python.as_ref().is_some_and(|python| python.is_installed)
    }

    /// Whether it belongs to an example or the like, which a checkout is often not set up to run.
    pub fn is_sideline(&self) -> bool {
        self.folder.parts().any(|part| SIDELINE_FOLDERS.contains(&part))
    }

    /// Whether the test with this id can be one of its own.
    pub fn may_hold(&self, test: &str, tree: &Snapshot) -> bool {
        let file = test.split("::").next().and_then(|file| RelPath::new(file).ok()).filter(|file| tree.is_file(file));
        match (self.kind, file) {
            (Kind::Command, _) | (Kind::Cargo | Kind::Python, None) => true,
            (Kind::Cargo, Some(_)) | (Kind::Node, None) => false,
            (kind, Some(file)) => file.starts_with(&self.folder) && node::is_script(&file) == (kind == Kind::Node),
        }
    }

    /// Whether a run of some of its tests is quicker than a run of all.
    pub fn can_select(&self) -> bool {
        matches!(self.name, "pytest" | "vitest" | "jest" | "cargo test")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    Passed,
    Failed,
    Skipped,
}

/// One test, or one file that did not load, as its runner tells of it.
#[derive(Clone, Debug, serde::Deserialize)]
pub(crate) struct Reported {
    pub file: Option<PathBuf>,
    pub name: String,
    pub status: Status,
    #[serde(default)]
    pub message: String,
    #[serde(default)]
    pub trace: String,
    #[serde(default)]
    pub doctest: bool,
}

impl Reported {
    fn new(name: impl Into<String>, status: Status) -> Self {
        Self { file: None, name: name.into(), status, message: String::new(), trace: String::new(), doctest: false }
    }
}

/// All that the runners of one run told.
#[derive(Default)]
pub(crate) struct Account {
    /// A runner that reports each test has started, so no tests means that there were none.
    pub itemised: bool,
    pub tests: Vec<Reported>,
    pub deselected: usize,
}

/// The code that is injected into a run.
pub(crate) const SUPPORT: &[(&str, &str)] = &[
    ("sitecustomize.py", include_str!("../../inject/sitecustomize.py")),
    ("regraft_shadow.py", include_str!("../../inject/regraft_shadow.py")),
    ("regraft_children.py", include_str!("../../inject/regraft_children.py")),
    ("regraft_pytest.py", include_str!("../../inject/regraft_pytest.py")),
    ("regraft_unittest.py", include_str!("../../inject/regraft_unittest.py")),
    ("regraft-preload.cjs", include_str!("../../inject/regraft-preload.cjs")),
    ("regraft-reporter.cjs", include_str!("../../inject/regraft-reporter.cjs")),
];

/// These make snapshot libraries rewrite what they expect, and pass.
const UPDATE_SWITCHES: &[&str] = &[
    "BLESS",
    "INSTA_FORCE_PASS",
    "INSTA_FORCE_UPDATE",
    "SNAPSHOTS",
    "SNAPSHOT_UPDATE",
    "TAP_SNAPSHOT",
    "TRYBUILD",
    "TRYCMD",
    "UPDATE_EXPECT",
    "UPDATE_GOLDENFILES",
    "UPDATE_SNAPSHOT",
    "UPDATE_SNAPSHOTS",
];

/// One run of a suite, set up: its commands, its variables, and a folder through which it reports.
pub(crate) struct Harness {
    folder: PathBuf,
    pub commands: Vec<String>,
    pub environment: Environment,
}

impl Harness {
    /// Only `selection` runs, if it is not empty and the runner can select.
    pub fn new(suite: &Suite, shadow: &Shadow, selection: &[String]) -> Result<Self> {
        let commands = suite.commands.iter().map(|command| in_shadow(command, suite, shadow)).collect();
        let mut harness = Self { folder: shadow.cache().join("run"), commands, environment: shadow.environment() };
        shadow::clear(&harness.folder)?;
        for name in ["support", "reports", "origins", "probe"] {
            shadow::clear(&harness.folder.join(name))?;
        }
        SUPPORT.iter().try_for_each(|(name, text)| harness.add_support(name, text))?;

        let (support, junit) = (harness.support(), harness.folder.join("reports/junit.xml"));
        let environment = &mut harness.environment;
        UPDATE_SWITCHES.iter().chain(&["REGRAFT_IN_TEST", "FORCE_COLOR"]).for_each(|name| environment.remove(name));
        environment.set("INSTA_UPDATE", "no");
        environment.set("REGRAFT_SUPPORT", &support);
        environment.set("REGRAFT_JUNIT", junit);
        let mut settings = vec![("real", text(shadow.real_root())), ("shadow", text(shadow.root()))];
        settings.extend(selection.iter().map(|test| ("select", test.clone())));
        if suite.may_start(Kind::Python) {
            settings.extend(python::equip(&mut harness, suite.python.as_ref()));
        }
        if suite.may_start(Kind::Node) {
            node::equip(&mut harness, suite, shadow);
        }
        if suite.may_start(Kind::Cargo) {
            cargo::equip(&mut harness, suite, selection);
        }
        let settings: Vec<String> = settings.iter().map(|(name, value)| format!("{name}={value}")).collect();
        write(&harness.folder.join("settings"), &settings.join("\0"))?;
        Ok(harness)
    }

    pub fn support(&self) -> PathBuf {
        self.folder.join("support")
    }

    pub fn probe_log(&self) -> PathBuf {
        self.folder.join("probe")
    }

    pub fn add_support(&self, name: &str, content: &str) -> Result<()> {
        write(&RelPath::new(name)?.under(&self.support()), content)
    }

    /// The lines in which processes told what they loaded from where.
    pub fn origins(&self) -> Vec<String> {
        lines_in(&self.folder.join("origins"))
    }

    /// Reads what the run reported. `written` holds the files that it wrote in the shadow.
    pub fn account(&self, suite: &Suite, output: &str, written: &[PathBuf]) -> Account {
        let mut account = Account::default();
        let reports = files_in(&self.folder.join("reports"));
        texts(&reports, "jsonl").for_each(|report| records::read(&report, &mut account));
        texts(&reports, "json").for_each(|report| node::read(&report, &mut account));
        if suite.may_start(Kind::Cargo) {
            libtest::read(output, &mut account);
        }
        if !account.itemised {
            texts(&reports, "xml").chain(texts(written, "xml")).for_each(|report| junit::read(&report, &mut account));
        }
        account
    }
}

/// The lines of all files in `folder`.
pub(crate) fn lines_in(folder: &Path) -> Vec<String> {
    let texts = files_in(folder).into_iter().filter_map(|file| read(&file));
    texts.flat_map(|text| text.lines().map(String::from).collect::<Vec<_>>()).collect()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
    files.sort();
    files
}

fn texts(files: &[PathBuf], extension: &str) -> impl Iterator<Item = String> {
    files.iter().filter(move |file| file.extension().is_some_and(|it| it == extension)).filter_map(|file| read(file))
}

fn read(file: &Path) -> Option<String> {
    fs::read(file).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

fn write(file: &Path, content: &str) -> Result<()> {
    let made = file.parent().map_or(Ok(()), fs::create_dir_all);
    made.and_then(|()| fs::write(file, content)).map_err(|cause| Error::io("write", file, &cause))
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// A command of the user's that spells the project's path is made to mean the shadow.
fn in_shadow(command: &str, suite: &Suite, shadow: &Shadow) -> String {
    let root = format!(r#"(^|[\s=:'"]){}($|[\s/:;&|)'"])"#, regex::escape(&text(shadow.real_root())));
    match regex::Regex::new(&root) {
        Ok(root) if suite.kind == Kind::Command => {
            let twin = |found: &regex::Captures| format!("{}{}{}", &found[1], text(shadow.root()), &found[2]);
            root.replace_all(command, twin).into_owned()
        }
        _ => command.into(),
    }
}

/// A project on one side of a plan, as runners are looked for in it.
struct Ground<'a> {
    tree: &'a Snapshot,
    environment: Environment,
}

impl Ground<'_> {
    fn has(&self, folder: &RelPath, name: &str) -> bool {
        folder.join(name).is_ok_and(|path| self.tree.is_file(&path))
    }

    /// Empty if there is no such file.
    fn text(&self, folder: &RelPath, name: &str) -> String {
        let text = folder.join(name).and_then(|path| self.tree.try_text(&path));
        text.ok().flatten().map(|text| text.as_str().to_owned()).unwrap_or_default()
    }

    /// What a tool says of itself, or nothing if it does not run.
    fn ask(&self, command: &str) -> Result<Option<String>> {
        let (root, limit) = (self.tree.root(), Duration::from_secs(60));
        let mut environment = self.environment.clone();
        environment.set("PYTHONDONTWRITEBYTECODE", "1");
        environment.set("RUSTUP_AUTO_INSTALL", "0");
        let finished = spawn::shell(command, root, &environment, limit, self.tree.monitor())?;
        Ok((finished.ending == Ending::Exited(0)).then_some(finished.stdout))
    }
}
