//! The hashes in the lock and in `.vibe-derived.toml`.
//!
//! A hash that was wrong before a change stays as it is: what it once vouched for is not known.

use std::collections::BTreeMap;

use regraft_plan::{Draft, Hash, Plan, RelPath, Result, Span};
use regraft_spec::{FACTS, Format, TomlFile, quoted};
use toml_edit::{Item, Table};

use crate::{
    content::{self, DERIVED},
    lock::Lock,
    slot_files::InstalledSlot,
    upkeep::PlannedTrees,
};

const HASHES: [&str; 3] = ["source_hash", "overlay_hash", "derived_hash"];

pub fn refresh(change: &PlannedTrees) -> Result<Plan> {
    let mut draft = Draft::new(&change.after.snapshot, "");
    refresh_locks(&mut draft, change)?;
    for (now, former) in change.slots()? {
        let path = now.slot.root.join(DERIVED)?;
        match (TomlFile::read(now.snapshot, &path)?, now.format) {
            (Some(file), _) => refresh_record(&mut draft, &file, now, former)?,
            (None, Some(format)) if former.is_none() => draft.write_text(&path, &record(change, now, format)?)?,
            (None, _) => {}
        }
    }
    draft.finish()
}

fn refresh_locks(draft: &mut Draft, change: &PlannedTrees) -> Result<()> {
    for (project, lock) in Lock::all(change.after)? {
        let old_lock =
            change.former(project).map(|former| Lock::of(&change.before.snapshot, former)).transpose()?.flatten();
        for row in &lock.rows {
            let Some(source) = row.source(change.after).filter(|source| change.touches(&source.root)) else { continue };
            let Some(recorded) = row.text("content_hash") else { continue };
            let former = change.former(source);
            let old_row = former.and_then(|former| old_lock.as_ref()?.row(former.fqid()?)?.text("content_hash"));
            match former.zip(old_row) {
                Some((former, old)) if content::source_hash(&change.before.snapshot, &former.root, old)? != old => {
                    draft.warn(format!(
                        "{}: the hash of {} did not match its files, and is left as it is",
                        lock.file.path, row.fqid
                    ));
                }
                _ => lock.file.set(
                    draft,
                    row.span("content_hash"),
                    &content::source_hash(&change.after.snapshot, &source.root, recorded)?,
                ),
            }
        }
    }
    Ok(())
}

impl InstalledSlot<'_> {
    /// The value that the hash `key` of the slot's record should have, by the recipe of `like`.
    pub fn hash(&self, key: &str, like: &str) -> Result<Option<String>> {
        Ok(match key {
            "source_hash" => Some(content::source_hash(self.snapshot, &self.source.root, like)?),
            "derived_hash" => Some(content::slot_hash(self.snapshot, &self.slot.root, like)?),
            _ => self.snapshot.file(&self.overlay()?)?.map(|file| format!("sha256:{}", Hash::of(&file.bytes))),
        })
    }

    /// The file in which the slot's project keeps its facts about the package.
    pub fn overlay(&self) -> Result<RelPath> {
        let label = self.source.fqid().map_or_else(|| self.slot.label.clone(), |package| package.label());
        self.slot.owner.join(&format!("{FACTS}/{label}.toml"))
    }

    /// Whether the hash `key` of the slot's `record`, if it has that, matches the files.
    pub fn is_true(&self, record: &TomlFile, key: &str) -> Result<bool> {
        let Some(recorded) = record.root().get(key) else { return Ok(true) };
        Ok(self.hash(key, recorded.as_str().unwrap_or(""))?.as_deref() == recorded.as_str())
    }

    /// Makes the slot's `record` true, whatever it said.
    pub fn renew_record(&self, draft: &mut Draft, record: &TomlFile) -> Result<()> {
        for (key, recorded) in
            ["source_hash", "derived_hash"].into_iter().filter_map(|it| Some((it, record.root().get(it)?)))
        {
            let hash = self.hash(key, recorded.as_str().unwrap_or(""))?;
            hash.iter().for_each(|hash| record.set(draft, recorded.span(), hash));
        }
        write_rows(draft, record, &self.rows()?);
        Ok(())
    }

    fn rows(&self) -> Result<RecordRows> {
        let mut rows = RecordRows::new();
        for name in content::files(self.snapshot, &self.source.root)? {
            let Some(output) = self.output(&name)? else { continue };
            rows.insert(name, output.below(&self.slot.root).unwrap_or("").into());
        }
        Ok(rows)
    }
}

/// The `[[file]]` rows of a slot's record: each file of the source with its name in the slot.
type RecordRows = BTreeMap<String, String>;

fn saved_rows(record: &TomlFile) -> RecordRows {
    let tables = record.root().get("file").and_then(Item::as_array_of_tables).into_iter().flatten();
    let row = |table: &Table| Some((table.get("source")?.as_str()?.into(), table.get("output")?.as_str()?.into()));
    tables.filter_map(row).collect()
}

fn spelled(rows: &RecordRows) -> String {
    let row = |(source, output): (&String, &String)| {
        let disposition = if source == output { "copied" } else { "converted" };
        format!("[[file]]\nsource = {}\noutput = {}\ndisposition = \"{disposition}\"\n", quoted(source), quoted(output))
    };
    rows.iter().map(row).collect::<Vec<_>>().join("\n")
}

fn write_rows(draft: &mut Draft, record: &TomlFile, rows: &RecordRows) {
    let first = record.root().get("file").and_then(Item::as_array_of_tables).and_then(|rows| rows.get(0)?.span());
    if let Some(first) = first.filter(|_| saved_rows(record) != *rows) {
        draft.replace(&Span::new(&record.path, first.start..record.text.len()), spelled(rows));
    }
}

fn refresh_record(draft: &mut Draft, file: &TomlFile, now: InstalledSlot, former: Option<InstalledSlot>) -> Result<()> {
    let old_file = former.map(|it| TomlFile::read(it.snapshot, &it.slot.root.join(DERIVED)?)).transpose()?.flatten();
    for key in HASHES {
        let Some(recorded) = file.root().get(key) else { continue };
        let old = old_file.as_ref().and_then(|old| old.root().get(key)?.as_str());
        if let Some((former, old)) = former.zip(old)
            && former.hash(key, old)?.as_deref() != Some(old)
        {
            continue;
        }
        match (now.hash(key, recorded.as_str().unwrap_or(""))?, recorded.span()) {
            (Some(hash), at) => file.set(draft, at, &hash),
            (None, Some(at)) => draft.replace(&file.lines(at), ""),
            (None, None) => {}
        }
    }
    let (old, new) = (former.map(|former| former.rows()).transpose()?.unwrap_or_default(), now.rows()?);
    let mut rows = saved_rows(file);
    rows.retain(|source, _| new.contains_key(source) || !old.contains_key(source));
    rows.extend(new.into_iter().filter(|(source, output)| old.get(source) != Some(output)));
    write_rows(draft, file, &rows);
    Ok(())
}

/// The record of a new slot. It names the converter that the others name.
fn record(change: &PlannedTrees, now: InstalledSlot, format: Format) -> Result<String> {
    let mut others = change.before.slots().iter().filter(|slot| slot.owner == now.slot.owner);
    let recipe = others.find_map(|slot| {
        let file = TomlFile::read(&change.before.snapshot, &slot.root.join(DERIVED).ok()?).ok()??;
        file.root().get("converter_recipe")?.as_str().map(String::from)
    });
    let fields = [
        ("source_hash", now.hash("source_hash", "")?),
        ("output_format", Some(if format == Format::Xml { "xml" } else { "markdown" }.into())),
        ("converter_recipe", Some(recipe.unwrap_or_else(|| "specdoc/4".into()))),
        ("overlay_hash", now.hash("overlay_hash", "")?),
        ("derived_hash", now.hash("derived_hash", "")?),
    ];
    let lines = fields.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", quoted(&value?))));
    Ok(format!("schema = 1\n{}\n{}", lines.collect::<String>(), spelled(&now.rows()?)))
}
