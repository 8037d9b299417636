//! The files that a server reads although no snapshot lists them: ignored ones, and libraries.

use std::{
    fs::{self, DirEntry},
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
};

use regraft_plan::{RealPath, RelPath, Snapshot, TOOL_MARKS};

/// What a server reads.
pub struct Inputs {
    pub extensions: &'static [&'static str],
    /// The name of the file that makes a folder a package. A link is followed only to such a folder.
    pub manifest: &'static str,
    /// Folders besides the root.
    pub beside: Vec<PathBuf>,
}

/// A fingerprint of their sizes and times. A server is not told when they change, so it must then be replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unlisted(u64);

impl Unlisted {
    pub fn take(snapshot: &Snapshot, inputs: &Inputs) -> Self {
        let disk = snapshot.on_disk();
        let is_unlisted_input = |path: &Path| {
            path.extension().is_some_and(|extension| inputs.extensions.iter().any(|wanted| extension == *wanted))
                && !RelPath::within(disk.root(), path).is_some_and(|path| disk.lists(&path))
        };
        let mut tops = [&[disk.root().to_path_buf()], &inputs.beside[..]].concat();
        let (mut waiting, mut hasher) = (tops.clone(), DefaultHasher::new());
        while let Some(folder) = waiting.pop() {
            let entries = entries(&folder);
            let is_mark = |entry: &DirEntry| TOOL_MARKS.iter().any(|mark| entry.file_name() == *mark);
            if entries.iter().any(is_mark) && !tops.contains(&folder) {
                continue;
            }
            for entry in entries {
                let (path, Ok(kind)) = (entry.path(), entry.file_type()) else { continue };
                if kind.is_dir() {
                    waiting.push(path);
                } else if is_unlisted_input(&path) {
                    (fs::metadata(&path).map(|file| (file.len(), file.modified().ok())).ok(), path).hash(&mut hasher);
                } else if kind.is_symlink()
                    && path.join(inputs.manifest).exists()
                    && let Ok(package) = path.real()
                {
                    (&path, &package).hash(&mut hasher);
                    if !tops.iter().any(|top| package.starts_with(top)) {
                        tops.push(package.clone());
                        waiting.push(package);
                    }
                }
            }
        }
        Self(hasher.finish())
    }
}

/// Sorted, and without git's and Regraft's own.
fn entries(folder: &Path) -> Vec<DirEntry> {
    let mut entries: Vec<DirEntry> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
    entries.retain(|entry| entry.file_name() != ".git" && entry.file_name() != ".regraft");
    entries.sort_by_cached_key(DirEntry::file_name);
    entries
}
