//! The packages that a user's arguments name, and what must hold before they change.

use std::collections::BTreeSet;

use regraft_plan::{Error, RelPath, Result, Snapshot};
use regraft_spec::{Fqid, Manifest, PackageReference, SpecProject, Tree, admits};

use super::releases::Releases;
use crate::lock::Lock;

/// The tree, once its locks are known to be readable.
pub fn open(snapshot: &Snapshot) -> Result<Tree> {
    let tree = Tree::require(snapshot)?;
    Lock::all(&tree)?;
    Ok(tree)
}

/// The project or package that `argument` names: by a reference, or by its folder or slot. Of the releases that
/// fit, it is the newest.
pub fn project<'a>(tree: &'a Tree, argument: &str) -> Result<(&'a SpecProject, &'a Manifest)> {
    let reference = PackageReference::parse(argument);
    let is_called =
        |project: &&SpecProject| project.fqid().map_or(project.public_name() == argument, |it| reference.fits(it));
    let names: BTreeSet<&str> = tree.projects.iter().filter(is_called).map(SpecProject::public_name).collect();
    if names.len() > 1 {
        let hint = format!("name one of {}", Vec::from_iter(names).join(", "));
        return Err(Error::invalid("ambiguous-target", format!("`{argument}` fits several packages"), hint));
    }
    let versions = names.first().map(|name| tree.called(name)).unwrap_or_default();
    let found = match reference.requirement {
        None => versions.first(),
        Some(wanted) => {
            let exact = versions.iter().find(|source| source.version() == wanted);
            exact.or_else(|| versions.iter().find(|source| admits(wanted, source.version())))
        }
    };
    let found = found.copied();
    let found = found.or_else(|| at_path(tree, &tree.snapshot.user_path(argument).ok()?));
    found.and_then(|project| Some((project, project.manifest.as_ref()?))).ok_or_else(|| not_on_disk(argument))
}

fn at_path<'a>(tree: &'a Tree, path: &RelPath) -> Option<&'a SpecProject> {
    let is_meant = |slot: &&regraft_spec::PackageSlot| {
        path.starts_with(&slot.root)
            || slot.version.is_some() && slot.root.parent() == *path
            || slot.label == path.as_str()
    };
    let folder = if path.file_name() == regraft_spec::MANIFEST { path.parent() } else { path.clone() };
    tree.project_at(&folder).or_else(|| tree.source_of(tree.slots().iter().find(is_meant)?))
}

/// As [`project`], for something that can be installed.
pub fn package<'a>(tree: &'a Tree, argument: &str) -> Result<(&'a SpecProject, &'a Manifest, &'a Fqid)> {
    let (project, manifest) = project(tree, argument)?;
    let not_package =
        || Error::invalid("not-a-package", format!("{argument} is a project, not a package"), "name a package");
    Ok((project, manifest, project.package().ok_or_else(not_package)?))
}

pub fn not_on_disk(package: &str) -> Error {
    let hint = "check the name; Regraft works offline, so the package's source must be in the project";
    Error::refused("not-on-disk", format!("the package {package} is not on disk"), hint)
}

/// The identity that `argument` gives to a package, in `group` if it names none.
pub fn identity(argument: &str, group: &str) -> Result<Fqid> {
    let reference = PackageReference::parse(argument);
    Fqid::checked(
        reference.group.unwrap_or(group),
        if reference.requirement.is_some() { argument } else { reference.name },
    )
}

pub fn require_free(tree: &Tree, package: &Fqid) -> Result<()> {
    let source = tree.called(package.as_str()).first().map(|project| project.root.clone());
    let slot = || tree.slots().iter().find(|slot| slot.label == package.label()).map(|slot| slot.root.clone());
    let lock =
        Lock::all(tree)?.into_iter().find(|(_, lock)| lock.row(package).is_some()).map(|(_, lock)| lock.file.path);
    match source.or_else(slot).or(lock) {
        Some(place) => {
            Err(Error::refused("name-conflict", format!("{package} already exists, in {place}"), "choose another name"))
        }
        None => Ok(()),
    }
}

/// Fails if an installed package that cannot be edited requires one of the `releases`.
pub fn require_editable_users(releases: &Releases) -> Result<()> {
    let (tree, package) = (releases.tree, releases.package);
    for (owner, lock) in Lock::all(tree)?.into_iter().filter(|(_, lock)| releases.are_meant_in(&lock.file.path)) {
        for row in lock.rows.iter().filter(|row| row.source(tree).is_none()) {
            let manifest =
                row.slot(tree, owner).map(|slot| Manifest::read(&tree.snapshot, &slot.root)).transpose()?.flatten();
            if row.dependencies().contains(package) || manifest.is_some_and(|it| it.requirement(package).is_some()) {
                return Err(not_on_disk(&format!("{} {}", row.fqid, row.version))
                    .during(format!("{package} must change in it")));
            }
        }
    }
    Ok(())
}

/// Fails if the project at `root` requires itself.
pub fn require_acyclic(tree: &Tree, root: &RelPath) -> Result<()> {
    let cycle =
        tree.project_at(root).and_then(|project| Some((project.fqid()?, tree.chain(project, project.fqid()?)?)));
    let Some((first, rest)) = cycle else { return Ok(()) };
    let names: Vec<&str> = [first].into_iter().chain(&rest).map(Fqid::as_str).collect();
    let message = format!("that would make a dependency cycle: {}", names.join(" → "));
    Err(Error::refused("package-cycle", message, "remove one of these requirements first"))
}
