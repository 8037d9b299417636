//! `log`, whose macros evaluate their arguments only at a level that is on.

use super::rows::{MacroBehaviour, MacroRow, RustLibrary};

pub(super) const ROWS: RustLibrary = RustLibrary {
    macros: &[MacroRow::new("log", "trace debug info warn error", MacroBehaviour::Acts).formatting(0).evaluating(0)],
    ..RustLibrary::EMPTY
};
