//! What the code means: how files make crates, what a name refers to, and what running an expression does.

mod analysis;
mod cargo;
mod configurations;
mod effects;
mod engine;
mod flow;
mod host;
mod libraries;
mod modules;
mod oracle;
mod referent;
mod replies;
mod resolve;
mod routes;
mod session;
mod type_names;
mod types;

pub(crate) use analysis::{Analysis, is_rust, locked};
pub(crate) use cargo::{
    CargoLayout, CargoPackage, Crate, Dependencies, Features, Mirror, OFFLINE, is_manifest, offline,
};
pub(crate) use configurations::Configuration;
pub(crate) use effects::RustEvaluator;
pub(crate) use engine::{Analyzer, AnalyzerEngine, Load, install};
pub(crate) use flow::flow_of;
pub(crate) use host::CompilerHost;
pub(crate) use modules::{ModulePlacement, Modules, RustModule};
pub(crate) use oracle::Oracle;
pub(crate) use referent::referents;
pub(crate) use replies::{Answer, Description, RustTarget, Type};
pub(crate) use resolve::{Occurrence, OccurrenceReader, Setting, Shape};
pub(crate) use routes::{
    FoundMacro, ItemPath, ModuleScope, NameRoute, PathStep, Routes, Stand, is_textual, macro_definition, path_to,
};
pub use session::Rust;
pub(crate) use type_names::type_name_reads;
pub(crate) use types::{Depth, TypeFacts};
