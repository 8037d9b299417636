//! TypeORM.

use super::rows::{
    JsBehaviour::{NamesColumn, NamesTable, NamesType, StoresName},
    JsLibrary,
};

pub(super) const ROWS: &[JsLibrary] = &[JsLibrary {
    modules: &["typeorm"],
    rows: &[
        (
            NamesColumn { is_snake_by_default: false },
            "Column CreateDateColumn DeleteDateColumn PrimaryColumn PrimaryGeneratedColumn UpdateDateColumn \
             VersionColumn ViewColumn",
        ),
        (NamesTable, "Entity ViewEntity"),
        (NamesType, "ChildEntity"),
        (StoresName(""), "TableInheritance"),
        (StoresName("name"), "JoinColumn JoinTable ManyToOne"),
    ],
}];
