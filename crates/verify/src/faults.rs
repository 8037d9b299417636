//! Which faults of the changed tree are new.

use std::collections::BTreeSet;

use regraft_plan::{Fault, Place, Plan, RelPath, Result, Snapshot};

use crate::matching::{CommonSpelling, Pairing};

/// A plan with the trees on both sides of it.
pub(crate) struct Sides<'a> {
    pub plan: &'a Plan,
    pub before: &'a Snapshot,
    pub after: Snapshot,
}

impl<'a> Sides<'a> {
    pub fn new(plan: &'a Plan, before: &'a Snapshot) -> Self {
        Self { plan, before, after: before.with(plan) }
    }

    /// Those of `found` that the tree before does not have. `check_before` is given the files that matter there.
    pub fn new_faults(
        &self,
        mut found: Vec<Fault>,
        check_before: impl FnOnce(&[RelPath]) -> Result<Vec<Fault>>,
    ) -> Result<Vec<Fault>> {
        found.sort();
        found.dedup();
        let sources: BTreeSet<RelPath> = found.iter().flat_map(|fault| self.sources(&fault.place.path)).collect();
        if sources.is_empty() {
            return Ok(found);
        }
        let mut old = check_before(&Vec::from_iter(sources))?;
        old.sort();
        old.dedup();

        let respelling = CommonSpelling::of(self.plan);
        let said = |fault: &Fault| (fault.code.clone(), respelling.apply(&fault.message));
        // An operation's edits keep a line's meaning; a free-form change may put another fault in the same place.
        let keeps_meaning = !self.plan.edits.is_empty();
        let line = |tree: &Snapshot, place: &Place| {
            let text = tree.try_text(&place.path).ok().flatten().filter(|_| !keeps_meaning);
            text.map(|text| respelling.apply(text.line(place.line).trim()))
        };
        let mut pairing = Pairing::of(&old, &found);
        pairing.round(|old| (Some(old.place.clone()), said(old)), |new| (self.old_place(&new.place), said(new)));
        pairing.round(
            |old| (Some(old.place.path.clone()), said(old)),
            |new| (self.plan.old_path(&new.place.path), said(new)),
        );
        // The same complaint about the same code may be worded anew, as when it prints a type that has changed.
        pairing.round(
            |old| (Some(old.place.clone()), old.code.clone(), line(self.before, &old.place)),
            |new| (self.old_place(&new.place), new.code.clone(), line(&self.after, &new.place)),
        );
        // An item that moves takes its faults along, and a copy of the broken imports that it uses.
        let brought_along = |new: &Fault| {
            let mut origins = self.origins(&new.place.path);
            origins.any(|origin| old.iter().any(|old| old.place.path == *origin && said(old) == said(new)))
        };
        Ok(pairing.new.into_iter().filter(|new| !brought_along(new)).cloned().collect())
    }

    /// The files before from which the text of `path` comes.
    fn sources(&self, path: &RelPath) -> impl Iterator<Item = RelPath> {
        let own = self.plan.old_path(path).filter(|old| self.before.is_file(old) || !self.after.is_file(path));
        own.into_iter().chain(self.origins(path).filter(|origin| self.before.is_file(origin)).cloned())
    }

    fn origins(&self, path: &RelPath) -> impl Iterator<Item = &RelPath> {
        self.plan.relocations.iter().filter(move |(_, _, to)| to == path).map(|(_, from, _)| from)
    }

    fn old_place(&self, place: &Place) -> Option<Place> {
        let offset = self.after.try_text(&place.path).ok()??.offset(place.line, place.column)?;
        let (path, offset) = self.plan.backward(&place.path, offset)?;
        let (line, column) = self.before.try_text(&path).ok()??.position(offset);
        Some(Place { path, line, column })
    }
}
