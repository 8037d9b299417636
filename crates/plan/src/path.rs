//! Paths inside the project.

use std::{
    borrow::{Borrow, Cow},
    fmt, io,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A normalised, root-relative path with `/`. It cannot spell a way out of the root; the root itself is empty.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RelPath(Arc<str>);

impl RelPath {
    pub fn new(path: &str) -> Result<Self> {
        Self::root().join(path)
    }

    pub fn root() -> Self {
        Self::default()
    }

    /// The part of an absolute `path` below `root`. Links are not resolved.
    pub fn within(root: &Path, path: &Path) -> Option<Self> {
        Self::new(path.strip_prefix(root).ok()?.to_str()?).ok()
    }

    /// Appends `tail`, which may hold `.` and `..` as long as it stays inside the root.
    pub fn join(&self, tail: &str) -> Result<Self> {
        let mut parts: Vec<&str> = self.parts().collect();
        for component in Path::new(tail).components() {
            match component {
                Component::CurDir => {}
                Component::Normal(part) if !tail.contains('\0') => parts.extend(part.to_str()),
                Component::ParentDir if parts.pop().is_some() => {}
                _ => return Err(outside_root(tail)),
            }
        }
        Ok(Self(parts.join("/").into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether no plan may touch it: a hook in `.git` would run code, and `.regraft` holds the journal.
    pub fn is_reserved(&self) -> bool {
        let reserved = [".git", ".hg", ".svn", ".jj", ".regraft"];
        self.parts().any(|part| reserved.iter().any(|name| part.eq_ignore_ascii_case(name)))
    }

    pub fn parts(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.split('/').filter(|part| !part.is_empty())
    }

    /// The folder that holds this path. The root is its own parent.
    pub fn parent(&self) -> Self {
        Self(self.0.rsplit_once('/').map_or("", |(parent, _)| parent).into())
    }

    /// The folders above this path, nearest first, ending with the root.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), |path| (!path.is_root()).then(|| path.parent())).skip(1)
    }

    pub fn file_name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    pub fn stem(&self) -> &str {
        self.split_name().0
    }

    /// The last extension without its dot, or nothing.
    pub fn extension(&self) -> &str {
        self.split_name().1
    }

    /// A leading dot starts no extension.
    fn split_name(&self) -> (&str, &str) {
        let name = self.file_name();
        name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""))
    }

    /// What is left of this path below `folder`; empty when they are the same.
    pub fn below(&self, folder: &Self) -> Option<&str> {
        let rest = self.0.strip_prefix(folder.as_str())?;
        if folder.is_root() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
    }

    pub fn starts_with(&self, folder: &Self) -> bool {
        self.below(folder).is_some()
    }

    /// The way from `folder` to this path, such as `../lib/a.js`; `.` when they are the same.
    pub fn relative_to(&self, folder: &Self) -> String {
        let shared = self.parts().zip(folder.parts()).take_while(|(a, b)| a == b).count();
        let way: Vec<&str> = folder.parts().skip(shared).map(|_| "..").chain(self.parts().skip(shared)).collect();
        if way.is_empty() { ".".into() } else { way.join("/") }
    }

    /// How the disk spells this path, if it finds the path only because it ignores case.
    pub fn other_spelling(&self, root: &Path) -> Option<Self> {
        let stored = Self::within(root, &self.under(root).real().ok()?)?;
        let is_other = stored != *self && stored.0.to_lowercase() == self.0.to_lowercase();
        (is_other && !self.under(root).is_symlink()).then_some(stored)
    }

    pub fn under(&self, root: &Path) -> PathBuf {
        let mut path = PathBuf::with_capacity(root.as_os_str().len() + 1 + self.0.len());
        path.push(root);
        path.extend(self.parts());
        path
    }
}

/// Resolving a path of the system. Use this in place of `canonicalize`, whose `\\?\` paths on Windows are taken by few
/// other programs, and never start with a path as the user spells it.
pub trait RealPath {
    /// The absolute path, with every link resolved.
    fn real(&self) -> io::Result<PathBuf>;
}

impl RealPath for Path {
    fn real(&self) -> io::Result<PathBuf> {
        dunce::canonicalize(self)
    }
}

/// One message for every way out, so that a refusal tells nothing of what lies outside.
pub(crate) fn outside_root(path: &str) -> Error {
    Error::refused("outside-root", format!("{path} is outside the project root"), "name a path inside the project")
}

impl TryFrom<String> for RelPath {
    type Error = Error;

    fn try_from(path: String) -> Result<Self> {
        Self::new(&path)
    }
}

impl Borrow<str> for RelPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RelPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(if self.is_root() { "." } else { &self.0 })
    }
}

impl fmt::Debug for RelPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, out)
    }
}

impl schemars::JsonSchema for RelPath {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "RelPath".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string"})
    }
}
