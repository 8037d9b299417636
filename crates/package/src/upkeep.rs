//! Bringing all that is derived up to date with a plan: indexes, the lock, slots, hashes and boot files.

use regraft_plan::{Error, Plan, RelPath, Result, Snapshot};
use regraft_spec::{BOOT_FOLDERS, CONFIG, FACTS, MANIFEST, PackageSlot, SpecProject, Tree, malformed_as_fault};

use crate::{boot, derived, relock, slot_files};

/// Each round reaches one level further out of packages that have slots of their own.
const MAX_ROUNDS: usize = 16;

/// A plan, with the trees on either side of it.
pub struct PlannedTrees<'a> {
    pub before: &'a Tree,
    /// The files as the operation left them, without any upkeep.
    pub authored: &'a Snapshot,
    pub after: &'a Tree,
    pub plan: &'a Plan,
}

impl<'a> PlannedTrees<'a> {
    pub fn touches(&self, folder: &RelPath) -> bool {
        let from_there = self.plan.changes().range::<RelPath, _>(folder..).map(|(file, _)| file);
        from_there.take_while(|file| file.as_str().starts_with(folder.as_str())).any(|file| file.starts_with(folder))
    }

    /// What `project` was before, wherever that was.
    pub fn former(&self, project: &SpecProject) -> Option<&'a SpecProject> {
        let marks = [MANIFEST, CONFIG].into_iter().filter_map(|name| project.root.join(name).ok());
        let mut roots = marks.filter_map(|mark| self.plan.old_path(&mark)).map(|mark| mark.parent());
        roots.find_map(|root| self.before.project_at(&root))
    }

    pub fn former_slot(&self, slot: &PackageSlot) -> Option<&'a PackageSlot> {
        let in_place = self.before.slots().iter().find(|former| former.root == slot.root);
        in_place.or_else(|| {
            let written = self.plan.written().filter(|file| file.starts_with(&slot.root));
            written.filter_map(|file| self.plan.old_path(file)).find_map(|file| self.before.slot_of(&file))
        })
    }
}

/// `plan`, which was made from `snapshot`, followed by what keeps the derived files true to it.
pub fn upkeep(snapshot: &Snapshot, plan: Plan) -> Result<Plan> {
    if !Tree::is_touched(snapshot, &plan) {
        return Ok(plan);
    }
    let (before, after) = match (Tree::read(snapshot), Tree::read(&snapshot.with(&plan))) {
        (Ok(before), Ok(after)) => (before, after),
        // The plan repairs a manifest, so there is nothing to compare with; or it breaks one, which the gates say.
        (Err(_), Ok(_)) => return Ok(plan),
        (_, Err(error)) => return malformed_as_fault(error, snapshot, &plan).map(|_| plan),
    };
    let mut work = Work { before, authored: after.snapshot.clone(), after, plan };
    work.step(|change| regraft_spec::upkeep(change.before, change.after, change.plan))?;
    work.step(reindex)?;
    if work.plan.changes().keys().any(|file| file.file_name() == MANIFEST) {
        work.step(relock::relock)?;
    }
    let mut fresh = work.plan.clone();
    for _ in 0..MAX_ROUNDS {
        if !fresh.changes().keys().any(|file| bears_on_packages(&work, file)) {
            return Ok(work.finish());
        }
        fresh = work.refresh_installed()?;
        let indexed = if fresh.changes().keys().any(|file| is_mounted(&work.after, file)) {
            work.step(reindex)?
        } else {
            Plan::default()
        };
        let in_package = |file: &RelPath| work.after.around(file).any(|project| project.package().is_some());
        fresh =
            Plan::from_changes(fresh.then(indexed).changes().clone().into_iter().filter(|(file, _)| in_package(file)));
    }
    Err(Error::refused(
        "package-cycle",
        "packages hold slots of each other",
        "remove the requirement that closes the circle",
    ))
}

struct Work {
    before: Tree,
    authored: Snapshot,
    after: Tree,
    plan: Plan,
}

impl Work {
    fn step(&mut self, step: impl FnOnce(&PlannedTrees) -> Result<Plan>) -> Result<Plan> {
        let mut next = step(&PlannedTrees {
            before: &self.before,
            authored: &self.authored,
            after: &self.after,
            plan: &self.plan,
        })?;
        // Derived files are no sites: the list of edits is what a reader checks.
        next.edits.clear();
        if !next.is_empty() {
            self.after = self.after.with(&next)?;
        }
        self.plan = std::mem::take(&mut self.plan).then(next.clone());
        Ok(next)
    }

    fn refresh_installed(&mut self) -> Result<Plan> {
        let mut plan = self.step(slot_files::refresh)?.then(self.step(derived::refresh)?);
        for _ in 0..MAX_ROUNDS {
            let boots = self.step(boot::refresh_slots)?;
            // The boot files of one slot name those of another, once these exist.
            let is_settled = boots.changes().values().all(|change| change.before.is_some() && change.after.is_some());
            plan = plan.then(boots);
            if is_settled {
                break;
            }
        }
        Ok(plan.then(self.step(boot::refresh_projects)?))
    }

    fn finish(mut self) -> Plan {
        let mut said = std::collections::BTreeSet::new();
        self.plan.warnings.retain(|warning| said.insert(warning.clone()));
        self.plan
    }
}

fn bears_on_packages(work: &Work, file: &RelPath) -> bool {
    let folder = file.parent();
    work.after.is_installed(file)
        || file.file_name() == MANIFEST
        || folder.file_name() == FACTS
        || BOOT_FOLDERS.iter().any(|boot| folder.as_str().ends_with(boot))
        || work.after.around(file).any(|project| project.package().is_some())
}

fn reindex(change: &PlannedTrees) -> Result<Plan> {
    regraft_spec::reindex(change.before, change.authored, change.after, change.plan)
}

/// Whether some index reads the derived `file`: under an external root, or as a boot file among the documents.
fn is_mounted(tree: &Tree, file: &RelPath) -> bool {
    let reads = |project: &SpecProject| {
        let mut roots = project.config.external_specs.iter().filter_map(|entry| project.root.join(&entry.root).ok());
        project.shelves(file) || roots.any(|root| file.starts_with(&root))
    };
    tree.projects.iter().filter(|project| project.config_file.is_some() || project.package().is_some()).any(reads)
}
