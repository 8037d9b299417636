//! The crates that offer Rust items to other languages.

use super::rows::{AttributeRole, RustLibrary};

pub(super) const ROWS: RustLibrary = RustLibrary {
    attributes: &[
        ("wasm_bindgen::wasm_bindgen napi::napi", AttributeRole::Binds { takes_keywords: false }),
        (
            "pyo3::pyclass pyo3::pyfunction pyo3::pymethods pyo3::pymodule",
            AttributeRole::Binds { takes_keywords: true },
        ),
        ("tauri::command uniffi::export", AttributeRole::Binds { takes_keywords: true }),
    ],
    ..RustLibrary::EMPTY
};

/// The attributes that hold their settings.
pub(crate) const BINDING_ATTRIBUTES: &[&str] = &["napi", "pyclass", "pyfunction", "pyo3", "wasm_bindgen"];
/// The settings with which the other language does not get an item's own name.
pub(crate) const BOUND_NAME_KEYS: [&str; 3] = ["js_name", "name", "skip"];
