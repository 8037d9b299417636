//! Sequelize.

use super::rows::{JsBehaviour::StoresName, JsLibrary};

pub(super) const ROWS: &[JsLibrary] = &[
    JsLibrary { modules: &["sequelize"], rows: &[(StoresName("modelName"), "Model")] },
    JsLibrary {
        modules: &["sequelize-typescript"],
        rows: &[(StoresName("modelName"), "Table"), (StoresName("field"), "Column")],
    },
];
