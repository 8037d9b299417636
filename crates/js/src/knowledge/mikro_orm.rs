//! MikroORM.

use super::rows::{
    JsBehaviour::{NamesColumn, StoresName},
    JsLibrary,
};

pub(super) const ROWS: &[JsLibrary] = &[JsLibrary {
    modules: &["@mikro-orm/core"],
    rows: &[
        (NamesColumn { is_snake_by_default: true }, "PrimaryKey Property"),
        (StoresName("collection tableName"), "Entity"),
        (StoresName("fieldName joinColumn name pivotTable prefix"), "Embedded Enum ManyToMany ManyToOne OneToOne"),
    ],
}];
