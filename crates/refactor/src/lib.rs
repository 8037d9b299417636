//! The operations on code, written once for every language: what each must touch, and when it refuses.
//!
//! An operation plans with a [`Planner`], and asks a language only through the traits of `regraft-model`.

pub mod graph;
pub mod rebind;
pub mod relocate;
pub mod signature;
pub mod transform;

mod aliases;
mod delete;
mod evaluation;
mod extract;
mod inline;
mod keep_old;
mod leftovers;
mod loading;
mod member;
mod namesakes;
mod planner;
mod rename;
mod replace;
mod sequence;
mod target;

pub use delete::DeleteSymbol;
pub use extract::{Extract, ExtractAs, extractable};
pub use inline::Inline;
pub use planner::{CensusCache, Planner};
pub use rename::RenameSymbol;
pub use replace::ReplaceUses;
