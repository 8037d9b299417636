//! Tidying the files that a plan has taken text from.

use std::{collections::BTreeMap, ops::Range};

use regraft_plan::{Plan, RelPath, Result};

use super::Edits;
use crate::Planner;

/// `plan`, followed by the removal of the imports that only the text in `gone` used.
pub(crate) fn remove_spent_imports(
    planner: &Planner,
    plan: Plan,
    gone: &BTreeMap<&RelPath, Vec<Range<usize>>>,
) -> Result<Plan> {
    let after = planner.snapshot.with(&plan);
    let mut edits = Edits::new(&after, planner.decisions, "");
    for (path, ranges) in gone.iter().filter(|(_, ranges)| !ranges.is_empty()) {
        let (Some(language), paths) = (planner.languages.of(path), std::slice::from_ref(*path)) else { continue };
        let before = language.anatomies(planner.snapshot, paths)?;
        let spent: Vec<_> = before.iter().flat_map(|anatomy| anatomy.imports_only_for(ranges)).collect();
        if spent.is_empty() {
            continue;
        }
        for now in language.anatomies(&after, paths)? {
            let is_spent = |name: &str| spent.iter().any(|old| old.name == name) && now.reads_of(name).next().is_none();
            let imports: Vec<_> = now.imports.iter().filter(|import| is_spent(&import.name)).cloned().collect();
            language.remove_imports(path, &imports, &mut edits)?;
        }
    }
    Ok(plan.then(edits.finish()?))
}

/// `plan`, followed by what keeps its files modules. A new file is compared with `parent`.
pub(crate) fn keep_modules(planner: &Planner, plan: Plan, parent: Option<&RelPath>) -> Result<Plan> {
    let after = planner.snapshot.with(&plan);
    let mut edits = Edits::new(&after, planner.decisions, "");
    for path in plan.written() {
        if let (Some(language), Some(old)) = (planner.languages.of(path), plan.old_path(path).or(parent.cloned())) {
            language.keep_module(path, &planner.snapshot.text(&old)?, &mut edits)?;
        }
    }
    Ok(plan.then(edits.finish()?))
}
