//! What the standard library and other crates do with code and names: rows keyed by qualified name.
//!
//! Each library has one file, which holds no logic. The rows list what is harmless, so whatever has no row is unknown.

mod anyhow;
mod async_trait;
mod bindings;
mod clap;
mod log;
mod nameless;
mod pin_project;
mod rows;
mod schemars;
mod serde;
mod standard;
mod strum;
mod testing;
mod thiserror;
mod tracing;

pub(crate) use bindings::{BINDING_ATTRIBUTES, BOUND_NAME_KEYS};
use regraft_model::lists;
use rows::RustLibrary;
pub(crate) use rows::{AttributeRole, DeriveRole, MacroBehaviour, MacroRow, RustBehaviour, TypeRole};
pub(crate) use standard::{
    ATTRIBUTES_WITHOUT_NAMES, DERIVES_THAT_MAKE_NO_VALUE, NUMBERS, OWN_PLACE_MACROS, PRELUDE, PRELUDES,
    TYPE_NAME_FUNCTIONS, traits,
};

pub(crate) use self::serde::PATH_KEYS;
use crate::syntax::RustQualifiedName;

const LIBRARIES: [RustLibrary; 14] = [
    standard::ROWS,
    anyhow::ROWS,
    async_trait::ROWS,
    clap::ROWS,
    log::ROWS,
    nameless::ROWS,
    pin_project::ROWS,
    schemars::ROWS,
    serde::ROWS,
    strum::ROWS,
    testing::ROWS,
    thiserror::ROWS,
    tracing::ROWS,
    // Last, so that a bare `command` is clap's.
    bindings::ROWS,
];

/// `path` is where the function is defined, as in `alloc::vec::Vec::len`.
pub(crate) fn function(path: &str) -> Option<RustBehaviour> {
    let mut rows = LIBRARIES.iter().flat_map(|library| library.functions);
    rows.find(|(owners, names, _)| is_member(path, owners, names)).map(|row| row.2)
}

pub(crate) fn macro_row(path: &str) -> Option<&'static MacroRow> {
    LIBRARIES.iter().flat_map(|library| library.macros).find(|row| is_member(path, row.owners, row.names))
}

/// For a call that no engine is asked about, the standard library's macro of this name.
pub(crate) fn standard_macro(name: &str) -> Option<&'static MacroRow> {
    standard::ROWS.macros.iter().find(|row| lists(row.names, name))
}

/// The same for a macro of any library.
pub(crate) fn written_macro(name: &RustQualifiedName) -> Option<&'static MacroRow> {
    let is_of =
        |row: &MacroRow| name.can_be(&format!("{}::{}", row.owners.split(':').next().unwrap_or_default(), name.last()));
    let mut rows = LIBRARIES.iter().flat_map(|library| library.macros);
    standard_macro(name.last()).or_else(|| rows.find(|row| lists(row.names, name.last()) && is_of(row)))
}

pub(crate) fn type_role(path: &str) -> Option<TypeRole> {
    LIBRARIES.iter().flat_map(|library| library.types).find(|(owners, _)| is_within(path, owners)).map(|row| row.1)
}

pub(crate) fn attribute(name: &RustQualifiedName) -> Option<AttributeRole> {
    let mut rows = LIBRARIES.iter().flat_map(|library| library.attributes);
    rows.find(|(paths, _)| paths.split(' ').any(|path| name.can_be(path))).map(|row| row.1)
}

pub(crate) fn derive(name: &RustQualifiedName) -> Option<DeriveRole> {
    let mut rows = LIBRARIES.iter().flat_map(|library| library.derives);
    rows.find(|(paths, _)| paths.split(' ').any(|path| name.can_be(path))).map(|row| row.1)
}

/// Whether `path` is one of `owners`, or lies in one.
pub(crate) fn is_within(path: &str, owners: &str) -> bool {
    let holds = |owner| path.strip_prefix(owner).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"));
    owners.split(' ').any(holds)
}

fn is_member(path: &str, owners: &str, names: &str) -> bool {
    path.rsplit_once("::").is_some_and(|(owner, name)| is_within(owner, owners) && (names == "*" || lists(names, name)))
}
