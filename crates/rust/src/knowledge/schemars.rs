//! `schemars`, which follows the names that serde gives.

use super::rows::{AttributeRole, DeriveRole, RustLibrary};

pub(super) const ROWS: RustLibrary = RustLibrary {
    attributes: &[("schemars", AttributeRole::Helper)],
    derives: &[("schemars::JsonSchema", DeriveRole::Private)],
    ..RustLibrary::EMPTY
};
