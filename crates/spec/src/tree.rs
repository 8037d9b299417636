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
    project::Project,
    shelf::Document,
    slot::{LOCK, Slot, is_installed},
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
    pub projects: Vec<Project>,
    by_namespace: BTreeMap<String, Vec<usize>>,
    slots: OnceLock<Vec<Slot>>,
}

impl Tree {
    /// Reads the manifests. Documents and code are read when they are asked for.
    pub fn read(snapshot: &Snapshot) -> Result<Self> {
        let marks =
            |file: &&RelPath| file.as_str().ends_with(".toml") && [CONFIG, MANIFEST].contains(&file.file_name());
        let roots = snapshot.files().iter().filter(marks).filter(|file| !is_installed(file)).map(RelPath::parent);
        let read = |root: RelPath| match Project::read(snapshot, &root) {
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
        Ok(Self { snapshot: snapshot.clone(), projects, by_namespace, slots: OnceLock::new() })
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

    pub fn project_at(&self, root: &RelPath) -> Option<&Project> {
        self.projects.binary_search_by(|project| project.root.cmp(root)).ok().map(|at| &self.projects[at])
    }

    /// The projects around `file`, nearest first.
    pub fn around<'a>(&'a self, file: &RelPath) -> impl Iterator<Item = &'a Project> + use<'a> {
        file.ancestors().filter_map(|folder| self.project_at(&folder))
    }

    pub fn project_of(&self, file: &RelPath) -> Option<&Project> {
        self.around(file).next()
    }

    /// The projects with this namespace or identity: installed versions first, then the newest.
    pub fn called(&self, namespace: &str) -> Vec<&Project> {
        let mut found: Vec<_> =
            self.by_namespace.get(namespace).into_iter().flatten().map(|&at| &self.projects[at]).collect();
        if found.len() > 1 {
            found.sort_by_cached_key(|project| {
                let installed = self.slots().iter().any(|slot| slot.is_copy_of(project));
                std::cmp::Reverse((installed, semver::Version::parse(project.version()).ok()))
            });
        }
        found
    }

    /// The source of each version of a package, in the order of [`Tree::called`].
    pub fn versions(&self, package: &Fqid) -> Vec<&Project> {
        self.called(package.as_str()).into_iter().filter(|project| project.fqid() == Some(package)).collect()
    }

    pub fn slots(&self) -> &[Slot] {
        self.slots
            .get_or_init(|| self.projects.iter().flat_map(|project| Slot::all(&self.snapshot, &project.root)).collect())
    }

    /// The project whose lock and slots serve `project`: itself, or the workspace that it is a member of.
    pub fn installer<'a>(&'a self, project: &'a Project) -> Option<&'a Project> {
        let has_lock = |project: &&Project| project.root.join(LOCK).is_ok_and(|lock| self.snapshot.is_file(&lock));
        std::iter::once(project)
            .chain(self.around(&project.root).filter(|outer| outer.has_member(&project.root)))
            .find(has_lock)
    }

    pub fn slot_of(&self, file: &RelPath) -> Option<&Slot> {
        is_installed(file).then(|| self.slots().iter().find(|slot| file.starts_with(&slot.root))).flatten()
    }

    /// The source that `slot` is a copy of, if it is on disk. Of several, the one nearest to the slot's project.
    pub fn source_of(&self, slot: &Slot) -> Option<&Project> {
        let copies = self.projects.iter().filter(|project| slot.is_copy_of(project));
        copies.min_by_key(|project| (!project.root.starts_with(&slot.owner), project.root.parts().count()))
    }

    pub fn document(&self, file: &RelPath) -> Option<&Document> {
        Format::of(file)?;
        self.around(file).find_map(|project| project.shelf().at(file))
    }

    /// The project that has `file` among its documents.
    pub fn owner(&self, file: &RelPath) -> Option<&Project> {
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
        let is_boot = |project: &Project| {
            project.manifest.is_some()
                && file.parent().below(&project.root).is_some_and(|at| BOOT_FOLDERS.contains(&at))
        };
        is_installed(file)
            || [INDEX, PACKAGE_INDEX].contains(&name) && self.project_at(&file.parent()).is_some()
            || BOOT_OUTPUTS.contains(&name) && self.around(file).any(is_boot)
    }

    /// The files that people write and that hold one of `needles`.
    pub fn sources_containing(&self, needles: &[&str]) -> Result<Vec<RelPath>> {
        self.snapshot.containing_any(needles, |file| !self.is_generated(file))
    }

    /// The projects that `spec index` and `spec check` are about: the root and its packages, or else all.
    pub(crate) fn subjects(&self) -> impl Iterator<Item = &Project> {
        let has_root = self.project_at(&RelPath::root()).is_some();
        self.projects.iter().filter(move |project| !has_root || project.root.is_root() || project.package().is_some())
    }
}
