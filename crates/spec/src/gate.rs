//! The spec tier's part of gate 2: no new dangling edge, and no new suspect that was not asked for.

use std::collections::BTreeSet;

use regraft_plan::{Error, Fault, Plan, RelPath, Result, Snapshot};

use crate::{
    address::{self, SCHEME, last_segment},
    config::CONFIG,
    edge::{Edge, EdgeReach},
    format::Format,
    manifest::MANIFEST,
    tree::Tree,
};

/// The faulty edges of `after` that `before` does not have. `plan` leads from one to the other.
pub fn new_faults(before: &Tree, after: &Tree, plan: &Plan) -> Result<Vec<Fault>> {
    let files = files_at_risk(before, after, plan)?;
    let faulty =
        |edges: Vec<Edge>| edges.into_iter().filter(|edge| edge.is_faulty() || edge.is_unmounted).collect::<Vec<_>>();
    let mut new = after.edges(&files)?;
    new.iter_mut().for_each(|edge| _ = edge.reach.take_if(|reach| has_lost_anchor(before, reach)));
    let mut new = faulty(new);
    new.retain(|edge| !is_intended(edge, plan) && !is_left_behind(before, after, plan, &edge.span.path));
    if new.is_empty() {
        return Ok(Vec::new());
    }
    let former = new.iter().filter_map(|edge| plan.old_path(&edge.span.path)).chain(plan.changes().keys().cloned());
    let mut old = faulty(before.edges(&former.collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>())?);
    // A file that is left in place and also copied has its old faults twice.
    let is_copied = |file: &RelPath| !plan.changes().contains_key(file) && plan.old_path(file).is_none();
    new.retain(|new| !(is_copied(&new.span.path) && is_old(before, new)));
    let same_text = |old: &Edge, new: &Edge| old.written == new.written;
    cancel(&mut old, &mut new, |old, new| {
        same_text(old, new) && plan.new_path(&old.span.path).as_ref() == Some(&new.span.path)
    });
    cancel(&mut old, &mut new, same_text);
    let follows = |old: &Edge, new: &Edge| {
        plan.forward(&old.span.path, old.span.start) == Some((new.span.path.clone(), new.span.start))
    };
    cancel(&mut old, &mut new, |old, new| !new.is_faulty() && follows(old, new));
    if plan.renames.iter().any(|(old, _)| old.starts_with(SCHEME)) {
        cancel(&mut old, &mut new, follows);
        cancel(&mut old, &mut new, |old, new| latest_name(tail(&old.written), &plan.renames) == tail(&new.written));
    }
    Ok(new.iter().map(|edge| edge.fault(after)).collect())
}

/// A manifest that `plan` itself breaks is a fault for the gates; any other error stays one.
pub fn malformed_as_fault(error: Error, before: &Snapshot, plan: &Plan) -> Result<Fault> {
    match error.notes.first() {
        Some(note) if plan.changes().contains_key(&note.site.path) && Tree::read(before).is_ok() => {
            Ok(Fault { place: note.site.clone(), code: error.code.into(), message: note.text.clone() })
        }
        _ => Err(error),
    }
}

/// A heading whose words happen to spell its former anchor is no unit any more.
fn has_lost_anchor(before: &Tree, reach: &EdgeReach) -> bool {
    let old = || before.document(&reach.file)?.outline().ok()?.find(reach.anchor.as_deref()?);
    reach.by_slug && old().is_some()
}

/// Whether `file` is an unchanged part of an earlier release whose successor takes another name. It then counts as the
/// newest, and its citations would be read against newer releases than it was written for.
fn is_left_behind(before: &Tree, after: &Tree, plan: &Plan, file: &RelPath) -> bool {
    let is_superseded = |tree: &Tree| tree.project_of(file).is_some_and(|project| tree.is_superseded(project));
    !plan.changes().contains_key(file) && is_superseded(before) && !is_superseded(after)
}

fn is_old(before: &Tree, edge: &Edge) -> bool {
    let edges = before.edges(std::slice::from_ref(&edge.span.path)).unwrap_or_default();
    edges.iter().any(|old| old.span == edge.span && old.reach.is_some() == edge.reach.is_some())
}

/// Takes each new fault that has a counterpart among the old ones out of both lists.
fn cancel(old: &mut Vec<Edge>, new: &mut Vec<Edge>, alike: impl Fn(&Edge, &Edge) -> bool) {
    new.retain(|new| {
        let was_as_bad = |old: &Edge| match new.reach {
            None => old.reach.is_none(),
            Some(_) if new.is_faulty() => old.outdated_by().is_some(),
            Some(_) => old.reach.is_none() || old.is_unmounted,
        };
        let found = old.iter().position(|old| was_as_bad(old) && alike(old, new));
        found.map(|at| old.remove(at)).is_none()
    });
}

/// The changed files, and those that may cite something that is gone or has another revision.
fn files_at_risk(before: &Tree, after: &Tree, plan: &Plan) -> Result<Vec<RelPath>> {
    if plan.changes().keys().any(|file| [CONFIG, MANIFEST].contains(&file.file_name())) {
        return after.citing_files();
    }
    let (mut needles, mut lost) = (BTreeSet::new(), BTreeSet::new());
    for file in plan.changes().keys() {
        let Some(format) = Format::of(file).filter(|_| before.slot_of(file).is_some() || before.owner(file).is_some())
        else {
            continue;
        };
        let stem = address::shorten(file.file_name());
        let (Some(old), Some(new)) = (before.snapshot.try_text(file)?, after.snapshot.try_text(file)?) else {
            // Even a new file can hide an old one that has the same address.
            lost.insert(stem.clone());
            needles.insert(stem);
            continue;
        };
        let (old, new) = (fragments(format, &old), fragments(format, &new));
        let gone: Vec<_> = old.difference(&new).map(|(fragment, ..)| fragment.clone()).collect();
        needles.extend((!gone.is_empty()).then_some(stem));
        lost.extend(gone);
    }
    let mut files: BTreeSet<RelPath> = plan.written().cloned().collect();
    if !needles.is_empty() {
        for file in after.sources_containing(&needles.iter().map(String::as_str).collect::<Vec<_>>())? {
            let text = after.snapshot.text(&file)?;
            files.extend(lost.iter().any(|fragment| text.contains(fragment)).then_some(file));
        }
    }
    Ok(files.into_iter().collect())
}

/// All that an edge into a document depends on.
fn fragments(format: Format, text: &str) -> BTreeSet<(String, bool, Option<u32>)> {
    let outline = format.outline(text);
    let anchors = outline.anchors.iter().map(|anchor| (anchor.id.clone(), anchor.is_unit(), anchor.revision()));
    anchors.chain(outline.sections.iter().map(|section| (section.slug(), false, None))).collect()
}

/// `bump-revision` records what it does as the renaming of one pinned address to another.
fn is_intended(edge: &Edge, plan: &Plan) -> bool {
    let Some(current) = edge.outdated_by() else { return false };
    plan.renames.iter().enumerate().any(|(at, (_, new))| {
        let bumped = new.strip_suffix(&format!("~r{current}"));
        bumped.is_some_and(|uri| latest_name(tail(uri), &plan.renames[at + 1..]) == tail(&edge.written))
    })
}

/// The anchor of an address, or else the name of its document.
fn tail(address: &str) -> &str {
    address.rsplit_once('#').map_or(last_segment(address), |(_, anchor)| anchor.rsplit('.').next().unwrap_or(anchor))
}

fn latest_name<'a>(name: &'a str, renames: &'a [(String, String)]) -> &'a str {
    let addresses = renames.iter().filter(|(old, _)| old.starts_with(SCHEME));
    addresses.fold(name, |name, (old, new)| if tail(old) == name { tail(new) } else { name })
}
