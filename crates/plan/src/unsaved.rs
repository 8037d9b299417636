//! Files that a snapshot takes as given, whatever the disk holds.

use std::{collections::BTreeMap, sync::Arc};

use crate::{Change, File, Mode, Plan, RelPath, Result, Snapshot, Text};

/// The text in an editor's buffers.
#[derive(Clone, Default)]
pub struct Unsaved {
    buffers: BTreeMap<RelPath, Arc<Text>>,
    /// These win over the buffers. `None` stands for no file.
    held: BTreeMap<RelPath, Option<File>>,
}

impl Unsaved {
    pub fn of(buffers: impl IntoIterator<Item = (RelPath, Arc<Text>)>) -> Self {
        Self { buffers: buffers.into_iter().collect(), held: BTreeMap::new() }
    }

    /// The same, with the files of `plan` as it found them. An editor may then make the change, and save it, while
    /// the gates still compare the two sides.
    pub fn holding_before(&self, plan: &Plan) -> Self {
        let held = plan.changes().iter().map(|(path, change)| (path.clone(), change.before.clone())).collect();
        Self { buffers: self.buffers.clone(), held }
    }

    /// As an overlay of `saved`. Each change has the given file on both sides, because the disk's own does not matter.
    pub(crate) fn overlay(&self, saved: &Snapshot) -> Result<Plan> {
        let mut files = self.held.clone();
        for (path, text) in self.buffers.iter().filter(|(path, _)| !self.held.contains_key(*path)) {
            let old = saved.try_text(path)?;
            if old.as_ref().is_some_and(|old| old.as_str() == text.as_str()) || !is_in_project(saved, path) {
                continue;
            }
            let bytes = old.and_then(|old| old.encode(path, text.as_str()).ok()).unwrap_or(text.as_bytes().into());
            let mode = saved.file(path)?.map_or(Mode::PLAIN, |file| file.mode);
            files.insert(path.clone(), Some(File::new(bytes, mode)));
        }
        let changes = files.into_iter().map(|(path, file)| (path, Change { before: file.clone(), after: file }));
        Ok(Plan { changes: changes.collect(), ..Plan::default() })
    }
}

/// A file that was never saved belongs to the project if the folder that it would be made in does.
fn is_in_project(saved: &Snapshot, path: &RelPath) -> bool {
    if saved.is_file(path) {
        return saved.lists(path);
    }
    let folder = path.ancestors().find(|folder| saved.is_folder(folder)).unwrap_or_default();
    !saved.is_folder(path) && (folder.is_root() || !saved.files_under(&folder).is_empty())
}
