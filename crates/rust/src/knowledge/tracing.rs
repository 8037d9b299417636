//! `tracing`, whose macros evaluate their arguments only at a level that is on.

use super::rows::{AttributeRole, MacroBehaviour, MacroRow, RustLibrary};

pub(super) const ROWS: RustLibrary = RustLibrary {
    macros: &[MacroRow::new("tracing", "trace debug info warn error", MacroBehaviour::Acts)
        .formatting(0)
        .evaluating(0)],
    attributes: &[("tracing::instrument", AttributeRole::Wraps)],
    ..RustLibrary::EMPTY
};
