//! A file's content and mode, as values.

use std::{fmt, fs, io, path::Path, sync::Arc};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::platform;

/// A SHA-256, written as 64 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Hash([u8; 32]);

impl Hash {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// Hashes a sequence so that its boundaries count too.
    pub fn of_parts<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> Self {
        let mut hasher = Sha256::new();
        for part in parts {
            hasher.update((part.as_ref().len() as u64).to_le_bytes());
            hasher.update(part);
        }
        Self(hasher.finalize().into())
    }

    /// The first `digits` hex digits.
    pub fn short(&self, digits: usize) -> String {
        self.to_string().chars().take(digits).collect()
    }
}

impl AsRef<[u8]> for Hash {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(out, "{byte:02x}"))
    }
}

impl fmt::Debug for Hash {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.short(12))
    }
}

impl From<Hash> for String {
    fn from(hash: Hash) -> Self {
        hash.to_string()
    }
}

impl TryFrom<String> for Hash {
    type Error = &'static str;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        let bytes: Option<Vec<u8>> =
            (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok()).collect();
        bytes.and_then(|bytes| bytes.try_into().ok()).map(Self).ok_or("not a SHA-256")
    }
}

/// A file's type and permission bits, as in `st_mode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Mode(pub u32);

impl Mode {
    pub const PLAIN: Self = Self(0o100_644);
    pub const EXECUTABLE: Self = Self(0o100_755);
    pub const LINK: Self = Self(0o120_000);

    pub fn of(metadata: &fs::Metadata) -> Self {
        if metadata.is_symlink() { Self::LINK } else { Self(0o100_000 | platform::permissions(metadata)) }
    }

    pub fn is_link(self) -> bool {
        self == Self::LINK
    }

    pub fn permissions(self) -> u32 {
        self.0 & 0o7777
    }

    pub fn is_read_only(self) -> bool {
        !self.is_link() && self.0 & 0o222 == 0
    }

    /// The nearest of the three modes that git records.
    pub fn in_git(self) -> Self {
        match self {
            Self::LINK => Self::LINK,
            Self(bits) if bits & 0o100 != 0 => Self::EXECUTABLE,
            Self(_) => Self::PLAIN,
        }
    }
}

/// A regular file, or a symbolic link whose bytes are its target.
#[derive(Clone, PartialEq, Eq)]
pub struct File {
    pub bytes: Arc<[u8]>,
    pub mode: Mode,
}

impl File {
    pub fn new(bytes: impl Into<Arc<[u8]>>, mode: Mode) -> Self {
        Self { bytes: bytes.into(), mode }
    }

    /// Reads what is at `path` without following a last link. A folder, a device or nothing gives `None`.
    pub fn read(path: &Path) -> io::Result<Option<Self>> {
        let metadata = match fs::symlink_metadata(path) {
            Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            found => found?,
        };
        let bytes = match metadata.file_type() {
            kind if kind.is_symlink() => fs::read_link(path)?.into_os_string().into_encoded_bytes(),
            kind if kind.is_file() => fs::read(path)?,
            _ => return Ok(None),
        };
        Ok(Some(Self::new(bytes, Mode::of(&metadata))))
    }

    /// Creates this file at `path`, where nothing may be yet. A regular file is returned open, to be synced.
    pub fn create(&self, path: &Path) -> io::Result<Option<fs::File>> {
        if self.mode.is_link() {
            return platform::link(&self.bytes, path).map(|()| None);
        }
        let mut file = platform::create_private(path)?;
        io::Write::write_all(&mut file, &self.bytes)?;
        platform::set_permissions(&file, self.mode.permissions())?;
        Ok(Some(file))
    }

    pub fn hash(&self) -> Hash {
        Hash::of(&self.bytes)
    }
}

impl fmt::Debug for File {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:o} {:?}", self.mode.0, String::from_utf8_lossy(&self.bytes))
    }
}
