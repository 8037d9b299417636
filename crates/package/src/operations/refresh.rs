//! `refresh-packages`.

use regraft_plan::{Draft, Error, Plan, RelPath, Result, Snapshot};
use regraft_spec::{Format, Needs, SpecProject, TomlFile, Tree};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{steps::Steps, target};
use crate::{
    boot,
    content::{self, DERIVED},
    lock::Lock,
    slot_files::InstalledSlot,
};

/// Install vibevm packages again from their sources on disk, at their locked versions: slots, hashes and boot files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct RefreshPackages {
    /// The packages, each as `group/name`. With none, all that the project has installed, and its boot files.
    #[serde(default)]
    pub packages: Vec<String>,
    /// The folder of the project that has them installed, if that is not the root.
    #[serde(default)]
    pub project: Option<String>,
}

impl RefreshPackages {
    pub fn plan(&self, snapshot: &Snapshot) -> Result<Plan> {
        let tree = target::open(snapshot)?;
        let (owner, _) = target::project(&tree, self.project.as_deref().unwrap_or("."))?;
        let mut slots: Vec<_> = tree.slots().iter().filter(|slot| slot.owner == owner.root).collect();
        let named = self.packages.iter().map(|argument| {
            let (_, _, package) = target::package(&tree, argument)?;
            let message = format!("{package} is not installed in {}", owner.public_name());
            let absent = Error::invalid("unknown-target", message, "name the project that has it with --project");
            if slots.iter().any(|slot| slot.holds(package)) { Ok(package) } else { Err(absent) }
        });
        let named = named.collect::<Result<Vec<_>>>()?;
        slots.retain(|slot| named.is_empty() || named.iter().any(|package| slot.holds(package)));

        let (mut steps, mut roots) = (Steps::new(&tree, "Refresh the installed packages".into()), Vec::new());
        steps.edit(|_, draft| {
            for slot in slots {
                let Some(installed) = InstalledSlot::of(&tree, slot)? else { continue };
                roots.extend(reinstall(draft, installed)?.then_some(&slot.root));
            }
            Ok(())
        })?;
        steps.edit(|now, draft| record(now, draft, owner, &roots))?;
        if named.is_empty() {
            // The project's static text names those of its slots.
            steps.edit(|now, draft| boot::renew_slots(now, draft, &owner.root))?;
            steps.edit(|now, draft| boot::renew_projects(now, draft, &owner.root))?;
        }
        steps.finish(&Needs::default())
    }
}

/// Makes the slot's files what its source gives. It says whether they now are.
fn reinstall(draft: &mut Draft, installed: InstalledSlot) -> Result<bool> {
    let (snapshot, root) = (installed.snapshot, &installed.slot.root);
    // True hashes vouch for the files, even where another converter made them.
    if let Some(record) = TomlFile::read(snapshot, &root.join(DERIVED)?)?
        && installed.is_true(&record, "source_hash")?
        && installed.is_true(&record, "derived_hash")?
    {
        return Ok(true);
    }
    if snapshot.is_file(&installed.overlay()?) {
        draft.warn(format!("{root} is left: only vibe lays the statuses of {} over it", installed.overlay()?));
        return Ok(false);
    }
    let mut surplus = installed.copied_files()?;
    for name in content::files(snapshot, &installed.source.root)?.iter().filter(|it| !content::is_boot_output(it)) {
        let format = installed.output(name)?.map_or(installed.format, |output| Format::of(&output));
        if let Some((output, file)) = installed.made(name, format)? {
            surplus.remove(&output);
            draft.write_file(&root.join(&output)?, file);
        }
    }
    surplus.iter().try_for_each(|name| root.join(name).map(|file| draft.delete_file(&file)))?;
    Ok(true)
}

/// Writes the hashes of the slots at `roots` into their records and the lock.
fn record(tree: &Tree, draft: &mut Draft, owner: &SpecProject, roots: &[&RelPath]) -> Result<()> {
    let lock = Lock::of(&tree.snapshot, owner)?;
    for slot in tree.slots().iter().filter(|slot| roots.contains(&&slot.root)) {
        let Some(installed) = InstalledSlot::of(tree, slot)? else { continue };
        if let Some(record) = TomlFile::read(&tree.snapshot, &slot.root.join(DERIVED)?)? {
            installed.renew_record(draft, &record)?;
        }
        let Some((lock, row)) = lock.as_ref().and_then(|lock| Some((lock, lock.row(installed.source.fqid()?)?))) else {
            continue;
        };
        if let Some(recorded) = row.text("content_hash").filter(|_| row.version == installed.source.version()) {
            let hash = content::source_hash(&tree.snapshot, &installed.source.root, recorded)?;
            lock.file.set(draft, row.span("content_hash"), &hash);
        }
    }
    Ok(())
}
