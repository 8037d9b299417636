//! What follows from any change, whichever operation made it: dispositions and warnings.

use regraft_plan::{Draft, Place, Plan, Result};

use crate::{
    check::{is_binding, orphans},
    config::CONFIG,
    project::SpecProject,
    tags::{Scan, ScannedSource},
    tree::Tree,
};

/// The plan that makes `dispositioned` follow the items that `plan` renames or moves. It warns of new orphans
/// and of old faults.
pub fn upkeep(before: &Tree, after: &Tree, plan: &Plan) -> Result<Plan> {
    let mut draft = Draft::new(&after.snapshot, "");
    report_old_faults(&mut draft, before, plan)?;
    for project in &after.projects {
        let former = plan.old_path(&project.root.join(CONFIG)?).and_then(|config| before.project_at(&config.parent()));
        let (Some(config), Some(former)) = (&project.config_file, former) else { continue };
        let (old, new) = (changed_scans(before, former, plan)?, changed_scans(after, project, plan)?);
        let mut known: Vec<String> =
            orphans(former, &old).into_iter().map(|(symbol, _)| short(symbol).into()).collect();
        for word in config.words().iter().filter(|word| word.is_under(&["dispositioned", "symbol"]) && !word.is_key) {
            if let Some(symbol) = successor(&word.text, &old, &new, plan) {
                config.set(&mut draft, Some(word.span.range()), symbol);
                known.push(short(symbol).into());
            }
        }
        let is_new = |name: &str| {
            let former = plan.renames.iter().filter(|(_, new)| new == name).map(|(old, _)| old.as_str());
            !former.chain([name]).any(|name| known.iter().any(|known| known == name))
        };
        for (symbol, span) in orphans(project, &new).into_iter().filter(|(symbol, _)| is_new(short(symbol))) {
            // A Go scope may be in a file that the plan leaves alone, and so was not read.
            if span.path.extension() != "go" {
                draft.warn(format!("{}: `{symbol}` is public and now has no spec tag", after.snapshot.place(&span)));
            }
        }
    }
    draft.finish()
}

/// The gates pass over the faults that a changed file already has, so they are named here.
fn report_old_faults(draft: &mut Draft, before: &Tree, plan: &Plan) -> Result<()> {
    const NAMED: usize = 5;
    let mut edges = before.edges(&plan.changes().keys().cloned().collect::<Vec<_>>())?;
    // An edge that the plan rewrites may be mended by it.
    let is_rewritten =
        |place: &Place| plan.edits.iter().any(|edit| (&edit.path, edit.line) == (&place.path, place.line));
    edges.retain(|edge| {
        edge.is_faulty()
            && !is_rewritten(&before.snapshot.disk_place(&edge.span))
            && is_binding(before, edge).unwrap_or(true)
    });
    for fault in edges.iter().take(NAMED).map(|edge| edge.fault(before)) {
        draft.warn(format!("{}: before this change, {}", fault.place, fault.message));
    }
    if edges.len() > NAMED {
        draft.warn(format!(
            "the changed files had {} more such faults; `regraft spec check` lists them",
            edges.len() - NAMED
        ));
    }
    Ok(())
}

fn changed_scans(tree: &Tree, project: &SpecProject, plan: &Plan) -> Result<Vec<(ScannedSource, Scan)>> {
    let sources = plan.changes().keys().filter_map(|file| ScannedSource::of(tree, project, file));
    sources.map(|source| source.scan(&tree.snapshot).map(|scan| (source, scan))).collect()
}

/// What the export `symbol` is called after `plan`, if that differs.
fn successor<'a>(
    symbol: &str,
    old: &[(ScannedSource, Scan)],
    new: &'a [(ScannedSource, Scan)],
    plan: &Plan,
) -> Option<&'a str> {
    let exports = |scans: &'a [(ScannedSource, Scan)]| {
        scans.iter().flat_map(|(source, scan)| scan.exports.iter().map(|export| (&source.file, export)))
    };
    if exports(new).any(|(_, export)| export.symbol == symbol) {
        return None;
    }
    let (file, offset) = old.iter().find_map(|(source, scan)| {
        Some((&source.file, scan.exports.iter().find(|export| export.symbol == symbol)?.offset))
    })?;
    let image = plan.forward(file, offset);
    let in_place = exports(new).find(|(file, export)| image == Some(((*file).clone(), export.offset)));
    let moved_to = plan.relocations.iter().find(|(name, from, _)| name == short(symbol) && from == file);
    let moved =
        || exports(new).find(|(at, it)| moved_to.is_some_and(|(name, _, to)| to == *at && name == short(&it.symbol)));
    in_place.or_else(moved).map(|(_, export)| export.symbol.as_str())
}

fn short(symbol: &str) -> &str {
    symbol.rsplit("::").next().unwrap_or(symbol)
}
