//! The generated boot files: `INDEX.md` and the static text.

mod in_place;
mod render;
mod sequence;

use in_place::Fates;
use regraft_plan::{Draft, Plan, RelPath, Result};
use regraft_spec::{BOOT_FOLDERS, BOOT_OUTPUTS, PackageSlot, SpecProject, Tree};
pub use render::{Boot, gist};
use sequence::Installation;

use crate::{
    lock::{Lock, roots},
    upkeep::PlannedTrees,
};

const INDEX: &str = BOOT_OUTPUTS[0];

/// The boot folder below `root` that has an index.
fn folder(tree: &Tree, root: &RelPath) -> Option<RelPath> {
    let mut folders = BOOT_FOLDERS.iter().filter_map(|folder| root.join(folder).ok());
    folders.find(|folder| folder.join(INDEX).is_ok_and(|index| tree.snapshot.is_file(&index)))
}

/// What the boot files of `project` should be, if it has any.
pub fn of_project(tree: &Tree, project: &SpecProject) -> Result<Option<Boot>> {
    let (Some(manifest), Some(folder)) = (&project.manifest, folder(tree, &project.root)) else { return Ok(None) };
    let installation = Installation::read(tree, tree.installer(project).unwrap_or(project))?;
    let entries = installation.project_sequence(project, manifest, &folder)?;
    Boot::render(&installation, &folder, &entries, None).map(Some)
}

/// What the boot files of each slot should be that links another statically.
pub fn of_slots<'a>(tree: &'a Tree, owner: &'a SpecProject) -> Result<Vec<(&'a PackageSlot, Boot)>> {
    let (installation, mut boots) = (Installation::read(tree, owner)?, Vec::new());
    for (package, unit) in installation.units.iter().filter(|(_, unit)| installation.links_statically(unit)) {
        let folder = folder(tree, &unit.slot.root).map_or_else(|| unit.slot.root.join(BOOT_FOLDERS[0]), Ok)?;
        let (entries, fingerprint) = (installation.slot_sequence(package, unit), installation.fingerprint(package, 0));
        boots.push((unit.slot, Boot::render(&installation, &folder, &entries, Some(fingerprint))?));
    }
    Ok(boots)
}

pub fn refresh_slots(change: &PlannedTrees) -> Result<Plan> {
    let mut draft = Draft::new(&change.after.snapshot, "");
    for owner in change.after.projects.iter().filter(|owner| folder(change.after, &owner.root).is_some()) {
        let old = change.former(owner).map(|former| of_slots(change.before, former)).transpose()?.unwrap_or_default();
        let new = of_slots(change.after, owner)?;
        for slot in change.after.slots().iter().filter(|slot| slot.owner == owner.root) {
            let find = |boots: &'_ [(&PackageSlot, Boot)], slot: &PackageSlot| {
                boots.iter().position(|(it, _)| it.root == slot.root)
            };
            let old = change.former_slot(slot).and_then(|former| find(&old, former)).map(|at| &old[at].1);
            let saved = folder(change.after, &slot.root);
            match (find(&new, slot).map(|at| &new[at].1), saved) {
                // An installation that never had these files does not get them now.
                (Some(_), None) if old.is_some() => {}
                (Some(new), _) => write(&mut draft, change, old, new, is_resolved(change.after, owner)?)?,
                (None, Some(folder)) if old.is_some() => remove(&mut draft, &folder, &[])?,
                (None, _) => {}
            }
        }
    }
    draft.finish()
}

pub fn refresh_projects(change: &PlannedTrees) -> Result<Plan> {
    let mut draft = Draft::new(&change.after.snapshot, "");
    for project in &change.after.projects {
        if let Some(new) = of_project(change.after, project)? {
            let old = change.former(project).map(|former| of_project(change.before, former)).transpose()?.flatten();
            write(&mut draft, change, old.as_ref(), &new, is_resolved(change.after, project)?)?;
        }
    }
    draft.finish()
}

/// Makes the boot files of the slots of the project at `root` what their packages give.
pub fn renew_slots(tree: &Tree, draft: &mut Draft, root: &RelPath) -> Result<()> {
    let Some(owner) = tree.project_at(root).filter(|_| folder(tree, root).is_some()) else { return Ok(()) };
    let boots = if is_resolved(tree, owner)? { of_slots(tree, owner)? } else { Vec::new() };
    boots
        .iter()
        .filter(|(_, boot)| tree.snapshot.is_file(&boot.files[0].0))
        .try_for_each(|(_, boot)| renew(draft, boot))
}

/// The same for that project itself and its members.
pub fn renew_projects(tree: &Tree, draft: &mut Draft, root: &RelPath) -> Result<()> {
    for project in tree.projects.iter().filter(|it| tree.installer(it).unwrap_or(it).root == *root) {
        match of_project(tree, project)? {
            Some(boot) if is_resolved(tree, project)? => renew(draft, &boot)?,
            Some(boot) => {
                draft.warn(format!("{} is left, because the lock is out of date; run `vibe install`", boot.folder))
            }
            None => {}
        }
    }
    Ok(())
}

/// Whether the lock of `project` meets its requirements. Until it does, nothing says what the boot files should be.
pub fn is_resolved(tree: &Tree, project: &SpecProject) -> Result<bool> {
    let installer = tree.installer(project).unwrap_or(project);
    Ok(Lock::of(&tree.snapshot, installer)?.is_none_or(|lock| roots(tree, installer).iter().all(|it| lock.meets(it))))
}

fn renew(draft: &mut Draft, boot: &Boot) -> Result<()> {
    for (path, text) in &boot.files {
        if draft.snapshot().try_text(path)?.is_none_or(|saved| gist(&saved) != gist(text)) {
            draft.write_text(path, text)?;
        }
    }
    Ok(())
}

/// Makes in each file the change from `old` to `new`. Unless the lock `is_resolved`, `new` may lack entries merely
/// because their packages are installed under other names or versions than the manifest has.
fn write(draft: &mut Draft, change: &PlannedTrees, old: Option<&Boot>, new: &Boot, is_resolved: bool) -> Result<()> {
    for (at, (path, text)) in new.files.iter().enumerate() {
        let Some((old, (old_path, former))) = old.and_then(|old| Some((old, old.files.get(at)?))) else {
            draft.write_text(path, text)?;
            continue;
        };
        let is_authored = change.authored.file(path)? != change.before.snapshot.file(old_path)?;
        let saved = change.before.snapshot.try_text(old_path)?;
        let Some(saved) = saved.filter(|saved| (saved.as_str() != former || !is_resolved) && !is_authored) else {
            if former != text {
                draft.write_text(path, text)?;
            }
            continue;
        };
        let new_path = |written: &str| match old.base.join(written) {
            Ok(file) if change.plan.changes().contains_key(&file) => {
                change.plan.new_path(&file).map(|moved| moved.relative_to(&new.base))
            }
            _ => Some(written.to_owned()),
        };
        let changes_lane =
            |written: &str| new.files.iter().any(|(other, text)| other != path && text.contains(written));
        let [had, former, text] = [saved.as_str(), former, text].map(|text| text.replace("\r\n", "\n"));
        let carried =
            in_place::edited(&had, &former, &text, &Fates { new_path: &new_path, changes_lane: &changes_lane });
        if !carried.is_whole {
            draft.warn(format!("{path} differs from what its packages give, and takes only a part of the change"));
        }
        if carried.text != had {
            draft.write_text(path, &saved.with_newlines(&carried.text))?;
        }
    }
    if old.is_some_and(|old| old.files.len() > new.files.len()) {
        remove(draft, &new.folder, &[INDEX])?;
    }
    Ok(())
}

fn remove(draft: &mut Draft, folder: &RelPath, kept: &[&str]) -> Result<()> {
    for name in BOOT_OUTPUTS.iter().filter(|name| !kept.contains(name)) {
        let file = folder.join(name)?;
        if draft.snapshot().is_file(&file) {
            draft.delete_file(&file);
        }
    }
    Ok(())
}
