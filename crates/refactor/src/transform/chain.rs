//! Running passes, each on the result of the one before, until no transform finds more to do.
//!
//! That is why transforms may build on each other, why sites may nest, and why a second run changes nothing.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use regraft_model::transform::{ChosenTransform, EarlierBlockers, Findings, Pass, Safety, TransformSelection};
use regraft_plan::{Draft, Error, Plan, RelPath, Result, Skipped, Snapshot, Span};

use crate::Planner;

/// Far more than the transforms of a language and the depth to which their sites nest.
const MOST_PASSES: usize = 100;

pub(super) fn plan(planner: &Planner, chosen: &[ChosenTransform], selection: &TransformSelection) -> Result<Plan> {
    let mut snapshot = planner.snapshot.clone();
    let mut waiting: BTreeSet<RelPath> = snapshot.files().iter().cloned().collect();
    let mut skipped: BTreeMap<RelPath, Vec<Skipped>> = BTreeMap::new();
    let (mut plan, mut earlier) = (Plan::default(), EarlierBlockers::new());
    snapshot.monitor().step("Finding what to modernise");
    for _ in 0..MOST_PASSES {
        let found = examine(planner, &snapshot, chosen, selection, &waiting, &earlier)?;
        skipped.retain(|path, _| !waiting.contains(path));
        skipped.extend(found.iter().map(|findings| (findings.path.clone(), left_alone(&snapshot, findings))));
        let step = gather(&snapshot, &found)?;
        if step.is_empty() {
            plan.skipped = skipped.into_values().flatten().collect();
            plan.edits.sort_by(|a, b| (&a.path, a.line, a.column).cmp(&(&b.path, b.line, b.column)));
            plan.warnings.sort();
            plan.warnings.dedup();
            return Ok(plan);
        }
        let is_freed =
            |site: &Skipped| site.blocked_by.as_ref().is_some_and(|it| step.changes().contains_key(&it.path));
        let freed = skipped.iter().filter(|(_, sites)| sites.iter().any(is_freed)).map(|(path, _)| path);
        let busy = found.iter().filter(|findings| !findings.edits.is_empty()).map(|findings| &findings.path);
        waiting = step.written().chain(busy).chain(freed).cloned().collect();
        let next = snapshot.with(&step);
        // Any other transform may change what the code does.
        if chosen.iter().all(|it| it.about.safety == Safety::KeepsBehaviour) {
            earlier = blockers_left(&found, &step, [&snapshot, &next]);
        }
        snapshot = next;
        plan = plan.then(step);
    }
    let path = waiting.first().cloned().unwrap_or_default();
    Err(Error::bug(format!("the transforms never finish with {path}")))
}

fn examine(
    planner: &Planner,
    snapshot: &Snapshot,
    chosen: &[ChosenTransform],
    selection: &TransformSelection,
    waiting: &BTreeSet<RelPath>,
    earlier: &EarlierBlockers,
) -> Result<Vec<Findings>> {
    let mut found = Vec::new();
    for language in planner.languages.iter().filter_map(|language| language.capabilities().transforming) {
        let chosen: Vec<&ChosenTransform> = chosen.iter().filter(|chosen| chosen.language == language.name()).collect();
        let triggered = |path: &RelPath| -> Result<Option<RelPath>> {
            snapshot.monitor().check()?;
            let text = snapshot.try_text(path)?;
            Ok(text.filter(|text| chosen.iter().any(|it| it.trigger.is_match(text))).map(|_| path.clone()))
        };
        let open = waiting
            .par_iter()
            .filter(|path| !chosen.is_empty() && language.owns(path) && selection.holds(snapshot, path));
        let files: Vec<RelPath> = open.filter_map(|path| triggered(path).transpose()).collect::<Result<_>>()?;
        if !files.is_empty() {
            found.extend(language.examine(&Pass::new(snapshot, files, language, chosen, selection, earlier))?);
        }
    }
    Ok(found)
}

/// Each file takes the edits of one file's findings. Others that reach into it wait for the next pass.
fn gather(snapshot: &Snapshot, found: &[Findings]) -> Result<Plan> {
    let mut draft = Draft::new(snapshot, "");
    let mut taken: BTreeSet<&RelPath> = BTreeSet::new();
    for Findings { transform, edits, .. } in found {
        let is_free = !edits.is_empty() && edits.paths().all(|path| !taken.contains(path));
        let Some(about) = transform.filter(|_| is_free) else { continue };
        taken.extend(edits.paths());
        draft.absorb(edits.clone(), about.id);
        if let Safety::NamedOnly(change) = about.safety {
            draft.warn(format!("{}: {change}", about.id));
        }
    }
    draft.finish()
}

/// What blocks the sites that `step` leaves as they are, with all places as they are after it.
fn blockers_left(found: &[Findings], step: &Plan, [before, after]: [&Snapshot; 2]) -> EarlierBlockers {
    let code = |tree: &Snapshot, span: &Span| Some(tree.text(&span.path).ok()?.get(span.range())?.to_owned());
    let unchanged = |span: &Span| step.image(span).filter(|image| code(before, span) == code(after, image));
    let carried = found.iter().flat_map(|findings| &findings.skipped).filter_map(|(about, site, obstacle)| {
        let blocker = unchanged(obstacle.place.as_ref()?)?;
        Some(((about.id, unchanged(site)?), blocker))
    });
    carried.collect()
}

fn left_alone(snapshot: &Snapshot, findings: &Findings) -> Vec<Skipped> {
    let sites = findings.skipped.iter().map(|(about, site, obstacle)| Skipped {
        site: snapshot.disk_place(site),
        transform: about.id.into(),
        reason: obstacle.reason.clone(),
        blocked_by: obstacle.place.as_ref().map(|place| snapshot.disk_place(place)),
    });
    let mut sites: Vec<Skipped> = sites.collect();
    sites.sort_by(|a, b| a.site.cmp(&b.site));
    sites
}
