//! Turning a unified or git diff into a plan.

use std::collections::BTreeMap;

use diffy::{
    Patch,
    binary::BinaryPatch,
    patch_set::{FileMode, FileOperation, FilePatch, ParseOptions, PatchKind, PatchSet},
};
use similar::{ChangeTag, TextDiff};

use crate::{Draft, Error, File, Mode, Plan, RelPath, Result, Snapshot, Text, encoding::unescaped};

/// The plan that does all that `diff` says, or an error: no part of a diff is passed over.
pub fn plan_patch(snapshot: &Snapshot, diff: &str) -> Result<Plan> {
    let diff = as_git_would_write(diff);
    let headers: Vec<&str> = diff.lines().filter_map(|line| line.strip_prefix("diff --git ")).collect();
    let options = if headers.is_empty() { ParseOptions::unidiff() } else { ParseOptions::gitdiff() };
    let parts = PatchSet::parse(&diff, options).collect::<Result<Vec<_>, _>>().map_err(malformed)?;
    check_nothing_dropped(&diff, &parts)?;

    let mut tree =
        Patched { snapshot, diff: &diff, headers: &headers, files: BTreeMap::new(), origins: BTreeMap::new() };
    parts.iter().try_for_each(|part| tree.apply(part))?;
    tree.into_plan()
}

/// Undoes what saving a diff on Windows, or pasting it, does to it.
fn as_git_would_write(diff: &str) -> String {
    let diff = diff.trim_start_matches('\u{feff}');
    let is_header = |line: &&str| line.starts_with("+++ ") || line.starts_with("diff --git ");
    let saved_with_crlf = diff.split_inclusive('\n').find(is_header).is_some_and(|line| line.ends_with("\r\n"));
    let mut diff = if saved_with_crlf { diff.replace("\r\n", "\n") } else { diff.into() };
    if !diff.ends_with('\n') {
        diff.push('\n');
    }
    diff
}

/// The parser takes the lines after a hunk whose counts are too low for commentary, and would drop them.
fn check_nothing_dropped(diff: &str, parts: &[FilePatch<str>]) -> Result<()> {
    let mut hunks = parts.iter().filter_map(|part| part.patch().as_text()).flat_map(Patch::hunks);
    let mut lines = (1..).zip(diff.split_terminator('\n')).filter(|(_, line)| !line.starts_with('\\')).peekable();
    while let Some((number, _)) = lines.find(|(_, line)| line.starts_with("@@ -")) {
        let Some(hunk) = hunks.next() else {
            return Err(malformed(format!("a hunk (near line {number}) belongs to no file header")));
        };
        lines.by_ref().take(hunk.lines().len()).for_each(drop);
        let rest = lines.clone().map(|(_, line)| line).take_while(|line| !line.starts_with("--- ") && *line != "-- ");
        if rest
            .take_while(|line| line.is_empty() || line.starts_with([' ', '+', '-']))
            .any(|line| line.starts_with(['+', '-']))
        {
            return Err(malformed(format!("the hunk at line {number} is longer than its header says")));
        }
    }
    Ok(())
}

fn malformed(cause: impl std::fmt::Display) -> Error {
    Error::invalid("bad-diff", format!("the diff is malformed: {cause}"), "make it with `git diff` or `diff -u`")
}

fn does_not_apply(path: &RelPath, cause: impl std::fmt::Display) -> Error {
    let message = format!("the diff does not apply to {path}: {cause}");
    Error::invalid("diff-does-not-apply", message, "make the diff again from the files as they are now")
}

/// The tree as the parts so far leave it; a series of commits may touch one file many times.
struct Patched<'a> {
    snapshot: &'a Snapshot,
    diff: &'a str,
    /// The pair of names on each `diff --git` line.
    headers: &'a [&'a str],
    files: BTreeMap<RelPath, Option<File>>,
    /// New path to first path, for renamed files.
    origins: BTreeMap<RelPath, RelPath>,
}

impl Patched<'_> {
    fn apply(&mut self, part: &FilePatch<str>) -> Result<()> {
        match part.operation() {
            FileOperation::Create(name) => {
                let path = self.path(self.unprefixed(name, "b"))?;
                self.create(path, None, part)
            }
            FileOperation::Delete(name) => {
                let path = self.path(self.unprefixed(name, "a"))?;
                self.delete(path, part)
            }
            FileOperation::Modify { original, modified } => self.modify(original, modified, part),
            FileOperation::Copy { from, to } => {
                let from = self.path(from)?;
                let source = self.snapshot.file(&from)?.map_or_else(|| self.existing(&from), Ok)?;
                self.create(self.path(to)?, Some(&source), part)
            }
            FileOperation::Rename { from, to } => {
                let (from, to) = (self.path(from)?, self.path(to)?);
                self.create(to.clone(), Some(&self.existing(&from)?), part)?;
                self.files.insert(from.clone(), None);
                let origin = self.origins.remove(&from).unwrap_or(from);
                self.origins.insert(to, origin);
                Ok(())
            }
        }
    }

    /// The name of a created or deleted file without its side's prefix, which git's settings can change or drop.
    fn unprefixed<'n>(&self, name: &'n str, usual: &str) -> &'n str {
        let Some((prefix, rest)) = name.split_once('/') else { return name };
        let (left, right) = (format!("{name} "), format!(" {name}"));
        let header = self.headers.iter().find(|it| it.starts_with(left.as_str()) || it.ends_with(right.as_str()));
        let has_prefix = match header {
            Some(header) => header.strip_prefix(left.as_str()) != Some(name),
            None if self.headers.is_empty() => prefix == usual,
            // The header has the name in quotes.
            None => ["a", "b", "c", "i", "o", "w"].contains(&prefix),
        };
        if has_prefix { rest } else { name }
    }

    fn create(&mut self, path: RelPath, source: Option<&File>, part: &FilePatch<str>) -> Result<()> {
        if self.current(&path)?.is_some() {
            let message = format!("the diff creates {path}, which already exists");
            return Err(Error::refused("path-exists", message, "make the diff again from the files as they are now"));
        }
        let file = patched(&path, source, part)?;
        self.files.insert(path, Some(file));
        Ok(())
    }

    fn delete(&mut self, path: RelPath, part: &FilePatch<str>) -> Result<()> {
        let old = self.existing(&path)?;
        if part.patch().as_text().is_some() {
            let left = patched(&path, Some(&old), part)?.bytes;
            if !Text::decode(&left).is_some_and(|text| text.is_empty()) {
                return Err(does_not_apply(&path, "it deletes the file, which holds more than the diff shows"));
            }
        }
        self.files.insert(path, None);
        Ok(())
    }

    fn modify(&mut self, original: &str, modified: &str, part: &FilePatch<str>) -> Result<()> {
        let mut path = match (original.split_once('/'), modified.split_once('/')) {
            (Some((a, rest)), Some((b, same))) if a != b && rest == same => self.path(rest)?,
            (Some(("a", from)), Some(("b", to))) => self.first_existing(to, from)?,
            _ => self.first_existing(modified, original)?,
        };
        // `diff -N` marks the side that is missing by dating it to the epoch.
        let missing = |header: String| {
            ["1970-01-01", "1969-12-31"].iter().any(|day| self.diff.contains(&format!("{header}\t{day}")))
        };
        let was_empty = part.patch().as_text().is_some_and(
            |patch| matches!(patch.hunks(), [hunk] if hunk.old_range().start() == 0 && hunk.old_range().is_empty()),
        );
        let (is_dated, is_absent) = (missing(format!("--- {original}")), self.current(&path)?.is_none());
        if is_dated && was_empty || is_absent && (is_dated || was_empty) {
            return self.create(path, None, part);
        }
        let is_link = |file: &File| file.mode.is_link();
        if self.current(&path)?.as_ref().is_some_and(is_link) && !self.edits_link(&path, part)? {
            path = self.snapshot.resolve(&path)?;
        }
        let file = patched(&path, Some(&self.existing(&path)?), part)?;
        let deleted = file.bytes.is_empty() && missing(format!("+++ {modified}"));
        self.files.insert(path, (!deleted).then_some(file));
        Ok(())
    }

    /// Whether the hunks are about the link's own target, and not about the file behind it.
    fn edits_link(&self, path: &RelPath, part: &FilePatch<str>) -> Result<bool> {
        let link = self.existing(path)?;
        let removes_target =
            |line: &diffy::Line<str>| matches!(line, diffy::Line::Delete(text) if *text.as_bytes() == *link.bytes);
        Ok(part
            .patch()
            .as_text()
            .is_some_and(|patch| patch.hunks().iter().flat_map(|hunk| hunk.lines()).any(removes_target)))
    }

    fn path(&self, name: &str) -> Result<RelPath> {
        self.snapshot.user_path(name)
    }

    fn first_existing(&self, first: &str, second: &str) -> Result<RelPath> {
        match (self.path(first), self.path(second)) {
            (Ok(first), _) if self.current(&first)?.is_some() => Ok(first),
            (_, Ok(second)) if self.current(&second)?.is_some() => Ok(second),
            (first, _) => first,
        }
    }

    fn current(&self, path: &RelPath) -> Result<Option<File>> {
        self.files.get(path).map_or_else(|| self.snapshot.file(path), |file| Ok(file.clone()))
    }

    fn existing(&self, path: &RelPath) -> Result<File> {
        self.current(path)?.ok_or_else(|| does_not_apply(path, "there is no such file"))
    }

    fn into_plan(mut self) -> Result<Plan> {
        let mut draft = Draft::new(self.snapshot, "Apply the diff");
        for (to, from) in &self.origins {
            let plain_move = self.files.get(from) == Some(&None)
                && self.snapshot.file(from)?.is_some()
                && self.snapshot.file(to)?.is_none();
            if let Some(Some(file)) = self.files.get(to).filter(|_| plain_move).cloned() {
                draft.move_file(from, to);
                draft.write_file(from, file);
                self.files.retain(|path, _| path != from && path != to);
            }
        }
        for (path, file) in self.files {
            match file {
                Some(file) => draft.write_file(&path, file),
                None => draft.delete_file(&path),
            }
        }
        draft.finish()
    }
}

fn patched(path: &RelPath, old: Option<&File>, part: &FilePatch<str>) -> Result<File> {
    let bytes = old.map_or(&[][..], |file| &file.bytes);
    let bytes = match part.patch() {
        PatchKind::Text(patch) if patch.hunks().is_empty() => bytes.to_vec(),
        PatchKind::Text(patch) => apply_hunks(path, bytes, patch)?,
        PatchKind::Binary(BinaryPatch::Marker) => {
            let message = format!("the diff says that {path} differs, but not how");
            return Err(Error::invalid("bad-diff", message, "make it with `git diff --binary`"));
        }
        PatchKind::Binary(patch) => {
            let new = patch.apply(bytes).map_err(|cause| does_not_apply(path, cause))?;
            if patch.apply_reverse(&new).is_ok_and(|before| before != bytes) {
                return Err(does_not_apply(path, "the file is not the one that it was made from"));
            }
            new
        }
    };
    let kept = old.map(|file| file.mode).filter(|mode| !mode.is_link()).unwrap_or(Mode::PLAIN);
    let mode = match part.new_mode() {
        None => old.map_or(Mode::PLAIN, |file| file.mode),
        Some(FileMode::Regular) => Mode(kept.0 & !0o111),
        Some(FileMode::Executable) => Mode(kept.0 | (kept.0 & 0o444) >> 2),
        Some(FileMode::Symlink) => Mode::LINK,
        Some(FileMode::Gitlink) => return Err(does_not_apply(path, "it is a submodule, which git alone can change")),
    };
    Ok(File::new(bytes, mode))
}

/// Applies the hunks byte for byte, or else whatever the file's encoding and line ends, which it keeps.
fn apply_hunks(path: &RelPath, bytes: &[u8], patch: &Patch<str>) -> Result<Vec<u8>> {
    let old = Text::decode(bytes).ok_or_else(|| does_not_apply(path, "it is a binary file"))?;
    let written: String = patch.to_string().split_inclusive('\n').map(aimed).collect();
    let raw = unescaped(&written);
    let has_raw_bytes = raw != written.as_bytes();
    if old.is_utf8() || has_raw_bytes {
        match diffy::apply_bytes(bytes, &Patch::from_bytes(&raw).map_err(malformed)?) {
            Ok(exact) => return Ok(exact),
            Err(cause) if has_raw_bytes => return Err(does_not_apply(path, cause)),
            Err(_) => {}
        }
    }
    let plain = |text: &str| text.replace("\r\n", "\n");
    let (plain_old, plain_patch) = (plain(&old), plain(&written).replace('\u{feff}', ""));
    let plain_patch = Patch::from_str(&plain_patch).map_err(malformed)?;
    let plain_new = diffy::apply(&plain_old, &plain_patch).map_err(|cause| does_not_apply(path, cause))?;

    let (old_lines, plain_lines) = (lines(&old), lines(&plain_old));
    let new_lines = lines(&plain_new);
    let diff = TextDiff::from_slices(&plain_lines, &new_lines);
    let kept = diff.iter_all_changes().filter(|change| change.tag() != ChangeTag::Delete);
    let new: String = kept
        .map(|change| change.old_index().map_or_else(|| old.with_newlines(change.value()), |at| old_lines[at].into()))
        .collect();
    old.encode(path, new)
}

/// A hunk that leaves no line is numbered by the line before it. diffy would look there, and could delete a twin.
fn aimed(line: &str) -> String {
    let moved = || {
        let (old, rest) = line.strip_prefix("@@ -")?.split_once(" +")?;
        let (start, rest) = rest.split_once(",0 @@")?;
        Some(format!("@@ -{old} +{},0 @@{rest}", start.parse::<usize>().ok()?.checked_add(1)?))
    };
    moved().unwrap_or_else(|| line.to_owned())
}

fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}
