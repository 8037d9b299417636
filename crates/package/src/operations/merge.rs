//! `merge-package`.

use regraft_plan::{Draft, Error, Plan, Result, Snapshot};
use regraft_spec::{
    CONFIG, Decide, Fqid, LOCK, MANIFEST, Manifest, Moves, Project, Relocation, Rewriter, Tree, move_documents, quoted,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml_edit::{DocumentMut, Item, Value};

use super::{
    inherit::inherit_entries,
    manifests,
    rename::{has_nickname, short_references},
    respell::Respelling,
    steps::Steps,
    target,
};
use crate::content;

/// The lists of `specmap.toml`, with what each holds when it is not given.
const LISTS: [(&str, &[&str]); 6] = [
    ("scan_roots", &["crates/*"]),
    ("spec_roots", &["spec"]),
    ("root_spec_docs", &[]),
    ("schema_roots", &[]),
    ("spec_exclude", &[]),
    ("exempt", &[]),
];

/// Move all of one vibevm package into another, and remove it. Whoever required it then requires the other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct MergePackage {
    /// The package that goes, as `group/name`.
    pub from: String,
    /// The package that takes its files. At most one of the two may have a boot snippet.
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
        if old_manifest.snippet.is_some() && manifest.snippet.is_some() {
            let message = format!("both {from} and {into} have a boot snippet, and a package can have only one");
            return Err(Error::refused(
                "two-snippets",
                message,
                "fold one into the other with `spec move-unit`, and remove its [boot_snippet]",
            ));
        }
        if tree.versions(from).len() > 1 {
            return Err(Error::refused(
                "several-versions",
                format!("several versions of {from} are on disk"),
                "remove those that are not in use",
            ));
        }
        target::require_editable_users(&tree, from)?;

        let mut steps = Steps::new(&tree, format!("Merge {from} into {into}"));
        for consumer in manifests::consumers(&tree, from) {
            manifests::swap_requirement(&mut steps, &consumer, from, &new.root, None)?;
        }
        inherit_requirements(&mut steps, old, old_manifest, new)?;
        target::require_acyclic(steps.tree(), &new.root)?;
        steps.edit(|_, draft| merge_config(draft, old, new))?;
        let (moved, needs) = move_documents(steps.tree(), String::new(), &file_moves(&tree, old, from, new)?, decide)?;
        steps.add(moved)?;
        steps.edit_manifest(&new.root, |_, draft, _, manifest| inherit_tables(draft, old_manifest, manifest))?;
        steps.edit_manifest(&new.root, |_, draft, _, manifest| inherit_entries(draft, old_manifest, manifest))?;
        steps.edit(|now, draft| unlist(now, draft, old, from))?;
        steps.add(follow_folders(steps.tree(), old, new, decide)?)?;
        steps.edit(|now, draft| {
            let slots = now.slots().iter().filter(|slot| slot.is_copy_of(old)).map(|slot| &slot.root);
            slots
                .chain([&old.root])
                .flat_map(|folder| content::movable(&now.snapshot, folder))
                .for_each(|file| draft.delete_file(&file));
            Ok(())
        })?;
        steps.edit(|now, draft| {
            for manifest in now.projects.iter().filter_map(|project| project.manifest.as_ref()) {
                short_references(&tree, draft, &manifest.file, from, into.as_str());
            }
            Ok(())
        })?;
        let nickname = has_nickname(&tree, from).then_some((from.name(), into.as_str()));
        steps.add(Respelling { from, to: into, kind: None, nickname, spared: &[LOCK] }.plan(steps.tree(), decide)?)?;
        steps.finish(&needs.without(&old.root))
    }
}

fn inherit_requirements(steps: &mut Steps, old: &Project, old_manifest: &Manifest, new: &Project) -> Result<()> {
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

/// Makes the index of `new` cover what that of `old` did.
fn merge_config(draft: &mut Draft, old: &Project, new: &Project) -> Result<()> {
    let Some(config) = &old.config_file else { return Ok(()) };
    let theirs = config.editable();
    let Some(own) = &new.config_file else {
        let namespace = config.root()["namespace"].span().unwrap_or_default();
        let text = regraft_spec::spliced(&config.text, vec![(namespace, quoted(new.public_name()))]);
        return draft.write_text(&new.root.join(CONFIG)?, &text);
    };
    own.restructure(draft, |document| {
        for (key, default) in LISTS {
            let list = |document: &DocumentMut| match document.get(key) {
                None => default.iter().map(|&entry| entry.to_owned()).collect(),
                given => crate::lock::strings(given),
            };
            let own = list(document);
            let more: Vec<String> = list(&theirs).into_iter().filter(|entry| !own.contains(entry)).collect();
            if !more.is_empty() {
                document[key] = toml_edit::value(Value::from_iter(own.iter().chain(&more)));
            }
        }
        ["dispositioned", "external_specs"].into_iter().for_each(|key| merge_rows(document, &theirs, key));
    })
}

fn merge_rows(document: &mut DocumentMut, theirs: &DocumentMut, key: &str) {
    let rows = |document: &DocumentMut| {
        document.get(key).cloned().and_then(|item| item.into_array_of_tables().ok()).unwrap_or_default()
    };
    let (mut own, name) =
        (rows(document), |row: &toml_edit::Table| row.iter().next().and_then(|(_, it)| it.as_str()).map(String::from));
    let more: Vec<_> =
        rows(theirs).into_iter().filter(|row| own.iter().all(|known| name(known) != name(row))).collect();
    if !more.is_empty() {
        own.extend(
            more.into_iter()
                .map(|row| toml_edit::Table::from_iter(row.iter().map(|(key, value)| (key, value.clone())))),
        );
        document.insert(key, Item::ArrayOfTables(own));
    }
}

/// Each file goes to the same place in `new`. A second README or licence takes the old package's name.
fn file_moves(tree: &Tree, old: &Project, from: &Fqid, new: &Project) -> Result<Moves> {
    let mut moves = Moves::default();
    for file in content::movable(&tree.snapshot, &old.root) {
        let name = old.relative(&file);
        let mut to = new.root.join(name)?;
        let is_copy = tree.document(&file).is_none() && tree.snapshot.file(&to)? == tree.snapshot.file(&file)?;
        if is_copy || tree.is_generated(&file) || [MANIFEST, CONFIG, LOCK].contains(&name) {
            continue;
        }
        if tree.snapshot.is_file(&to)
            && ["README", "LICENSE", "CHANGELOG"].contains(&file.stem())
            && !name.contains('/')
        {
            to = new.root.join(&name.replacen(file.stem(), &format!("{}-{}", file.stem(), from.name()), 1))?;
        }
        moves.0.insert(file, to);
    }
    Ok(moves)
}

/// Takes the old package out of workspaces and external roots. Tags that still need a root get one in the new package.
fn unlist(tree: &Tree, draft: &mut Draft, old: &Project, from: &Fqid) -> Result<()> {
    for project in tree.projects.iter().filter(|project| project.root != old.root) {
        if let Some(config) = &project.config_file {
            manifests::remove_rows(draft, config, "external_specs", &manifests::externals_into(project, tree, from))?;
        }
        let is_old = |member: &str| project.root.join(member).is_ok_and(|root| root == old.root);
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
fn follow_folders(tree: &Tree, old: &Project, new: &Project, decide: Decide) -> Result<Plan> {
    let mut moves = Moves([(old.root.clone(), new.root.clone())].into());
    for slot in tree.slots().iter().filter(|slot| slot.is_copy_of(old)) {
        moves.0.insert(slot.root.clone(), new.slot_in(&slot.owner)?);
    }
    let mut rewriter = Rewriter::new(tree, "", decide);
    Relocation::of(moves).follow(&mut rewriter)?;
    rewriter.finish()
}
