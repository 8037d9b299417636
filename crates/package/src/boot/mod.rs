//! The generated boot files: `INDEX.md` and the static text.

mod render;
mod sequence;

use regraft_plan::{Draft, Plan, RelPath, Result};
use regraft_spec::{BOOT_FOLDERS, BOOT_OUTPUTS, Project, Slot, Tree};
pub use render::{Boot, MARKER};
use sequence::Installation;

use crate::upkeep::Change;

const INDEX: &str = BOOT_OUTPUTS[0];

/// The boot folder below `root` that has an index.
fn folder(tree: &Tree, root: &RelPath) -> Option<RelPath> {
    let mut folders = BOOT_FOLDERS.iter().filter_map(|folder| root.join(folder).ok());
    folders.find(|folder| folder.join(INDEX).is_ok_and(|index| tree.snapshot.is_file(&index)))
}

/// What the boot files of `project` should be, if it has any.
pub fn of_project(tree: &Tree, project: &Project) -> Result<Option<Boot>> {
    let (Some(manifest), Some(folder)) = (&project.manifest, folder(tree, &project.root)) else { return Ok(None) };
    let installation = Installation::read(tree, tree.installer(project).unwrap_or(project))?;
    let entries = installation.project_sequence(project, manifest, &folder)?;
    Boot::render(&installation, &folder, &entries, None).map(Some)
}

/// What the boot files of each slot should be that links another statically.
pub fn of_slots<'a>(tree: &'a Tree, owner: &'a Project) -> Result<Vec<(&'a Slot, Boot)>> {
    let (installation, mut boots) = (Installation::read(tree, owner)?, Vec::new());
    for (package, unit) in installation.units.iter().filter(|(_, unit)| installation.links_statically(unit)) {
        let folder = folder(tree, &unit.slot.root).map_or_else(|| unit.slot.root.join(BOOT_FOLDERS[0]), Ok)?;
        let (entries, fingerprint) = (installation.slot_sequence(package, unit), installation.fingerprint(package, 0));
        boots.push((unit.slot, Boot::render(&installation, &folder, &entries, Some(fingerprint))?));
    }
    Ok(boots)
}

pub fn refresh_slots(change: &Change) -> Result<Plan> {
    let mut draft = Draft::new(&change.after.snapshot, "");
    for owner in change.after.projects.iter().filter(|owner| folder(change.after, &owner.root).is_some()) {
        let old = change.former(owner).map(|former| of_slots(change.before, former)).transpose()?.unwrap_or_default();
        let new = of_slots(change.after, owner)?;
        for slot in change.after.slots().iter().filter(|slot| slot.owner == owner.root) {
            let find = |boots: &'_ [(&Slot, Boot)], slot: &Slot| boots.iter().position(|(it, _)| it.root == slot.root);
            let old = change.former_slot(slot).and_then(|former| find(&old, former)).map(|at| &old[at].1);
            let saved = folder(change.after, &slot.root);
            match (find(&new, slot).map(|at| &new[at].1), saved) {
                // An installation that never had these files does not get them now.
                (Some(_), None) if old.is_some() => {}
                (Some(new), _) => write(&mut draft, change, old, new)?,
                (None, Some(folder)) if old.is_some() => remove(&mut draft, &folder, &[])?,
                (None, _) => {}
            }
        }
    }
    draft.finish()
}

pub fn refresh_projects(change: &Change) -> Result<Plan> {
    let mut draft = Draft::new(&change.after.snapshot, "");
    for project in &change.after.projects {
        if let Some(new) = of_project(change.after, project)? {
            let old = change.former(project).map(|former| of_project(change.before, former)).transpose()?.flatten();
            write(&mut draft, change, old.as_ref(), &new)?;
        }
    }
    draft.finish()
}

/// Writes the files whose content the change alters.
fn write(draft: &mut Draft, change: &Change, old: Option<&Boot>, new: &Boot) -> Result<()> {
    for (at, (path, text)) in new.files.iter().enumerate() {
        match old.and_then(|old| old.files.get(at)) {
            Some((_, former)) if former == text => continue,
            Some((path, former)) if change.before.snapshot.try_text(path)?.is_some_and(|it| it.as_str() != former) => {
                draft.warn(format!("{path} differed from what its packages give, and is made anew"));
            }
            _ => {}
        }
        draft.write_text(path, text)?;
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
