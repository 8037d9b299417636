//! `thiserror`.

use super::rows::{AttributeRole, DeriveRole, RustLibrary};

pub(super) const ROWS: RustLibrary = RustLibrary {
    attributes: &[("backtrace error from source", AttributeRole::Helper)],
    derives: &[("thiserror::Error", DeriveRole::Private)],
    ..RustLibrary::EMPTY
};
