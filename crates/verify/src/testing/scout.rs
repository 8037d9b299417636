//! Running the tests nearest the change ahead of a long suite, so that a rejection comes at once.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use regraft_model::marks::Hits;
use regraft_plan::{Hash, RelPath, Result};
use serde::{Deserialize, Serialize};

use super::{QUICK, TestTrial, findings, marks::Marks, results::Results, run::Run, store::ResultSlot};
use crate::{
    report::GateFinding,
    runners::{Suite, TestStatus},
    shadow::ShadowState,
};

/// The tests that go first are at most this share of the suite.
const SCOUT_SHARE: f64 = 0.15;

/// What earlier runs showed of a suite, whatever the tree held then. It only decides which tests go first.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Experience {
    elapsed: Duration,
    /// How many tests each file has.
    sizes: BTreeMap<RelPath, usize>,
    /// For a file that was changed before, the test files that then reached its changed code, or failed.
    reach: BTreeMap<RelPath, BTreeSet<RelPath>>,
}

impl TestTrial<'_> {
    pub(super) fn experience(&self, suite: &Suite) -> Result<Option<Experience>> {
        let bytes = fs::read(self.experience_file(suite)?).unwrap_or_default();
        Ok(serde_json::from_slice(&bytes).ok())
    }

    /// Adds a run of the whole suite to the experience. `marks` are those that it ran with.
    pub(super) fn learn(&self, suite: &Suite, results: &Results, marks: Option<&Marks>) -> Result<()> {
        if !suite.can_select() || results.timed_out.is_some() || results.is_unbuilt {
            return Ok(());
        }
        let reach = self.experience(suite)?.unwrap_or_default().reach;
        let mut experience = Experience { elapsed: results.elapsed, sizes: BTreeMap::new(), reach };
        for file in results.cases.iter().filter_map(|case| case.file.clone()) {
            *experience.sizes.entry(file).or_default() += 1;
        }
        if let Some(marks) = marks {
            experience.reach.extend(reach_of(marks, results, self.shadow.get()?.root()));
        }
        let file = self.experience_file(suite)?;
        if let Err(cause) = serde_json::to_vec(&experience).map_err(Into::into).and_then(|it| fs::write(file, it)) {
            tracing::warn!("cannot keep which tests reach which files: {cause}");
        }
        Ok(())
    }

    fn experience_file(&self, suite: &Suite) -> Result<PathBuf> {
        let key = Hash::of_parts(suite.commands.iter().map(String::as_str).chain([suite.folder.as_str()]));
        Ok(self.shadow.get()?.cache().join(format!("experience-{}.json", key.short(16))))
    }

    /// A rejection, if some of the nearest tests fail after the change and pass before it.
    pub(super) fn scout(&self, suite: &Suite, experience: &Experience, marks: &Marks) -> Result<Option<GateFinding>> {
        let selection = &self.nearest(suite, experience);
        let has_passed =
            || Ok(ResultSlot::new(self.shadow.get()?, suite, ShadowState::After(&marks.plan)).load().is_some());
        if experience.elapsed < QUICK || selection.is_empty() || has_passed()? {
            return Ok(None);
        }
        let limit = self.gates.settings.limit(experience.elapsed);
        let run = Run { selection, ..Run::whole(suite, ShadowState::After(self.sides.plan), limit) };
        let after = self.run("the tests nearest the change", &run)?;
        // Old build output would fail them too. The whole run builds it anew.
        if after.with(TestStatus::Failed).next().is_none() || !self.stale_builds(&self.sides.after, &after)?.is_empty()
        {
            return Ok(None);
        }
        // They may have failed all along, or fail only for want of the tests that usually run before them.
        let before =
            self.run("the same tests before the change", &Run { state: ShadowState::Before(self.sides.plan), ..run })?;
        let broken = self.breaks(&before, &after);
        let is_clear = before.timed_out.is_none() && !broken.is_empty();
        Ok(is_clear.then(|| findings::failing(&broken, &before, &after)))
    }

    /// The test files that last reached the changed files, then those that change, then those named like a changed file.
    fn nearest(&self, suite: &Suite, experience: &Experience) -> Vec<String> {
        let changed = self.sides.plan.changes();
        let stems: BTreeSet<&str> = changed.keys().map(RelPath::stem).collect();
        let is_namesake = |file: &&RelPath| {
            let subject = file.stem().trim_start_matches("test_").trim_end_matches("_test");
            stems.contains(subject.split('.').next().unwrap_or(subject))
        };
        let reaching = changed.keys().filter_map(|path| experience.reach.get(path)).flatten();
        let candidates = reaching.chain(changed.keys()).chain(experience.sizes.keys().filter(is_namesake));

        let mut room = (experience.sizes.values().sum::<usize>() as f64 * SCOUT_SHARE) as usize;
        let mut chosen = BTreeSet::new();
        for file in candidates.filter(|file| file.starts_with(&suite.folder) && self.sides.after.is_file(file)) {
            if let Some(size) = experience.sizes.get(file).filter(|size| **size <= room)
                && chosen.insert(file.to_string())
            {
                room -= size;
            }
        }
        chosen.into_iter().collect()
    }
}

/// For each changed file, the test files that hit one of its marks, or that failed.
fn reach_of(marks: &Marks, results: &Results, shadow: &Path) -> BTreeMap<RelPath, BTreeSet<RelPath>> {
    let mut hits = Hits::default();
    hits.read(&results.log);
    // A logger gives a test's id, or the path of its file in the shadow.
    let file_of = |test: &String| {
        let file = test.split("::").next().filter(|file| !file.is_empty())?;
        RelPath::within(shadow, Path::new(file)).or_else(|| RelPath::new(file).ok())
    };
    let failed: BTreeSet<RelPath> = results.with(TestStatus::Failed).filter_map(|case| case.file.clone()).collect();
    let mut reach = BTreeMap::new();
    for unit in &marks.code.units {
        let files = reach.entry(unit.span.path.clone()).or_insert_with(|| failed.clone());
        files.extend(unit.reached_by(&hits).filter_map(file_of));
    }
    reach.retain(|_, files| !files.is_empty());
    reach
}
