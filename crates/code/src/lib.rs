//! The [`Language`] trait, and all that is the same in every language: targets, the census of a name's sites,
//! decisions, rename and its rebind check.

mod census;
mod check;
mod definition;
mod evidence;
mod language;

pub use census::{Binding, Census, Class, Role, Site, Spelling};
pub use check::{Output, Process, Scope, Workbench};
pub use definition::{Definition, Kind};
pub use evidence::{Observation, Probe};
pub use language::{EngineStatus, Language, Languages, Package, Referent};
