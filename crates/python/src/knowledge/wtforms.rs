//! WTForms, also as Flask has it.

use super::fact::{Fact::*, Rows, Schema};

pub(super) const ROWS: Rows = &[
    ("wtforms.*", "Form", &[Serialises(Schema::Wtforms), Dispatches("validate_ filter_")]),
    ("flask_wtf.*", "FlaskForm", &[Serialises(Schema::Wtforms), Dispatches("validate_ filter_")]),
];
