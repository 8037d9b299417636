//! Gate 2 for both tiers: what manifests and specs refer to must still be there.

use regraft_plan::{Fault, Plan, RelPath, Result, Snapshot, Span};
use regraft_spec::{MANIFEST, Manifest, SpecProject, Tree, malformed_as_fault};

use crate::lock::Lock;

/// The faults of `after` that `before` does not have.
pub fn new_faults(before: &Snapshot, after: &Snapshot, plan: &Plan) -> Result<Vec<Fault>> {
    if !Tree::is_touched(before, plan) {
        return Ok(Vec::new());
    }
    let after = match Tree::read(after) {
        Ok(after) => after,
        Err(error) => return malformed_as_fault(error, before, plan).map(|fault| vec![fault]),
    };
    // Before a plan that repairs a manifest nothing could be read, so no fault is known to be new.
    let Ok(before) = Tree::read(before) else { return Ok(Vec::new()) };
    let mut new = regraft_spec::new_faults(&before, &after, plan)?;
    if plan.changes().iter().any(|(file, change)| file.file_name() == MANIFEST || change.after.is_none()) {
        let mut old = faults(&before)?;
        new.extend(faults(&after)?.into_iter().filter(|fault| {
            let is_same = |old: &Fault| {
                old.code == fault.code && plan.new_path(&old.place.path).as_ref() == Some(&fault.place.path)
            };
            old.iter().position(is_same).map(|at| old.remove(at)).is_none()
        }));
    }
    Ok(new)
}

/// Requirements that nothing meets or that go round in a circle, and boot snippets that are missing.
pub fn faults(tree: &Tree) -> Result<Vec<Fault>> {
    let (locks, mut faults) = (Lock::all(tree)?, Vec::new());
    for (project, manifest) in tree.projects.iter().filter_map(|project| Some((project, project.manifest.as_ref()?))) {
        let mut report = |at: std::ops::Range<usize>, code: &str, message: String| {
            faults.push(Fault {
                place: tree.snapshot.place(&Span::new(&manifest.file.path, at)),
                code: code.into(),
                message,
            });
        };
        for requirement in &manifest.requires {
            let (package, at) = (&requirement.fqid, requirement.key_range.clone());
            let source = tree.select(project, requirement);
            if source.is_none()
                && !locks.iter().any(|(_, lock)| lock.meets(requirement))
                && tree.installed_manifest(project, requirement).is_none()
            {
                let wanted = requirement.version.iter().fold(package.to_string(), |name, it| format!("{name} {it}"));
                report(at, "missing-package", format!("{wanted} is required, but is neither on disk nor in a lock"));
            } else if project.fqid().is_some_and(|own| own == package || source.is_some_and(|it| tree.reaches(it, own)))
            {
                report(at, "package-cycle", format!("{package} requires {} in turn", project.public_name()));
            } else if let Some(path) = requirement.path.as_ref().and_then(|path| project.root.join(path).ok())
                && tree.project_at(&path).is_none()
            {
                report(at, "missing-package", format!("there is no package at {path}"));
            }
        }
        if let Some(snippet) = manifest.snippet.as_ref().filter(|_| snippet_file(tree, project, manifest).is_none()) {
            let at = manifest.file.root()["boot_snippet"]["source"].span().unwrap_or_default();
            report(at, "missing-snippet", format!("the boot snippet {} does not exist", snippet.source));
        }
    }
    Ok(faults)
}

/// The file of a package's boot snippet, in whichever format it is.
pub fn snippet_file(tree: &Tree, project: &SpecProject, manifest: &Manifest) -> Option<RelPath> {
    manifest.snippet.as_ref()?.file(&tree.snapshot, &project.root)
}
