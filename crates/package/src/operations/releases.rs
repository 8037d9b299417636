//! The releases of a package that an operation takes, and whether a site of the package's name means one of them.

use std::sync::LazyLock;

use regex::Regex;
use regraft_plan::{RelPath, pattern};
use regraft_spec::{Fqid, LOCK, MANIFEST, PackageSlot, SpecProject, Tree, admits};

pub struct Releases<'a> {
    /// The tree before the operation.
    pub tree: &'a Tree,
    pub package: &'a Fqid,
    pub sources: Vec<&'a SpecProject>,
    /// The projects that go on using the package as it is.
    pub spared: Vec<&'a SpecProject>,
}

/// What the version after a package's name says.
#[derive(Clone, Copy, PartialEq)]
pub enum Stated {
    Taken,
    Staying,
    /// It fits no release on disk, and some release keeps the name.
    Unknown,
}

impl<'a> Releases<'a> {
    pub fn has(&self, project: &SpecProject) -> bool {
        self.sources.iter().any(|source| source.root == project.root)
    }

    pub fn has_slot(&self, slot: &PackageSlot) -> bool {
        self.sources.iter().any(|source| slot.is_copy_of(source))
    }

    /// The other releases on disk.
    pub fn staying(&self) -> Vec<&'a SpecProject> {
        self.tree.versions(self.package).into_iter().filter(|source| !self.has(source)).collect()
    }

    pub fn spares(&self, file: &RelPath) -> bool {
        self.tree.project_of(file).is_some_and(|project| self.spared.iter().any(|spared| spared.root == project.root))
    }

    /// Whether the package's name alone means one of these releases in `file`.
    pub fn are_meant_in(&self, file: &RelPath) -> bool {
        let owner = self.tree.project_at(&file.parent()).filter(|_| file.file_name() == LOCK);
        match owner.and_then(|owner| owner.locked_version(self.package)) {
            _ if self.spares(file) => false,
            Some(locked) => self.sources.iter().any(|source| source.version() == locked),
            None => self.tree.meant(self.package, file).first().is_some_and(|source| self.has(source)),
        }
    }

    /// `after` is the text that follows the name in `file`. `None` if it gives no version, or one that fits both sides.
    pub fn stated(&self, file: &RelPath, after: &str) -> Option<Stated> {
        static VERSION: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r#"^(?:(?:[/\\]+|-)v?(\d+\.\d+\.\d+)|(@|\\?" *= *\\?")([=^~]?\d+(?:\.\d+){0,2}))"#)
        });
        let found = VERSION.captures(after)?;
        // In a manifest the lock takes part in selecting.
        if found.get(2).is_some_and(|mark| mark.as_str() != "@") && file.file_name() == MANIFEST {
            return None;
        }
        let (written, all) = (found.get(1).or(found.get(3))?.as_str(), self.tree.versions(self.package));
        let is_exact = found.get(1).is_some() || all.iter().any(|source| source.version() == written);
        let fits = |source: &&SpecProject| match is_exact {
            true => source.version().split(['-', '+']).next() == Some(written),
            false => admits(written, source.version()),
        };
        let (taken, staying): (Vec<_>, Vec<_>) = all.into_iter().filter(fits).partition(|source| self.has(source));
        match (taken.is_empty(), staying.is_empty()) {
            (false, true) => Some(Stated::Taken),
            (true, false) => Some(Stated::Staying),
            (true, true) if !self.staying().is_empty() => Some(Stated::Unknown),
            _ => None,
        }
    }
}
