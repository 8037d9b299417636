//! What one file says of other modules: specifiers, imports and exports, and the names that it takes from outside.

pub(crate) mod links;
mod loads;
pub(crate) mod manifest;
mod names;
mod outputs;
mod receivers;
pub(crate) mod reflection;
mod resolver;
mod route;
mod table;
mod unfollowed;
pub(crate) mod urls;
mod view;

pub(crate) use loads::GlobLoad;
pub(crate) use resolver::{ResolvedTarget, Resolver};
pub(crate) use route::Route;
pub(crate) use table::{Export, ImportKind, JsImport, ModuleTable};
