//! Build output that the tests load, such as a `dist/` folder or a compiled extension, and that is older than the change.

use regraft_model::testing::{StaleBuild, Trail};
use regraft_plan::{Result, Snapshot};

use super::{TestTrial, results::Results};
use crate::{
    habitats::testable,
    runners::{self, Suite},
};

impl TestTrial<'_> {
    /// `tree` is the side of the plan on which the `results` were had.
    pub(super) fn stale_builds(&self, tree: &Snapshot, results: &Results) -> Result<Vec<StaleBuild>> {
        if results.origins.loaded.is_empty() {
            return Ok(Vec::new());
        }
        let ground = runners::ground(self.gates, Some(self.sides), tree);
        let trail = Trail { loaded: &results.origins.loaded, written: &results.written };
        let found = testable(self.gates.languages).map(|language| language.stale_builds(&ground, &trail));
        Ok(found.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// `suite` with steps that build anew what its baseline was seen to load, if there are any.
    pub(super) fn with_rebuilds(&self, suite: &Suite, baseline: &Results) -> Result<Option<Suite>> {
        let mut builds = Vec::new();
        for step in self.stale_builds(self.sides.before, baseline)?.into_iter().flat_map(|stale| stale.remedy) {
            if !builds.contains(&step) {
                builds.push(step);
            }
        }
        Ok((!builds.is_empty()).then(|| Suite { builds: [builds, suite.builds.clone()].concat(), ..suite.clone() }))
    }
}
