//! The libraries through which data leaves a program or enters it, and those that only keep it.

use super::rows::{
    GLOBAL,
    JsBehaviour::{Crosses, Keeps, KeepsOptions, Persists, Serves, TakesRequest},
    JsLibrary,
};

pub(super) const ROWS: &[JsLibrary] = &[
    JsLibrary {
        modules: &[GLOBAL],
        rows: &[
            (Crosses, "JSON.parse JSON.stringify URLSearchParams chrome.storage.* browser.storage.* .json .jsonp"),
            // Express, Fastify and their kin, whose objects come as parameters.
            (Crosses, ".code().send .reply.send .res.send .response.send .status().send .socket.emit .socket.on"),
            // Nuxt gives these to every file.
            (Crosses, "$fetch getQuery getRouterParams readBody useCookie useFetch useLazyFetch"),
            (Keeps, "$derived $state $state.raw"),
        ],
    },
    JsLibrary {
        modules: &[
            "axios",
            "devalue",
            "got",
            "idb-keyval",
            "js-yaml",
            "jsonwebtoken",
            "ky",
            "localforage",
            "ofetch",
            "qs",
            "query-string",
            "querystring",
            "superagent",
            "superjson",
            "yaml",
        ],
        rows: &[(Crosses, "*")],
    },
    JsLibrary { modules: &["@sveltejs/kit", "@remix-run/node", "h3"], rows: &[(Crosses, "getQuery json readBody")] },
    JsLibrary {
        modules: &["@vueuse/core"],
        rows: &[(Crosses, "useFetch useLocalStorage useSessionStorage useStorage")],
    },
    JsLibrary {
        modules: &["next", "react-router", "react-router-dom"],
        rows: &[(Crosses, "useParams navigation.useParams")],
    },
    JsLibrary {
        modules: &["joi", "valibot", "yup", "zod"],
        rows: &[(
            Crosses,
            "enum looseObject object strictObject z.enum z.looseObject z.object z.strictObject ().extend",
        )],
    },
    JsLibrary { modules: &["mongoose"], rows: &[(Crosses, "Schema model")] },
    JsLibrary { modules: &["jotai"], rows: &[(Crosses, "utils.atomWithStorage")] },
    JsLibrary { modules: &["redux-persist", "zustand"], rows: &[(Persists, "middleware.persist persistReducer")] },
    JsLibrary {
        modules: &["@nestjs/common"],
        rows: &[(Serves, "All Delete Get Patch Post Put Sse"), (TakesRequest, "Body Headers Param Query")],
    },
    JsLibrary { modules: &["vue"], rows: &[(Keeps, "computed reactive readonly ref shallowReactive shallowRef")] },
    JsLibrary { modules: &["react", "preact"], rows: &[(Keeps, "createContext useRef useState hooks.useState")] },
    JsLibrary { modules: &["svelte"], rows: &[(Keeps, "store.readable store.writable")] },
    JsLibrary { modules: &["@angular/core"], rows: &[(Keeps, "signal")] },
    JsLibrary { modules: &["pinia"], rows: &[(KeepsOptions, "defineStore")] },
];

/// The methods of a client of HTTP.
pub(crate) const REQUESTING: &str = "delete get patch post put request";

/// The members of a request that hold what was sent.
pub(crate) const OF_REQUESTS: &str = "body params query";

/// What a request, or the route that it matched, is usually called.
pub(crate) const REQUESTS: &str = "$route ctx req request route snapshot";

/// The packages whose decorators on a field describe data that arrives or leaves.
pub(crate) const DESCRIBING: &str = "@nestjs/mongoose @nestjs/swagger class-validator";
