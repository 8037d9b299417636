//! Every project, package and slot of a snapshot.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::OnceLock,
};

use rayon::prelude::*;
use regraft_plan::{Error, Plan, RelPath, Result, Snapshot};

use crate::{
    config::CONFIG,
    format::Format,
    fqid::Fqid,
    index::{INDEX, PACKAGE_INDEX},
    manifest::MANIFEST,
    project::SpecProject,
    shelf::Document,
    slot::{LOCK, PackageSlot, is_in_slot},
};

/// Where a project keeps its boot files. The first is the usual one.
pub const BOOT_FOLDERS: [&str; 2] = ["spec/boot", "vibevm/vibespecs/boot"];
/// The files of a boot folder that are generated.
pub const BOOT_OUTPUTS: [&str; 3] = ["INDEX.md", "STATIC.md", "STATIC.xml"];
/// Manifests in these folders may be broken on purpose.
const TEST_DATA: [&str; 4] = ["tests", "test", "fixtures", "testdata"];

pub struct Tree {
    pub snapshot: Snapshot,
    /// Sorted by root.
    pub projects: Vec<SpecProject>,
    by_namespace: BTreeMap<String, Vec<usize>>,
    /// The folders that have a manifest or a lock, and so may have slots.
    owners: BTreeSet<String>,
    slots: OnceLock<Vec<PackageSlot>>,
}

impl Tree {
    /// Reads the manifests. Documents and code are read when they are asked for.
    pub fn read(snapshot: &Snapshot) -> Result<Self> {
        let is_mark = |file: &&RelPath| {
            [CONFIG, MANIFEST, LOCK].iter().any(|name| file.as_str().ends_with(name) && file.file_name() == *name)
        };
        let marks: Vec<&RelPath> = snapshot.files().iter().filter(is_mark).collect();
        let owners = marks.iter().map(|mark| mark.parent().as_str().to_owned()).collect();
        let roots = marks.into_iter().filter(|mark| mark.file_name() != LOCK && !is_in_slot(mark, &owners));
        let roots = roots.map(RelPath::parent);
        let read = |root: RelPath| match SpecProject::read(snapshot, &root) {
            Err(_) if root.parts().any(|part| TEST_DATA.contains(&part)) => None,
            project => Some(project),
        };
        let projects: Vec<_> = roots.collect::<BTreeSet<_>>().into_par_iter().filter_map(read).collect();
        let projects = projects.into_iter().collect::<Result<Vec<_>>>()?;
        let mut by_namespace: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (at, project) in projects.iter().enumerate() {
            for name in BTreeSet::from([project.public_name(), &project.config.namespace]) {
                by_namespace.entry(name.into()).or_default().push(at);
            }
        }
        for same_name in by_namespace.values_mut() {
            same_name.sort_by_cached_key(|&at| std::cmp::Reverse(semver::Version::parse(projects[at].version()).ok()));
        }
        Ok(Self { snapshot: snapshot.clone(), projects, by_namespace, owners, slots: OnceLock::new() })
    }

    /// As [`Tree::read`], for a command that has nothing to do without specs.
    pub fn require(snapshot: &Snapshot) -> Result<Self> {
        Some(Self::read(snapshot)?).filter(|tree| !tree.projects.is_empty()).ok_or_else(|| {
            let hint = format!("run it in a vibevm project, or add a {CONFIG} with a `namespace`");
            Error::invalid("no-specs", format!("this project has no {CONFIG} and no {MANIFEST}"), hint)
        })
    }

    /// The tree as it is after `plan`.
    pub fn with(&self, plan: &Plan) -> Result<Self> {
        Self::read(&self.snapshot.with(plan))
    }

    /// Whether `plan` changes a file of some project. It looks only at the folders above the changed files.
    pub fn is_touched(before: &Snapshot, plan: &Plan) -> bool {
        let folders: BTreeSet<RelPath> = plan.changes().keys().flat_map(RelPath::ancestors).collect();
        let mut marks = folders.iter().flat_map(|folder| [CONFIG, MANIFEST].map(|name| folder.join(name))).flatten();
        marks.any(|mark| plan.changes().contains_key(&mark) || before.is_file(&mark))
    }

    pub fn project_at(&self, root: &RelPath) -> Option<&SpecProject> {
        self.projects.binary_search_by(|project| project.root.cmp(root)).ok().map(|at| &self.projects[at])
    }

    /// The projects around `file`, nearest first.
    pub fn around<'a>(&'a self, file: &RelPath) -> impl Iterator<Item = &'a SpecProject> + use<'a> {
        file.ancestors().filter_map(|folder| self.project_at(&folder))
    }

    pub fn project_of(&self, file: &RelPath) -> Option<&SpecProject> {
        self.around(file).next()
    }

    /// The projects with this namespace or identity, the newest first.
    pub fn called(&self, namespace: &str) -> Vec<&SpecProject> {
        self.by_namespace.get(namespace).into_iter().flatten().map(|&at| &self.projects[at]).collect()
    }

    /// The source of each release of a package, the newest first.
    pub fn versions(&self, package: &Fqid) -> Vec<&SpecProject> {
        self.called(package.as_str()).into_iter().filter(|project| project.fqid() == Some(package)).collect()
    }

    pub fn slots(&self) -> &[PackageSlot] {
        self.slots.get_or_init(|| {
            self.projects.iter().flat_map(|project| PackageSlot::all(&self.snapshot, project)).collect()
        })
    }

    /// The project whose lock and slots serve `project`: itself, or the workspace that it is a member of.
    pub fn installer<'a>(&'a self, project: &'a SpecProject) -> Option<&'a SpecProject> {
        let has_lock = |project: &&SpecProject| project.root.join(LOCK).is_ok_and(|lock| self.snapshot.is_file(&lock));
        std::iter::once(project)
            .chain(self.around(&project.root).filter(|outer| outer.has_member(&project.root)))
            .find(has_lock)
    }

    /// Whether `path` is inside some project's slots.
    pub fn is_installed(&self, path: &RelPath) -> bool {
        is_in_slot(path, &self.owners)
    }

    pub fn slot_of(&self, file: &RelPath) -> Option<&PackageSlot> {
        self.is_installed(file).then(|| self.slots().iter().find(|slot| file.starts_with(&slot.root))).flatten()
    }

    /// The source that `slot` is a copy of, if it is on disk. Of several, the one nearest to the slot's project.
    pub fn source_of(&self, slot: &PackageSlot) -> Option<&SpecProject> {
        let copies = match &slot.package {
            Some(package) => self.versions(package),
            None => self.projects.iter().collect(),
        };
        let copies = copies.into_iter().filter(|project| slot.is_copy_of(project));
        copies.min_by_key(|project| (!project.root.starts_with(&slot.owner), project.root.parts().count()))
    }

    pub fn document(&self, file: &RelPath) -> Option<&Document> {
        Format::of(file)?;
        self.around(file).find_map(|project| project.shelf().at(file))
    }

    /// The project that has `file` among its documents.
    pub fn owner(&self, file: &RelPath) -> Option<&SpecProject> {
        self.around(file).find(|project| project.shelves(file))
    }

    /// The source document that `file` is, or is installed from.
    pub fn original(&self, file: &RelPath) -> Option<&Document> {
        let Some(slot) = self.slot_of(file) else { return self.document(file) };
        let (source, inside) = (self.source_of(slot)?, file.below(&slot.root)?);
        let names = [inside.to_owned(), Format::of(file)?.other().name(inside)];
        names.iter().find_map(|name| source.shelf().at(&source.root.join(name).ok()?))
    }

    /// Whether `file` is made from other files, and so is regenerated and never read for citations.
    pub fn is_generated(&self, file: &RelPath) -> bool {
        let name = file.file_name();
        let is_boot = |project: &SpecProject| {
            project.manifest.is_some()
                && file.parent().below(&project.root).is_some_and(|at| BOOT_FOLDERS.contains(&at))
        };
        self.is_installed(file)
            || [INDEX, PACKAGE_INDEX].contains(&name) && self.project_at(&file.parent()).is_some()
            || BOOT_OUTPUTS.contains(&name) && self.around(file).any(is_boot)
    }

    /// The files that people write and that hold one of `needles`.
    pub fn sources_containing(&self, needles: &[&str]) -> Result<Vec<RelPath>> {
        self.snapshot.containing_any(needles, |file| !self.is_generated(file))
    }

    /// The projects that `spec index` and `spec check` are about: the root and its packages, or else all.
    pub(crate) fn subjects(&self) -> impl Iterator<Item = &SpecProject> {
        let has_root = self.project_at(&RelPath::root()).is_some();
        self.projects.iter().filter(move |project| !has_root || project.root.is_root() || project.package().is_some())
    }
}

/// The outermost folder of samples that holds `path`. What lies there is no part of the projects around it.
pub(crate) fn samples_around(path: &RelPath) -> Option<RelPath> {
    path.ancestors().filter(|folder| ["fixtures", "testdata"].contains(&folder.file_name())).last()
}
