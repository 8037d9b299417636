//! `repoint-dependency`.

use regraft_plan::{Draft, Error, Plan, Result, Snapshot};
use regraft_spec::{Fqid, Needs, Project, Reference, SLOTS, Tree, admits};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{manifests, steps::Steps, target};
use crate::{lock::Lock, relock};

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
        let Some(old) = manifest.requires.iter().find(|old| Reference::parse(&self.from).fits(&old.fqid)) else {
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
        if consumer.fqid() == Some(to) {
            let message = format!("that would make a dependency cycle: {to} would require itself");
            return Err(Error::refused("package-cycle", message, "name another package"));
        }
        require_installable(&tree, package, to)?;
        let mut steps = Steps::new(&tree, format!("Repoint {} from {} to {to}", self.consumer, old.fqid));
        manifests::swap_requirement(
            &mut steps,
            &consumer.root,
            &old.fqid,
            &package.root,
            Reference::parse(&self.to).requirement,
        )?;
        target::require_acyclic(steps.tree(), &consumer.root)?;
        steps.edit(|now, draft| repoint_externals(now, draft, consumer, &old.fqid, package))?;
        steps.finish(&Needs::default())
    }
}

/// Fails unless `package` and all that it requires can be installed offline, beside what is locked.
fn require_installable(tree: &Tree, package: &Project, name: &Fqid) -> Result<()> {
    let locks = Lock::all(tree)?;
    let locked = |package: &Fqid| locks.iter().find_map(|(_, lock)| lock.row(package));
    let conflict = |row: &crate::lock::Row, wanted: &str| {
        let message = format!("{} is locked at {}, but {wanted} would be required", row.fqid, row.version);
        Err(Error::refused("version-conflict", message, "update the lock with vibe first"))
    };
    if let Some(row) = locked(name).filter(|row| row.version != package.version()) {
        return conflict(row, package.version());
    }
    for (needed, requirement) in relock::closure(tree, package) {
        match (locked(&needed), requirement.version.as_deref()) {
            (Some(row), Some(wanted)) if !admits(wanted, &row.version) => return conflict(row, wanted),
            (None, wanted) if relock::chosen(tree, &needed, wanted).is_none() => {
                return Err(target::not_on_disk(needed.as_str()).during(format!("{name} requires it")));
            }
            _ => {}
        }
    }
    Ok(())
}

/// External roots in the old package go to the new one, unless the old is still needed through another.
/// A namespace that addresses still use stays, and so means the new package.
fn repoint_externals(tree: &Tree, draft: &mut Draft, consumer: &Project, from: &Fqid, package: &Project) -> Result<()> {
    let (Some(config), Some(to)) = (&consumer.config_file, package.fqid()) else { return Ok(()) };
    if from != to && tree.project_at(&consumer.root).is_some_and(|consumer| tree.reaches(consumer, from)) {
        return Ok(());
    }
    for at in manifests::externals_into(consumer, tree, from) {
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
