//! MobX.

use super::rows::{
    JsBehaviour::{Decorates, LoadsQuietly, Wraps},
    JsLibrary,
};

pub(super) const ROWS: &[JsLibrary] = &[JsLibrary {
    modules: &["mobx", "mobx-react", "mobx-react-lite"],
    rows: &[(LoadsQuietly, "default"), (Decorates, "action* computed* observable* observer"), (Wraps, "observer")],
}];
