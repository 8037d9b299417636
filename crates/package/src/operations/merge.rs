//! `merge-package`.

use regraft_plan::{Draft, Error, Place, Plan, RelPath, Result, Snapshot};
use regraft_spec::{
    CONFIG, Decide, Fqid, LOCK, MANIFEST, Manifest, PathMoves, Relocation, Rewriter, SpecProject, Tree, fold_document,
    move_documents,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    inherit::inherit_entries,
    manifests,
    merge_config::merge_config,
    name_fields::{has_nickname, short_references},
    releases::Releases,
    respell::Respelling,
    steps::Steps,
    target,
};
use crate::{content, references::snippet_file};

/// Move all of one vibevm package into another, and remove it. Whoever required it then requires the other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct MergePackage {
    /// The package that goes, as `group/name`, which means its newest release, or as `group/name@version`.
    pub from: String,
    /// The package that takes its files. If both have a boot snippet, the other becomes a section of its own.
    pub into: String,
}

impl MergePackage {
    pub fn plan(&self, snapshot: &Snapshot, decide: Decide) -> Result<Plan> {
        let tree = target::open(snapshot)?;
        let ((old, old_manifest, from), (new, manifest, into)) =
            (target::package(&tree, &self.from)?, target::package(&tree, &self.into)?);
        if from == into || new.root.starts_with(&old.root) {
            return Err(Error::invalid(
                "same-package",
                format!("{from} is, or holds, {into}"),
                "name two separate packages",
            ));
        }
        let snippets = snippet_file(&tree, old, old_manifest).zip(snippet_file(&tree, new, manifest));
        require_alike_snippets(old_manifest, manifest)?;
        let releases = Releases { tree: &tree, package: from, sources: vec![old], spared: holders(&tree, old, new) };
        target::require_editable_users(&releases)?;
        let decide = &|place: &Place| if releases.spares(&place.path) { Some(false) } else { decide(place) };

        let mut steps = Steps::new(&tree, format!("Merge {from} into {into}"));
        for consumer in manifests::consumers(&tree, old) {
            if releases.spared.iter().all(|holder| holder.root != consumer) {
                manifests::swap_requirement(&mut steps, &consumer, from, &new.root, None)?;
            }
        }
        inherit_requirements(&mut steps, old, old_manifest, new)?;
        target::require_acyclic(steps.tree(), &new.root)?;
        steps.edit(|_, draft| merge_config(draft, old, new))?;
        let moves = file_moves(&tree, old, from, new, snippets.as_ref().map(|(folded, _)| folded))?;
        let (moved, needs) = move_documents(steps.tree(), String::new(), &moves, decide)?;
        steps.add(moved)?;
        steps.edit_manifest(&new.root, |_, draft, _, manifest| inherit_tables(draft, old_manifest, manifest))?;
        steps.edit_manifest(&new.root, |_, draft, _, manifest| inherit_entries(draft, old_manifest, manifest))?;
        steps.edit(|now, draft| unlist(now, draft, &releases, old))?;
        steps.add(follow_folders(steps.tree(), old, new, decide)?)?;
        if let Some((folded, kept)) = &snippets {
            let folded = moves.apply(folded);
            steps.add(fold_document(steps.tree(), &folded, kept, from.name(), decide)?)?;
            steps.add(follow(steps.tree(), PathMoves([(folded, kept.clone())].into()), decide)?)?;
        }
        steps.edit(|now, draft| remove(now, draft, &releases, old))?;
        steps.edit_from(|steps, draft| short_references(&releases, steps, draft, into.as_str(), &[MANIFEST]))?;
        let nickname = has_nickname(&tree, from).then_some((from.name(), into.as_str()));
        let respelling =
            Respelling { from: &releases, to: into, kind: old.kind(), nickname, spared: &[LOCK], listed: &[] };
        steps.add(respelling.plan(&steps, decide)?)?;
        steps.edit(|_, draft| keep_for_holders(draft, &releases, old))?;
        let needs = releases.spared.iter().fold(needs.without(&old.root), |needs, holder| needs.sparing(&holder.root));
        steps.finish(&needs)
    }
}

/// The projects that need `old` and cannot follow it, because they are, or use, another release of `new`.
fn holders<'a>(tree: &'a Tree, old: &SpecProject, new: &SpecProject) -> Vec<&'a SpecProject> {
    let has_other_release = |project: &SpecProject| {
        project.root != new.root
            && new.fqid().is_some_and(|it| project.fqid() == Some(it) || tree.reaches(project, it))
            && !tree.selects(project, new)
    };
    let others = tree.projects.iter().filter(|project| project.root != old.root);
    others.filter(|project| tree.selects(project, old) && has_other_release(project)).collect()
}

/// Two snippets become one, so they must be read at the same point and on the same condition.
fn require_alike_snippets(old: &Manifest, new: &Manifest) -> Result<()> {
    let Some((ours, theirs)) = old.snippet.as_ref().zip(new.snippet.as_ref()) else { return Ok(()) };
    let band = |category: &'_ Option<String>| category.clone().filter(|it| it == "foundation" || it == "user-override");
    if ours.when == theirs.when && band(&ours.category) == band(&theirs.category) {
        return Ok(());
    }
    let (old, new) = (&old.file.path, &new.file.path);
    let message =
        format!("the boot snippets of {old} and {new} differ in `when` or `category`, and a package has only one");
    Err(Error::refused("two-snippets", message, "give both the same `when` and `category`"))
}

/// Deletes what is left of `old`, and its slots except where they are still needed.
fn remove(tree: &Tree, draft: &mut Draft, releases: &Releases, old: &SpecProject) -> Result<()> {
    let mut folders = Vec::from_iter(releases.spared.is_empty().then_some(&old.root));
    for slot in tree.slots().iter().filter(|slot| slot.is_copy_of(old)) {
        folders.extend((!releases.spares(&slot.owner.join(LOCK)?)).then_some(&slot.root));
    }
    let files = folders.into_iter().flat_map(|folder| content::movable(&tree.snapshot, folder));
    files.for_each(|file| draft.delete_file(&file));
    Ok(())
}

/// Puts the source of `old` back as it was, if some project still needs it.
fn keep_for_holders(draft: &mut Draft, releases: &Releases, old: &SpecProject) -> Result<()> {
    if releases.spared.is_empty() {
        return Ok(());
    }
    let before = &releases.tree.snapshot;
    for path in content::movable(before, &old.root) {
        before.file(&path)?.into_iter().for_each(|file| draft.write_file(&path, file));
    }
    let names: Vec<String> =
        releases.spared.iter().map(|it| format!("{} {}", it.public_name(), it.version())).collect();
    draft.warn(format!("{} stays as it is, because {} cannot follow the merge", old.root, names.join(", ")));
    Ok(())
}

fn inherit_requirements(
    steps: &mut Steps,
    old: &SpecProject,
    old_manifest: &Manifest,
    new: &SpecProject,
) -> Result<()> {
    let document = old_manifest.file.editable();
    for requirement in old_manifest.requires.iter().filter(|it| Some(&it.fqid) != new.fqid()) {
        steps.edit_manifest(&new.root, |_, draft, _, manifest| {
            let value = document["requires"]["packages"][&requirement.key].clone().into_value().ok();
            let Some(mut value) = value.filter(|_| manifest.requirement(&requirement.fqid).is_none()) else {
                return Ok(());
            };
            if let (Some(table), Some(path)) = (value.as_inline_table_mut(), &requirement.path) {
                table.insert("path", old.root.join(path)?.relative_to(&new.root).into());
            }
            manifest.add_requirement(draft, &requirement.key, value)
        })?;
    }
    Ok(())
}

/// Appends the old manifest's other tables: all rows of its arrays, and the tables that the new one lacks.
fn inherit_tables(draft: &mut Draft, old: &Manifest, new: &Manifest) -> Result<()> {
    let mut keys = Vec::new();
    for (key, item) in
        old.file.root().as_table().into_iter().flatten().filter(|(key, _)| !["package", "requires"].contains(key))
    {
        match new.file.root().get(key) {
            None if item.is_table() || item.is_array_of_tables() => keys.push(key),
            Some(other) if item.is_array_of_tables() && other.is_array_of_tables() => keys.push(key),
            Some(other) if item.is_table() && other.is_table() => {}
            Some(_) if manifests::tables(old, &[key]).trim() == manifests::tables(new, &[key]).trim() => {}
            _ => draft.warn(format!("[{key}] of {} is not carried over", old.file.path)),
        }
    }
    if !keys.is_empty() {
        new.file.append(draft, &manifests::tables(old, &keys));
    }
    Ok(())
}

/// Each file goes to the same place in `new`. A second README or licence takes the old package's name, and so does
/// a `snippet` that is yet to be folded into the other.
fn file_moves(
    tree: &Tree,
    old: &SpecProject,
    from: &Fqid,
    new: &SpecProject,
    snippet: Option<&RelPath>,
) -> Result<PathMoves> {
    let mut moves = PathMoves::default();
    for file in content::movable(&tree.snapshot, &old.root) {
        let name = old.relative(&file);
        let mut to = new.root.join(name)?;
        let is_copy = tree.document(&file).is_none() && tree.snapshot.file(&to)? == tree.snapshot.file(&file)?;
        if is_copy || tree.is_generated(&file) || [MANIFEST, CONFIG, LOCK].contains(&name) {
            continue;
        }
        let is_notice = ["README", "LICENSE", "CHANGELOG"].contains(&file.stem()) && !name.contains('/');
        if tree.snapshot.is_file(&to) && (is_notice || snippet == Some(&file)) {
            let renamed = file.file_name().replacen(file.stem(), &format!("{}-{}", file.stem(), from.name()), 1);
            to = to.parent().join(&renamed)?;
        }
        moves.0.insert(file, to);
    }
    Ok(moves)
}

/// Takes the old package out of workspaces and external roots. Tags that still need a root get one in the new package.
fn unlist(tree: &Tree, draft: &mut Draft, releases: &Releases, old: &SpecProject) -> Result<()> {
    for project in tree.projects.iter().filter(|project| project.root != old.root) {
        if let Some(config) = project.config_file.as_ref().filter(|config| !releases.spares(&config.path)) {
            manifests::remove_rows(draft, config, "external_specs", &manifests::externals_into(project, tree, &[old]))?;
        }
        let is_old =
            |member: &str| releases.spared.is_empty() && project.root.join(member).is_ok_and(|root| root == old.root);
        if let Some(manifest) =
            project.manifest.as_ref().filter(|manifest| manifest.members.iter().any(|it| is_old(it)))
        {
            manifest.file.restructure(draft, |document| {
                let members = document["workspace"]["members"].as_array_mut();
                members.into_iter().for_each(|members| members.retain(|member| !member.as_str().is_some_and(is_old)));
            })?;
        }
    }
    Ok(())
}

/// Paths to the folders of `old`, in its source and its slots, go to those of `new`.
fn follow_folders(tree: &Tree, old: &SpecProject, new: &SpecProject, decide: Decide) -> Result<Plan> {
    let mut moves = PathMoves([(old.root.clone(), new.root.clone())].into());
    for slot in tree.slots().iter().filter(|slot| slot.is_copy_of(old)) {
        moves.0.insert(slot.root.clone(), new.slot_in(&slot.owner)?);
    }
    follow(tree, moves, decide)
}

fn follow(tree: &Tree, moves: PathMoves, decide: Decide) -> Result<Plan> {
    let mut rewriter = Rewriter::new(tree, "", decide);
    Relocation::of(moves).follow(&mut rewriter)?;
    rewriter.finish()
}
