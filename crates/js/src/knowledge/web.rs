//! The globals that browsers have, most of which Node has too.

use super::rows::{
    GLOBAL,
    JsBehaviour::{Builds, Constant, Parses, Varies},
    JsLibrary,
};

pub(super) const ROWS: &[JsLibrary] = &[JsLibrary {
    modules: &[GLOBAL],
    rows: &[
        (Constant, "AbortController EventTarget HTMLElement TextDecoder TextEncoder URL URLSearchParams"),
        (Varies, "crypto.randomUUID performance.now"),
        (Builds, "AbortController EventTarget TextDecoder TextEncoder URLSearchParams structuredClone"),
        (Parses, "URL atob btoa"),
    ],
}];

/// The names of the global object.
pub(crate) const GLOBAL_OBJECTS: &str = "global globalThis self window";

/// Members that the browser calls on a custom element.
pub(crate) const OF_ELEMENTS: &str = "adoptedCallback attributeChangedCallback connectedCallback disconnectedCallback \
    observedAttributes";

/// Methods that the language, the platform or a common library looks for on any object.
pub(crate) const HOOKS: &str = "toString toJSON valueOf toLocaleString inspect then catch finally next return throw \
    handleEvent write end flush transform start pull cancel close abort apply install dispose name message stack cause";
