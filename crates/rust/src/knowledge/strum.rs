//! `strum`.

use super::rows::{AttributeRole, DeriveRole, RustLibrary};

pub(super) const ROWS: RustLibrary = RustLibrary {
    attributes: &[("strum", AttributeRole::Helper)],
    derives: &[
        ("strum::EnumCount strum::EnumIter strum::FromRepr", DeriveRole::Private),
        ("strum_macros::EnumCount strum_macros::EnumIter strum_macros::FromRepr", DeriveRole::Private),
    ],
    ..RustLibrary::EMPTY
};
