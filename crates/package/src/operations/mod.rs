//! The operations of the package tier.

mod inherit;
mod manifests;
mod merge;
mod relocate_boot;
mod rename;
mod repoint;
mod respell;
mod split;
mod steps;
mod target;

pub use merge::MergePackage;
pub use relocate_boot::RelocateBootSnippet;
pub use rename::{MovePackageBetweenGroups, RenamePackage};
pub use repoint::RepointDependency;
pub use split::SplitPackage;
