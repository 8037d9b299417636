//! class-transformer.

use super::rows::{
    JsBehaviour::{Decorates, LoadsQuietly, NamesField},
    JsLibrary,
};

pub(super) const ROWS: &[JsLibrary] = &[JsLibrary {
    modules: &["class-transformer"],
    rows: &[(LoadsQuietly, "default"), (Decorates, "Exclude Expose Transform Type"), (NamesField, "Expose")],
}];
