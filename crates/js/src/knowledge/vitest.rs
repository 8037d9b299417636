//! Vitest. What it shares with Jest is listed there.

use super::rows::{
    GLOBAL,
    JsBehaviour::{LoadsModule, LoadsQuietly, MocksModule, OnlyLooks, RunsFirst, RunsTests, Wraps},
    JsLibrary,
};

pub(super) const ROWS: &[JsLibrary] = &[
    JsLibrary {
        modules: &["vitest", GLOBAL],
        rows: &[
            (LoadsModule, ".importActual .importMock"),
            (MocksModule, "vi.doMock vi.doUnmock vi.mock vi.unmock vitest.doMock vitest.mock"),
            (OnlyLooks, "expectTypeOf"),
            (RunsFirst, "vi.hoisted vi.mock"),
            (Wraps, "vi.fn"),
        ],
    },
    JsLibrary { modules: &["vitest"], rows: &[(LoadsQuietly, "default"), (RunsTests, "default")] },
];
