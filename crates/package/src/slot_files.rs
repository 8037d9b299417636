//! Carrying a change to a package's source into its slots.

use std::collections::BTreeSet;

use regraft_plan::{Draft, File, Plan, RelPath, Result, Snapshot, Text};
use regraft_spec::{FACTS, Format, Project, Slot, TomlFile, Tree};

use crate::{
    content::{self, DERIVED},
    upkeep::Change,
};

/// A slot with the source that it is made from.
#[derive(Clone, Copy)]
pub struct Installed<'a> {
    pub snapshot: &'a Snapshot,
    pub slot: &'a Slot,
    pub source: &'a Project,
    /// What its documents are converted to.
    pub format: Option<Format>,
}

impl<'a> Installed<'a> {
    /// `None` if the slot's source is not on disk.
    pub fn of(tree: &'a Tree, slot: &'a Slot) -> Result<Option<Self>> {
        let Some(source) = tree.source_of(slot) else { return Ok(None) };
        let derived = TomlFile::read(&tree.snapshot, &slot.root.join(DERIVED)?)?;
        derived.iter().try_for_each(|file| file.require_schema(file.root().get("schema"), 1))?;
        let format = match derived.as_ref().and_then(|file| file.root().get("output_format")?.as_str()) {
            Some("xml") => Some(Format::Xml),
            Some("markdown") => Some(Format::Markdown),
            _ => tree.project_at(&slot.owner).and_then(|owner| owner.manifest.as_ref()?.spec_format),
        };
        Ok(Some(Self { snapshot: &tree.snapshot, slot, source, format }))
    }

    /// The file that the slot has for the source's file `name`.
    pub fn output(&self, name: &str) -> Result<Option<RelPath>> {
        let same = self.slot.root.join(name)?;
        let converted = Format::of(&same).map(|format| format.other().name(name));
        let converted =
            converted.filter(|other| self.source.root.join(other).is_ok_and(|it| !self.snapshot.is_file(&it)));
        let converted = converted.map(|other| self.slot.root.join(&other)).transpose()?;
        Ok([same].into_iter().chain(converted).find(|file| self.snapshot.is_file(file)))
    }

    /// What installing makes of the source's file `name`: its name in the slot, and its content.
    /// A document becomes `format` if it can be converted.
    pub fn made(&self, name: &str, format: Option<Format>) -> Result<Option<(String, File)>> {
        let path = self.source.root.join(name)?;
        let Some(file) = self.snapshot.file(&path)?.filter(|file| !file.mode.is_link()) else { return Ok(None) };
        let is_document = name.starts_with("spec/") || name.rsplit_once('.').is_some_and(|(stem, _)| stem == "README");
        let converted =
            Format::of(&path).zip(format).filter(|(from, to)| is_document && from != to).and_then(|(from, to)| {
                let text = from.convert(&Text::decode(&file.bytes)?, to)?;
                Some((to.name(name), File::new(text.into_bytes(), file.mode)))
            });
        Ok(Some(converted.unwrap_or((name.into(), file))))
    }
}

impl<'a> Change<'a> {
    /// The slots that the change bears on, each with what it was before unless it is new.
    pub fn slots(&self) -> Result<Vec<(Installed<'a>, Option<Installed<'a>>)>> {
        let mut pairs = Vec::new();
        for slot in self.after.slots() {
            let source = self.after.source_of(slot).map(|source| source.root.clone());
            let overlay = slot.owner.join(&format!("{FACTS}/{}.toml", slot.label))?;
            if ![slot.root.clone(), overlay].into_iter().chain(source).any(|path| self.touches(&path)) {
                continue;
            }
            let Some(now) = Installed::of(self.after, slot)? else { continue };
            match self.former_slot(slot) {
                Some(former) => pairs.extend(Installed::of(self.before, former)?.map(|former| (now, Some(former)))),
                None => pairs.push((now, None)),
            }
        }
        Ok(pairs)
    }
}

pub fn refresh(change: &Change) -> Result<Plan> {
    let mut draft = Draft::new(&change.after.snapshot, "");
    for (now, former) in change.slots()? {
        let names: BTreeSet<String> = match former {
            Some(former) => {
                let roots = [&now.source.root, &former.source.root];
                let changed = change.plan.changes().keys().flat_map(|file| roots.map(|root| file.below(root)));
                changed.flatten().map(String::from).collect()
            }
            None => content::files(now.snapshot, &now.source.root)?.into_iter().collect(),
        };
        for name in names.iter().filter(|name| !content::is_pruned(name) && !content::is_boot_output(name)) {
            refresh_file(&mut draft, change.plan, now, former, name)?;
        }
    }
    draft.finish()
}

fn refresh_file(draft: &mut Draft, plan: &Plan, now: Installed, former: Option<Installed>, name: &str) -> Result<()> {
    let path = now.source.root.join(name)?;
    if let Some(former) = former
        && former.snapshot.file(&former.source.root.join(name)?)? == now.snapshot.file(&path)?
    {
        return Ok(());
    }
    // What the slot had for this file, which may have had another name, and what its source then gave.
    let mut base = None;
    if let (Some(former), Some(old)) = (former, plan.old_path(&path))
        && let Some(old) = old.below(&former.source.root)
        && let Some(output) = former.output(old)?
    {
        let given = former.made(old, Format::of(&output))?.map(|(_, file)| file);
        base = Some((Format::of(&output), given, former.snapshot.file(&output)?));
    }
    let made = now.made(name, base.as_ref().map_or(now.format, |(format, ..)| *format))?;
    let target = made.as_ref().map(|(output, _)| now.slot.root.join(output)).transpose()?;
    if let Some(stale) = now.output(name)?.filter(|output| Some(output) != target.as_ref()) {
        draft.delete_file(&stale);
    }
    let (Some(target), Some((_, new))) = (target, made) else { return Ok(()) };
    let file = match base {
        Some((_, Some(given), Some(had))) if given.bytes != had.bytes => {
            merged(&given, &had, &new).unwrap_or_else(|| {
                draft.warn(format!("{target} differed from what its source gives, and is made anew"));
                new
            })
        }
        Some((_, Some(given), Some(had))) if given.mode == new.mode => File { mode: had.mode, ..new },
        _ => new,
    };
    draft.write_file(&target, file);
    Ok(())
}

/// The slot's file `had` with the change from `given` to `new`. Another converter or an overlay may have made it.
fn merged(given: &File, had: &File, new: &File) -> Option<File> {
    diffy::merge_bytes(&given.bytes, &had.bytes, &new.bytes).ok().map(|bytes| File::new(bytes, had.mode))
}
