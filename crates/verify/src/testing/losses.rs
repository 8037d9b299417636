//! Tests that a change may have taken out of the run, where the runner does not name each test.

use regraft_model::is_test_path;
use regraft_plan::RelPath;

use super::{TestTrial, results::Results};
use crate::{
    report::{count, some_of},
    runners::TestStatus,
};

impl TestTrial<'_> {
    /// What shows that tests were lost, or leaves it open.
    pub(super) fn unseen_loss(&self, baseline: &Results, after: &Results) -> Option<String> {
        let plan = self.sides.plan;
        let (was, now) = (baseline.tally, after.tally);
        // A script may start a runner that names its tests and then one that only counts them.
        let passes = |results: &Results| results.with(TestStatus::Passed).count();
        let may_hide_some = plan.changes().keys().any(is_test_path) && passes(after) >= passes(baseline);
        let counts_matter = after.is_blind || may_hide_some && baseline.is_green();
        if !counts_matter {
            return None;
        }
        if now.ran < was.ran {
            return Some(format!("the runner counts {}, and counted {} before", count(now.ran, "test"), was.ran));
        }
        if baseline.is_blind && now.skipped > was.skipped {
            return Some(format!(
                "the runner skips {}, and skipped {} before",
                count(now.skipped, "test"),
                was.skipped
            ));
        }
        if was.ran > 0 || !after.is_blind {
            return None;
        }

        let is_dropped = |old: &&RelPath| plan.new_path(old).is_none_or(|new| !after.origins.loaded.contains(&new));
        let dropped: Vec<&RelPath> =
            baseline.origins.loaded.iter().filter(|it| is_test_path(it)).filter(is_dropped).collect();
        if !dropped.is_empty() {
            return Some(format!("the tests loaded {} before, and no longer do", some_of(dropped, 3)));
        }
        let at_risk: Vec<&RelPath> = plan.changes().keys().filter(|path| self.may_lose_tests(path, baseline)).collect();
        (!at_risk.is_empty()).then(|| {
            let files = some_of(at_risk, 3);
            format!("the command tells only its exit status, so nothing shows that the tests in {files} still run")
        })
    }

    fn may_lose_tests(&self, path: &RelPath, baseline: &Results) -> bool {
        let plan = self.sides.plan;
        let Some(before) = plan.changes()[path].before.as_ref().filter(|_| is_test_path(path)) else { return false };
        let new = plan.new_path(path);
        // What was loaded is known, and has been compared.
        let is_followed = baseline.origins.loaded.contains(path);
        if new.as_ref() != Some(path) && !is_followed {
            return true;
        }
        let after = new.and_then(|new| plan.changes().get(&new)?.after.as_ref());
        let is_edited = after.is_some_and(|after| after.bytes != before.bytes);
        let renames_a_test = plan.renames.iter().any(|(old, _)| old.to_lowercase().contains("test"));
        is_edited && (renames_a_test || self.gates.settings.needs_every_test())
    }
}
