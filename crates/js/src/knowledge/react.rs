//! React and Preact.

use super::rows::{
    GLOBAL,
    JsBehaviour::{LoadsQuietly, Wraps},
    JsLibrary,
};

pub(super) const ROWS: &[JsLibrary] = &[
    JsLibrary {
        modules: &["react", "preact"],
        rows: &[
            (LoadsQuietly, "default compat hooks jsx-runtime"),
            (Wraps, "createContext createElement createRef forwardRef h lazy memo compat.forwardRef compat.memo"),
        ],
    },
    JsLibrary { modules: &[GLOBAL], rows: &[(Wraps, "React.createContext React.forwardRef React.lazy React.memo")] },
    JsLibrary {
        modules: &["react-dom", "react-native", "react-redux", "react-router", "react-router-dom", "prop-types"],
        rows: &[(LoadsQuietly, "default client server")],
    },
];

/// What a class component has, besides the methods whose names start with `component` or `getDerivedState`.
pub(crate) const OF_COMPONENTS: &str =
    "context defaultProps getSnapshotBeforeUpdate props render setState shouldComponentUpdate state";
