//! Old migrations, which describe the tables as they were and which databases have already run.

use crate::syntax::{Module, ScopeId};

/// Whether the module is a migration of Django or of Alembic.
pub(crate) fn is_migration(module: &Module) -> bool {
    let binds = |name| module.outline.binds(ScopeId::MODULE, name);
    let is_djangos = module.path.as_ref().is_some_and(|path| path.parts().any(|part| part.contains("migrations")));
    is_djangos && binds("Migration") || binds("down_revision")
}
