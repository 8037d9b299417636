//! Making the saved indexes follow a change.

use std::collections::BTreeSet;

use regraft_plan::{Draft, Plan, RelPath, Result, Snapshot};
use serde_json::Value;

use crate::{
    address,
    config::CONFIG,
    format::Format,
    index::{self, SpecIndex},
    index_rows,
    manifest::MANIFEST,
    project::SpecProject,
    tags::ScannedSource,
    tree::Tree,
};

/// The words by which a file takes part in the list of a program's commands, which may span files.
const COMMAND_WORDS: [&str; 2] = ["Parser", "Subcommand"];

/// The plan that puts what `plan` changes into each existing index. `authored` is the tree as the operation left it,
/// without any upkeep; the indexes are edited from there, so asking again later in the upkeep does no harm.
pub fn reindex(before: &Tree, authored: &Snapshot, after: &Tree, plan: &Plan) -> Result<Plan> {
    let mut draft = Draft::new(&after.snapshot, "");
    for project in &after.projects {
        let indexes = after.indexes(project);
        if indexes.is_empty() || !plan.changes().keys().any(|file| bears_on(after, project, file)) {
            continue;
        }
        for file in indexes {
            let text = match edited(before, authored, after, plan, (project, &file))? {
                Some(text) => text,
                None => index::render(after, project, &file, &index::scan(after, project, &|_| true)?)?,
            };
            draft.write_text(&file, &text)?;
        }
    }
    draft.finish()
}

/// `None` if there is nothing to start from: the index is a mere placeholder, or the operation itself wrote it.
fn edited(
    before: &Tree,
    authored: &Snapshot,
    after: &Tree,
    plan: &Plan,
    (project, file): (&SpecProject, &RelPath),
) -> Result<Option<String>> {
    let Some(old_file) = plan.old_path(file) else { return Ok(None) };
    let Some(former) = before.project_at(&old_file.parent()) else { return Ok(None) };
    let (Some(text), true) = (authored.try_text(file)?, before.snapshot.file(&old_file)? == authored.file(file)?)
    else {
        return Ok(None);
    };
    let Some(saved) = serde_json::from_str::<Value>(&text).ok().filter(index_rows::has_tables) else { return Ok(None) };
    let is_reconfigured = former.root != project.root
        || former.public_name() != project.public_name()
        || plan.changes().contains_key(&project.root.join(CONFIG)?);
    let affected = if is_reconfigured { None } else { Some(affected(after, project, plan)?) };
    let is_affected = |file: &RelPath| affected.as_ref().is_none_or(|affected| affected.contains(file));
    let build = |tree: &Tree, project: &SpecProject| {
        let scans = index::scan(tree, project, &is_affected)?;
        SpecIndex::build(tree, project, &scans, &is_affected)?.into_saved_form(project, file, &text)
    };
    let mut rows = saved.clone();
    index_rows::carry(&mut rows, &build(before, former)?, &build(after, project)?);
    Ok(Some(if rows == saved { text.as_str().into() } else { text.with_newlines(&index::pretty(&rows)?).into() }))
}

/// The files whose rows can differ: the changed ones, and the code that may cite a changed document.
fn affected(tree: &Tree, project: &SpecProject, plan: &Plan) -> Result<BTreeSet<RelPath>> {
    let (mut files, mut needles) = (BTreeSet::new(), BTreeSet::new());
    for file in plan.changes().keys().filter(|file| bears_on(tree, project, file)) {
        if let Some(format) = Format::of(file) {
            needles.insert(address::shorten(file.file_name()));
            files.insert(RelPath::new(&format.other().name(file.as_str()))?);
        } else if tree.snapshot.try_text(file)?.is_none_or(|text| COMMAND_WORDS.iter().any(|it| text.contains(it))) {
            needles.extend(COMMAND_WORDS.map(String::from));
        }
        files.insert(file.clone());
    }
    if !needles.is_empty() {
        let needles: Vec<&str> = needles.iter().map(String::as_str).collect();
        files.extend(tree.snapshot.containing_any(&needles, |file| ScannedSource::of(tree, project, file).is_some())?);
    }
    Ok(files)
}

fn bears_on(tree: &Tree, project: &SpecProject, file: &RelPath) -> bool {
    let mut externals = project.config.external_specs.iter().filter_map(|entry| project.root.join(&entry.root).ok());
    file.below(&project.root).is_some_and(|name| [CONFIG, MANIFEST].contains(&name))
        || Format::of(file).is_some() && (project.shelves(file) || externals.any(|root| file.starts_with(&root)))
        || ScannedSource::of(tree, project, file).is_some()
}
