//! Setting up one run of a suite, and gathering what it reports.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use regraft_model::{
    Probe,
    testing::{Account, Rig, Suite, Testing},
};
use regraft_plan::{Error, RelPath, Result};

use super::{
    Transcript,
    files::{files_in, has_extension, lines_in, text},
    junit, records,
};
use crate::{
    habitats::testable,
    platform,
    shadow::{self, LazyShadow, Shadow},
    spawn::Environment,
};

/// These make snapshot libraries of several languages rewrite what they expect, and pass.
const UPDATE_SWITCHES: &[&str] = &["SNAPSHOT_UPDATE", "UPDATE_SNAPSHOT", "UPDATE_SNAPSHOTS"];
/// An outer run of Regraft, or the user's terminal, would leave these.
const LEFT_OVER: &[&str] = &["REGRAFT_IN_TEST", "REGRAFT_TEST", "FORCE_COLOR"];

/// One run of a suite, set up: its commands, its variables, and a folder through which it reports.
pub(crate) struct Harness<'a> {
    folder: PathBuf,
    /// The languages whose runners it may start.
    languages: Vec<&'a dyn Testing>,
    pub commands: Vec<String>,
    pub environment: Environment,
}

impl<'a> Harness<'a> {
    /// Only `selection` runs, if it is not empty and the runner can select. The `presumed` tests are only collected.
    pub fn new(
        suite: &Suite,
        lazy: &LazyShadow<'a>,
        selection: &[String],
        presumed: &[String],
        probe: Option<&Probe>,
    ) -> Result<Self> {
        let shadow = lazy.get()?;
        let mut harness = Self {
            folder: shadow.cache().join("run"),
            languages: testable(lazy.languages).filter(|language| suite.may_start(language.name())).collect(),
            commands: suite.commands.iter().map(|command| in_shadow(command, suite, shadow)).collect(),
            environment: shadow.environment(),
        };
        for name in ["reports", "origins", "probe"] {
            shadow::clear(&harness.folder.join(name))?;
        }
        harness.lay_out_support(shadow, probe)?;

        let (support, variables) = (harness.folder.join("support"), &mut harness.environment.variables);
        let switches = shadow.habitats().all(|it| it.update_switches).chain(UPDATE_SWITCHES.iter().copied());
        switches.chain(LEFT_OVER.iter().copied()).for_each(|name| variables.remove(name));
        variables.set("REGRAFT_SUPPORT", &support);
        variables.set("REGRAFT_JUNIT", harness.folder.join("reports/junit.xml"));
        if let Some(probe) = probe {
            variables.set("REGRAFT_PROBE_LOG", harness.folder.join("probe"));
            for (name, value) in &probe.env {
                variables.prepend(name, value.replace("{support}", &text(&support)), " ");
            }
        }

        let inside = format!("{}/", shadow.root().display());
        let selection: Vec<String> = selection.iter().map(|it| it.strip_prefix(&inside).unwrap_or(it).into()).collect();
        let commands = &mut harness.commands;
        let mut rig = Rig { shadow: shadow.root(), support: &support, selection: &selection, commands, variables };
        harness.languages.iter().for_each(|language| language.equip(suite, &mut rig));

        let roots = [("real", text(shadow.real_root())), ("shadow", text(shadow.root()))];
        let settings = roots.into_iter().chain(selection.into_iter().map(|test| ("select", test)));
        let settings = settings.chain(presumed.iter().map(|test| ("presume", test.clone())));
        let settings = settings.chain(suite.settings.iter().cloned()).map(|(name, value)| format!("{name}={value}"));
        write(&harness.folder.join("settings"), &settings.collect::<Vec<_>>().join("\0"))?;
        Ok(harness)
    }

    /// Files that are right already are left alone, so that what was compiled from them stays valid.
    fn lay_out_support(&self, shadow: &Shadow, probe: Option<&Probe>) -> Result<()> {
        let support = self.folder.join("support");
        let added = probe.iter().flat_map(|probe| &probe.support).map(|(name, code)| (name.as_str(), code.as_str()));
        let mut wanted = Vec::new();
        for (name, code) in shadow.habitats().injected().map(|&(name, code)| (name, code)).chain(added) {
            wanted.push((RelPath::new(name)?.under(&support), code));
        }
        let is_kept = |entry: &Path| {
            wanted.iter().any(|(file, _)| file.starts_with(entry))
                || shadow.habitats().all(|it| it.kept_warm).any(|end| entry.ends_with(end))
        };
        let is_right = |(file, code): &(PathBuf, &str)| fs::read(file).is_ok_and(|found| found == code.as_bytes());
        if files_in(&support).iter().all(|entry| is_kept(entry)) && wanted.iter().all(is_right) {
            return Ok(());
        }
        shadow::clear(&support)?;
        wanted.iter().try_for_each(|(file, code)| write(file, code))
    }

    pub fn probe_log(&self) -> BTreeSet<String> {
        lines_in(&self.folder.join("probe"))
    }

    /// The lines in which processes told what they loaded from where.
    pub fn origins(&self) -> BTreeSet<String> {
        lines_in(&self.folder.join("origins"))
    }

    /// An empty transcript, with the readers of the runners that may print into it.
    pub fn transcript(&self) -> Transcript {
        Transcript::for_readers(self.languages.iter().filter_map(|language| language.output_reader()).collect())
    }

    /// Whether one of its runners exits with `code` when it finds nothing to run.
    pub fn means_no_tests(&self, code: i32) -> bool {
        self.languages.iter().any(|language| language.habitat().exit_without_tests == Some(code))
    }

    /// Reads what the run reported. `written` holds the files that it wrote in the shadow.
    pub fn account(&self, transcript: Transcript, written: impl Iterator<Item = PathBuf>) -> Account {
        let mut account = Account::default();
        let reports = files_in(&self.folder.join("reports"));
        for report in &reports {
            if has_extension(report, "jsonl") {
                records::read(report, &mut account);
            }
            self.languages.iter().for_each(|language| language.read_report(report, &mut account));
        }
        transcript.report_to(&mut account);
        if !account.itemised {
            let candidates = reports.into_iter().chain(written).filter(|file| has_extension(file, "xml"));
            candidates.for_each(|report| junit::read(&report, &mut account));
        }
        account
    }
}

fn write(file: &Path, content: &str) -> Result<()> {
    let made = file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(file, content));
    let made = made.and_then(|()| if content.starts_with("#!") { platform::make_executable(file) } else { Ok(()) });
    made.map_err(|cause| Error::io("write", file, &cause))
}

/// A command of the user's that spells the project's path is made to mean the shadow.
fn in_shadow(command: &str, suite: &Suite, shadow: &Shadow) -> String {
    let root = format!(r#"(^|[\s=:'"]){}($|[\s/:;&|)'"])"#, regex::escape(&text(shadow.real_root())));
    match regex::Regex::new(&root) {
        Ok(root) if suite.language.is_none() => {
            let twin = |found: &regex::Captures| format!("{}{}{}", &found[1], text(shadow.root()), &found[2]);
            root.replace_all(command, twin).into_owned()
        }
        _ => command.into(),
    }
}
