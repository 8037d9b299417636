//! Sinon and testdouble. A sandbox has the same methods as the module.

use super::rows::{
    GLOBAL,
    JsBehaviour::{LoadsQuietly, LooksUp},
    JsLibrary,
};

pub(super) const ROWS: &[JsLibrary] = &[
    JsLibrary {
        modules: &["sinon", "testdouble"],
        rows: &[
            (LoadsQuietly, "default"),
            (
                LooksUp,
                "replace spy stub createSandbox().replace .replaceGetter .replaceSetter .sandbox.replace .spy \
            .stub",
            ),
        ],
    },
    JsLibrary { modules: &[GLOBAL], rows: &[(LooksUp, "sinon.replace td.replace")] },
];
