//! The libraries through which data leaves a program or enters it, and those that only keep it.

use super::rows::{
    Behaviour::{Crosses, Keeps, KeepsOptions, Persists, Serves, TakesRequest},
    GLOBAL, Library,
};

pub(super) const ROWS: &[Library] = &[
    Library {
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
    Library {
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
    Library { modules: &["@sveltejs/kit", "@remix-run/node", "h3"], rows: &[(Crosses, "getQuery json readBody")] },
    Library { modules: &["@vueuse/core"], rows: &[(Crosses, "useFetch useLocalStorage useSessionStorage useStorage")] },
    Library {
        modules: &["next", "react-router", "react-router-dom"],
        rows: &[(Crosses, "useParams navigation.useParams")],
    },
    Library {
        modules: &["joi", "valibot", "yup", "zod"],
        rows: &[(
            Crosses,
            "enum looseObject object strictObject z.enum z.looseObject z.object z.strictObject ().extend",
        )],
    },
    Library { modules: &["mongoose"], rows: &[(Crosses, "Schema model")] },
    Library { modules: &["jotai"], rows: &[(Crosses, "utils.atomWithStorage")] },
    Library { modules: &["redux-persist", "zustand"], rows: &[(Persists, "middleware.persist persistReducer")] },
    Library {
        modules: &["@nestjs/common"],
        rows: &[(Serves, "All Delete Get Patch Post Put Sse"), (TakesRequest, "Body Headers Param Query")],
    },
    Library { modules: &["vue"], rows: &[(Keeps, "computed reactive readonly ref shallowReactive shallowRef")] },
    Library { modules: &["react", "preact"], rows: &[(Keeps, "createContext useRef useState hooks.useState")] },
    Library { modules: &["svelte"], rows: &[(Keeps, "store.readable store.writable")] },
    Library { modules: &["@angular/core"], rows: &[(Keeps, "signal")] },
    Library { modules: &["pinia"], rows: &[(KeepsOptions, "defineStore")] },
];

/// The methods of a client of HTTP.
pub(crate) const REQUESTING: &str = "delete get patch post put request";

/// The members of a request that hold what was sent.
pub(crate) const OF_REQUESTS: &str = "body params query";

/// What a request, or the route that it matched, is usually called.
pub(crate) const REQUESTS: &str = "$route ctx req request route snapshot";

/// The packages whose decorators on a field describe data that arrives or leaves.
pub(crate) const DESCRIBING: &str = "@nestjs/mongoose @nestjs/swagger class-validator";
