//! One run of one suite in the shadow.

use std::time::{Duration, Instant, SystemTime};

use regraft_model::Probe;
use regraft_plan::{RelPath, Result};

use super::{
    origins::Origins,
    results::{Case, Nature, Results},
    trace::Scene,
};
use crate::{
    runners::{Harness, Reported, Suite, TestStatus, Transcript},
    shadow::{LazyShadow, ShadowState},
    spawn::{self, Limit, ProcessEnding},
};

pub(super) struct Run<'a> {
    pub suite: &'a Suite,
    pub state: ShadowState<'a>,
    pub limit: Limit,
    /// The tests and test files to run; all if empty.
    pub selection: &'a [String],
    /// The tests that are reported as passed without running. Only for a suite that [presumes](Suite::presumes).
    pub presumed: &'a [String],
    /// Its support files and variables join the run. Its plan does not: `state` says what the shadow holds.
    pub probe: Option<&'a Probe>,
}

/// How the commands of a suite ended.
#[derive(Default)]
struct Conclusion {
    /// The first of those that ended worst.
    failure: Option<(String, ProcessEnding)>,
    /// It was a build, so no test was started.
    is_unbuilt: bool,
    transcript: Transcript,
    elapsed: Duration,
}

impl<'a> Run<'a> {
    pub fn whole(suite: &'a Suite, state: ShadowState<'a>, limit: Duration) -> Self {
        Self { suite, state, limit: limit.into(), selection: &[], presumed: &[], probe: None }
    }

    /// Every run starts from a clean tree.
    pub fn results(&self, lazy: &LazyShadow) -> Result<Results> {
        let shadow = lazy.get()?;
        // The shadow comes first, since the harness reads the manifests in it.
        shadow.hold(self.state)?;
        let harness = Harness::new(self.suite, lazy, self.selection, self.presumed, self.probe)?;
        let started = SystemTime::now();
        let Conclusion { failure, is_unbuilt, transcript, elapsed } =
            shadow.watching(|| self.execute(lazy, &harness))?;
        let (disturbance, output, tally) = (shadow.disturbance(), transcript.excerpt(), transcript.tally);
        tracing::debug!("{:?} ended with {failure:?}:\n{output}", harness.commands);
        let account = harness.account(transcript, disturbance.written.iter().map(|path| path.under(shadow.root())));

        let scene = Scene { root: shadow.root(), folder: &self.suite.folder, habitats: shadow.habitats() };
        let mut results = Results {
            cases: account
                .tests
                .iter()
                .map(|test| Case { is_extra: self.suite.is_extra, ..case(&scene, test) })
                .collect(),
            deselected: account.deselected,
            stopped_early: account.stopped_early,
            is_unbuilt,
            is_blind: !account.itemised && failure.is_none(),
            tally,
            elapsed,
            log: harness.probe_log(),
            origins: Origins::read(&harness.origins(), shadow, started),
            rewritten: disturbance.rewritten.into_iter().filter(|path| lazy.snapshot.lists(path)).collect(),
            written: disturbance.written,
            ..Results::default()
        };
        let may_be_empty = account.itemised && (results.cases.is_empty() || self.suite.commands.len() > 1);
        match failure {
            Some((command, ProcessEnding::TimedOut)) => results.timed_out = Some(command),
            Some((_, ProcessEnding::Exited(code))) if may_be_empty && harness.means_no_tests(code) => {}
            // With few tests left to run, a runner complains of that, or of their coverage.
            Some((_, ProcessEnding::Exited(_))) if !self.presumed.is_empty() && account.itemised => {}
            Some((command, ending)) if results.is_green() => {
                let (message, frames) = scene.read("", &output);
                let ending =
                    if let ProcessEnding::Exited(code) = ending { format!("exit {code}") } else { "killed".into() };
                let ending = if is_unbuilt { format!("{ending} from `{command}`") } else { ending };
                let message = if message.is_empty() { ending } else { format!("{ending}: {message}") };
                results.cases.push(Case { message, frames, ..self.command_case(TestStatus::Failed) });
            }
            None if !account.itemised => results.cases.push(self.command_case(TestStatus::Passed)),
            _ => {}
        }
        Ok(results)
    }

    fn execute(&self, lazy: &LazyShadow, harness: &Harness) -> Result<Conclusion> {
        let (root, monitor) = (lazy.get()?.root(), lazy.snapshot.monitor());
        let start = |line: &str, folder: &RelPath, limit, transcript: &mut Transcript| {
            let ending = if folder.under(root).is_dir() {
                spawn::shell(line, &folder.under(root), &harness.environment, limit, monitor, |it| transcript.hear(it))
            } else {
                transcript.hear(format!("{folder} is gone").as_bytes());
                Ok(ProcessEnding::Exited(1))
            };
            transcript.end_line();
            ending
        };
        for build in &self.suite.builds {
            let mut transcript = Transcript::default();
            let ending = start(&build.command, &build.folder, lazy.settings.generous_limit().into(), &mut transcript)?;
            if ending != ProcessEnding::Exited(0) {
                let failure = Some((build.command.clone(), ending));
                return Ok(Conclusion { failure, is_unbuilt: true, transcript, ..Conclusion::default() });
            }
        }

        // A command that finds no tests must not hide a later one that crashes.
        let gravity = |ending: ProcessEnding| match ending {
            ProcessEnding::Exited(0) => 0,
            ProcessEnding::Exited(code) if harness.means_no_tests(code) => 1,
            ProcessEnding::Exited(_) | ProcessEnding::Signalled => 2,
            ProcessEnding::TimedOut => 3,
        };
        let (mut failure, mut transcript, started) = (None, harness.transcript(), Instant::now());
        for (line, shown) in harness.commands.iter().zip(&self.suite.commands) {
            let left = Limit { total: self.limit.total.saturating_sub(started.elapsed()), ..self.limit };
            let ending = start(line, &self.suite.folder, left, &mut transcript)?;
            if gravity(ending) > failure.as_ref().map_or(0, |(_, worst)| gravity(*worst)) {
                failure = Some((shown.clone(), ending));
            }
        }
        Ok(Conclusion { failure, is_unbuilt: false, transcript, elapsed: started.elapsed() })
    }

    fn command_case(&self, status: TestStatus) -> Case {
        let Suite { folder, commands, .. } = self.suite;
        let place = if folder.is_root() { String::new() } else { format!(" in {folder}") };
        let id = format!("`{}`{place}", commands.join("; "));
        Case {
            id,
            file: None,
            status,
            nature: Nature::Command,
            is_extra: false,
            message: String::new(),
            frames: Vec::new(),
        }
    }
}

fn case(scene: &Scene, test: &Reported) -> Case {
    let file = test.file.as_deref().and_then(|file| scene.file(file));
    let name = scene.plain(&test.name);
    let id = match &file {
        Some(file) if name.is_empty() => file.to_string(),
        Some(file) => format!("{file}::{name}"),
        None if name.is_empty() => scene.plain(&test.file.clone().unwrap_or_default().to_string_lossy()),
        None => name,
    };
    let (message, frames) = match test.status {
        TestStatus::Failed => scene.read(&test.message, &test.trace),
        TestStatus::Skipped => (scene.brief(&test.message), Vec::new()),
        TestStatus::Passed => Default::default(),
    };
    let nature = if test.doctest { Nature::Doctest } else { Nature::Test };
    Case { id, file, status: test.status, nature, is_extra: false, message, frames }
}
