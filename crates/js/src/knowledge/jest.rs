//! Jest, and Jasmine before it.

use super::rows::{
    GLOBAL,
    JsBehaviour::{LoadsModule, LoadsQuietly, LooksUp, MocksModule, OnlyLooks, PassesOn, RunsFirst, RunsTests, Wraps},
    JsLibrary,
};

pub(super) const ROWS: &[JsLibrary] = &[
    JsLibrary {
        modules: &["@jest/globals", GLOBAL],
        rows: &[
            (LoadsModule, ".createMockFromModule .requireActual .requireMock"),
            (MocksModule, "jest.doMock jest.dontMock jest.mock jest.setMock jest.unmock jest.unstable_mockModule"),
            (LooksUp, "spyOn spyOnProperty .replaceProperty .spyOn"),
            (PassesOn, ".mocked"),
            (OnlyLooks, ".mocked .toBe .toBeInstanceOf .toThrow .toThrowError"),
            (RunsFirst, "jest.mock"),
            (Wraps, "jest.fn"),
        ],
    },
    JsLibrary { modules: &["@jest/globals"], rows: &[(LoadsQuietly, "default"), (RunsTests, "default")] },
];
