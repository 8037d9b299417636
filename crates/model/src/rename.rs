//! What `rename` asks of a language, besides the census.

use regraft_plan::{Draft, Note, Plan, Result, Snapshot};

use crate::{Census, Definition, Language};

pub trait Renaming: Language {
    /// Fails as `invalid` if `symbol` cannot have this name, or as `refused` if it cannot be renamed at all.
    fn check_name(&self, snapshot: &Snapshot, symbol: &Definition, name: &str) -> Result<()>;

    /// Existing definitions of `name` that the family would collide with although no reference changes its meaning:
    /// in the same scope, or a member of a base class or a subclass, a library's too.
    fn collisions(&self, snapshot: &Snapshot, census: &Census, name: &str) -> Result<Vec<Note>>;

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
