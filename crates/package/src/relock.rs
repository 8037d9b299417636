//! Making a lock, and the set of slots, follow a change to the requirements.

use std::collections::{BTreeMap, BTreeSet};

use regraft_plan::{Draft, Plan, Result};
use regraft_spec::{Fqid, MANIFEST, PackageReference, Requirement, SpecProject};
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, value};

use crate::{
    content,
    lock::{Lock, Row, roots, strings},
    upkeep::PlannedTrees,
};

/// Only what the change itself alters is touched: a lock may have been stale before.
pub fn relock(change: &PlannedTrees) -> Result<Plan> {
    let mut draft = Draft::new(&change.after.snapshot, "");
    for (project, lock) in Lock::all(change.after)? {
        if let Some(former) = change.former(project) {
            Relock { change, project, former, lock: &lock }.plan(&mut draft)?;
        }
    }
    draft.finish()
}

struct Relock<'a> {
    change: &'a PlannedTrees<'a>,
    project: &'a SpecProject,
    former: &'a SpecProject,
    lock: &'a Lock,
}

impl Relock<'_> {
    fn plan(&self, draft: &mut Draft) -> Result<()> {
        let PlannedTrees { before, after, .. } = self.change;
        let (mut old_roots, mut new_roots) = (roots(before, self.former), roots(after, self.project));
        let unmet = self.set_aside_unmet(draft, &mut old_roots, &mut new_roots)?;
        let old = before.closure_from(self.former, old_roots.clone());
        let new = after.closure_from(self.project, new_roots.clone());
        let is_gone = |row: &Row| row.source(before).is_some() && row.source(after).is_none();
        let mut dropped = BTreeSet::new();
        for row in self.lock.rows.iter().filter(|row| !new.contains_key(&row.fqid)) {
            if old.contains_key(&row.fqid) && !unmet.contains(&row.fqid) || is_gone(row) {
                let slot = row.slot(after, self.project).map(|slot| content::movable(&after.snapshot, &slot.root));
                slot.iter().flatten().for_each(|file| draft.delete_file(file));
                dropped.insert(&row.fqid);
            }
        }
        let mut fresh = new_roots.clone();
        fresh.retain(|root| old_roots.iter().all(|old| old.fqid != root.fqid));
        fresh.extend(new.iter().filter(|(it, _)| !old.contains_key(*it)).map(|(_, needed)| needed.requirement.clone()));
        fresh.retain(|requirement| self.lock.row(&requirement.fqid).is_none());
        let mut added = Vec::new();
        for (package, needed) in after.closure_from(self.project, fresh) {
            match needed.source.and_then(|root| after.project_at(&root)) {
                _ if self.lock.row(&package).is_some() => {}
                Some(source) => added.push(self.install(draft, source)?),
                None => draft.warn(format!("{package} is not on disk, so {} lacks it", self.lock.file.path)),
            }
        }
        self.lock.file.restructure(draft, |document| {
            self.replace_rows(document, &dropped, added);
            update_roots(document, &old_roots, &new_roots);
        })
    }

    /// Takes out of both lists the requirements that the lock did not meet, and what takes their place: resolving
    /// those is an update, and no part of this change. It gives the rows that they still hold.
    fn set_aside_unmet(
        &self,
        draft: &mut Draft,
        old: &mut Vec<Requirement>,
        new: &mut Vec<Requirement>,
    ) -> Result<BTreeSet<Fqid>> {
        let lock = Lock::of(&self.change.before.snapshot, self.former)?.filter(|lock| !lock.rows.is_empty());
        let Some(lock) = lock else { return Ok(BTreeSet::new()) };
        let unmet: Vec<Requirement> = old.extract_if(.., |root| !lock.meets(root)).collect();
        let has = |all: &[Requirement], root: &Requirement| all.iter().any(|other| other.fqid == root.fqid);
        let replaces_met = old.iter().any(|root| !has(new, root));
        let is_withheld = |root: &Requirement| !replaces_met && !has(old, root) && !self.lock.meets(root);
        if !unmet.is_empty() {
            if new.iter().any(|root| !has(&unmet, root) && is_withheld(root)) {
                let path = &self.lock.file.path;
                draft.warn(format!(
                    "{path} was out of date, and does not get the new requirement; run `vibe install` there"
                ));
            }
            new.retain(|root| !has(&unmet, root) && !is_withheld(root));
        }
        Ok(self.lock.reached_from(unmet.into_iter().map(|root| root.fqid)))
    }

    /// Opens the slot with its manifest, and gives the row. The other files and the hash follow as for any slot.
    fn install(&self, draft: &mut Draft, source: &SpecProject) -> Result<Table> {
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
        let version = row.get("version").and_then(Item::as_str);
        let source = self.change.after.versions(package).into_iter().find(|source| Some(source.version()) == version);
        let Some(source) = source else { return };
        let former = self.change.former(source).filter(|_| self.lock.row(package).is_some());
        let required = |project: &SpecProject| -> BTreeSet<Fqid> {
            project.requirements().iter().map(|requirement| requirement.fqid.clone()).collect()
        };
        let (old, new) = (former.map(required).unwrap_or_default(), required(source));
        let identity = |reference: &String| PackageReference::parse(reference).fqid();
        let listed = strings(row.get("dependencies"));
        let mut wanted = listed.clone();
        wanted.retain(|reference| identity(reference).is_none_or(|it| new.contains(&it) || !old.contains(&it)));
        for (package, pin) in new.difference(&old).filter_map(|package| pins.get_key_value(package)) {
            if wanted.iter().all(|reference| identity(reference).as_ref() != Some(package)) {
                let at = wanted.iter().take_while(|reference| identity(reference).as_ref() < Some(package)).count();
                wanted.insert(at, pin.clone());
            }
        }
        if listed != wanted {
            let last = (!row.contains_key("dependencies")).then(|| row.remove("source_kind")).flatten();
            match &wanted[..] {
                [] => _ = row.remove("dependencies"),
                _ => row["dependencies"] = array(&wanted, row.get("dependencies")),
            }
            row.extend(last.map(|kind| ("source_kind", kind)));
        }
        let snippet = |project: &SpecProject| Some(project.manifest.as_ref()?.snippet.as_ref()?.source.clone());
        if let (Some(old), Some(recorded)) = (former.and_then(snippet), row.get("boot_snippet").and_then(Item::as_str))
        {
            match snippet(source) {
                Some(new) if new != old => row["boot_snippet"] = value(moved_snippet(recorded, &old, &new)),
                Some(_) => {}
                None => _ = row.remove("boot_snippet"),
            }
        }
    }
}

fn update_roots(document: &mut DocumentMut, old: &[Requirement], new: &[Requirement]) {
    let has = |all: &[Requirement], package: &Fqid| all.iter().any(|requirement| requirement.fqid == *package);
    let recorded = document.get("meta").and_then(|meta| meta.get("root_dependencies"));
    let listed = strings(recorded);
    let package = |reference: &String| PackageReference::parse(reference).fqid();
    let is_listed = |wanted: &Fqid| listed.iter().any(|it| package(it).as_ref() == Some(wanted));
    let spelled = |it: &Requirement| it.version.iter().fold(it.key.clone(), |key, version| format!("{key}@{version}"));
    let mut added: Vec<String> =
        new.iter().filter(|it| !has(old, &it.fqid) && !is_listed(&it.fqid)).map(spelled).collect();
    added.sort();
    added.dedup();
    let mut wanted = Vec::new();
    for reference in &listed {
        let is_dropped = package(reference).is_some_and(|it| has(old, &it) && !has(new, &it));
        wanted.append(&mut if is_dropped { std::mem::take(&mut added) } else { vec![reference.clone()] });
    }
    wanted.append(&mut added);
    if recorded.is_some() && wanted != listed {
        document["meta"]["root_dependencies"] = array(&wanted, recorded);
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
