//! Which changed code the tests must run. The gates measure it, and do not know which operation made the plan.

use std::collections::BTreeSet;

use regraft_model::{Role, SiteClass};
use regraft_plan::{Error, RelPath, Span};
use regraft_verify::{Report, count};

use crate::{Operation, planning::Planned};

/// The files, by their final paths, that hold what a `patch` or a `rewrite` wrote. No analysis stands behind those.
pub(crate) fn free_form_files(operations: &[Operation], planned: &Planned) -> BTreeSet<RelPath> {
    let mut files = BTreeSet::new();
    for (operation, step) in operations.iter().zip(&planned.steps) {
        let plan = &step.plan;
        let moved = plan.relocations.iter().filter(|(_, from, _)| files.contains(from)).map(|(_, _, to)| to.clone());
        files = files.iter().filter_map(|path| plan.new_path(path)).chain(moved).collect();
        files.extend(plan.written().filter(|_| operation.is_free_form()).cloned());
    }
    files
}

/// Blocks a plan that edits a site on a presumption which the tests neither confirmed nor ran.
pub(crate) fn unconfirmed(planned: &Planned, report: &Report) -> Option<Error> {
    let mut sites = Vec::new();
    for (index, step) in planned.steps.iter().enumerate() {
        for site in step.censuses.iter().flat_map(|census| &census.sites).filter(|site| site.role != Role::Prose) {
            let SiteClass::Presumed(presumption) = site.class else { continue };
            let place = step.snapshot.disk_place(&site.span);
            let is_edited = step.plan.edits.iter().any(|edit| edit.path == place.path && edit.line == place.line);
            let Some((path, start)) = planned.finally(index, &site.span).filter(|_| is_edited) else { continue };
            if report.untested.iter().any(|unit| unit.contains(&Span::new(&path, start..start + 1))) {
                sites.push((place, format!("{}  ({presumption})", step.snapshot.excerpt(&site.span))));
            }
        }
    }
    if sites.is_empty() {
        return None;
    }
    let message = format!("{} would be edited on a presumption that no test bears out", count(sites.len(), "site"));
    let hint = "decide each with --include SITE or --exclude SITE, or accept them all by --allow-untested";
    Some(
        sites
            .into_iter()
            .fold(Error::unproven("presumed", message, hint), |error, (place, text)| error.note(place, text)),
    )
}
