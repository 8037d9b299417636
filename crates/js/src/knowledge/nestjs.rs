//! NestJS. A class that these decorate counts only once a module lists it.

use super::rows::{
    JsBehaviour::{Builds, Decorates, LoadsQuietly, StoresName, Wraps},
    JsLibrary,
};

pub(super) const ROWS: &[JsLibrary] = &[
    JsLibrary {
        modules: &["@nestjs/common"],
        rows: &[
            (LoadsQuietly, "default"),
            (Decorates, "Global Inject Injectable Module Optional"),
            (Wraps, "forwardRef"),
            (Builds, "Logger"),
        ],
    },
    JsLibrary { modules: &["@nestjs/mongoose"], rows: &[(StoresName("collection"), "Schema")] },
];
