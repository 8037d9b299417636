//! `package check`: whether manifests, the lock, slots, hashes and boot files agree.

use std::{collections::BTreeSet, ops::Range};

use regraft_plan::{Result, Snapshot, Span};
use regraft_spec::{Finding, Findings, Format, Project, TomlFile, Tree, admits};

use crate::{
    boot::{self, Boot, MARKER},
    content::{self, DERIVED},
    derived::HASHES,
    lock::{Lock, Row},
    references, relock,
    slot_files::Installed,
};

pub fn check(snapshot: &Snapshot) -> Result<Findings> {
    let tree = Tree::require(snapshot)?;
    let faults = references::faults(&tree)?.into_iter().map(Finding::from).collect();
    let mut check = Check { tree: &tree, found: Findings { faults, warnings: Vec::new() } };
    for (project, lock) in Lock::all(&tree)? {
        check.closure(project, &lock);
        lock.rows.iter().try_for_each(|row| check.row(project, &lock, row))?;
    }
    for slot in tree.slots() {
        Installed::of(&tree, slot)?.map_or(Ok(()), |installed| check.slot(installed))?;
    }
    for project in &tree.projects {
        let Some(own) = boot::of_project(&tree, project)? else { continue };
        let of_slots = boot::of_slots(&tree, project)?.into_iter().map(|(_, boot)| boot);
        of_slots
            .filter(|boot| snapshot.is_file(&boot.files[0].0))
            .chain([own])
            .try_for_each(|boot| check.boot(&boot))?;
    }
    Ok(check.found.sorted())
}

struct Check<'a> {
    tree: &'a Tree,
    found: Findings,
}

impl Check<'_> {
    fn closure(&mut self, project: &Project, lock: &Lock) {
        let needed = relock::closure(self.tree, project);
        for (package, requirement) in &needed {
            match (lock.row(package), &requirement.version) {
                (None, _) => {
                    self.fault(&lock.file, None, "not-locked", format!("{package} is required but not locked"))
                }
                (Some(row), Some(constraint)) if !admits(constraint, &row.version) => {
                    let message = format!("{package} is locked at {}, but {constraint} is required", row.version);
                    self.fault(&lock.file, row.span("version"), "stale-lock", message);
                }
                _ => {}
            }
        }
        for row in lock.rows.iter().filter(|row| !needed.contains_key(&row.fqid)) {
            let finding =
                self.finding(&lock.file, row.span("name"), "not-required", format!("nothing requires {}", row.fqid));
            self.found.warnings.push(finding);
        }
    }

    fn row(&mut self, project: &Project, lock: &Lock, row: &Row) -> Result<()> {
        let (package, file) = (&row.fqid, &lock.file);
        let slot = row.slot(self.tree, project);
        if slot.is_none() {
            self.fault(file, row.span("name"), "missing-slot", format!("{package} {} has no slot", row.version));
        }
        let required =
            self.tree.requirements_of(package).map(|all| all.into_iter().map(|it| it.fqid).collect::<BTreeSet<_>>());
        if required.is_some_and(|required| required != row.dependencies().into_iter().collect()) {
            let message = format!("the dependencies of {package} are not those of its manifest");
            self.fault(file, row.span("dependencies").or(row.span("name")), "stale-lock", message);
        }
        let (Some(recorded), snapshot) = (row.text("content_hash"), &self.tree.snapshot) else { return Ok(()) };
        let actual = match (row.source(self.tree), slot) {
            (Some(source), _) => Some(content::source_hash(snapshot, &source.root, recorded)?),
            (None, Some(slot)) => match TomlFile::read(snapshot, &slot.root.join(DERIVED)?)? {
                Some(derived) => derived.root().get("source_hash").and_then(|hash| hash.as_str()).map(String::from),
                None => Some(content::slot_hash(snapshot, &slot.root, recorded)?),
            },
            (None, None) => None,
        };
        if actual.is_some_and(|actual| actual != recorded) {
            self.fault(
                file,
                row.span("content_hash"),
                "stale-hash",
                format!("the hash of {package} does not match its files"),
            );
        }
        Ok(())
    }

    fn slot(&mut self, installed: Installed) -> Result<()> {
        let (snapshot, root) = (installed.snapshot, &installed.slot.root);
        if let Some(derived) = TomlFile::read(snapshot, &root.join(DERIVED)?)? {
            for (key, recorded) in HASHES.into_iter().filter_map(|key| Some((key, derived.root().get(key)?))) {
                if installed.hash(key, recorded.as_str().unwrap_or(""))?.as_deref() != recorded.as_str() {
                    self.fault(&derived, recorded.span(), "stale-hash", format!("`{key}` does not match the files"));
                }
            }
        }
        let is_copied = |name: &String| name != DERIVED && !content::is_boot_output(name);
        let mut surplus: BTreeSet<String> = content::files(snapshot, root)?.into_iter().filter(is_copied).collect();
        for name in content::files(snapshot, &installed.source.root)?.into_iter().filter(is_copied) {
            let source = installed.source.root.join(&name)?;
            let Some(output) = installed.output(&name)? else {
                self.found.faults.push(Finding::of_file(
                    &source,
                    "stale-slot",
                    format!("the slot {root} lacks this file"),
                ));
                continue;
            };
            surplus.remove(output.below(root).unwrap_or(""));
            let made = installed.made(&name, Format::of(&output))?.map(|(_, file)| file.bytes);
            if made != snapshot.file(&output)?.map(|file| file.bytes) {
                // Another converter, or an overlay of facts, gives other bytes for the same source.
                let list = if output.extension() == source.extension() {
                    &mut self.found.faults
                } else {
                    &mut self.found.warnings
                };
                list.push(Finding::of_file(&output, "stale-slot", format!("it differs from what {source} gives")));
            }
        }
        for name in surplus {
            self.found.faults.push(Finding::of_file(
                &root.join(&name)?,
                "stale-slot",
                "the package's source has no such file",
            ));
        }
        Ok(())
    }

    fn boot(&mut self, boot: &Boot) -> Result<()> {
        // Layout, comments and the table of anchors do not change what is read.
        let gist = |text: &str| -> String {
            let lines = text[text.find(MARKER).unwrap_or(0)..].lines();
            let lines =
                lines.filter(|line| text.contains(MARKER) || !line.starts_with('#') || line.contains("vibe:fp"));
            lines.flat_map(str::split_whitespace).collect()
        };
        for (path, wanted) in &boot.files {
            let saved = self.tree.snapshot.try_text(path)?.map(|text| text.as_str().to_owned()).unwrap_or_default();
            if saved != *wanted {
                let list = if gist(&saved) == gist(wanted) { &mut self.found.warnings } else { &mut self.found.faults };
                let message = "it differs from what the packages give";
                list.push(Finding::of_difference(path, &saved, wanted, "stale-boot", message));
            }
        }
        Ok(())
    }

    fn fault(&mut self, file: &TomlFile, at: Option<Range<usize>>, code: &str, message: String) {
        self.found.faults.push(self.finding(file, at, code, message));
    }

    fn finding(&self, file: &TomlFile, at: Option<Range<usize>>, code: &str, message: String) -> Finding {
        Finding::at(self.tree.snapshot.place(&Span::new(&file.path, at.unwrap_or_default())), code, message)
    }
}
