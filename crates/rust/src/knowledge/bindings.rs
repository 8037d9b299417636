//! The crates that offer Rust items to other languages.

use super::rows::{AttributeRole, RustLibrary};

pub(super) const ROWS: RustLibrary = RustLibrary {
    attributes: &[("wasm_bindgen::wasm_bindgen pyo3::pyfunction napi::napi", AttributeRole::Binds)],
    ..RustLibrary::EMPTY
};
