//! What a new import sets going.

use regraft_model::{Language, loading::LoadedModule};
use regraft_plan::{RelPath, Result, Snapshot};

use super::steps::ModuleGraph;

/// Whether importing `home` would run a module of the project that changes something, and that `user` does not load now.
pub(crate) fn starts_acting(language: &dyn Language, tree: &Snapshot, user: &RelPath, home: &RelPath) -> Result<bool> {
    let Some(language) = language.capabilities().loading else { return Ok(false) };
    let graph = ModuleGraph::reached_from(language, tree, [user, home])?;
    let loaded = graph.order(&LoadedModule::Project(user.clone()));
    for module in graph.order(&LoadedModule::Project(home.clone())) {
        if matches!(module, LoadedModule::Project(_)) && !loaded.contains(&module) && graph.changes_anything(&module)? {
            return Ok(true);
        }
    }
    Ok(false)
}
