//! Tidying the files that a plan has taken text from.

use std::{collections::BTreeMap, ops::Range};

use regraft_model::relocate::Relocating;
use regraft_plan::{Draft, Plan, RelPath, Result, Span};

use crate::{Planner, loading::keep_loads};

/// `plan`, followed by all that the loss of the text in `gone` calls for.
pub(crate) fn tidy(planner: &Planner, plan: Plan, gone: &[Span]) -> Result<Plan> {
    let plan = keep_loads(planner, remove_spent_imports(planner, plan, gone)?)?;
    keep_modules(planner, plan, None)
}

/// `plan`, followed by the removal of the imports that only the text in `gone` used.
fn remove_spent_imports(planner: &Planner, plan: Plan, gone: &[Span]) -> Result<Plan> {
    let mut by_file: BTreeMap<&RelPath, Vec<Range<usize>>> = BTreeMap::new();
    gone.iter().for_each(|span| by_file.entry(&span.path).or_default().push(span.range()));
    let after = planner.snapshot.with(&plan);
    let mut draft = Draft::new(&after, "").choosing(&planner.decisions.choices);
    // All of the old tree first, so that an engine turns to the changed one only once.
    let mut spent_by_file = Vec::new();
    for (path, ranges) in &by_file {
        let Some(language) = relocating(planner, path) else { continue };
        let before = language.anatomies(planner.snapshot, std::slice::from_ref(*path))?;
        let spent: Vec<_> = before.iter().flat_map(|anatomy| anatomy.imports_only_for(ranges)).collect();
        spent_by_file.extend((!spent.is_empty()).then_some((*path, language, spent)));
    }
    for (path, language, spent) in spent_by_file {
        for now in language.anatomies(&after, std::slice::from_ref(path))? {
            let is_spent = |name: &str| spent.iter().any(|old| old.name == name) && now.reads_of(name).next().is_none();
            let imports: Vec<_> = now.imports.iter().filter(|import| is_spent(&import.name)).cloned().collect();
            language.remove_imports(path, &imports, &mut draft)?;
        }
    }
    Ok(plan.then(draft.finish()?))
}

/// `plan`, followed by what keeps its files modules. A new file is compared with `parent`.
pub(crate) fn keep_modules(planner: &Planner, plan: Plan, parent: Option<&RelPath>) -> Result<Plan> {
    let after = planner.snapshot.with(&plan);
    let mut draft = Draft::new(&after, "").choosing(&planner.decisions.choices);
    for path in plan.written() {
        if let (Some(language), Some(old)) = (relocating(planner, path), plan.old_path(path).or(parent.cloned())) {
            language.keep_module(path, &planner.snapshot.text(&old)?, &mut draft)?;
        }
    }
    Ok(plan.then(draft.finish()?))
}

fn relocating<'a>(planner: &Planner<'a>, path: &RelPath) -> Option<&'a dyn Relocating> {
    planner.languages.of(path)?.capabilities().relocating
}
