//! `verify`: the gates on edits that are already on disk.
//!
//! The roles are reversed here. The disk holds the changed tree, and the tree before is a revision laid over it.

use std::collections::{BTreeMap, HashSet};

use regraft_plan::{Change, Draft, File, Memory, Plan, RelPath, Result, Snapshot};

use crate::{Options, Project, Reply, Status, revision::Revision};

/// Past this many pairs of a deleted and a created file, only equal files are taken to have moved.
const MOST_COMPARED: usize = 10_000;

impl Project {
    /// Checks the work tree against `revision`, by default `HEAD`, as if the difference were a patch. Writes nothing.
    pub fn verify(&self, revision: Option<&str>, options: &Options) -> Reply {
        self.verify_work_tree(revision, options).unwrap_or_else(Reply::from)
    }

    fn verify_work_tree(&self, revision: Option<&str>, options: &Options) -> Result<Reply> {
        self.cache.enter(self.root())?;
        self.memory.iter().for_each(Memory::clear);
        let (now, revision) = (self.snapshot()?, Revision::find(self.root(), revision)?);
        let changes = revision.changes(&now)?;
        let back = Plan::from_changes(changes.clone()).reversed();
        // `exclude` keeps Regraft from editing a file, and these edits are not its own.
        let unrestricted = Snapshot::open(self.root(), &[])?.with(&back);
        let plan = forward(&unrestricted, &changes, &format!("Changes since {}", revision.name))?;
        let id = plan.fingerprint().short(8);
        if plan.is_empty() {
            let summary = format!("No changes since {}", revision.name);
            return Ok(Reply { summary, ..Reply::of_plan(Status::Unchanged, id, &[], &plan) });
        }

        let mut gates = self.gates_for(&plan, options);
        gates.settings.must_run = plan.written().cloned().collect();
        let report = gates.verify(&plan, &now.with(&back))?.report;
        self.cache.trim();
        let mut reply = Reply::of_plan(Status::Verified, id, &[], &plan);
        reply.gates = report.gates;
        reply.plan.iter_mut().for_each(|view| view.warnings.extend(report.warnings.iter().cloned()));
        Ok(reply.failing_if(report.blocked))
    }
}

/// The plan that makes `changes` of `before`. It tells which files moved, so that their tests are not taken as lost.
fn forward(before: &Snapshot, changes: &BTreeMap<RelPath, Change>, title: &str) -> Result<Plan> {
    let deleted: Vec<_> = changes
        .iter()
        .filter(|(_, it)| it.after.is_none())
        .filter_map(|(path, it)| Some((path, it.before.as_ref()?)))
        .collect();
    let mut created = BTreeMap::new();
    let mut draft = Draft::new(before, title);
    for (path, change) in changes {
        match (&change.before, &change.after) {
            (Some(_), Some(file)) => draft.write_file(path, file.clone()),
            (None, Some(file)) => _ = created.insert(path, file),
            (_, None) => {}
        }
    }
    let is_small = deleted.len() * created.len() <= MOST_COMPARED;
    for (path, old) in deleted {
        let equal = created.iter().find(|(_, new)| !old.bytes.is_empty() && new.hash() == old.hash());
        let kin = created.iter().filter(|(new, _)| is_small && new.extension() == path.extension());
        let alike =
            || kin.map(|new| (likeness(old, new.1), new)).filter(|(share, _)| *share > 50).max_by_key(|it| it.0);
        match equal.or_else(|| alike().map(|(_, new)| new)).map(|(to, new)| (*to, *new)) {
            Some((to, new)) => {
                draft.move_file(path, to);
                draft.write_file(path, new.clone());
                created.remove(to);
            }
            None => draft.delete_file(path),
        }
    }
    created.into_iter().for_each(|(path, file)| draft.write_file(path, file.clone()));
    draft.finish()
}

/// The percentage of their distinct lines that two files share.
fn likeness(old: &File, new: &File) -> usize {
    let [old, new] = [old, new].map(|file| file.bytes.split(|byte| *byte == b'\n').collect::<HashSet<_>>());
    100 * old.intersection(&new).count() / old.len().max(new.len())
}
