//! Lodash and Underscore.

use super::rows::{
    GLOBAL,
    JsBehaviour::{Builds, Computes, LoadsQuietly, LooksUp, LooksUpInItems, Wraps},
    JsLibrary,
};

pub(super) const ROWS: &[JsLibrary] = &[
    JsLibrary {
        modules: &["lodash", "lodash-es", "underscore"],
        rows: &[
            (LoadsQuietly, "*"),
            (LooksUp, "get has invoke omit pick result set"),
            (
                LooksUpInItems,
                "countBy every filter find groupBy keyBy map maxBy meanBy minBy orderBy partition reject some sortBy \
                 sumBy uniqBy",
            ),
            (Wraps, "debounce memoize once throttle"),
            (Builds, "cloneDeep omit pick range uniq"),
            (Computes, "camelCase isEmpty isEqual kebabCase"),
        ],
    },
    JsLibrary { modules: &[GLOBAL], rows: &[(LooksUp, "_.get _.has _.invoke _.omit _.pick _.result _.set")] },
];
