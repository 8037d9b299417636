//! Choosing files by paths and globs, as users write them.

use globset::{Glob, GlobBuilder, GlobMatcher, GlobSet, GlobSetBuilder};

use crate::{Error, RelPath, Result};

/// Files, folders and globs. A folder, or a glob that matches one, stands for all that is below it.
#[derive(Clone, Debug, Default)]
pub struct PathSet(GlobSet);

impl PathSet {
    pub fn new<T: AsRef<str>>(patterns: impl IntoIterator<Item = T>) -> Result<Self> {
        let bad = |cause: globset::Error| Error::invalid("bad-glob", cause.to_string(), "correct the glob");
        let mut set = GlobSetBuilder::new();
        for pattern in patterns {
            let pattern = pattern.as_ref().trim_start_matches("./").trim_matches('/');
            let pattern = if matches!(pattern, "" | ".") { "**" } else { pattern };
            // A real path may hold brackets, as `pages/[id].ts` does.
            set.add(Glob::new(pattern).map_err(bad)?).add(Glob::new(&globset::escape(pattern)).map_err(bad)?);
        }
        set.build().map(Self).map_err(bad)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, path: &RelPath) -> bool {
        let matches = |path: &RelPath| !path.is_root() && self.0.is_match(path.as_str());
        !self.is_empty() && (matches(path) || path.ancestors().any(|folder| matches(&folder)))
    }

    /// As a filter, where no patterns means all files.
    pub fn admits(&self, path: &RelPath) -> bool {
        self.is_empty() || self.contains(path)
    }
}

/// A glob as a project's own files write it, if it is valid. Its `*` stays within one folder.
pub fn path_glob(glob: &str) -> Option<GlobMatcher> {
    let glob = GlobBuilder::new(glob.trim_start_matches("./")).literal_separator(true).build();
    Some(glob.ok()?.compile_matcher())
}
