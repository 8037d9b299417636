//! `repoint-dependency`.

use std::collections::BTreeSet;

use regraft_plan::{Draft, Error, Plan, RelPath, Result, Snapshot};
use regraft_spec::{Fqid, Needs, PackageReference, SLOTS, SpecProject, Tree};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{manifests, steps::Steps, target};
use crate::lock::{Lock, Row};

/// Make a vibevm project or package require another package in place of one that it requires now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct RepointDependency {
    /// Whose manifest changes: its `group/name`, or its folder, such as `.`.
    pub consumer: String,
    /// The package that it requires now.
    pub from: String,
    /// The package that it will require, as `group/name` or `group/name@constraint`. Its source must be on disk.
    pub to: String,
}

impl RepointDependency {
    pub fn plan(&self, snapshot: &Snapshot) -> Result<Plan> {
        let tree = target::open(snapshot)?;
        let (consumer, manifest) = target::project(&tree, &self.consumer)?;
        let Some(old) = manifest.requires.iter().find(|old| PackageReference::parse(&self.from).fits(&old.fqid)) else {
            let required: Vec<&str> = manifest.requires.iter().map(|requirement| requirement.fqid.as_str()).collect();
            let hint = if required.is_empty() {
                "it requires nothing".into()
            } else {
                format!("it requires {}", required.join(", "))
            };
            return Err(Error::invalid(
                "unknown-target",
                format!("{} does not require {}", self.consumer, self.from),
                hint,
            ));
        };
        let (package, _, to) = target::package(&tree, &self.to)?;
        // Without a constraint, the release that the consumer already has serves.
        let is_bare =
            PackageReference::parse(&self.to).requirement.is_none() && PackageReference::parse(&self.to).fits(to);
        let present = tree.versions(to).into_iter().find(|source| is_bare && tree.selects(consumer, source));
        let package = present.unwrap_or(package);
        if consumer.fqid() == Some(to) {
            let message = format!("that would make a dependency cycle: {to} would require itself");
            return Err(Error::refused("package-cycle", message, "name another package"));
        }
        require_installable(&tree, consumer, package, to)?;
        let mut steps = Steps::new(&tree, format!("Repoint {} from {} to {to}", self.consumer, old.fqid));
        manifests::swap_requirement(
            &mut steps,
            &consumer.root,
            &old.fqid,
            &package.root,
            PackageReference::parse(&self.to).requirement,
        )?;
        target::require_acyclic(steps.tree(), &consumer.root)?;
        steps.edit(|now, draft| repoint_externals(now, draft, consumer, &old.fqid, package))?;
        steps.edit(|now, draft| warn_of_citations(now, draft, &consumer.root, &old.fqid))?;
        steps.finish(&Needs::default())
    }
}

/// Fails unless `package` and all that it requires can be installed offline, beside what is locked for `consumer`.
fn require_installable(tree: &Tree, consumer: &SpecProject, package: &SpecProject, name: &Fqid) -> Result<()> {
    let mut locks = Lock::all(tree)?;
    locks.retain(|(owner, lock)| {
        let installs = |own: &Fqid| lock.row(own).is_some_and(|row| row.version == consumer.version());
        tree.installer(consumer).is_some_and(|it| it.root == owner.root) || consumer.fqid().is_some_and(installs)
    });
    let conflict = |lock: &Lock, row: &Row, wanted: &str| {
        let (path, version) = (&lock.file.path, &row.version);
        let message = format!("{path} has {} at {version}, but {wanted} would be required", row.fqid);
        Err(Error::refused("version-conflict", message, "update the lock with vibe first"))
    };
    let locked = |package: &Fqid| -> Vec<(&Lock, &Row)> {
        locks.iter().filter_map(|(_, lock)| Some((lock, lock.row(package)?))).collect()
    };
    if let Some((lock, row)) = locked(name).into_iter().find(|(_, row)| row.version != package.version()) {
        return conflict(lock, row, package.version());
    }
    for (needed, found) in tree.closure_from(consumer, package.requirements().to_vec()) {
        let rows = locked(&needed);
        if let Some((lock, row)) = rows.iter().find(|(_, row)| !found.requirement.admits(&row.version)) {
            return conflict(lock, row, found.requirement.version.as_deref().unwrap_or(""));
        }
        if rows.is_empty() && found.source.is_none() {
            return Err(target::not_on_disk(needed.as_str()).during(format!("{name} requires it")));
        }
    }
    Ok(())
}

/// Which unit of the new package takes the place of a cited one is the author's to say.
fn warn_of_citations(tree: &Tree, draft: &mut Draft, consumer: &RelPath, from: &Fqid) -> Result<()> {
    if tree.project_at(consumer).is_none_or(|consumer| tree.reaches(consumer, from)) {
        return Ok(());
    }
    let mut files = tree.sources_containing(&[&format!("spec://{from}/")])?;
    files.retain(|file| tree.project_of(file).is_some_and(|project| project.root == *consumer));
    if let [first, rest @ ..] = &files[..] {
        let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        draft.warn(format!("{from} is no longer required, but is still cited in {first}{more}"));
    }
    Ok(())
}

/// External roots in the old package go to the new one, unless the old is still needed through another.
/// A namespace that addresses still use stays, and so means the new package.
fn repoint_externals(
    tree: &Tree,
    draft: &mut Draft,
    consumer: &SpecProject,
    from: &Fqid,
    package: &SpecProject,
) -> Result<()> {
    let (Some(config), Some(to)) = (&consumer.config_file, package.fqid()) else { return Ok(()) };
    if from != to && tree.project_at(&consumer.root).is_some_and(|consumer| tree.reaches(consumer, from)) {
        return Ok(());
    }
    let mut positions = manifests::externals_into(consumer, tree, &tree.versions(from));
    let entries = consumer.config.external_specs.iter().enumerate();
    // The old package may be installed without a source.
    positions.extend(entries.filter(|(_, it)| it.root.split('/').any(|part| part == from.label())).map(|(at, _)| at));
    for at in BTreeSet::from_iter(positions) {
        let (entry, row) = (&consumer.config.external_specs[at], &config.root()["external_specs"][at]);
        let old = consumer.root.join(&entry.root)?;
        let slots = old.ancestors().find(|folder| folder.file_name() == SLOTS);
        let new = slots.map_or(Ok(package.root.clone()), |slots| package.slot_in(&slots.parent()))?;
        let inside: Vec<&str> = old.parts().skip_while(|part| *part != "spec").collect();
        config.set(draft, row["root"].span(), &new.join(&inside.join("/"))?.relative_to(&consumer.root));
        let citing = tree.sources_containing(&[&format!("spec://{}/", entry.namespace)])?;
        if !citing.iter().any(|file| tree.project_of(file).is_some_and(|project| project.root == consumer.root)) {
            config.set(
                draft,
                row["namespace"].span(),
                if entry.namespace.contains('/') { to.as_str() } else { to.name() },
            );
        } else if from != to {
            draft.warn(format!("{}: addresses under `{}` now mean the units of {to}", config.path, entry.namespace));
        }
    }
    Ok(())
}
