//! How files reach each other: specifiers, imports and exports, and the packages that they sit in.

mod exports;
pub(crate) mod manifest;
mod resolver;
mod route;
mod table;
mod view;

pub(crate) use exports::{Lookup, Reach};
pub(crate) use resolver::{Resolver, Target};
pub(crate) use route::Route;
pub(crate) use table::{ImportKind, Module};
