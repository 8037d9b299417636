//! What cargo says of the project.

mod dependencies;
mod layout;
mod mirror;
mod process;

pub(crate) use dependencies::{Dependencies, Features};
pub(crate) use layout::{CargoLayout, CargoPackage, Crate, is_manifest};
pub(crate) use mirror::Mirror;
pub(crate) use process::{OFFLINE, offline};
