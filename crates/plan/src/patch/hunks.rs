//! Finding each hunk's place in a file, and applying it there.
//!
//! Lines are compared as bytes, without regard to a carriage return at their end. Lines that no hunk adds keep their
//! bytes, so a file keeps its line ends, its mark and its encoding.

use std::{cell::OnceCell, collections::HashMap};

use super::{does_not_apply, reader::FilePart};
use crate::{
    RelPath, Result,
    encoding::{Encoding, UTF8_BOM},
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sign {
    Kept,
    Removed,
    Added,
}

pub(super) struct HunkLine {
    pub sign: Sign,
    /// With its line end, if it has one.
    pub bytes: Vec<u8>,
}

pub(super) struct Hunk {
    /// The line of the diff that it starts at.
    pub number: usize,
    /// The old and the new line number in its header. A bare `@@` has none.
    pub starts: Option<(usize, usize)>,
    pub lines: Vec<HunkLine>,
}

impl Hunk {
    pub fn old_lines(&self) -> Vec<&[u8]> {
        self.lines.iter().filter(|line| line.sign != Sign::Added).map(|line| &line.bytes[..]).collect()
    }

    fn new_lines(&self) -> Vec<&[u8]> {
        self.lines.iter().filter(|line| line.sign != Sign::Removed).map(|line| &line.bytes[..]).collect()
    }
}

/// `file` with the hunks of `part` applied.
pub(super) fn apply(path: &RelPath, file: &[u8], part: &FilePart) -> Result<Vec<u8>> {
    let lines = || part.hunks.iter().flat_map(|hunk| &hunk.lines);
    let spliced = |old: &[u8]| splice(old, part).map_err(|cause| does_not_apply(path, cause));
    let encoding = Encoding::of(file);
    // A tool's diff has the file's own bytes. A person's, or Regraft's, has its text.
    let has_text = match encoding {
        Encoding::Utf8 => false,
        Encoding::Utf8WithBom => !lines().any(|line| line.sign != Sign::Added && line.bytes.starts_with(UTF8_BOM)),
        _ => (encoding.is_utf16() || !part.is_from_tool) && lines().all(|line| str::from_utf8(&line.bytes).is_ok()),
    };
    let Some((text, _)) = has_text.then(|| Encoding::decode(file)).flatten() else { return spliced(file) };
    let new = spliced(text.as_bytes())?;
    if encoding == Encoding::Utf8WithBom {
        return Ok([UTF8_BOM, new.strip_prefix(UTF8_BOM).unwrap_or(&new)].concat());
    }
    // The diff may change the declaration itself.
    let encoding = if encoding.is_utf16() { encoding } else { Encoding::of(&new) };
    let encoded = String::from_utf8(new).ok().and_then(|new| encoding.encode(new));
    encoded.ok_or_else(|| does_not_apply(path, "it adds a character that the file's encoding lacks"))
}

fn splice(old: &[u8], part: &FilePart) -> Result<Vec<u8>, String> {
    let feeds = memchr::memchr_iter(b'\n', old).count();
    let has_crlf = memchr::memmem::find_iter(old, b"\r\n").count() * 2 > feeds;
    let newline: &[u8] = if has_crlf { b"\r\n" } else { b"\n" };
    // Who writes a diff by hand does not see that the file's last line has no end.
    let marks_end = part.hunks.iter().flat_map(|hunk| &hunk.lines).any(|line| !line.bytes.ends_with(b"\n"));
    if !part.is_from_tool && !marks_end && !old.is_empty() && !old.ends_with(b"\n") {
        let new = splice(&[old, newline].concat(), part)?;
        return Ok(content(&new).into());
    }

    let mut file = HunkPlacing::new(old);
    file.check_not_applied(part)?;
    let mut placed = Vec::new();
    for hunk in &part.hunks {
        let at = file.place(hunk, part).map_err(|why| format!("the hunk at line {} of the diff {why}", hunk.number))?;
        placed.push((at, at + hunk.old_lines().len(), hunk));
    }
    placed.sort_by_key(|(start, end, _)| (*start, *end));

    let (mut new, mut copied): (Vec<Vec<u8>>, usize) = (Vec::new(), 0);
    for (start, end, hunk) in placed {
        let before = file.lines.get(copied..start).ok_or("two hunks overlap")?;
        new.extend((!before.is_empty()).then(|| before.concat()));
        let mut replaced = file.lines[start..end].iter();
        // Where the hunk's old lines end as the file's do, its new lines end as they are meant to.
        let is_exact = if start == end { !has_crlf } else { hunk.old_lines() == replaced.as_slice() };
        for line in &hunk.lines {
            match line.sign {
                Sign::Kept => new.extend(replaced.next().map(|line| line.to_vec())),
                Sign::Removed => drop(replaced.next()),
                Sign::Added if is_exact || !line.bytes.ends_with(b"\n") => new.push(line.bytes.clone()),
                Sign::Added => new.push([content(&line.bytes), newline].concat()),
            }
        }
        copied = end;
    }
    new.extend((copied < file.lines.len()).then(|| file.lines[copied..].concat()));
    if new.iter().rev().skip(1).any(|piece| !piece.ends_with(b"\n")) {
        return Err("it takes a line for the file's last that is not".into());
    }
    Ok(new.concat())
}

/// A line without its end.
fn content(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\n").map_or(line, |line| line.strip_suffix(b"\r").unwrap_or(line))
}

/// A file's lines, and those that hunks have taken so far.
struct HunkPlacing<'a> {
    lines: Vec<&'a [u8]>,
    is_taken: Vec<bool>,
    /// Where each line is. Only a hunk that is not where it says needs this.
    index: OnceCell<HashMap<&'a [u8], Vec<usize>>>,
}

impl<'a> HunkPlacing<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        let lines: Vec<&[u8]> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
        Self { is_taken: vec![false; lines.len()], lines, index: OnceCell::new() }
    }

    fn holds(&self, at: usize, wanted: &[&[u8]]) -> bool {
        let is_same = |(a, b): (&&[u8], &&[u8])| content(a) == content(b) && a.ends_with(b"\n") == b.ends_with(b"\n");
        self.lines.get(at..at + wanted.len()).is_some_and(|found| found.iter().zip(wanted).all(is_same))
    }

    fn fits(&self, at: usize, wanted: &[&[u8]]) -> bool {
        self.holds(at, wanted) && !self.is_taken[at..at + wanted.len()].contains(&true)
    }

    /// Every free place that holds `wanted`, found through the rarest of its lines.
    fn places(&self, wanted: &[&[u8]]) -> Vec<usize> {
        let index = self.index.get_or_init(|| {
            let mut index: HashMap<&[u8], Vec<usize>> = HashMap::new();
            self.lines.iter().enumerate().for_each(|(at, line)| index.entry(content(line)).or_default().push(at));
            index
        });
        let found = wanted.iter().map(|line| index.get(content(line)).map_or(&[][..], Vec::as_slice));
        let Some((offset, rarest)) = found.enumerate().min_by_key(|(_, places)| places.len()) else {
            return Vec::new();
        };
        rarest.iter().filter_map(|at| at.checked_sub(offset)).filter(|at| self.fits(*at, wanted)).collect()
    }

    /// Hunks that only insert, and have no context, would fit any number of times.
    fn check_not_applied(&self, part: &FilePart) -> Result<(), String> {
        let is_there = |hunk: &Hunk| {
            let at = hunk.starts.map_or(0, |(_, new)| new.saturating_sub(1));
            hunk.old_lines().is_empty() && self.holds(at, &hunk.new_lines())
        };
        if part.hunks.iter().all(is_there) { Err("its lines are there already".into()) } else { Ok(()) }
    }

    /// The index of the first line that `hunk` replaces.
    fn place(&mut self, hunk: &Hunk, part: &FilePart) -> Result<usize, &'static str> {
        let old = hunk.old_lines();
        let at = if old.is_empty() { self.gap(hunk, part)? } else { self.search(hunk, &old, part.is_from_tool)? };
        self.is_taken[at..at + old.len()].fill(true);
        Ok(at)
    }

    /// The place of a hunk that only inserts.
    fn gap(&self, hunk: &Hunk, part: &FilePart) -> Result<usize, &'static str> {
        match hunk.starts {
            _ if self.lines.is_empty() && hunk.starts.is_none_or(|(old, _)| old <= 1) => Ok(0),
            None => Err("has neither line numbers nor context"),
            Some((0, _)) if !part.is_from_tool && part.hunks.len() == 1 => Err("is for an empty file"),
            Some((after, _)) if after <= self.lines.len() => Ok(after),
            Some(_) => Err("starts past the end of the file"),
        }
    }

    fn search(&self, hunk: &Hunk, old: &[&[u8]], is_from_tool: bool) -> Result<usize, &'static str> {
        const MISSING: &str = "does not match the file";
        let Some((first, _)) = hunk.starts else { return self.only_place(hunk, old, None) };
        let stated = first.saturating_sub(1);
        let is_kept = |line: Option<&HunkLine>| line.is_some_and(|line| line.sign == Sign::Kept);
        if !hunk.lines.iter().any(|line| line.sign == Sign::Kept) {
            return self.only_place(hunk, old, Some(stated));
        }
        // As for git, a hunk from line 1 belongs at the top, and one with no context after it at the end.
        let (at_top, at_end) = (first <= 1, !is_kept(hunk.lines.last()));
        let is_anchored = |at: &usize| (!at_top || *at == 0) && (!at_end || at + old.len() == self.lines.len());
        let anchored = match self.fits(stated, old) && is_anchored(&stated) {
            true => Some(stated),
            // Of two places as near, git takes the later.
            false => {
                self.places(old).into_iter().filter(is_anchored).min_by_key(|at| (at.abs_diff(stated), *at < stated))
            }
        };
        match anchored {
            Some(at) if is_from_tool || at == stated || !self.fits(stated, old) => Ok(at),
            None if is_from_tool => Err(MISSING),
            _ => self.only_place(hunk, old, Some(stated)),
        }
    }

    /// For a hunk whose context may fall short: the `stated` place if it fits there, or else the only one.
    fn only_place(&self, hunk: &Hunk, old: &[&[u8]], stated: Option<usize>) -> Result<usize, &'static str> {
        let at = match stated.filter(|at| self.fits(*at, old)) {
            Some(at) => at,
            None => match self.places(old)[..] {
                [] => return Err("does not match the file"),
                [only] => only,
                _ => return Err("fits in several places; give it more context"),
            },
        };
        let new = hunk.new_lines();
        let starts = [Some(at), (at + old.len()).checked_sub(new.len())];
        if new.len() > old.len() && starts.into_iter().flatten().any(|start| self.holds(start, &new)) {
            return Err("adds lines that are there already");
        }
        Ok(at)
    }
}
