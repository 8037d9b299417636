//! The package tier: manifests, the lock, slots and boot files.
//!
//! An operation edits only what people write: sources and manifests. [`upkeep`] then compares the tree before and
//! after, and brings all that is derived up to date. So any other change to a package gets the same care.

mod boot;
mod check;
mod content;
mod derived;
mod lock;
mod operations;
mod references;
mod relock;
mod slot_files;
mod upkeep;

pub use check::check;
pub use operations::{
    MergePackage, MovePackageBetweenGroups, RelocateBootSnippet, RenamePackage, RepointDependency, SplitPackage,
};
pub use references::new_faults;
pub use upkeep::upkeep;
