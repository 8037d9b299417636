//! What code means: binding, families, modules, effects and lookups.

pub(crate) mod anatomy;
pub(crate) mod bind;
pub(crate) mod components;
mod effects;
pub(crate) mod family;
pub(crate) mod held;
pub(crate) mod keys;
pub(crate) mod literals;
pub(crate) mod loading;
pub(crate) mod lookups;
pub(crate) mod members;
pub(crate) mod modules;
pub(crate) mod owner;
pub(crate) mod project;
pub(crate) mod referents;
pub(crate) mod routing;
pub(crate) mod server;
pub(crate) mod strictness;
mod typescript;
pub(crate) mod wire;
pub(crate) mod zones;

pub use typescript::TypeScript;
