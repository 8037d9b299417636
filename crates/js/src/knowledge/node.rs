//! Node's globals and built-in modules.

use super::rows::{
    GLOBAL,
    JsBehaviour::{
        Builds, ChangesFirst, Computes, Constant, Inherits, LoadsModule, LooksUp, MakesLoader, MocksModule, OnlyLooks,
        Parses, RunsTests, Varies, Wraps,
    },
    JsLibrary,
};

pub(super) const ROWS: &[JsLibrary] = &[
    JsLibrary {
        modules: &[GLOBAL],
        rows: &[
            (Constant, "__dirname __filename Buffer process.arch process.platform process.version"),
            (Varies, "process.cwd process.hrtime* process.uptime"),
            (Computes, "Buffer.byteLength Buffer.isBuffer"),
            (Builds, "Buffer.alloc Buffer.concat Buffer.from"),
            (LoadsModule, "module.require"),
        ],
    },
    JsLibrary { modules: &["assert"], rows: &[(RunsTests, "default"), (OnlyLooks, ".instanceOf")] },
    JsLibrary {
        modules: &["crypto"],
        rows: &[(Varies, "randomBytes randomInt randomUUID"), (Builds, "createHash createHmac")],
    },
    JsLibrary { modules: &["events"], rows: &[(Builds, "default EventEmitter")] },
    JsLibrary { modules: &["fs"], rows: &[(Varies, "existsSync")] },
    JsLibrary { modules: &["module"], rows: &[(MakesLoader, "createRequire"), (Wraps, "createRequire")] },
    JsLibrary { modules: &["os"], rows: &[(Varies, "arch cpus homedir hostname platform tmpdir")] },
    JsLibrary {
        modules: &["path"],
        rows: &[
            (Varies, "relative resolve"),
            (Builds, "parse"),
            (Computes, "basename dirname extname format isAbsolute join normalize posix.join"),
        ],
    },
    JsLibrary { modules: &["process"], rows: &[(Varies, "cwd")] },
    JsLibrary {
        modules: &["test"],
        rows: &[
            (RunsTests, "default"),
            (MocksModule, "mock.module .mock.module"),
            (
                LooksUp,
                "mock.method mock.getter mock.setter mock.property .mock.method .mock.getter .mock.setter \
            .mock.property",
            ),
        ],
    },
    JsLibrary {
        modules: &["url"],
        rows: &[(Computes, "fileURLToPath"), (Builds, "URLSearchParams pathToFileURL"), (Parses, "URL")],
    },
    JsLibrary {
        modules: &["util"],
        rows: &[
            (Computes, "format inspect isDeepStrictEqual"),
            (Wraps, "debuglog deprecate promisify"),
            (ChangesFirst, "inherits"),
            (Inherits, "inherits .inherits"),
            (OnlyLooks, "inherits .inherits"),
        ],
    },
];

/// What an event emitter has, for projects that have not installed Node's types.
pub(crate) const OF_EMITTERS: &str = "addListener emit listeners off on once removeAllListeners removeListener";

/// What a stream has or calls, besides.
pub(crate) const OF_STREAMS: &str = "_construct _destroy _final _flush _read _transform _write _writev destroy end pause pipe push \
    read resume write";

/// The classes that are streams.
pub(crate) const STREAMS: &str = "Duplex IncomingMessage PassThrough Readable ServerResponse Stream Transform Writable";

/// The parameters of the function that Node wraps a CommonJS module in.
pub(crate) const OF_THE_MODULE: [&str; 5] = ["exports", "require", "module", "__filename", "__dirname"];
