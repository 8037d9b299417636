//! MikroORM.

use super::rows::{JsBehaviour::NamesField, JsLibrary};

pub(super) const ROWS: &[JsLibrary] =
    &[JsLibrary { modules: &["@mikro-orm/core"], rows: &[(NamesField, "PrimaryKey Property")] }];
