//! Keeping files clean under the project's own formatter.

use regraft_plan::{Plan, Result, Snapshot};

use crate::Project;

/// `plan`, followed by what the formatter changes in the files that it found clean before.
pub(crate) fn tidy(_project: &Project, _snapshot: &Snapshot, plan: Plan) -> Result<Plan> {
    Ok(plan)
}
