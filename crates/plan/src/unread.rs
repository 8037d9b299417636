//! The files that a snapshot does not read as text, and whether they spell a name all the same.
//!
//! No parser sees such a file and no plan edits it. If it spells a name that a change is about, nothing shows that the
//! change is safe for it, so whoever plans must say so. The search here needs no decoding and little memory.

use std::{
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use memchr::memmem;

use crate::{
    Error, MAX_FILE_BYTES, Place, RealPath, RelPath, Result, Snapshot, encoding::searchable, git_folders,
    nesting::MAX_NESTING, text::characters_in, walk,
};

/// A link may lead to a whole disk of data, so only this many files are looked at behind one.
const MOST_FOREIGN_FILES: usize = 50_000;
const CHUNK_BYTES: u64 = 4 << 20;
/// How much of one chunk is searched again with the next, for a name that lies across the cut.
const OVERLAP_BYTES: usize = 4096;

/// Why a file is not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnreadCause {
    TooLarge,
    Binary,
    /// It is not UTF-8, nor what its mark or its declaration says.
    Undecodable,
    TooDeep {
        line: usize,
        column: usize,
    },
    /// A link leads to it, from a path where it counts as source.
    Linked,
    /// Its path is not UTF-8.
    OddlyNamed,
    /// It is in a submodule or another clone below the root.
    OtherRepository,
    /// It is a linked folder or another repository with too many files to look at.
    TooManyFiles,
}

impl UnreadCause {
    /// Completes "the file ...".
    pub fn describe(self) -> String {
        match self {
            Self::TooLarge => format!("is larger than {} MiB", MAX_FILE_BYTES >> 20),
            Self::Binary => "is binary".into(),
            Self::Undecodable => "is not UTF-8, nor in an encoding that it declares".into(),
            Self::TooDeep { line, .. } => format!("nests more than {MAX_NESTING} deep at line {line}"),
            Self::Linked => "is linked from outside the project's source".into(),
            Self::OddlyNamed => "has a name that is not UTF-8".into(),
            Self::OtherRepository => "belongs to another repository".into(),
            Self::TooManyFiles => format!("holds more than {MOST_FOREIGN_FILES} files"),
        }
    }

    /// The refusal of a command that cannot do without the file.
    pub(crate) fn error(self, path: &RelPath) -> Error {
        let not_text = |hint| Error::invalid("not-text", format!("{path} {}", self.describe()), hint);
        match self {
            Self::TooDeep { line, column } => Error::refused(
                "too-deep",
                format!("{path}:{line}:{column}: brackets and operators nest more than {MAX_NESTING} deep"),
                "split that expression",
            ),
            Self::Undecodable => not_text("save it as UTF-8"),
            _ => not_text("name a source file of the project"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct UnreadFile {
    /// Its way from the root, through any link. Bytes that are not UTF-8 are shown as U+FFFD.
    pub path: RelPath,
    pub obstacle: UnreadCause,
    on_disk: PathBuf,
}

/// Where an unread file first spells a word.
#[derive(Clone, Debug)]
pub struct Sighting {
    pub place: Place,
    /// The text around it.
    pub text: String,
}

impl Snapshot {
    /// The project's unread files that may spell one of `words`: [`UnreadFile::find`] says which do.
    pub fn unread(&self, words: &[&str]) -> Result<Vec<UnreadFile>> {
        let (root, listing, tree) = (self.root(), self.disk.listing(), self.on_disk());
        let mut listed = self.disk.holders(words, |_| true, self.monitor())?;
        listed.extend(self.disk.too_large().into_iter().filter(|path| tree.lists(path)));
        listed.sort();
        listed.dedup();
        let mut unread = Vec::new();
        for path in listed {
            if let Some(Err(obstacle)) = tree.reading(&path)? {
                unread.push(UnreadFile { on_disk: path.under(root), path, obstacle });
            }
        }
        let oddly_named = |file: &PathBuf| UnreadFile::below(&RelPath::root(), root, file, UnreadCause::OddlyNamed);
        unread.extend(listing.oddly_named.iter().filter_map(oddly_named));
        unread.extend(listing.links.iter().flat_map(|link| tree.behind(link)));
        for folder in &listing.repositories {
            let (own, common) = git_folders(&folder.under(root).join(".git"));
            // A linked work tree is this same project at another commit.
            if own == common {
                unread.extend(tree.foreign(folder, &folder.under(root), UnreadCause::OtherRepository));
            }
        }
        Ok(unread)
    }

    /// What `link` makes part of the project, unless it is read under its own name or is ignored there.
    fn behind(&self, link: &RelPath) -> Vec<UnreadFile> {
        let Ok(real) = link.under(self.root()).real() else { return Vec::new() };
        match RelPath::within(self.root(), &real) {
            Some(own) if !self.lists(&own) || (self.is_code)(&own) || !(self.is_code)(link) => Vec::new(),
            _ if real.is_dir() => self.foreign(link, &real, UnreadCause::Linked),
            _ => vec![UnreadFile { path: link.clone(), obstacle: UnreadCause::Linked, on_disk: real }],
        }
    }

    fn foreign(&self, way: &RelPath, folder: &Path, obstacle: UnreadCause) -> Vec<UnreadFile> {
        let files: Vec<PathBuf> = walk::foreign(folder, self.root()).take(MOST_FOREIGN_FILES + 1).collect();
        let mut unread: Vec<_> = files.iter().filter_map(|it| UnreadFile::below(way, folder, it, obstacle)).collect();
        unread.sort_by(|a, b| a.path.cmp(&b.path));
        if files.len() > MOST_FOREIGN_FILES {
            unread.push(UnreadFile { path: way.clone(), obstacle: UnreadCause::TooManyFiles, on_disk: folder.into() });
        }
        unread
    }
}

impl UnreadFile {
    fn below(way: &RelPath, folder: &Path, file: &Path, obstacle: UnreadCause) -> Option<Self> {
        let path = way.join(&file.strip_prefix(folder).ok()?.to_string_lossy()).ok()?;
        Some(Self { path, obstacle, on_disk: file.into() })
    }

    /// The first place where it has `word` as a whole word.
    pub fn find(&self, word: &str) -> Result<Option<Sighting>> {
        // Opening a pipe would wait for ever.
        if word.is_empty() || !self.on_disk.is_file() {
            return Ok(None);
        }
        self.search(word).map_err(|cause| Error {
            hint: "make it readable, or list it in .gitignore".into(),
            ..Error::io("read", self.path.as_str(), &cause)
        })
    }

    fn search(&self, word: &str) -> io::Result<Option<Sighting>> {
        let mut file = fs::File::open(&self.on_disk)?;
        // The place of the window's first byte.
        let (mut window, mut start) = (Vec::new(), Place { path: self.path.clone(), line: 1, column: 1 });
        let mut searched = 0;
        loop {
            let is_last = (file.by_ref().take(CHUNK_BYTES).read_to_end(&mut window)? as u64) < CHUNK_BYTES;
            if is_last && searched == 0 {
                window = searchable(&window).into_owned();
            }
            let end = if is_last { window.len() } else { window.len() - OVERLAP_BYTES / 2 };
            let found = memmem::find_iter(&window, word)
                .find(|at| (searched..end).contains(at) && is_whole(&window, *at, word.as_bytes()));
            if let Some(at) = found {
                return Ok(Some(Sighting { place: advanced(start, &window[..at]), text: excerpt(&window, at) }));
            }
            if is_last {
                return Ok(None);
            }
            start = advanced(start, window.drain(..window.len() - OVERLAP_BYTES).as_slice());
            searched = OVERLAP_BYTES / 2;
        }
    }
}

fn is_whole(bytes: &[u8], at: usize, word: &[u8]) -> bool {
    let is_letter = |byte: Option<&u8>| byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    // In "\nname" the letter belongs to the escape.
    let follows_escape = matches!(bytes[..at], [.., b'\\', b'n' | b'r' | b't']);
    let starts = !is_letter(word.first()) || !is_letter(bytes[..at].last()) || follows_escape;
    starts && (!is_letter(word.last()) || !is_letter(bytes.get(at + word.len())))
}

fn advanced(place: Place, passed: &[u8]) -> Place {
    let line = place.line + memchr::memchr_iter(b'\n', passed).count();
    match memchr::memrchr(b'\n', passed) {
        Some(end) => Place { line, column: characters_in(&passed[end + 1..]) + 1, ..place },
        None => Place { column: place.column + characters_in(passed), ..place },
    }
}

fn excerpt(bytes: &[u8], at: usize) -> String {
    const REACH: usize = 80;
    let before = bytes[..at].iter().rev().take(REACH).take_while(|byte| **byte != b'\n').count();
    let after = bytes[at..].iter().take(REACH).take_while(|byte| **byte != b'\n').count();
    String::from_utf8_lossy(&bytes[at - before..at + after]).trim().into()
}
