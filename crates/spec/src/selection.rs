//! Which version of a package a project means.
//!
//! A tree may keep several releases of each package side by side. A project means the one that its requirement
//! selects: the locked one if the requirement admits that, and otherwise the newest that it admits. What that release
//! requires is selected in the same way, so a package that is needed only through another has a version too.

use std::collections::{BTreeMap, VecDeque};

use regraft_plan::RelPath;

use crate::{
    fqid::Fqid,
    manifest::{Manifest, Requirement},
    project::SpecProject,
    requirements::admits,
    tree::Tree,
};

/// All that a project needs, directly or not.
pub type Closure = BTreeMap<Fqid, Needed>;

#[derive(Clone, Debug)]
pub struct Needed {
    /// The requirement nearest to the project.
    pub requirement: Requirement,
    /// The root of the selected release, if that is on disk.
    pub source: Option<RelPath>,
    /// The package that has the requirement, unless the project itself has.
    through: Option<Fqid>,
}

impl Tree {
    pub fn closure<'a>(&self, project: &'a SpecProject) -> &'a Closure {
        project.closure.get_or_init(|| self.closure_from(project, project.requirements().to_vec()))
    }

    /// What `project` would need if it had the requirements `roots`.
    pub fn closure_from(&self, project: &SpecProject, roots: Vec<Requirement>) -> Closure {
        let mut open: VecDeque<_> = roots.into_iter().map(|root| (root, None)).collect();
        let mut closure = Closure::new();
        while let Some((requirement, through)) = open.pop_front() {
            if closure.contains_key(&requirement.fqid) {
                continue;
            }
            let (package, source) = (requirement.fqid.clone(), self.select(project, &requirement));
            let next = match source {
                Some(source) => source.requirements().to_vec(),
                None => self.installed_manifest(project, &requirement).map(|it| it.requires).unwrap_or_default(),
            };
            open.extend(next.into_iter().map(|next| (next, Some(package.clone()))));
            closure.insert(package, Needed { requirement, source: source.map(|source| source.root.clone()), through });
        }
        closure
    }

    /// The release on disk that `requirement` selects for `project`.
    pub fn select(&self, project: &SpecProject, requirement: &Requirement) -> Option<&SpecProject> {
        let at_path = requirement.folder.as_ref().and_then(|folder| self.project_at(folder));
        if let Some(source) = at_path.filter(|source| source.fqid() == Some(&requirement.fqid)) {
            return Some(source);
        }
        let locked = self.locked_version(project, &requirement.fqid).filter(|version| requirement.admits(version));
        self.versions(&requirement.fqid).into_iter().find(|source| match locked {
            Some(locked) => source.version() == locked,
            None => requirement.admits(source.version()),
        })
    }

    /// Whether the requirements of `project` lead to exactly the release `source`.
    pub fn selects(&self, project: &SpecProject, source: &SpecProject) -> bool {
        let needed = source.fqid().and_then(|package| self.closure(project).get(package));
        needed.is_some_and(|needed| needed.source.as_ref() == Some(&source.root))
    }

    /// Whether `project` requires `package`, directly or not.
    pub fn reaches(&self, project: &SpecProject, package: &Fqid) -> bool {
        self.closure(project).contains_key(package)
    }

    /// The packages through which `project` requires `package`, ending with that one.
    pub fn chain(&self, project: &SpecProject, package: &Fqid) -> Option<Vec<Fqid>> {
        let closure = self.closure(project);
        closure.get(package)?;
        let mut chain: Vec<Fqid> =
            std::iter::successors(Some(package.clone()), |later| closure.get(later)?.through.clone()).collect();
        chain.reverse();
        Some(chain)
    }

    /// The releases that `package` may mean in the file `from`, the likeliest first. There is none if the one that
    /// is meant is not on disk.
    pub fn meant(&self, package: &Fqid, from: &RelPath) -> Vec<&SpecProject> {
        let mut versions = self.versions(package);
        for project in self.around(from) {
            if project.fqid() == Some(package) {
                return vec![project];
            }
            // An installed file sees what is installed beside it, even if the manifest has moved on.
            let locked = project.locked_version(package);
            let needed = self.closure(project).get(package).filter(|_| locked.is_none() || !self.is_installed(from));
            if let Some(needed) = needed {
                return needed.source.iter().filter_map(|root| self.project_at(root)).collect();
            }
            if let Some(locked) = locked {
                versions.retain(|source| source.version() == locked);
                return versions;
            }
            // An earlier release that cites a package without requiring it was written for an earlier one of that.
            if self.is_superseded(project) && !versions.is_empty() {
                versions.rotate_left(1);
                return versions;
            }
        }
        versions.truncate(1);
        versions
    }

    /// Whether a later release of `project` is on disk.
    pub(crate) fn is_superseded(&self, project: &SpecProject) -> bool {
        let newest = project.package().and_then(|package| self.versions(package).first().copied());
        newest.is_some_and(|newest| newest.version() != project.version())
    }

    /// The version of `package` in the lock that serves `project`, or in that of a project which has it installed.
    fn locked_version<'a>(&'a self, project: &'a SpecProject, package: &Fqid) -> Option<&'a str> {
        let has_it = |outer: &&SpecProject| {
            outer.has_member(&project.root)
                || project.fqid().is_some_and(|own| outer.locked_version(own) == Some(project.version()))
        };
        let holder = if project.locked().is_empty() { self.around(&project.root).find(has_it)? } else { project };
        holder.locked_version(package)
    }

    /// The manifest in a slot that meets `requirement`: one that `project` can see, or else any.
    pub fn installed_manifest(&self, project: &SpecProject, requirement: &Requirement) -> Option<Manifest> {
        let slots = self.slots().iter().filter(|slot| {
            slot.holds(&requirement.fqid) && slot.version.as_deref().is_none_or(|version| requirement.admits(version))
        });
        let nearest = slots.max_by_key(|slot| (project.root.starts_with(&slot.owner), slot.owner.parts().count()))?;
        Manifest::read(&self.snapshot, &nearest.root).ok()?
    }
}

impl Requirement {
    pub fn admits(&self, version: &str) -> bool {
        self.version.as_deref().is_none_or(|constraint| admits(constraint, version))
    }
}
