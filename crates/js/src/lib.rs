//! TypeScript and JavaScript: binding, imports, edits and transforms.
//!
//! oxc answers for scopes and modules, in process. TypeScript's own server is started only for members.

mod bind;
mod check;
mod engine;
mod graph;
mod language;
mod lookup;
mod members;
mod modules;
mod probe;
mod project;
mod relocate;
mod rename;
mod signature;
mod syntax;
mod transform;

pub use language::TypeScript;
