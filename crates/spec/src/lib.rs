//! The spec tier: the units of spec documents, the tags and citations that point at them, and the index.
//!
//! A [`Tree`] holds the projects of a snapshot and reads documents and code as they are asked for. Each operation
//! gives a plan for the files that people write; [`upkeep`] then brings the generated ones up to date.

mod address;
mod anchored_paths;
mod arguments;
mod check;
mod citation;
mod config;
mod edge;
mod explain;
mod facts;
mod findings;
mod format;
mod fqid;
mod gate;
mod index;
mod index_rows;
mod manifest;
mod markdown;
mod operations;
mod outline;
mod paths;
mod project;
mod reindex;
mod relinking;
mod relocation;
mod requirements;
mod resolve;
mod rewriter;
mod selection;
mod shelf;
mod slot;
mod tags;
mod tombstone;
mod toml_file;
mod tree;
mod upkeep;
mod wiring;
mod xml;

pub use address::Address;
pub use arguments::unknown;
pub use check::check;
pub use citation::{Citation, CitationForm};
pub use config::CONFIG;
pub use explain::{EdgeReport, Explanation, UnitReport, explain};
pub use facts::FACTS;
pub use findings::{SpecFinding, SpecFindings};
pub use format::{Format, spliced};
pub use fqid::{Fqid, PackageReference};
pub use gate::{malformed_as_fault, new_faults};
pub use manifest::{BootSnippet, MANIFEST, Manifest, ManifestLink, Requirement};
pub use operations::{BumpRevision, IndexSpecs, MoveUnit, RenameAddress, RetargetEdge, fold_document, move_documents};
pub use paths::PathMoves;
pub use project::SpecProject;
pub use reindex::reindex;
pub use relocation::Relocation;
pub use requirements::{admits, require, unrequire};
pub use rewriter::{Decide, Rewriter};
pub use selection::{Closure, Needed};
pub use slot::{LOCK, PackageSlot, SLOTS};
pub use toml_file::{TomlFile, TomlWord, quoted};
pub use tree::{BOOT_FOLDERS, BOOT_OUTPUTS, Tree};
pub use upkeep::upkeep;
pub use wiring::Needs;
