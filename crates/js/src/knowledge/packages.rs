//! Packages of which there is little to say.

use super::rows::{
    JsBehaviour::{
        ChangesFirst, Computes, Inherits, LoadsModule, LoadsQuietly, OnlyLooks, PassesOn, RunsTests, Varies, Wraps,
    },
    JsLibrary,
};

pub(super) const ROWS: &[JsLibrary] = &[
    JsLibrary {
        modules: &[
            "@reduxjs/toolkit",
            "@tanstack/react-query",
            "@testing-library/dom",
            "ajv",
            "axios",
            "chai",
            "chalk",
            "classnames",
            "clsx",
            "commander",
            "cookie",
            "cors",
            "d3",
            "date-fns",
            "dayjs",
            "debug",
            "effect",
            "escape-html",
            "eventemitter3",
            "express",
            "fast-glob",
            "fastify",
            "fp-ts",
            "fs-extra",
            "glob",
            "hono",
            "http-errors",
            "immer",
            "immutable",
            "joi",
            "js-yaml",
            "koa",
            "luxon",
            "mime",
            "mime-types",
            "minimatch",
            "minimist",
            "moment",
            "ms",
            "nanoid",
            "node-fetch",
            "picocolors",
            "qs",
            "ramda",
            "redux",
            "rxjs",
            "semver",
            "supertest",
            "svelte",
            "tslib",
            "typescript",
            "uuid",
            "yaml",
            "yup",
            "zustand",
        ],
        rows: &[(LoadsQuietly, "default")],
    },
    JsLibrary {
        modules: &["next"],
        rows: &[(LoadsQuietly, "default head headers image link navigation router server")],
    },
    JsLibrary { modules: &["classnames", "clsx"], rows: &[(Computes, "default clsx")] },
    JsLibrary { modules: &["debug"], rows: &[(Wraps, "default")] },
    JsLibrary { modules: &["nanoid", "uuid"], rows: &[(Varies, "nanoid v4 v7")] },
    JsLibrary {
        modules: &["styled-components", "@emotion/styled", "@emotion/react"],
        rows: &[(LoadsQuietly, "default"), (Wraps, "*")],
    },
    JsLibrary {
        modules: &["ava", "mocha", "tap", "tape"],
        rows: &[(RunsTests, "default"), (LoadsModule, ".mockImport .mockRequire")],
    },
    JsLibrary {
        modules: &["esmock", "proxyquire", "rewire"],
        rows: &[(
            LoadsModule,
            "default load noCallThru() noPreserveCache() noCallThru().load noCallThru().noPreserveCache() \
            strict",
        )],
    },
    JsLibrary {
        modules: &["inherits"],
        rows: &[(LoadsQuietly, "default"), (ChangesFirst, "default"), (Inherits, "default"), (OnlyLooks, "default")],
    },
    JsLibrary {
        modules: &["setprototypeof"],
        rows: &[(LoadsQuietly, "default"), (ChangesFirst, "default"), (Inherits, "default"), (OnlyLooks, "default")],
    },
    JsLibrary { modules: &["tslib"], rows: &[(PassesOn, "__importStar")] },
];

/// The helpers that compilers write into a file, and that give back the module that they are given.
pub(crate) const INTEROP_HELPERS: &str = "__importStar __toESM _interopRequireWildcard";

/// Packages under which JSX runs its components at once.
pub(crate) const EAGER_JSX: &str = "solid-js";
