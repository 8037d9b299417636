//! Showing that the tests ran the changed copy, and not the user's tree or an install of it.

use regraft_model::is_test_path;
use regraft_plan::{Change, File, Plan, RelPath, Result};

use super::{TestTrial, findings, results::Results, run::Run};
use crate::{habitats::testable, report::GateFinding, runners::TestSelection, shadow::ShadowState};

impl TestTrial<'_> {
    pub(super) fn escape(
        &self,
        selection: &TestSelection,
        baseline: &Results,
        after: &Results,
    ) -> Result<Option<GateFinding>> {
        let (plan, origins) = (self.sides.plan, &after.origins);
        let strays: Vec<&RelPath> = origins.strays.iter().filter(|path| plan.changes().contains_key(*path)).collect();
        if !strays.is_empty() {
            return Ok(Some(findings::not_shadow(&strays)));
        }
        // A test file is found in the working folder even when the code that it tests is not.
        let installable = |path: &&RelPath| self.spoiled(path).is_some() && !is_test_path(path);
        let sources: Vec<&RelPath> = plan.changes().keys().filter(installable).collect();
        if sources.is_empty() || !selection.suites.iter().any(|suite| suite.is_installed) {
            return Ok(None);
        }
        if let Some(command) = origins.escapes.first() {
            return Ok(Some(findings::escaped(command, &sources)));
        }
        let is_followed = origins.loaded.iter().any(|path| self.spoiled(path).is_some());
        let is_unnoticed = !is_followed && self.passes_when_broken(&sources, selection, baseline)?;
        Ok(is_unnoticed.then(|| findings::not_shadow(&sources)))
    }

    fn spoiled(&self, path: &RelPath) -> Option<&'static str> {
        testable(self.gates.languages).find_map(|language| language.spoiled(path))
    }

    /// Whether the tests pass even with all of `sources` broken, and so cannot be loading them.
    fn passes_when_broken(&self, sources: &[&RelPath], selection: &TestSelection, baseline: &Results) -> Result<bool> {
        let broken = Plan::from_changes(self.sides.plan.changes().iter().map(|(path, change)| {
            let after = match (self.spoiled(path), &change.after) {
                (Some(text), Some(file)) if sources.contains(&path) => Some(File::new(text.as_bytes(), file.mode)),
                _ => change.after.clone(),
            };
            (path.clone(), Change { before: change.before.clone(), after })
        }));
        let limit = self.gates.settings.limit(baseline.elapsed);
        for suite in &selection.suites {
            let forced =
                self.run("the tests on a broken copy", &Run::whole(suite, ShadowState::After(&broken), limit))?;
            if !self.breaks(baseline, &forced).is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
