//! `anyhow`.

use super::rows::{MacroBehaviour, MacroRow, RustLibrary};

pub(super) const ROWS: RustLibrary = RustLibrary {
    macros: &[
        MacroRow::new("anyhow", "anyhow", MacroBehaviour::Acts).formatting(0),
        MacroRow::new("anyhow", "bail", MacroBehaviour::Returns).formatting(0),
        MacroRow::new("anyhow", "ensure", MacroBehaviour::Returns).formatting(1).evaluating(1),
    ],
    ..RustLibrary::EMPTY
};
