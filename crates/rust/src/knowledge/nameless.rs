//! The crates whose derives work by the types and the order of fields and variants, and not by their names.

use super::rows::{DeriveRole, RustLibrary};

pub(super) const ROWS: RustLibrary = RustLibrary {
    derives: &[
        ("arbitrary::Arbitrary proptest_derive::Arbitrary", DeriveRole::Private),
        ("bevy::prelude::Bundle bevy::prelude::Component bevy::prelude::Resource", DeriveRole::Private),
        ("bytemuck::Pod bytemuck::Zeroable", DeriveRole::Private),
        ("derive_more::AsRef derive_more::Deref derive_more::DerefMut", DeriveRole::Private),
        ("derive_more::Constructor derive_more::From derive_more::Into", DeriveRole::Private),
        ("num_enum::IntoPrimitive num_enum::TryFromPrimitive", DeriveRole::Private),
        ("zeroize::Zeroize zeroize::ZeroizeOnDrop", DeriveRole::Private),
    ],
    ..RustLibrary::EMPTY
};
