//! A file's content and mode, as values.

use std::{
    fmt, fs, io,
    ops::Deref,
    path::Path,
    sync::{Arc, OnceLock},
};

use serde::{Deserialize, Serialize};

use crate::{Hash, platform};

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

/// Cheap to clone, and hashed at most once.
#[derive(Clone)]
pub struct Bytes(Arc<(Vec<u8>, OnceLock<Hash>)>);

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0.0
    }
}

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl PartialEq for Bytes {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || **self == **other
    }
}

impl Eq for Bytes {}

/// A regular file, or a symbolic link whose bytes are its target.
#[derive(Clone, PartialEq, Eq)]
pub struct File {
    pub bytes: Bytes,
    pub mode: Mode,
}

impl File {
    pub fn new(bytes: impl Into<Vec<u8>>, mode: Mode) -> Self {
        Self { bytes: Bytes(Arc::new((bytes.into(), OnceLock::new()))), mode }
    }

    /// Reads what is at `path` without following a last link. A folder, a device or nothing gives `None`.
    pub fn read(path: &Path) -> io::Result<Option<Self>> {
        metadata(path)?.map_or(Ok(None), |metadata| Self::read_as(path, &metadata))
    }

    pub(crate) fn read_as(path: &Path, metadata: &fs::Metadata) -> io::Result<Option<Self>> {
        let bytes = match metadata.file_type() {
            kind if kind.is_symlink() => fs::read_link(path)?.into_os_string().into_encoded_bytes(),
            kind if kind.is_file() => fs::read(path)?,
            _ => return Ok(None),
        };
        Ok(Some(Self::new(bytes, Mode::of(metadata))))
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
        *self.bytes.0.1.get_or_init(|| Hash::of(&self.bytes))
    }
}

/// Of a last link itself. `None` if nothing is there.
pub(crate) fn metadata(path: &Path) -> io::Result<Option<fs::Metadata>> {
    match fs::symlink_metadata(path) {
        Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        found => found.map(Some),
    }
}

impl fmt::Debug for File {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:o} {:?}", self.mode.0, String::from_utf8_lossy(&self.bytes))
    }
}
