//! What a run of the tests showed, in the project's own terms.

use std::{collections::BTreeSet, time::Duration};

use regraft_plan::RelPath;
use serde::{Deserialize, Serialize};

use super::origins::Origins;
use crate::{
    Pointer, Problem,
    runners::{Tally, TestStatus},
};

/// A test, a test file that did not load, or a command that tells nothing of its tests.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Case {
    /// `file::name` where the file is known.
    pub id: String,
    pub file: Option<RelPath>,
    pub status: TestStatus,
    pub nature: Nature,
    /// It ran in a build that is not the usual one.
    #[serde(default)]
    pub is_extra: bool,
    /// Why it failed or was skipped.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// The project's frames of a failure, innermost first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub frames: Vec<Pointer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Nature {
    Test,
    Doctest,
    Command,
}

impl Case {
    pub fn problem(&self, message: &str) -> Problem {
        let frame = self.frames.first();
        Problem {
            message: message.into(),
            path: frame.map(|frame| frame.path.clone()).or_else(|| self.file.clone()),
            line: frame.map(|frame| frame.line),
            column: frame.and_then(|frame| frame.column),
            test: Some(self.id.clone()),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Results {
    pub cases: Vec<Case>,
    pub deselected: usize,
    /// A runner ended before it had run all the tests that it found.
    pub stopped_early: bool,
    /// A build failed, so no test was started.
    pub is_unbuilt: bool,
    /// A command succeeded without naming any test.
    pub is_blind: bool,
    /// Its passing tests did not all run. See [`early`](super::early).
    #[serde(default)]
    pub is_presumed: bool,
    /// What the commands printed of the number of their tests.
    pub tally: Tally,
    pub elapsed: Duration,
    /// The command that was ended at its time limit.
    pub timed_out: Option<String>,
    /// The distinct lines that the run's probe logged.
    #[serde(default)]
    pub log: BTreeSet<String>,
    pub origins: Origins,
    /// The files that the run made or wrote to in the shadow.
    pub written: BTreeSet<RelPath>,
    /// The project's own files whose copies it gave another content.
    pub rewritten: BTreeSet<RelPath>,
}

impl Results {
    pub fn with(&self, status: TestStatus) -> impl Iterator<Item = &Case> {
        self.cases.iter().filter(move |case| case.status == status)
    }

    pub fn skipped(&self) -> usize {
        self.with(TestStatus::Skipped).count().max(if self.is_blind { self.tally.skipped } else { 0 })
    }

    pub fn is_green(&self) -> bool {
        self.timed_out.is_none() && self.with(TestStatus::Failed).next().is_none()
    }

    /// The results of several suites as one.
    pub fn joined<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.cases.extend(part.cases.iter().cloned());
            all.deselected += part.deselected;
            all.stopped_early |= part.stopped_early;
            all.is_unbuilt |= part.is_unbuilt;
            all.is_blind |= part.is_blind;
            all.tally = all.tally.plus(part.tally);
            all.elapsed += part.elapsed;
            all.timed_out = all.timed_out.or_else(|| part.timed_out.clone());
            all.log.extend(part.log.iter().cloned());
            all.origins.extend(&part.origins);
            all.written.extend(part.written.iter().cloned());
            all.rewritten.extend(part.rewritten.iter().cloned());
        }
        all
    }
}
