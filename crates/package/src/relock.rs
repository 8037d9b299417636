//! Making a lock, and the set of slots, follow a change to the requirements.

use std::collections::{BTreeMap, BTreeSet};

use regraft_plan::{Draft, Plan, Result};
use regraft_spec::{Fqid, MANIFEST, Project, Reference, Requirement, Tree, admits};
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, value};

use crate::{
    content,
    lock::{Lock, strings},
    upkeep::Change,
};

/// Each package that `project` or one of its members needs, with the first requirement that leads to it.
pub fn closure(tree: &Tree, project: &Project) -> BTreeMap<Fqid, Requirement> {
    reached_from(tree, roots(tree, project))
}

fn reached_from(tree: &Tree, mut open: Vec<Requirement>) -> BTreeMap<Fqid, Requirement> {
    let mut reached = BTreeMap::new();
    while !open.is_empty() {
        for requirement in std::mem::take(&mut open) {
            if !reached.contains_key(&requirement.fqid) {
                open.extend(tree.requirements_of(&requirement.fqid).into_iter().flatten());
                reached.insert(requirement.fqid.clone(), requirement);
            }
        }
    }
    reached
}

fn roots(tree: &Tree, project: &Project) -> Vec<Requirement> {
    let members = tree.projects.iter().filter(|member| project.has_member(&member.root));
    let manifests = std::iter::once(project).chain(members).filter_map(|project| project.manifest.as_ref());
    manifests.flat_map(|manifest| manifest.requires.clone()).collect()
}

/// The source that `requirement` asks for: the first version that meets it.
pub fn chosen<'a>(tree: &'a Tree, package: &Fqid, constraint: Option<&str>) -> Option<&'a Project> {
    tree.versions(package).into_iter().find(|source| constraint.is_none_or(|it| admits(it, source.version())))
}

/// Only what the change itself alters is touched: a lock may have been stale before.
pub fn relock(change: &Change) -> Result<Plan> {
    let mut draft = Draft::new(&change.after.snapshot, "");
    for (project, lock) in Lock::all(change.after)? {
        if let Some(former) = change.former(project) {
            Relock { change, project, former, lock: &lock }.plan(&mut draft)?;
        }
    }
    draft.finish()
}

struct Relock<'a> {
    change: &'a Change<'a>,
    project: &'a Project,
    former: &'a Project,
    lock: &'a Lock,
}

impl Relock<'_> {
    fn plan(&self, draft: &mut Draft) -> Result<()> {
        let Change { before, after, .. } = self.change;
        let (old, new) = (closure(before, self.former), closure(after, self.project));
        let is_gone = |package: &Fqid| !before.versions(package).is_empty() && after.versions(package).is_empty();
        let mut dropped = BTreeSet::new();
        for row in self.lock.rows.iter().filter(|row| !new.contains_key(&row.fqid)) {
            if old.contains_key(&row.fqid) || is_gone(&row.fqid) {
                let slot = row.slot(after, self.project).map(|slot| content::movable(&after.snapshot, &slot.root));
                slot.iter().flatten().for_each(|file| draft.delete_file(file));
                dropped.insert(&row.fqid);
            }
        }
        let old_roots = roots(before, self.former);
        let mut fresh = roots(after, self.project);
        fresh.retain(|root| old_roots.iter().all(|old| old.fqid != root.fqid));
        fresh.extend(new.values().filter(|requirement| !old.contains_key(&requirement.fqid)).cloned());
        fresh.retain(|requirement| self.lock.row(&requirement.fqid).is_none());
        let mut added = Vec::new();
        for (package, requirement) in reached_from(after, fresh).iter().filter(|(it, _)| self.lock.row(it).is_none()) {
            match chosen(after, package, requirement.version.as_deref()) {
                Some(source) => added.push(self.install(draft, source)?),
                None => draft.warn(format!("{package} is not on disk, so {} lacks it", self.lock.file.path)),
            }
        }
        self.lock.file.restructure(draft, |document| {
            self.replace_rows(document, &dropped, added);
            self.update_roots(document);
        })
    }

    /// Opens the slot with its manifest, and gives the row. The other files and the hash follow as for any slot.
    fn install(&self, draft: &mut Draft, source: &Project) -> Result<Table> {
        let (tree, package) = (self.change.after, source.fqid().cloned().unwrap_or_else(|| Fqid::new("", "")));
        let slot = source.slot_in(&self.project.root)?;
        if let Some(manifest) = tree.snapshot.file(&source.root.join(MANIFEST)?)? {
            draft.write_file(&slot.join(MANIFEST)?, manifest);
        }
        let mut row = Table::new();
        row["kind"] = value(source.kind().unwrap_or_default());
        row["name"] = value(package.name());
        row["group"] = value(package.group());
        row["version"] = value(source.version());
        row["source_url"] = value(format!("{}{}", self.url_of_root(), source.root.as_str()));
        row["content_hash"] = value(content::source_hash(&tree.snapshot, &source.root, "")?);
        row["files_written"] = value(Array::new());
        row["source_kind"] = value(if source.is_in_registry() { "local" } else { "path" });
        Ok(row)
    }

    /// Local URLs are paths of the author's machine, so a new one starts as the others do.
    fn url_of_root(&self) -> String {
        let known = self.lock.rows.iter().find_map(|row| {
            let source = row.source(self.change.after).or_else(|| row.source(self.change.before))?;
            row.text("source_url")?.strip_suffix(source.root.as_str()).filter(|start| start.starts_with("file:"))
        });
        known.map_or_else(|| format!("file://{}/", self.change.after.snapshot.root().display()), String::from)
    }

    /// New rows take the place of dropped ones, and otherwise go last.
    fn replace_rows(&self, document: &mut DocumentMut, dropped: &BTreeSet<&Fqid>, mut added: Vec<Table>) {
        let old = document.get("package").and_then(Item::as_array_of_tables).cloned().unwrap_or_default();
        let mut rows = Vec::new();
        for (table, row) in old.into_iter().zip(&self.lock.rows) {
            rows.append(&mut if dropped.contains(&row.fqid) { std::mem::take(&mut added) } else { vec![table] });
        }
        rows.append(&mut added);
        let text = |row: &Table, key: &str| row.get(key).and_then(Item::as_str).unwrap_or("").to_owned();
        let identity = |row: &Table| Fqid::new(&text(row, "group"), &text(row, "name"));
        let pinned = |row: &Table| format!("{}:{}@={}", text(row, "kind"), identity(row), text(row, "version"));
        let pins: BTreeMap<Fqid, String> = rows.iter().map(|row| (identity(row), pinned(row))).collect();
        for row in &mut rows {
            self.update_row(&identity(row), row, &pins);
        }
        if !rows.is_empty() || !dropped.is_empty() {
            document["package"] = Item::ArrayOfTables(ArrayOfTables::from_iter(rows));
        }
    }

    fn update_row(&self, package: &Fqid, row: &mut Table, pins: &BTreeMap<Fqid, String>) {
        let version = row.get("version").and_then(Item::as_str).map(|version| format!("={version}"));
        let Some(source) = chosen(self.change.after, package, version.as_deref()) else { return };
        let former = self.change.former(source).filter(|_| self.lock.row(package).is_some());
        let required = |project: &Project| -> BTreeSet<Fqid> {
            project.manifest.iter().flat_map(|it| &it.requires).map(|requirement| requirement.fqid.clone()).collect()
        };
        let listed = strings(row.get("dependencies"));
        let wanted: Vec<String> = required(source).iter().filter_map(|package| pins.get(package).cloned()).collect();
        if former.is_none_or(|former| required(former) != required(source))
            && BTreeSet::from_iter(&listed) != BTreeSet::from_iter(&wanted)
        {
            let last = (!row.contains_key("dependencies")).then(|| row.remove("source_kind")).flatten();
            match &wanted[..] {
                [] => _ = row.remove("dependencies"),
                _ => row["dependencies"] = array(&wanted, row.get("dependencies")),
            }
            row.extend(last.map(|kind| ("source_kind", kind)));
        }
        let snippet = |project: &Project| Some(project.manifest.as_ref()?.snippet.as_ref()?.source.clone());
        if let (Some(old), Some(recorded)) = (former.and_then(snippet), row.get("boot_snippet").and_then(Item::as_str))
        {
            match snippet(source) {
                Some(new) if new != old => row["boot_snippet"] = value(moved_snippet(recorded, &old, &new)),
                Some(_) => {}
                None => _ = row.remove("boot_snippet"),
            }
        }
    }

    fn update_roots(&self, document: &mut DocumentMut) {
        let (old, new) = (roots(self.change.before, self.former), roots(self.change.after, self.project));
        let has = |all: &[Requirement], package: &Fqid| all.iter().any(|requirement| requirement.fqid == *package);
        let recorded = document.get("meta").and_then(|meta| meta.get("root_dependencies"));
        let listed = strings(recorded);
        let package = |reference: &String| Reference::parse(reference).fqid();
        let is_listed = |wanted: &Fqid| listed.iter().any(|it| package(it).as_ref() == Some(wanted));
        let spelled =
            |it: &Requirement| it.version.iter().fold(it.key.clone(), |key, version| format!("{key}@{version}"));
        let mut added: Vec<String> =
            new.iter().filter(|it| !has(&old, &it.fqid) && !is_listed(&it.fqid)).map(spelled).collect();
        added.sort();
        added.dedup();
        let mut wanted = Vec::new();
        for reference in &listed {
            let is_dropped = package(reference).is_some_and(|it| has(&old, &it) && !has(&new, &it));
            wanted.append(&mut if is_dropped { std::mem::take(&mut added) } else { vec![reference.clone()] });
        }
        wanted.append(&mut added);
        if recorded.is_some() && wanted != listed {
            document["meta"]["root_dependencies"] = array(&wanted, recorded);
        }
    }
}

/// A lock records a snippet by its path or by its file name.
fn moved_snippet(recorded: &str, old: &str, new: &str) -> String {
    let stem = |path: &'_ str| path.rsplit_once('.').map_or(path, |(stem, _)| stem).to_owned();
    let name = |path: &'_ str| path.rsplit('/').next().unwrap_or(path).to_owned();
    if recorded.contains('/') {
        recorded.replace(&stem(old), &stem(new))
    } else {
        recorded.replace(&stem(&name(old)), &stem(&name(new)))
    }
}

/// An array as the lock writes one: several values stand one a line, unless `old` had them on one.
fn array(values: &[String], old: Option<&Item>) -> Item {
    let old = old.and_then(Item::as_array).map(|old| (old.len(), old.to_string().contains('\n')));
    let is_broken = match old {
        Some((length, is_broken)) if (length > 1) == (values.len() > 1) => is_broken,
        _ => values.len() > 1,
    };
    let mut array = Array::from_iter(values);
    if is_broken {
        array.iter_mut().for_each(|value| value.decor_mut().set_prefix("\n    "));
        array.set_trailing("\n");
        array.set_trailing_comma(true);
    }
    value(array)
}
