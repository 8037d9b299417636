//! `package check`: whether manifests, the lock, slots, hashes and boot files agree.
//!
//! A source that has changed since it was installed is everyday work, and so a warning. A fault is what makes the
//! installation unusable or untrue to its own records.

use std::{collections::BTreeSet, ops::Range};

use regraft_plan::{Result, Snapshot, Span};
use regraft_spec::{Format, SpecFinding, SpecFindings, SpecProject, TomlFile, Tree};

use crate::{
    boot::{self, Boot},
    content::{self, DERIVED},
    lock::{Lock, Row, roots},
    references,
    slot_files::InstalledSlot,
};

pub fn check(snapshot: &Snapshot) -> Result<SpecFindings> {
    let tree = Tree::require(snapshot)?;
    let faults = references::faults(&tree)?.into_iter().map(SpecFinding::from).collect();
    let mut check = Check { tree: &tree, found: SpecFindings { faults, warnings: Vec::new() } };
    let locks = Lock::all(&tree)?;
    for (project, lock) in &locks {
        check.requirements(project, lock);
        check.presence(project, lock);
        lock.rows.iter().try_for_each(|row| check.row(project, lock, row))?;
    }
    for slot in tree.slots() {
        let Some(installed) = InstalledSlot::of(&tree, slot)? else { continue };
        let lock = locks.iter().find(|(project, _)| project.root == slot.owner).map(|(_, lock)| lock);
        let row = lock.zip(installed.source.fqid()).and_then(|(lock, package)| lock.row(package));
        check.slot(installed, row.filter(|row| row.version == installed.source.version()))?;
    }
    for project in &tree.projects {
        let Some(own) = boot::of_project(&tree, project)? else { continue };
        if boot::is_resolved(&tree, project)? {
            let of_slots = boot::of_slots(&tree, project)?.into_iter().map(|(_, boot)| boot);
            let saved = of_slots.filter(|boot| snapshot.is_file(&boot.files[0].0));
            saved.chain([own]).try_for_each(|boot| check.boot(&boot))?;
        }
    }
    Ok(check.found.sorted())
}

struct Check<'a> {
    tree: &'a Tree,
    found: SpecFindings,
}

impl Check<'_> {
    /// Below the project's own requirements the lock is trusted: it records what the installed releases required.
    fn requirements(&mut self, project: &SpecProject, lock: &Lock) {
        let roots = roots(self.tree, project);
        for root in roots.iter().filter(|root| !lock.meets(root)) {
            if let Some((row, constraint)) = lock.row(&root.fqid).zip(root.version.as_ref()) {
                let message = format!("{} is locked at {}, but {constraint} is required", row.fqid, row.version);
                self.fault(&lock.file, row.span("version"), "stale-lock", message);
            }
        }
        let is_resolved = roots.iter().all(|root| lock.meets(root));
        let needed = lock.reached_from(roots.into_iter().map(|root| root.fqid));
        for package in needed.iter().filter(|package| lock.row(package).is_none()) {
            self.fault(&lock.file, None, "not-locked", format!("{package} is required but not locked"));
        }
        for row in lock.rows.iter().filter(|row| is_resolved && !needed.contains(&row.fqid)) {
            self.warn(&lock.file, row.span("name"), "not-required", format!("nothing requires {}", row.fqid));
        }
    }

    fn presence(&mut self, project: &SpecProject, lock: &Lock) {
        let absent: Vec<&Row> = lock.rows.iter().filter(|row| row.slot(self.tree, project).is_none()).collect();
        if absent.len() > 1 && absent.len() == lock.rows.len() {
            return self.fault(&lock.file, None, "missing-slot", "none of the locked packages has a slot".into());
        }
        for row in absent {
            let message = format!("{} {} has no slot", row.fqid, row.version);
            self.fault(&lock.file, row.span("name"), "missing-slot", message);
        }
    }

    fn row(&mut self, project: &SpecProject, lock: &Lock, row: &Row) -> Result<()> {
        let (package, file, snapshot) = (&row.fqid, &lock.file, &self.tree.snapshot);
        let (recorded, at) = (row.text("content_hash"), row.span("content_hash"));
        if let Some(source) = row.source(self.tree) {
            let required: BTreeSet<_> = source.requirements().iter().map(|it| it.fqid.clone()).collect();
            if !matches_source(snapshot, source, recorded)? {
                let message = format!("the source of {package} {} has changed since it was installed", row.version);
                self.warn(file, at, "stale-hash", message + "; see `regraft package refresh`");
            } else if required != row.dependencies().into_iter().collect() {
                let message = format!("the dependencies of {package} are not those of its manifest");
                self.fault(file, row.span("dependencies").or(row.span("name")), "stale-lock", message);
            }
        } else if let Some((slot, recorded)) = row.slot(self.tree, project).zip(recorded) {
            let actual = match TomlFile::read(snapshot, &slot.root.join(DERIVED)?)? {
                Some(derived) => derived.root().get("source_hash").and_then(|hash| hash.as_str()).map(String::from),
                None => Some(content::slot_hash(snapshot, &slot.root, recorded)?),
            };
            if actual.is_some_and(|actual| actual != recorded) {
                self.warn(file, at, "stale-hash", format!("the hash of {package} does not match its slot"));
            }
        }
        Ok(())
    }

    fn slot(&mut self, installed: InstalledSlot, row: Option<&Row>) -> Result<()> {
        let (snapshot, root) = (installed.snapshot, &installed.slot.root);
        let locked = row.and_then(|row| row.text("content_hash"));
        let mut is_current = matches_source(snapshot, installed.source, locked)?;
        if let Some(record) = TomlFile::read(snapshot, &root.join(DERIVED)?)? {
            let at = |key: &str| record.root().get(key)?.span();
            if !installed.is_true(&record, "derived_hash")? {
                let message = "`derived_hash` does not match the files: the slot was edited".into();
                self.fault(&record, at("derived_hash"), "stale-hash", message);
            }
            // Where the lock's hash is stale, its own warning says the same.
            for key in ["source_hash", "overlay_hash"] {
                if is_current && !installed.is_true(&record, key)? {
                    self.warn(&record, at(key), "stale-hash", format!("`{key}` does not match the files"));
                    is_current = false;
                }
            }
        }
        if is_current { self.files(installed) } else { Ok(()) }
    }

    /// Compares a slot with the source that it is said to be made from.
    fn files(&mut self, installed: InstalledSlot) -> Result<()> {
        let (snapshot, root) = (installed.snapshot, &installed.slot.root);
        let mut surplus = installed.copied_files()?;
        for name in content::files(snapshot, &installed.source.root)?.iter().filter(|it| !content::is_boot_output(it)) {
            let source = installed.source.root.join(name)?;
            let Some(output) = installed.output(name)? else {
                let message = format!("the slot {root} lacks this file");
                self.found.faults.push(SpecFinding::of_file(&source, "stale-slot", message));
                continue;
            };
            surplus.remove(output.below(root).unwrap_or(""));
            let made = installed.made(name, Format::of(&output))?.map(|(_, file)| file.bytes);
            if made != snapshot.file(&output)?.map(|file| file.bytes) {
                // Another converter, or an overlay of facts, gives other bytes for the same source.
                let is_copy = output.extension() == source.extension() && !snapshot.is_file(&installed.overlay()?);
                let list = if is_copy { &mut self.found.faults } else { &mut self.found.warnings };
                list.push(SpecFinding::of_file(&output, "stale-slot", format!("it differs from what {source} gives")));
            }
        }
        for name in surplus {
            let message = "the package's source has no such file";
            self.found.faults.push(SpecFinding::of_file(&root.join(&name)?, "stale-slot", message));
        }
        Ok(())
    }

    fn boot(&mut self, boot: &Boot) -> Result<()> {
        for (path, wanted) in &boot.files {
            let saved = self.tree.snapshot.try_text(path)?.map(|text| text.as_str().to_owned()).unwrap_or_default();
            if saved != *wanted {
                let reads_alike = boot::gist(&saved) == boot::gist(wanted);
                let list = if reads_alike { &mut self.found.warnings } else { &mut self.found.faults };
                let message = "it differs from what the packages give";
                list.push(SpecFinding::of_difference(path, &saved, wanted, "stale-boot", message));
            }
        }
        Ok(())
    }

    fn warn(&mut self, file: &TomlFile, at: Option<Range<usize>>, code: &str, message: String) {
        self.found.warnings.push(self.finding(file, at, code, message));
    }

    fn fault(&mut self, file: &TomlFile, at: Option<Range<usize>>, code: &str, message: String) {
        self.found.faults.push(self.finding(file, at, code, message));
    }

    fn finding(&self, file: &TomlFile, at: Option<Range<usize>>, code: &str, message: String) -> SpecFinding {
        SpecFinding::at(self.tree.snapshot.place(&Span::new(&file.path, at.unwrap_or_default())), code, message)
    }
}

/// Whether the `recorded` hash, if there is one, is that of `source`.
fn matches_source(snapshot: &Snapshot, source: &SpecProject, recorded: Option<&str>) -> Result<bool> {
    recorded.map_or(Ok(true), |recorded| Ok(content::source_hash(snapshot, &source.root, recorded)? == recorded))
}
