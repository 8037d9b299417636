//! The [`Language`] trait, and all that is the same in every language: targets, the census of a name's sites,
//! decisions, the operations on symbols, and the graph.

pub mod graph;
pub mod relocate;
pub mod signature;
pub mod transform;

mod census;
mod check;
mod decisions;
mod definition;
mod evidence;
mod language;
mod planner;
mod radius;
mod rebind;
mod rename;
mod target;
mod words;

pub use census::{Binding, Census, Class, Role, Site, Spelling};
pub use check::{Output, Process, Scope, Workbench};
pub use decisions::{Decisions, Finding, Question};
pub use definition::{Definition, Kind};
pub use evidence::{Observation, Probe};
pub use language::{EngineStatus, Language, Languages, Package, Referent};
pub use planner::{CensusCache, Planner};
pub use radius::{Radius, is_test_path};
pub use rename::RenameSymbol;
pub use words::{lists, whole_words};
