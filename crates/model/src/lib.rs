//! The traits that a language implements, and the facts that they return.
//!
//! [`Language`] is the small core: parse, bind, check. Each further trait is one capability, listed in
//! [`Capabilities`]. The operations in `regraft-refactor` are written against these traits alone.

pub mod effects;
pub mod extract;
pub mod graph;
pub mod grouping;
pub mod inline;
pub mod libraries;
pub mod loading;
pub mod marks;
pub mod members;
pub mod merging;
pub mod placing;
pub mod publishing;
pub mod relocate;
pub mod replace;
pub mod signature;
pub mod testing;
pub mod transform;

mod capabilities;
mod census;
mod check;
mod decisions;
mod definition;
mod evidence;
mod frameworks;
mod held;
mod language;
mod lookup;
mod radius;
mod rename;
mod toolchain;
mod words;

pub use capabilities::Capabilities;
pub use census::{Binding, Census, Role, Site, SiteClass, Spelling, UnseenUser};
pub use check::{Output, Process, Scope, Workbench};
pub use decisions::{Decisions, Finding, Question};
pub use definition::{Definition, Kind};
pub use evidence::{Observation, Probe, Watching};
pub use frameworks::{Frameworks, Surface};
pub use language::{Language, Languages, Referent};
pub use lookup::Lookup;
pub use radius::{Radius, is_test_path};
pub use rename::Renaming;
pub use toolchain::{EngineStatus, Package, Toolchain};
pub use words::{lists, whole_words, word_at, words_in};
