//! `strum`.

use super::rows::{AttributeRole, RustLibrary};

pub(super) const ROWS: RustLibrary =
    RustLibrary { attributes: &[("strum", AttributeRole::Helper)], ..RustLibrary::EMPTY };
