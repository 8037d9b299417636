//! `serde` and `serde_with`.

use super::rows::{AttributeRole, DeriveRole, RustLibrary};

pub(super) const ROWS: RustLibrary = RustLibrary {
    attributes: &[("serde serde_with::serde_as", AttributeRole::Helper)],
    derives: &[("serde::Serialize serde::Deserialize", DeriveRole::Serde)],
    ..RustLibrary::EMPTY
};

/// The keys of its attributes whose string is a path. Other derives have taken the same words.
pub(crate) const PATH_KEYS: &str = "as bound crate custom default deserialize_with from function getter into remote \
    serialize_with skip_serializing_if try_from with";
