//! Edits to manifests that several operations share.

use regraft_plan::{Draft, RelPath, Result};
use regraft_spec::{Fqid, Manifest, PackageReference, SLOTS, SpecProject, Tree, unrequire};
use toml_edit::{Item, TableLike, Value};

use super::steps::Steps;

/// Makes the project at `root` require the package at `to` in place of `from`. The entry keeps its place and its link.
pub fn swap_requirement(
    steps: &mut Steps,
    root: &RelPath,
    from: &Fqid,
    to: &RelPath,
    constraint: Option<&str>,
) -> Result<()> {
    steps.edit_manifest(root, |tree, draft, consumer, manifest| {
        let (Some(old), Some(package)) = (manifest.requirement(from), tree.project_at(to)) else { return Ok(()) };
        if consumer.root == package.root
            || package.fqid().is_some_and(|it| it != from && manifest.requirement(it).is_some())
        {
            return unrequire(draft, manifest, old);
        }
        let version = constraint.map_or_else(|| old.constraint_for(package), String::from);
        let path = (old.path.is_some() || !package.is_in_registry()).then(|| package.root.relative_to(&consumer.root));
        manifest
            .file
            .restructure(draft, |document| respecify(&mut document["requires"]["packages"][&old.key], &version, path))
    })?;
    steps.edit_manifest(root, |tree, draft, _, manifest| {
        let (Some(old), Some(package)) = (manifest.requirement(from), tree.project_at(to)) else { return Ok(()) };
        let key = PackageReference {
            kind: PackageReference::parse(&old.key).kind.and(package.kind()),
            ..PackageReference::parse(package.public_name())
        };
        let words = manifest.file.words();
        let spelled =
            words.iter().filter(|word| word.is_key && word.text == old.key && word.keys == ["requires", "packages"]);
        spelled.for_each(|word| manifest.file.set(draft, Some(word.span.range()), &key.to_string()));
        Ok(())
    })
}

fn respecify(entry: &mut Item, version: &str, path: Option<String>) {
    if entry.is_str() && path.is_some() {
        *entry = Item::Value(toml_edit::InlineTable::from_iter([("version", version)]).into());
    }
    let Some(table) = entry.as_table_like_mut() else { return set(entry, version) };
    let remote = ["git", "tag", "branch", "rev"].into_iter().filter(|key| table.remove(key).is_some()).count();
    let keys = table.len();
    if table.contains_key("version") || path.is_none() {
        put(table, "version", version);
    }
    path.iter().for_each(|path| put(table, "path", path));
    if remote > 0 || table.len() != keys {
        table.fmt();
    }
}

fn put(table: &mut dyn TableLike, key: &str, text: &str) {
    set(table.entry(key).or_insert(toml_edit::value(text)), text);
}

/// Gives a value another text, and keeps the comment after it.
fn set(item: &mut Item, text: &str) {
    if item.as_str() != Some(text) {
        let mut value = Value::from(text);
        *value.decor_mut() = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
        *item = Item::Value(value);
    }
}

/// Lists the project at `new` in each workspace that lists `old` in `before`, unless a glob has it already.
pub fn enlist(steps: &mut Steps, before: &Tree, old: &RelPath, new: &RelPath) -> Result<()> {
    for SpecProject { root, .. } in before.around(old).filter(|outer| outer.has_member(old)) {
        steps.edit_manifest(root, |_, draft, workspace, manifest| {
            if workspace.has_member(new) || old == new {
                return Ok(());
            }
            manifest.file.restructure(draft, |document| {
                let Some(members) = document["workspace"]["members"].as_array_mut() else { return };
                let mut member = Value::from(new.relative_to(root));
                let above = members.iter().last().and_then(|last| last.decor().prefix()?.as_str()?.rsplit_once('\n'));
                member.decor_mut().set_prefix(above.map_or(" ".into(), |(_, indent)| format!("\n{indent}")));
                members.push_formatted(member);
            })
        })?;
    }
    Ok(())
}

/// The roots of the projects whose own requirement selects the release `source`.
pub fn consumers(tree: &Tree, source: &SpecProject) -> Vec<RelPath> {
    let is_own = |project: &SpecProject| project.requirements().iter().any(|it| Some(&it.fqid) == source.fqid());
    let consumers = tree.projects.iter().filter(|project| is_own(project) && tree.selects(project, source));
    consumers.map(|project| project.root.clone()).collect()
}

/// The text of the top-level tables `keys` of `manifest`, with their comments.
pub fn tables(manifest: &Manifest, keys: &[&str]) -> String {
    let mut document = manifest.file.editable();
    document.retain(|key, _| keys.contains(&key));
    document.set_trailing("");
    document.to_string().trim_start().into()
}

/// The positions in `external_specs` of the entries whose root is in one of `sources`, or in a slot of one.
pub fn externals_into(project: &SpecProject, tree: &Tree, sources: &[&SpecProject]) -> Vec<usize> {
    let is_inside = |root: RelPath| {
        let parts: Vec<&str> = root.parts().skip_while(|part| *part != SLOTS).skip(1).take(2).collect();
        sources.iter().any(|source| {
            let Some(package) = source.fqid() else { return false };
            let labels = [package.label(), format!("{}-{}", source.kind().unwrap_or_default(), package.name())];
            // A root may name a slot that is not installed yet.
            let names_slot = parts.first().is_some_and(|label| labels.iter().any(|own| own == label))
                && parts.get(1).is_none_or(|it| *it == source.version() || !it.starts_with(char::is_numeric));
            match root.join("any").ok().and_then(|file| tree.slot_of(&file)) {
                Some(slot) => slot.is_copy_of(source),
                None => {
                    names_slot
                        || !source.root.is_root() && root.starts_with(&source.root) && source.root != project.root
                }
            }
        })
    };
    let entries = project.config.external_specs.iter().enumerate();
    entries.filter(|(_, entry)| project.root.join(&entry.root).is_ok_and(&is_inside)).map(|(at, _)| at).collect()
}

/// Deletes the rows at `positions` of an array, of tables or of values.
pub fn remove_rows(draft: &mut Draft, file: &regraft_spec::TomlFile, key: &str, positions: &[usize]) -> Result<()> {
    if positions.is_empty() {
        return Ok(());
    }
    file.restructure(draft, |document| {
        for &at in positions.iter().rev() {
            match &mut document[key] {
                Item::ArrayOfTables(rows) => _ = rows.remove(at),
                other => other.as_array_mut().into_iter().for_each(|rows| _ = rows.remove(at)),
            }
        }
    })
}
