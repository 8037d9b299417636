//! What a new import sets going.

use regraft_model::{Language, loading::Module};
use regraft_plan::{RelPath, Result, Snapshot};

use super::steps::ModuleGraph;

/// Whether importing `home` would run a module of the project that changes something, and that `user` does not load now.
pub(crate) fn starts_acting(language: &dyn Language, tree: &Snapshot, user: &RelPath, home: &RelPath) -> Result<bool> {
    let Some(language) = language.capabilities().loading else { return Ok(false) };
    let graph = ModuleGraph::reached_from(language, tree, [user, home])?;
    let loaded = graph.order(&Module::Project(user.clone()));
    for module in graph.order(&Module::Project(home.clone())) {
        if matches!(module, Module::Project(_)) && !loaded.contains(&module) && graph.changes_anything(&module)? {
            return Ok(true);
        }
    }
    Ok(false)
}
