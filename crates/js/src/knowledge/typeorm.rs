//! TypeORM.

use super::rows::{JsBehaviour::NamesField, JsLibrary};

pub(super) const ROWS: &[JsLibrary] = &[JsLibrary {
    modules: &["typeorm"],
    rows: &[(
        NamesField,
        "Column CreateDateColumn DeleteDateColumn PrimaryColumn PrimaryGeneratedColumn UpdateDateColumn",
    )],
}];
