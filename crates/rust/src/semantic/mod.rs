//! What the code means: how files make crates, what a name refers to, and what running an expression does.

mod analysis;
mod cargo;
mod configurations;
mod effects;
mod engine;
mod flow;
mod host;
mod modules;
mod oracle;
mod referent;
mod replies;
mod resolve;
mod routes;
mod session;
mod types;

pub(crate) use analysis::{Analysis, is_rust, locked};
pub(crate) use cargo::{Crate, Dependencies, Features, Layout, Mirror, OFFLINE, Package, is_manifest, offline};
pub(crate) use configurations::Configuration;
pub(crate) use effects::Evaluator;
pub(crate) use engine::{Analyzer, Engine, Load, install};
pub(crate) use flow::flow_of;
pub(crate) use host::Host;
pub(crate) use modules::{Module, Modules, Placement};
pub(crate) use oracle::Oracle;
pub(crate) use referent::referents;
pub(crate) use replies::{Answer, Description, Target, Type};
pub(crate) use resolve::{Occurrence, OccurrenceReader, Setting, Shape};
pub(crate) use routes::{
    FoundMacro, ItemPath, ModuleScope, PathStep, Route, Routes, Stand, is_textual, macro_definition, path_to,
};
pub use session::Rust;
pub(crate) use types::{Depth, TypeFacts};
