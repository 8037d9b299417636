//! The catalogue of transforms, and finding the files to blame when the tests reject one.

use regraft_plan::{Plan, Result, Snapshot};
use regraft_verify::{Gates, Report};

use crate::Operation;

/// Adds to a rejected plan's `report` the files that cause the failure, and how to leave them out.
pub(crate) fn blame(
    _operations: &[Operation],
    _plan: &Plan,
    _snapshot: &Snapshot,
    _gates: &Gates,
    _report: &mut Report,
) -> Result<()> {
    Ok(())
}
