//! marshmallow.

use super::fact::{Fact::*, Rows, Schema};

pub(super) const ROWS: Rows = &[
    ("marshmallow.*", "Schema", &[Serialises(Schema::Marshmallow)]),
    ("marshmallow.*", "Nested Pluck", &[NamesClass]),
    ("marshmallow.*", "validates", &[NamesField]),
];
