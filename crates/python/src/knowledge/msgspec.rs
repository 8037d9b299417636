//! msgspec.

use super::fact::{Fact::*, Rows, Schema};

pub(super) const ROWS: Rows = &[
    ("msgspec", "Struct", &[PlainBase, Serialises(Schema::Msgspec)]),
    ("msgspec.*", "decode encode", &[Sends]),
    ("msgspec", "field", &[Constant, MakesObject]),
];
