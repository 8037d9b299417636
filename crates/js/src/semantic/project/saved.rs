//! The module tables of the files on disk, kept from one view and one request to the next.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use regraft_plan::{RelPath, Snapshot, Text};

use crate::semantic::modules::ModuleTable;

/// A table depends only on its file's path and text, so it holds for as long as that text does.
#[derive(Default)]
pub(crate) struct SavedTables(Mutex<HashMap<RelPath, Saved>>);

#[derive(Clone)]
struct Saved {
    text: Arc<Text>,
    table: Arc<ModuleTable>,
}

impl SavedTables {
    pub fn get_or(&self, path: &RelPath, text: Arc<Text>, read: impl FnOnce(&Text) -> ModuleTable) -> Arc<ModuleTable> {
        let known = self.0.lock().unwrap_or_else(PoisonError::into_inner).get(path).cloned();
        if let Some(known) = known.filter(|it| it.text.as_str() == text.as_str()) {
            return known.table;
        }
        let table = Arc::new(read(&text));
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(path.clone(), Saved { text, table: table.clone() });
        table
    }

    /// Forgets the files that `snapshot` no longer has.
    pub fn prune(&self, snapshot: &Snapshot) {
        let files = snapshot.files();
        self.0.lock().unwrap_or_else(PoisonError::into_inner).retain(|path, _| files.binary_search(path).is_ok());
    }
}
