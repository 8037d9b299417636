//! `pin-project`.

use super::rows::{AttributeRole, RustLibrary};

pub(super) const ROWS: RustLibrary =
    RustLibrary { attributes: &[("pin_project::pin_project", AttributeRole::Helper)], ..RustLibrary::EMPTY };
