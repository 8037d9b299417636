//! Gathering one operation's edits into a plan.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    sync::Arc,
};

use crate::{
    Basis, Change, Edit, Error, File, Mention, Mode, Plan, RelPath, Result, Skipped, Snapshot, Span, Text, Undecided,
    path::outside_root, plan::Step, shift::Shift,
};

/// A plan under construction. Every span and source path refers to the snapshot, whatever else the draft holds,
/// so edits may come in any order and a file may be both edited and moved.
pub struct Draft<'a> {
    snapshot: &'a Snapshot,
    splices: BTreeMap<RelPath, Vec<Splice>>,
    contents: BTreeMap<RelPath, File>,
    departures: BTreeMap<RelPath, Option<RelPath>>,
    reads: BTreeSet<RelPath>,
    plan: Plan,
}

struct Splice {
    range: Range<usize>,
    text: String,
    basis: Basis,
    why: Option<String>,
}

impl<'a> Draft<'a> {
    pub fn new(snapshot: &'a Snapshot, title: impl Into<String>) -> Self {
        Self {
            snapshot,
            splices: BTreeMap::new(),
            contents: BTreeMap::new(),
            departures: BTreeMap::new(),
            reads: BTreeSet::new(),
            plan: Plan { title: title.into(), ..Plan::default() },
        }
    }

    pub fn snapshot(&self) -> &'a Snapshot {
        self.snapshot
    }

    /// Replaces `span`. Line ends in `text` become the file's own. The same edit may be given twice;
    /// insertions at one offset keep their order; any other overlap fails in [`Draft::finish`].
    pub fn replace(&mut self, span: &Span, text: impl Into<String>) {
        self.replace_because(span, text, Basis::Resolved, None);
    }

    pub fn replace_because(&mut self, span: &Span, text: impl Into<String>, basis: Basis, why: Option<String>) {
        let splice = Splice { range: span.range(), text: text.into(), basis, why };
        self.splices.entry(span.path.clone()).or_default().push(splice);
    }

    pub fn insert(&mut self, path: &RelPath, offset: usize, text: impl Into<String>) {
        self.replace(&Span::new(path, offset..offset), text);
    }

    /// Gives `path` this whole text: a new UTF-8 file as it is, an existing one in its own encoding and mode.
    /// Line ends are written as given.
    pub fn write_text(&mut self, path: &RelPath, text: &str) -> Result<()> {
        let file = match (self.snapshot.file(path)?, self.snapshot.try_text(path)?) {
            (Some(old), Some(saved)) if !old.mode.is_link() => File::new(saved.encode(path, text)?, old.mode),
            _ => File::new(text.as_bytes(), Mode::PLAIN),
        };
        self.write_file(path, file);
        Ok(())
    }

    /// Gives `path` exactly this content, whether it is new or not. If `path` is also moved, the content goes along.
    pub fn write_file(&mut self, path: &RelPath, file: File) {
        self.contents.insert(path.clone(), file);
    }

    pub fn move_file(&mut self, from: &RelPath, to: &RelPath) {
        self.departures.insert(from.clone(), Some(to.clone()));
    }

    pub fn delete_file(&mut self, path: &RelPath) {
        self.departures.insert(path.clone(), None);
    }

    /// Makes the plan stale if `path` changes before the write, although the plan does not edit it.
    pub fn depend_on(&mut self, path: &RelPath) {
        self.reads.insert(path.clone());
    }

    pub fn undecided(&mut self, span: &Span, cause: impl Into<String>, reason: impl Into<String>) {
        let (site, text) = (self.snapshot.disk_place(span), self.snapshot.excerpt(span));
        self.plan.undecided.push(Undecided { site, text, reason: reason.into(), cause: cause.into() });
        self.depend_on(&span.path);
    }

    pub fn mention(&mut self, span: &Span) {
        self.plan.mentions.push(Mention { site: self.snapshot.disk_place(span), text: self.snapshot.excerpt(span) });
    }

    pub fn skip(&mut self, span: &Span, transform: &str, reason: impl Into<String>, blocked_by: Option<&Span>) {
        self.plan.skipped.push(Skipped {
            site: self.snapshot.disk_place(span),
            transform: transform.into(),
            reason: reason.into(),
            blocked_by: blocked_by.map(|span| self.snapshot.disk_place(span)),
        });
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if !self.plan.warnings.contains(&warning) {
            self.plan.warnings.push(warning);
        }
    }

    /// Records that a name changes, so that the gates can match tests and old faults that spell it.
    pub fn renames(&mut self, old: impl Into<String>, new: impl Into<String>) {
        self.plan.renames.push((old.into(), new.into()));
    }

    /// Records that a top-level item changes file, so that the gates can match the tests that move with it.
    pub fn relocates(&mut self, name: impl Into<String>, from: &RelPath, to: &RelPath) {
        self.plan.relocations.push((name.into(), from.clone(), to.clone()));
    }

    pub fn finish(mut self) -> Result<Plan> {
        let sources: BTreeSet<RelPath> =
            self.splices.keys().chain(self.contents.keys()).chain(self.departures.keys()).cloned().collect();
        let mut step = Step { departures: self.departures.clone(), ..Step::default() };
        let mut outcome: BTreeMap<RelPath, Option<File>> =
            self.departures.keys().map(|path| (path.clone(), None)).collect();
        for source in &sources {
            let Some(target) = self.departures.get(source).cloned().unwrap_or_else(|| Some(source.clone())) else {
                continue;
            };
            let (file, shift) = self.new_content(source)?;
            let occupied =
                target != *source && !self.departures.contains_key(&target) && self.snapshot.file(&target)?.is_some();
            if occupied || outcome.insert(target.clone(), Some(file)).flatten().is_some() {
                return Err(in_the_way(&target));
            }
            match shift {
                Some(shift) => step.shifts.insert(target, shift).is_none(),
                None => step.created.insert(target),
            };
        }
        for (path, after) in &outcome {
            let before = self.snapshot.file(path)?;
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

    fn new_content(&mut self, path: &RelPath) -> Result<(File, Option<Shift>)> {
        let old = self.snapshot.file(path)?;
        let unshifted = || Shift { from: path.clone(), splices: Vec::new() };
        match (self.contents.remove(path), self.splices.remove(path), old) {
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

    fn splice(&mut self, path: &RelPath, mut splices: Vec<Splice>) -> Result<(Vec<u8>, Shift)> {
        let old = self.snapshot.text(path)?;
        splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
        splices.dedup_by(|a, b| a.range == b.range && a.text == b.text);
        let added: usize = splices.iter().map(|splice| splice.text.len()).sum();
        let (mut new, mut copied) = (String::with_capacity(old.len() + added), 0);
        let mut shift = Shift { from: path.clone(), splices: Vec::new() };
        for Splice { range, text, basis, why } in splices {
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
