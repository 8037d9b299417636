//! What only an application's framework can tell or write. Both run the project's code, so neither is for a preview.

use std::collections::BTreeSet;

use regraft_plan::{Errand, RelPath, Result, Snapshot};

use crate::{Language, Workbench};

/// What an application shows to the world, as its framework reports it.
#[derive(Clone, Debug, Default)]
pub struct Surface {
    /// The file that starts the application.
    pub application: RelPath,
    /// Each is a kind and a name, such as "column" and "shop_order.total".
    pub names: BTreeSet<(String, String)>,
    /// What the framework's own checks find wrong.
    pub complaints: BTreeSet<String>,
    /// Why the application could not be loaded, if it could not.
    pub failure: Option<String>,
}

/// In both methods `bench` holds the same tree as `snapshot`.
pub trait Frameworks: Language {
    /// The surface of each application in the tree. A tree with none starts no process.
    fn surfaces(&self, snapshot: &Snapshot, bench: &dyn Workbench) -> Result<Vec<Surface>>;

    /// Has the framework write what a plan asked for, and gives the new files with their text.
    fn run_errands(
        &self,
        snapshot: &Snapshot,
        errands: &[&Errand],
        bench: &dyn Workbench,
    ) -> Result<Vec<(RelPath, String)>>;
}
