//! What `rename` asks of a language, besides the census.

use regraft_plan::{Draft, Note, Plan, RelPath, Result, Snapshot};

use crate::{Census, Definition, Language, Site};

pub trait Renaming: Language {
    /// Fails as `invalid` if `symbol` cannot have this name, or as `refused` if it cannot be renamed at all.
    fn check_name(&self, snapshot: &Snapshot, symbol: &Definition, name: &str) -> Result<()>;

    /// Existing definitions of `name` that the family would collide with although no reference changes its meaning:
    /// in the same scope, or a member of a base class or a subclass, a library's too.
    fn collisions(&self, snapshot: &Snapshot, census: &Census, name: &str) -> Result<Vec<Note>>;

    /// The name `new` as `site` must spell it, where that has the old one in a form of its own. `text` is its file's.
    fn spell(&self, census: &Census, text: &str, site: &Site, new: &str) -> String {
        census.in_form_of(&text[site.span.range()], new)
    }

    /// What code calls the component that the file at `path` is, and the definitions that give it that name.
    fn names_of_file(&self, _snapshot: &Snapshot, _path: &RelPath) -> Result<Option<(String, Vec<Definition>)>> {
        Ok(None)
    }

    /// If the file at `home` is named after `old`, it and all else that is, each with its path when named after `new`.
    /// A folder comes after its files.
    fn files_named_after(
        &self,
        _snapshot: &Snapshot,
        _home: &RelPath,
        _old: &str,
        _new: &str,
    ) -> Result<Vec<(RelPath, RelPath)>> {
        Ok(Vec::new())
    }

    /// Adds what a rename needs besides its sites: a module's file, a kept outside name, warnings.
    fn complete_rename(&self, census: &Census, name: &str, draft: &mut Draft) -> Result<()>;

    /// Says which outside names go with a family that is deleted, among them those that a rename would keep.
    fn complete_deletion(&self, _census: &Census, _draft: &mut Draft) -> Result<()> {
        Ok(())
    }

    /// Adds to a checked rename the edits that only tidy it, and that would mislead the rebind check.
    fn tidy_rename(&self, _snapshot: &Snapshot, _census: &Census, _name: &str, plan: Plan) -> Result<Plan> {
        Ok(plan)
    }
}
