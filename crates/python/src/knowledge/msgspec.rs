//! msgspec.

use super::fact::{Fact::*, KnowledgeRows, Schema};

pub(super) const ROWS: KnowledgeRows = &[
    ("msgspec", "Struct", &[PlainBase, Serialises(Schema::Msgspec)]),
    ("msgspec.*", "decode encode", &[Sends]),
    ("msgspec", "field", &[Constant, MakesObject]),
];
