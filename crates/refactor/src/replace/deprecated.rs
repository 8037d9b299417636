//! `inline --deprecated`: takes the project off every deprecated name that only forwards to another.

use regraft_model::replace::{Forwarder, Named, Successor};
use regraft_plan::{FailureKind, Plan, Result};

use super::{original::Original, replaced};
use crate::{Planner, sequence::Sequence};

/// A name may forward to one that is deprecated in its turn, as when it was renamed and then moved.
const MOST_PASSES: usize = 4;

pub(crate) fn migrate_off_forwarders(planner: &Planner) -> Result<Plan> {
    let mut steps = Sequence::new(planner);
    let mut left = Plan::default();
    for _ in 0..MOST_PASSES {
        let (pass, unchanged) = pass(&steps.planner())?;
        left = unchanged;
        if pass.is_empty() {
            break;
        }
        steps.add(pass);
    }
    for language in planner.languages.iter().filter_map(|language| language.capabilities().replacing) {
        let later = steps.planner();
        let mut draft = later.draft("");
        if later.snapshot.files().iter().any(|path| language.owns(path)) {
            language.leave_deprecated_imports(&mut draft)?;
        }
        let plan = draft.finish()?;
        steps.add(plan);
    }
    let mut plan = steps.finish();
    (plan.title, plan.skipped) = ("Leave the deprecated names".into(), left.skipped);
    plan.warnings.extend(left.warnings);
    Ok(plan)
}

/// The edits for all the forwarders that are in use, and the account of the uses that stay.
fn pass(planner: &Planner) -> Result<(Plan, Plan)> {
    let (mut steps, mut left) = (Sequence::new(planner), Plan::default());
    for language in planner.languages.iter().filter_map(|language| language.capabilities().replacing) {
        if !planner.snapshot.files().iter().any(|path| language.owns(path)) {
            continue;
        }
        for Forwarder { old, new } in language.forwarders(planner.snapshot)? {
            let now = |named: &Named| match named {
                Named::Project(name) => steps.follow(name).map(Named::Project),
                library => Ok(library.clone()),
            };
            let new = if let Successor::Name(name) = &new { Successor::Name(now(name)?) } else { new };
            let later = steps.planner();
            let Some(old) = Original::find(&later, &now(&old)?)? else { continue };
            let mut draft = later.draft("");
            old.doubts.iter().for_each(|(site, _, reason)| draft.skip(site, "inline", reason, None));
            // The old name still works, so a use that cannot be rewritten holds up no other.
            let mut plan = match replaced(&later, &old, &new) {
                Err(refusal) if refusal.outcome == FailureKind::Refused => {
                    old.sites.iter().for_each(|site| draft.skip(&site.span, "inline", refusal.explanation(), None));
                    Plan::default()
                }
                other => other?,
            };
            left = left.then(draft.finish()?);
            left.skipped.append(&mut plan.skipped);
            steps.add(plan);
        }
    }
    Ok((steps.finish(), left))
}
