//! Vue and its stores.

use super::rows::{
    JsBehaviour::{LoadsQuietly, Wraps},
    JsLibrary,
};

pub(super) const ROWS: &[JsLibrary] = &[
    JsLibrary {
        modules: &["vue", "vue-router"],
        rows: &[
            (LoadsQuietly, "default"),
            (Wraps, "computed defineAsyncComponent defineComponent reactive ref shallowRef"),
        ],
    },
    JsLibrary { modules: &["pinia"], rows: &[(LoadsQuietly, "default"), (Wraps, "defineStore")] },
];
