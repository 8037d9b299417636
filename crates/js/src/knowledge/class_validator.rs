//! class-validator.

use super::rows::{
    JsBehaviour::{Decorates, LoadsQuietly},
    JsLibrary,
};

pub(super) const ROWS: &[JsLibrary] = &[JsLibrary {
    modules: &["class-validator"],
    rows: &[
        (LoadsQuietly, "default"),
        (Decorates, "Array* Is* Length Matches Max* Min* Validate ValidateIf ValidateNested"),
    ],
}];
