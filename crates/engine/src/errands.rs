//! Files that only the project's framework can write, such as a migration.
//!
//! Planning runs none of the project's code, so an operation only asks for them. When the change is checked they are
//! fetched from the shadow and become a decision, with which the change is planned again.

use regraft_model::Decisions;
use regraft_plan::{Draft, Errand, FailureKind, Plan, RelPath, Result, Snapshot};
use regraft_verify::Gates;

/// The files for the errands of `plan`. `None` while sites are undecided and the changed tree therefore cannot load.
pub(crate) fn fetch(gates: &Gates, snapshot: &Snapshot, plan: &Plan) -> Result<Option<Vec<(RelPath, String)>>> {
    let (after, mut files) = (snapshot.with(plan), Vec::new());
    for language in gates.languages.iter() {
        let errands: Vec<&Errand> = plan.errands.iter().filter(|errand| language.owns(&errand.path)).collect();
        let (Some(frameworks), Some(first)) = (language.capabilities().frameworks, errands.first()) else { continue };
        snapshot.monitor().step(format!("Asking for {}", first.summary));
        match gates.workbench(plan, snapshot, |bench| frameworks.run_errands(&after, &errands, bench)) {
            Err(error) if error.outcome == FailureKind::Unproven && !plan.undecided.is_empty() => return Ok(None),
            fetched => files.extend(fetched?),
        }
    }
    Ok(Some(files))
}

/// `plan` with the files that were fetched for it, or with a line for each errand that has not run yet.
pub(crate) fn add_fetched(after: &Snapshot, plan: Plan, decisions: &Decisions) -> Result<Plan> {
    if plan.errands.is_empty() {
        return Ok(plan);
    }
    let mut draft = Draft::new(after, "");
    match &decisions.fetched {
        Some(files) if files.is_empty() => {
            plan.errands
                .iter()
                .for_each(|it| draft.warn(format!("the framework did not write {}; make it yourself", it.summary)));
        }
        Some(files) => files.iter().try_for_each(|(path, text)| draft.write_text(path, text))?,
        None => plan.errands.iter().for_each(|it| draft.warn(format!("checking the change adds {}", it.summary))),
    }
    Ok(plan.then(draft.finish()?))
}
