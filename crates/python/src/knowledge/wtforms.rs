//! WTForms, also as Flask has it.

use super::fact::{Fact::*, KnowledgeRows, Schema};

pub(super) const ROWS: KnowledgeRows = &[
    ("wtforms.*", "Form", &[Serialises(Schema::Wtforms), Dispatches("validate_ filter_")]),
    ("flask_wtf.*", "FlaskForm", &[Serialises(Schema::Wtforms), Dispatches("validate_ filter_")]),
];
