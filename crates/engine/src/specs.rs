//! The spec and package tiers, as operations, upkeep and a part of gate 2.

use regraft_model::libraries::LibraryRename;
pub(crate) use regraft_package::upkeep;
pub use regraft_package::{
    MergePackage, MovePackageBetweenGroups, RefreshPackages, RelocateBootSnippet, RenamePackage, RepointDependency,
    SplitPackage,
};
use regraft_plan::{Draft, Error, FailureKind, Fault, Place, Plan, RelPath, Result, Snapshot};
use regraft_refactor::Planner;
pub use regraft_spec::{
    BumpRevision, Explanation, IndexSpecs, MoveUnit, RenameAddress, RetargetEdge, SpecFinding, SpecFindings,
};
use regraft_verify::{ReferenceCheck, count};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Project, Reply, revision::Revision};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "op", rename_all = "kebab-case")]
pub enum SpecOperation {
    RenameAddress(RenameAddress),
    MoveUnit(MoveUnit),
    RetargetEdge(RetargetEdge),
    BumpRevision(BumpRevision),
    IndexSpecs(IndexSpecs),
    RenamePackage(RenamePackage),
    MovePackageBetweenGroups(MovePackageBetweenGroups),
    RepointDependency(RepointDependency),
    RelocateBootSnippet(RelocateBootSnippet),
    SplitPackage(SplitPackage),
    MergePackage(MergePackage),
    RefreshPackages(RefreshPackages),
}

impl SpecOperation {
    pub(crate) fn plan(&self, planner: &Planner) -> Result<Plan> {
        let (snapshot, decide) = (planner.snapshot, &|place: &Place| planner.decisions.choices.choice(place));
        match self {
            Self::RenameAddress(operation) => operation.plan(snapshot, decide),
            Self::MoveUnit(operation) => operation.plan(snapshot, decide),
            Self::RetargetEdge(operation) => operation.plan(snapshot),
            Self::BumpRevision(operation) => operation.plan(snapshot),
            Self::IndexSpecs(operation) => operation.plan(snapshot),
            Self::RenamePackage(operation) => rename_package(operation, planner, decide),
            Self::MovePackageBetweenGroups(operation) => operation.plan(snapshot, decide),
            Self::RepointDependency(operation) => operation.plan(snapshot),
            Self::RelocateBootSnippet(operation) => operation.plan(snapshot, decide),
            Self::SplitPackage(operation) => operation.plan(snapshot, decide),
            Self::MergePackage(operation) => operation.plan(snapshot, decide),
            Self::RefreshPackages(operation) => operation.plan(snapshot),
        }
    }
}

/// The package tier knows no language and no language knows packages, so the two meet here. The code goes first,
/// while every path still leads to it.
fn rename_package(operation: &RenamePackage, planner: &Planner, decide: regraft_spec::Decide) -> Result<Plan> {
    let (code, mut plan) = (operation.package_code(planner.snapshot)?, Plan::default());
    let (mut names, mut folders) = (Vec::new(), Vec::new());
    let languages = planner.languages.iter().filter_map(|language| language.capabilities().library_renaming);
    for (language, (source, slots)) in languages.flat_map(|it| code.folders.iter().map(move |folder| (it, folder))) {
        for library in language.libraries(planner.snapshot, source)? {
            let is_installed = code.installed.iter().any(|slot| library.folder.starts_with(slot));
            let Some(to) = code.renamed(&library.name).filter(|_| !is_installed) else { continue };
            if !operation.code {
                plan.warnings
                    .push(format!("`{}` in {} keeps its name; --code renames it too", library.name, library.folder));
                continue;
            }
            let inside = library.folder.below(source).unwrap_or("");
            let copies: Vec<RelPath> = slots.iter().map(|slot| slot.join(inside)).collect::<Result<_>>()?;
            let snapshot = planner.snapshot.with(&plan);
            let mut draft = Draft::new(&snapshot, "").choosing(&planner.decisions.choices);
            let rename = LibraryRename { library: &library, to: &to, copies: &copies, derived: &code.installed };
            language.rename_library(&mut draft, &rename)?;
            plan = plan.then(draft.finish()?);
            if !inside.is_empty() && library.folder.file_name() == library.name {
                folders.push((library.folder.clone(), library.folder.parent().join(&to)?));
            }
            names.extend([(library.name.replace('-', "_"), to.replace('-', "_")), (library.name, to)]);
        }
    }
    if !folders.is_empty() {
        let moved = code.move_folders(&planner.snapshot.with(&plan), &folders, decide)?;
        plan = plan.then(moved);
    }
    let renamed = operation.plan(&planner.snapshot.with(&plan), &names, decide)?;
    Ok(plan.then(renamed))
}

pub(crate) struct SpecReferences;

impl ReferenceCheck for SpecReferences {
    fn new_faults(&self, before: &Snapshot, after: &Snapshot, plan: &Plan) -> Result<Vec<Fault>> {
        regraft_package::new_faults(before, after, plan)
    }
}

/// Which findings of a check to give.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckFilter {
    /// A git revision. Only the faults and warnings that it does not have are given.
    #[serde(default)]
    pub since: Option<String>,
}

impl Project {
    pub fn check_specs(&self, filter: &CheckFilter) -> Result<Reply<SpecFindings>> {
        self.checked("specs", regraft_spec::check, filter)
    }

    pub fn check_packages(&self, filter: &CheckFilter) -> Result<Reply<SpecFindings>> {
        self.checked("packages", regraft_package::check, filter)
    }

    fn checked(
        &self,
        subject: &str,
        check: fn(&Snapshot) -> Result<SpecFindings>,
        filter: &CheckFilter,
    ) -> Result<Reply<SpecFindings>> {
        let snapshot = self.snapshot()?;
        let Some(revision) = &filter.since else { return Ok(verdict(subject, "", check(&snapshot)?)) };
        let old = match check(&at_revision(&snapshot, revision)?) {
            // There were no specs yet, or they could not be read, so no fault is known to be old.
            Err(error) if error.outcome == FailureKind::Invalid => SpecFindings::default(),
            found => found?,
        };
        Ok(verdict(subject, "new ", check(&snapshot)?.since(&old)))
    }

    /// `subject` is a `spec://` address or a tagged symbol.
    pub fn explain_spec(&self, subject: &str) -> Result<Reply<Explanation>> {
        let found = regraft_spec::explain(&self.snapshot()?, subject)?;
        let summary = format!("{subject}: {}, {}", count(found.units.len(), "unit"), count(found.edges.len(), "edge"));
        Ok(Reply::ok(summary, found))
    }
}

fn at_revision(snapshot: &Snapshot, name: &str) -> Result<Snapshot> {
    let changes = Revision::find(snapshot.root(), Some(name))?.changes(snapshot)?;
    Ok(snapshot.with(&Plan::from_changes(changes).reversed()))
}

fn verdict(subject: &str, age: &str, found: SpecFindings) -> Reply<SpecFindings> {
    let (faults, warnings) =
        (count(found.faults.len(), &format!("{age}fault")), count(found.warnings.len(), &format!("{age}warning")));
    let error = found.faults.first().map(|first| {
        let message = format!("the {subject} have {faults}; the first is at {}: {}", first.place(), first.message);
        Error::new(FailureKind::Rejected, "faults", message, "correct each fault, then check again")
    });
    Reply::ok(format!("The {subject} have {faults} and {warnings}"), found).failing_if(error)
}
