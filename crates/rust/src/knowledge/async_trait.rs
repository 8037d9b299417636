//! `async-trait`.

use super::rows::{AttributeRole, RustLibrary};

pub(super) const ROWS: RustLibrary =
    RustLibrary { attributes: &[("async_trait::async_trait", AttributeRole::Wraps)], ..RustLibrary::EMPTY };
