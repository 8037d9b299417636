//! marshmallow.

use super::fact::{Fact::*, KnowledgeRows, Schema};

pub(super) const ROWS: KnowledgeRows = &[
    ("marshmallow.*", "Schema", &[Serialises(Schema::Marshmallow)]),
    ("marshmallow.*", "Nested Pluck", &[NamesClass]),
    ("marshmallow.*", "validates", &[NamesField]),
];
