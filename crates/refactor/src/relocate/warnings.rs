//! What a move of items changes about their modules, and the user should know.

use regraft_model::{
    Definition, Language,
    relocate::{Transfer, quoted},
};
use regraft_plan::Result;

use crate::{Planner, keep_old, loading::CycleCheck};

pub(super) fn of(transfer: &Transfer, cycles: Option<&CycleCheck>) -> Result<Vec<String>> {
    let Transfer { source, destination, .. } = transfer;
    let mut all = Vec::new();
    let deferred = quoted(transfer.deferred_names());
    if !deferred.is_empty() {
        all.push(format!("an import cycle would fail at load time, so {deferred} is imported where it is used"));
    }
    if transfer.returns_at.is_some() {
        all.push(format!(
            "{source} imports {destination} where the moved code stood, since what runs before it is needed"
        ));
    }
    if let Some(cycles) = cycles
        && cycles.is_new_cycle(source, destination)?
    {
        all.push(format!("{source} and {destination} now form an import cycle, which is harmless at load time"));
    }
    if let Some(range) = &transfer.filled_at {
        let place = transfer.place(source, range);
        all.push(format!("{place} changes what moves while {source} loads, so its users still take it from there"));
    }
    Ok(all)
}

/// The warning for the first of `leaving` that users of the package could take from the source, and no longer can.
pub(super) fn of_lost_path(
    planner: &Planner,
    language: &dyn Language,
    leaving: &[Definition],
) -> Result<Option<String>> {
    let Some(publishing) = language.capabilities().publishing else { return Ok(None) };
    for item in leaving {
        let is_public = publishing.is_published_module(planner.snapshot, &item.span.path)?;
        if is_public && let Some(notice) = keep_old::notice_of_name(planner, language, item)? {
            return Ok(Some(notice));
        }
    }
    Ok(None)
}
