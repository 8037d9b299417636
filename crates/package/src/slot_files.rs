//! Carrying a change to a package's source into its slots.

use std::collections::BTreeSet;

use regraft_plan::{Draft, File, Plan, RelPath, Result, Snapshot, Text};
use regraft_spec::{BOOT_OUTPUTS, FACTS, Format, PackageSlot, SpecProject, TomlFile, Tree};

use crate::{
    carry::{Carried, carry},
    content::{self, DERIVED},
    upkeep::PlannedTrees,
};

/// A slot with the source that it is made from.
#[derive(Clone, Copy)]
pub struct InstalledSlot<'a> {
    pub snapshot: &'a Snapshot,
    pub slot: &'a PackageSlot,
    pub source: &'a SpecProject,
    /// What its documents are converted to.
    pub format: Option<Format>,
}

impl<'a> InstalledSlot<'a> {
    /// `None` if the slot's source is not on disk.
    pub fn of(tree: &'a Tree, slot: &'a PackageSlot) -> Result<Option<Self>> {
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

    /// The slot's files that come from its source, from the slot's root.
    pub fn copied_files(&self) -> Result<BTreeSet<String>> {
        // A package that is a project too has a boot index of its own, which a slot may hold in the other format.
        let is_generated = |name: &str| content::is_boot_output(&Format::Markdown.name(name));
        let names = content::files(self.snapshot, &self.slot.root)?.into_iter();
        Ok(names.filter(|name| name != DERIVED && !is_generated(name)).collect())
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

impl<'a> PlannedTrees<'a> {
    /// The slots that the change bears on, each with what it was before unless it is new.
    pub fn slots(&self) -> Result<Vec<(InstalledSlot<'a>, Option<InstalledSlot<'a>>)>> {
        let mut pairs = Vec::new();
        for slot in self.after.slots() {
            let source = self.after.source_of(slot).map(|source| source.root.clone());
            let overlay = slot.owner.join(&format!("{FACTS}/{}.toml", slot.label))?;
            if ![slot.root.clone(), overlay].into_iter().chain(source).any(|path| self.touches(&path)) {
                continue;
            }
            let Some(now) = InstalledSlot::of(self.after, slot)? else { continue };
            match self.former_slot(slot) {
                Some(former) => pairs.extend(InstalledSlot::of(self.before, former)?.map(|former| (now, Some(former)))),
                None => pairs.push((now, None)),
            }
        }
        Ok(pairs)
    }
}

pub fn refresh(change: &PlannedTrees) -> Result<Plan> {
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
        let mut moves = Vec::new();
        for name in names.iter().filter(|name| !content::is_pruned(name)) {
            let is_converted = now.output(name)?.is_some_and(|output| !BOOT_OUTPUTS.contains(&output.file_name()));
            if is_converted || !content::is_boot_output(name) {
                moves.extend(refresh_file(&mut draft, change, now, former, name)?);
            }
        }
        // These come last, because the old name alone asks for a deletion.
        moves.iter().for_each(|(from, to)| draft.move_file(from, to));
    }
    draft.finish()
}

/// A file of a package as it was before the change.
struct FileOrigin<'a> {
    installed: InstalledSlot<'a>,
    name: String,
    /// The file that the slot had for it.
    output: Option<RelPath>,
}

impl<'a> PlannedTrees<'a> {
    /// Where the source's file `path` comes from, if that was installed in the same project.
    fn origin(
        &self,
        now: InstalledSlot,
        former: Option<InstalledSlot<'a>>,
        path: &RelPath,
    ) -> Result<Option<FileOrigin<'a>>> {
        let Some(old) = self.plan.old_path(path).filter(|old| self.before.snapshot.is_file(old)) else {
            return Ok(None);
        };
        let mut beside = self.before.slots().iter().filter(|slot| slot.owner == now.slot.owner);
        let installed = match former.filter(|former| old.starts_with(&former.source.root)) {
            Some(former) => Some(former),
            None => match self.before.project_of(&old).and_then(|it| beside.find(|slot| slot.is_copy_of(it))) {
                Some(slot) => InstalledSlot::of(self.before, slot)?,
                None => None,
            },
        };
        let Some((installed, name)) = installed.and_then(|it| Some((it, old.below(&it.source.root)?))) else {
            return Ok(None);
        };
        Ok(Some(FileOrigin { installed, name: name.into(), output: installed.output(name)? }))
    }
}

/// Drafts what the slot has for the source's file `name`. It gives the move that is still to be drafted, if any.
fn refresh_file<'a>(
    draft: &mut Draft,
    change: &PlannedTrees<'a>,
    now: InstalledSlot,
    former: Option<InstalledSlot<'a>>,
    name: &str,
) -> Result<Option<(RelPath, RelPath)>> {
    let path = now.source.root.join(name)?;
    if let Some(former) = former
        && former.snapshot.file(&former.source.root.join(name)?)? == now.snapshot.file(&path)?
    {
        return Ok(None);
    }
    let origin = change.origin(now, former, &path)?;
    let had = origin.as_ref().and_then(|origin| origin.output.as_ref());
    let made = now.made(name, had.map_or(now.format, Format::of))?;
    let target = made.as_ref().map(|(output, _)| now.slot.root.join(output)).transpose()?;
    if let Some(stale) = now.output(name)?.filter(|output| Some(output) != target.as_ref()) {
        draft.delete_file(&stale);
    }
    let (Some(target), Some((_, new))) = (target, made) else { return Ok(None) };
    let is_same_slot =
        |origin: &&FileOrigin| former.is_some_and(|former| former.slot.root == origin.installed.slot.root);
    let Some((origin, had)) = origin.as_ref().zip(had) else {
        // A file that the source gained after it was installed stays out of the slot.
        if origin.as_ref().filter(is_same_slot).is_none() {
            draft.write_file(&target, new);
        }
        return Ok(None);
    };
    let given = origin.installed.made(&origin.name, Format::of(had))?.map(|(_, file)| file);
    let file = match (given, origin.installed.snapshot.file(had)?) {
        (Some(given), Some(had)) if given.bytes != had.bytes => carried(draft, &target, &given, &new, had)?,
        (Some(given), Some(had)) if given.mode == new.mode => File { mode: had.mode, ..new },
        _ => new,
    };
    let old_place = now.slot.root.join(had.below(&origin.installed.slot.root).unwrap_or(""))?;
    let moves = is_same_slot(&origin)
        && now.snapshot.is_file(&old_place)
        && !now.snapshot.is_file(&target)
        && !now.snapshot.is_file(&now.source.root.join(&origin.name)?);
    draft.write_file(if moves { &old_place } else { &target }, file);
    Ok(moves.then_some((old_place, target)))
}

/// The slot's file `had`, which differs from the `old` that its source gave, with the change to `new`.
fn carried(draft: &mut Draft, path: &RelPath, old: &File, new: &File, had: File) -> Result<File> {
    if old.bytes == new.bytes {
        return Ok(had);
    }
    let mut warn = |what: &str| {
        draft.warn(format!(
            "{path} differs from its source, and takes {what} of the change; see `regraft package refresh`"
        ));
    };
    let [Some(old), Some(new), Some(copy)] = [old, new, &had].map(|file| Text::decode(&file.bytes)) else {
        warn("none");
        return Ok(had);
    };
    let Carried { text, is_whole } = carry(&old, &new, &copy);
    let is_malformed = |text: &str| Format::of(path).is_some_and(|format| format.outline(text).malformed);
    if !is_whole && text == copy.as_str() || is_malformed(&text) && !is_malformed(&copy) {
        warn("none");
        return Ok(had);
    }
    if !is_whole {
        warn("only a part");
    }
    Ok(File::new(copy.encode(path, text)?, had.mode))
}
