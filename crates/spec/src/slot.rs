//! The folders that packages are installed in.

use std::{collections::BTreeSet, sync::OnceLock};

use regraft_plan::{RelPath, Result, Snapshot};

use crate::{
    address,
    fqid::{Fqid, is_kind},
    manifest::Manifest,
    project::SpecProject,
    shelf::{Shelf, files_in},
};

/// The folder of a project that holds its slots.
pub const SLOTS: &str = "vibedeps";
/// The file beside that folder that says what is installed.
pub const LOCK: &str = "vibe.lock";

pub struct PackageSlot {
    pub root: RelPath,
    /// The project that it is installed in.
    pub owner: RelPath,
    /// `<group>.<name>`, or formerly `<kind>-<name>`.
    pub label: String,
    /// A slot that is used in place has none.
    pub version: Option<String>,
    /// Its package, if the label, the lock or its manifest says which that is.
    pub package: Option<Fqid>,
    shelf: OnceLock<Shelf>,
}

impl PackageSlot {
    pub(crate) fn all(snapshot: &Snapshot, owner: &SpecProject) -> Vec<Self> {
        let Ok(folder) = owner.root.join(SLOTS) else { return Vec::new() };
        let files = files_in(snapshot, &folder);
        let mut names: Vec<_> = files.iter().filter_map(|file| label_and_version(file.below(&folder)?)).collect();
        names.sort_unstable();
        names.dedup();
        let slot = |(label, version): (&str, Option<&str>)| {
            let root = folder.join(label).ok()?.join(version.unwrap_or("")).ok()?;
            // A label of the former style has no group, and another group may have a package of the same name.
            let locked = || owner.locked().iter().find(|row| label == format!("{}-{}", row.kind, row.fqid.name()));
            let package = match label.rsplit_once('.') {
                Some((group, name)) => Some(Fqid::new(group, name)),
                None => locked().map(|row| row.fqid.clone()).or_else(|| Manifest::read(snapshot, &root).ok()??.fqid),
            };
            let (label, version) = (label.into(), version.map(String::from));
            Some(Self { root, owner: owner.root.clone(), label, version, package, shelf: OnceLock::new() })
        };
        names.into_iter().filter_map(slot).collect()
    }

    /// Whether this is a slot of some version of `package`.
    pub fn holds(&self, package: &Fqid) -> bool {
        match &self.package {
            Some(own) => own == package,
            None => self.label.split_once('-').is_some_and(|(_, name)| name == package.name()),
        }
    }

    pub fn is_copy_of(&self, package: &SpecProject) -> bool {
        package.package().is_some_and(|fqid| self.holds(fqid))
            && self.version.as_ref().is_none_or(|version| version == package.version())
    }

    pub(crate) fn shelf(&self, snapshot: &Snapshot) -> &Shelf {
        self.shelf.get_or_init(|| {
            let files = self.root.join("spec").map(|folder| files_in(snapshot, &folder)).unwrap_or_default();
            Shelf::new(snapshot, files, |file| address::doc_path(file.below(&self.root).unwrap_or("")))
        })
    }
}

impl SpecProject {
    /// Where this package is installed in the project at `owner`.
    pub fn slot_in(&self, owner: &RelPath) -> Result<RelPath> {
        let manner = self.manifest.as_ref().and_then(|manifest| manifest.identity()?.get("materialization")?.as_str());
        let version = if manner == Some("in-place") { "" } else { self.version() };
        owner.join(&format!("{SLOTS}/{}/{version}", self.public_name().replace('/', ".")))
    }
}

/// Of a path from a folder of slots.
fn label_and_version(path: &str) -> Option<(&str, Option<&str>)> {
    let is_label = |label: &str| label.contains('.') || label.split_once('-').is_some_and(|(kind, _)| is_kind(kind));
    let (label, rest) = path.split_once('/').filter(|(label, _)| is_label(label))?;
    let version = rest.split_once('/').map(|(folder, _)| folder);
    Some((label, version.filter(|folder| folder.starts_with(|c: char| c.is_ascii_digit()) && folder.contains('.'))))
}

/// Whether `path` is inside a slot of one of the folders `owners`. Elsewhere, the name of [`SLOTS`] means nothing.
pub(crate) fn is_in_slot(path: &RelPath, owners: &BTreeSet<String>) -> bool {
    let path = path.as_str();
    path.match_indices(SLOTS).any(|(at, _)| {
        let owner = if at == 0 { Some("") } else { path[..at].strip_suffix('/') };
        owner.is_some_and(|owner| owners.contains(owner))
            && path[at + SLOTS.len()..].strip_prefix('/').and_then(label_and_version).is_some()
    })
}
