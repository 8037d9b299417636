//! Turning a draft into a plan: the new bytes of each file, and the refusal of paths that may not be written.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::Draft;
use crate::{
    Change, Edit, Error, File, Plan, RelPath, Result, Span, Text,
    path::outside_root,
    plan::PlanStep,
    settle::settle,
    shift::Shift,
    splices::{Splice, SpliceKind},
};

impl Draft<'_> {
    pub fn finish(mut self) -> Result<Plan> {
        self.write_new_text()?;
        let (before, refilled) = (self.snapshot, std::mem::take(&mut self.refilled));
        let plan = self.into_plan()?;
        if refilled.is_empty() {
            return Ok(plan);
        }
        let after = before.with(&plan);
        let mut draft = Draft::new(&after, "");
        refilled.iter().try_for_each(|path| draft.write_text(path, ""))?;
        Ok(plan.then(draft.into_plan()?))
    }

    fn into_plan(mut self) -> Result<Plan> {
        let sources: BTreeSet<RelPath> =
            self.splices.paths().chain(self.contents.keys()).chain(self.departures.keys()).cloned().collect();
        let mut step = PlanStep { departures: self.departures.clone(), ..PlanStep::default() };
        let mut outcome: BTreeMap<RelPath, Option<File>> =
            self.departures.keys().map(|path| (path.clone(), None)).collect();
        for source in &sources {
            let Some(target) = self.departures.get(source).cloned().unwrap_or_else(|| Some(source.clone())) else {
                continue;
            };
            let (file, shift) = self.new_content(source)?;
            let occupied =
                target != *source && !self.departures.contains_key(&target) && self.occupant(&target)?.is_some();
            if occupied || outcome.insert(target.clone(), Some(file)).flatten().is_some() {
                return Err(in_the_way(&target));
            }
            match shift {
                Some(shift) => step.shifts.insert(target, shift).is_none(),
                None => step.created.insert(target),
            };
        }
        for (path, after) in &outcome {
            let before = self.occupant(path)?;
            if before != *after {
                self.check_writable(path, before.as_ref(), &outcome)?;
                self.plan.changes.insert(path.clone(), Change { before, after: after.clone() });
            }
        }
        let disk = self.snapshot.on_disk();
        for path in self.reads.iter().filter_map(|path| self.snapshot.overlay().old_path(path)) {
            self.plan.reads.extend(disk.file(&path)?.map(|file| (path, file.hash())));
        }
        self.plan.steps.push(Arc::new(step));
        Ok(self.plan)
    }

    /// What is at `path`. A disk that ignores case finds `a.py` there as `A.py`, which does not count if it moves away.
    fn occupant(&self, path: &RelPath) -> Result<Option<File>> {
        let is_leaving =
            || path.other_spelling(self.snapshot.root()).is_some_and(|it| self.departures.contains_key(&it));
        if !self.snapshot.lists(path) && is_leaving() { Ok(None) } else { self.snapshot.file(path) }
    }

    fn new_content(&mut self, path: &RelPath) -> Result<(File, Option<Shift>)> {
        let old = self.snapshot.file(path)?;
        let unshifted = || Shift { from: path.clone(), splices: Vec::new() };
        match (self.contents.remove(path), self.splices.take(path), old) {
            (Some(_), Some(_), _) => Err(Error::bug(format!("{path} is both replaced whole and edited"))),
            (Some(file), None, None) => Ok((file, None)),
            (Some(file), None, Some(_)) => {
                let shift = match (self.snapshot.try_text(path)?, Text::decode(&file.bytes)) {
                    (Some(old), Some(new)) => Shift::between(path.clone(), &old, &new),
                    _ => unshifted(),
                };
                Ok((file, Some(shift)))
            }
            (None, Some(_), Some(link)) if link.mode.is_link() => {
                Err(Error::refused("link", format!("{path} is a symbolic link"), "name the file that it points to"))
            }
            (None, Some(splices), Some(old)) => {
                let (bytes, shift) = self.splice(path, splices)?;
                Ok((File::new(bytes, old.mode), Some(shift)))
            }
            (None, None, Some(old)) => Ok((old, Some(unshifted()))),
            (None, _, None) => {
                Err(Error::invalid("no-such-file", format!("there is no file {path}"), "check the path"))
            }
        }
    }

    fn splice(&mut self, path: &RelPath, splices: Vec<Splice>) -> Result<(Vec<u8>, Shift)> {
        let old = self.snapshot.text(path)?;
        let splices = settle(&old, splices);
        let new_path = self.departures.get(path).cloned().flatten().unwrap_or_else(|| path.clone());
        let added: usize = splices.iter().map(|splice| splice.text.len()).sum();
        let (mut new, mut copied) = (String::with_capacity(old.len() + added), 0);
        let mut shift = Shift { from: path.clone(), splices: Vec::new() };
        for Splice { range, text, kind, basis, why } in splices {
            let span = Span::new(path, range.clone());
            let (Some(between), Some(replaced)) = (old.get(copied..range.start), old.get(range.clone())) else {
                return Err(Error::bug(format!("two edits overlap at {}", self.snapshot.place(&span))));
            };
            let text = old.with_newlines(&text);
            if replaced == text {
                continue;
            }
            new.push_str(between);
            shift.splices.push((range.clone(), new.len()..new.len() + text.len()));
            if kind == SpliceKind::Expression {
                self.plan.expressions.push(Span::new(&new_path, new.len()..new.len() + text.len()));
            }
            new.push_str(&text);
            copied = range.end;
            let at = self.snapshot.disk_place(&span);
            let (old, new) = (replaced.into(), text.into_owned());
            self.plan.edits.push(Edit { path: at.path, line: at.line, column: at.column, old, new, basis, why });
        }
        new.push_str(&old[copied..]);
        Ok((old.encode(path, new)?, shift))
    }

    fn check_writable(
        &self,
        path: &RelPath,
        before: Option<&File>,
        outcome: &BTreeMap<RelPath, Option<File>>,
    ) -> Result<()> {
        if path.is_reserved() {
            let message = format!("{path} belongs to version control or to Regraft");
            return Err(Error::refused("reserved-path", message, "leave that path out of the change"));
        }
        if self.snapshot.is_excluded(path) {
            let message = format!("{path} would have to change, but `exclude` in the configuration covers it");
            return Err(Error::refused("excluded", message, "narrow `exclude`, or leave that file out of the change"));
        }
        // No link leads to a listed file.
        if before.is_some() && self.snapshot.lists(path) {
            return Ok(());
        }
        let real = self.snapshot.resolve(&path.parent()).map_err(|_| outside_root(path.as_str()))?;
        if real != path.parent() {
            let message = format!("{path} is reached through a symbolic link");
            return Err(Error::refused("link", message, format!("name it under {real}")));
        }
        if before.is_none() {
            let holds_file =
                |folder: &RelPath| outcome.get(folder).map_or_else(|| self.snapshot.is_file(folder), Option::is_some);
            if let Some(file) = path.ancestors().find(holds_file) {
                return Err(in_the_way(&file));
            }
            let is_emptied = || {
                let inside = self.snapshot.everything_under(path);
                !inside.is_empty() && inside.iter().all(|file| outcome.get(file) == Some(&None))
            };
            if self.snapshot.is_folder(path) && !is_emptied() {
                return Err(in_the_way(path));
            }
        }
        Ok(())
    }
}

fn in_the_way(path: &RelPath) -> Error {
    Error::refused("path-exists", format!("{path} already exists"), "choose another path, or move that one first")
}
