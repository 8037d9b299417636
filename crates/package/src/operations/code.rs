//! The part that this tier plays when a package's code takes its new name. A language renames the libraries.

use regraft_plan::{Plan, RelPath, Result, Snapshot};
use regraft_spec::{Decide, PathMoves, Relocation, Rewriter, Tree};

use crate::content;

/// Where the code of the renamed releases is.
pub struct PackageCode {
    pub old_name: String,
    pub new_name: String,
    /// The folder of each release, with those of its slots.
    pub folders: Vec<(RelPath, Vec<RelPath>)>,
    /// The folders of all slots. Their files follow their sources, and are not to be edited.
    pub installed: Vec<RelPath>,
}

impl PackageCode {
    /// What the library `name` is called afterwards, if it is named after the package: `pay`, or `pay-cli`.
    pub fn renamed(&self, name: &str) -> Option<String> {
        let spellings = [("-", "-"), ("-", "_")]
            .map(|(hyphen, joint)| (self.old_name.replace(hyphen, joint), self.new_name.replace(hyphen, joint)));
        let mut fitting = spellings.into_iter().filter_map(|(old, new)| {
            let rest = name.strip_prefix(&old).filter(|rest| rest.is_empty() || rest.starts_with(['-', '_']))?;
            Some(new + rest)
        });
        let is_snake_case = name.contains('_') && !name.contains('-');
        if is_snake_case { fitting.next_back() } else { fitting.next() }.filter(|new| new != name)
    }

    /// Moves the `folders` of libraries, with the paths to them, in the sources and through the slots.
    pub fn move_folders(&self, snapshot: &Snapshot, folders: &[(RelPath, RelPath)], decide: Decide) -> Result<Plan> {
        let (tree, moves) = (Tree::read(snapshot)?, PathMoves(folders.iter().cloned().collect()));
        let (mut rewriter, mut followed) = (Rewriter::new(&tree, "", decide), moves.clone());
        for (old, new) in folders {
            content::movable(snapshot, old).iter().for_each(|file| rewriter.draft.move_file(file, &moves.apply(file)));
            for (source, slots) in &self.folders {
                let Some((old, new)) = old.below(source).zip(new.below(source)) else { continue };
                followed.0.extend(slots.iter().filter_map(|slot| slot.join(old).ok().zip(slot.join(new).ok())));
            }
            // An index knows a crate by the name of its folder.
            for config in tree.around(old).filter_map(|project| project.config_file.as_ref()).take(1) {
                let words = config.words().into_iter().filter(|word| !word.is_key && word.is_under(&["exempt"]));
                for word in words.filter(|word| word.text == old.file_name()) {
                    config.set(&mut rewriter.draft, Some(word.span.range()), new.file_name());
                }
            }
        }
        Relocation::of(followed).follow(&mut rewriter)?;
        rewriter.finish()
    }
}
