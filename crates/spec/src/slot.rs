//! The folders that packages are installed in.

use std::sync::OnceLock;

use regraft_plan::{RelPath, Result, Snapshot};

use crate::{
    address,
    project::Project,
    shelf::{Shelf, files_in},
};

/// The folder of a project that holds its slots.
pub const SLOTS: &str = "vibedeps";
/// The file beside that folder that says what is installed.
pub const LOCK: &str = "vibe.lock";

pub struct Slot {
    pub root: RelPath,
    /// The project that it is installed in.
    pub owner: RelPath,
    /// `<group>.<name>`, or formerly `<kind>-<name>`.
    pub label: String,
    /// A slot that is used in place has none.
    pub version: Option<String>,
    shelf: OnceLock<Shelf>,
}

impl Slot {
    /// The slots of the project at `owner`.
    pub(crate) fn all(snapshot: &Snapshot, owner: &RelPath) -> Vec<Self> {
        let Ok(folder) = owner.join(SLOTS) else { return Vec::new() };
        let files = files_in(snapshot, &folder);
        let mut names: Vec<_> = files.iter().filter_map(|file| label_and_version(file.below(&folder)?)).collect();
        names.sort_unstable();
        names.dedup();
        let slot = |(label, version): (&str, Option<&str>)| {
            let root = folder.join(label).ok()?.join(version.unwrap_or("")).ok()?;
            let (label, version) = (label.into(), version.map(String::from));
            Some(Self { root, owner: owner.clone(), label, version, shelf: OnceLock::new() })
        };
        names.into_iter().filter_map(slot).collect()
    }

    /// Whether this is a slot of some version of `package`.
    fn is_named_for(&self, package: &Project) -> bool {
        let (Some(fqid), Some(kind)) = (package.package(), package.kind()) else { return false };
        self.label.ends_with(fqid.name())
            && (self.label == fqid.label() || self.label == format!("{kind}-{}", fqid.name()))
    }

    pub fn is_copy_of(&self, package: &Project) -> bool {
        self.is_named_for(package) && self.version.as_ref().is_none_or(|version| version == package.version())
    }

    pub(crate) fn shelf(&self, snapshot: &Snapshot) -> &Shelf {
        self.shelf.get_or_init(|| {
            let files = self.root.join("spec").map(|folder| files_in(snapshot, &folder)).unwrap_or_default();
            Shelf::new(snapshot, files, |file| address::doc_path(file.below(&self.root).unwrap_or("")))
        })
    }
}

impl Project {
    /// Where this package is installed in the project at `owner`.
    pub fn slot_in(&self, owner: &RelPath) -> Result<RelPath> {
        let manner = self.manifest.as_ref().and_then(|manifest| manifest.identity()?.get("materialization")?.as_str());
        let version = if manner == Some("in-place") { "" } else { self.version() };
        owner.join(&format!("{SLOTS}/{}/{version}", self.public_name().replace('/', ".")))
    }
}

fn label_and_version(path: &str) -> Option<(&str, Option<&str>)> {
    let (label, rest) = path.split_once('/')?;
    let version = rest.split_once('/').map(|(folder, _)| folder);
    Some((label, version.filter(|folder| folder.starts_with(|c: char| c.is_ascii_digit()) && folder.contains('.'))))
}

/// Whether `path` is inside some project's slots.
pub fn is_installed(path: &RelPath) -> bool {
    path.as_str().contains(SLOTS) && path.parts().rev().skip(1).any(|part| part == SLOTS)
}
