//! The durable record of one write, by which it is rolled back or undone.
//!
//! A change replaces many files, and a file system replaces only one at a time. If the process is killed, or the power
//! fails, between two of them, the project is half changed. A rename of `total` to `amount` might have reached
//! `cart.py` but not `report.py`, which then imports a name that is gone.
//!
//! So before any file is touched, the journal is written and synced. It holds the old bytes of each file, and the hash
//! of its old and of its new content. Once all files are in place, one rename moves the journal into the history, and
//! that rename is the moment at which the write has happened. If the next command finds a journal that is still
//! pending, it looks at each file's hash: `cart.py` has the new one and gets its old bytes back, and `report.py` has
//! the old one and is left. This can itself be cut short and repeated. Undo reads the same journal from the history.
//!
//! The journal never finishes a write, and it never merges. A file with neither hash was edited by someone since: it is
//! kept as it is, and its old bytes are put beside the journal. Until the next command runs, other programs can see the
//! half-changed tree. And old files are stored whole, so the history grows with their size, not with that of the edits.
//!
//! `docs/writing.md` gives the format.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, BufRead, BufReader, Read, Write},
    path::Path,
};

use regraft_plan::{Edit, Error, File, Hash, Mode, RelPath, Result};
use serde::{Deserialize, Serialize};

use crate::platform;

const MAGIC: &str = "regraft-journal";
const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct JournalHeader {
    /// Seconds since the Unix epoch.
    pub time: i64,
    pub summary: String,
    /// The number of the entry that this one undoes.
    pub undoes: Option<u64>,
    /// Whether it only lets that entry stand, so that undo passes over it.
    #[serde(default)]
    pub drops: bool,
    #[serde(default)]
    pub trace: Trace,
    pub operations: serde_json::Value,
    pub edits: Vec<Edit>,
    pub files: Vec<JournalRecord>,
    /// The folders that the write makes, outermost first.
    pub new_folders: Vec<RelPath>,
}

/// What the write moved and renamed, as its plan said.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Trace {
    /// New path to old path.
    pub moves: BTreeMap<RelPath, RelPath>,
    pub renames: Vec<(String, String)>,
    pub relocations: Vec<(String, RelPath, RelPath)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct JournalRecord {
    pub path: RelPath,
    pub before: Option<Version>,
    pub after: Option<Version>,
    /// Where new content waits before it is renamed into place.
    pub staged: RelPath,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Version {
    pub sha256: Hash,
    pub size: u64,
    pub mode: Mode,
}

impl Version {
    pub fn of(file: &File) -> Self {
        Self { sha256: file.hash(), size: file.bytes.len() as u64, mode: file.mode }
    }
}

pub(crate) struct Journal {
    pub header: JournalHeader,
    /// What each of the header's files held before.
    pub old: Vec<Option<File>>,
}

impl Journal {
    /// Writes the journal under another name first, so that one that is there is whole.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        let mut bytes = format!("{MAGIC} {VERSION}\n{}\n", serde_json::to_string(&self.header)?).into_bytes();
        self.old.iter().flatten().for_each(|file| bytes.extend_from_slice(&file.bytes));
        let draft = path.with_extension("draft");
        _ = fs::remove_file(&draft);
        let saved = fs::File::create_new(&draft).and_then(|mut file| {
            // File systems without modes have no other users to keep out.
            _ = platform::make_private(&file);
            file.write_all(&bytes)?;
            file.sync_all()?;
            fs::rename(&draft, path)
        });
        if saved.is_err() {
            _ = fs::remove_file(&draft);
        }
        saved
    }

    pub fn load(path: &Path) -> Result<Self> {
        let (header, mut rest) = open(path)?;
        let mut read = |version: Version| {
            let mut bytes = Vec::new();
            rest.by_ref()
                .take(version.size)
                .read_to_end(&mut bytes)
                .map_err(|cause| Error::io("read", path, &cause))?;
            let file = File::new(bytes, version.mode);
            if Version::of(&file) == version {
                Ok(file)
            } else {
                Err(damaged(path, "a saved file does not have its hash"))
            }
        };
        let old = header.files.iter().map(|record| record.before.map(&mut read).transpose()).collect::<Result<_>>()?;
        Ok(Self { header, old })
    }
}

impl JournalHeader {
    pub fn covers(&self, path: &RelPath) -> bool {
        self.files.iter().any(|record| record.path == *path)
    }

    pub fn load(path: &Path) -> Result<Self> {
        open(path).map(|(header, _)| header)
    }
}

fn open(path: &Path) -> Result<(JournalHeader, impl Read + use<>)> {
    let unreadable = |cause: io::Error| Error::io("read", path, &cause);
    let mut reader = BufReader::new(fs::File::open(path).map_err(unreadable)?);
    let mut line = || {
        let mut line = Vec::new();
        reader.read_until(b'\n', &mut line).map(|_| line).map_err(unreadable)
    };
    let first = String::from_utf8_lossy(&line()?).into_owned();
    match first.strip_prefix(MAGIC).and_then(|version| version.trim().parse::<u32>().ok()) {
        Some(VERSION) => {}
        Some(version) => {
            let message = format!("{} has format {version}, which this Regraft does not know", path.display());
            return Err(Error::failed("journal-version", message, "use the Regraft that wrote it, or a newer one"));
        }
        None => return Err(damaged(path, "it does not start as a journal does")),
    }
    let header: JournalHeader = serde_json::from_slice(&line()?).map_err(|cause| damaged(path, cause))?;
    // A journal can arrive with a checkout, and recovery deletes what it calls staged.
    let is_sound = |record: &JournalRecord| crate::write::is_staging_name(&record.staged) && !record.path.is_reserved();
    if !header.files.iter().all(is_sound) {
        return Err(damaged(path, "it names a path that no write uses"));
    }
    Ok((header, reader))
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    let message = format!("the journal {} is damaged: {cause}", path.display());
    Error::failed("journal-damaged", message, "check the project against version control, then move that file away")
}
