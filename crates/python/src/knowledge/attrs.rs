//! attrs, also under its older name `attr`.

use super::fact::{Fact::*, Rows};

pub(super) const ROWS: Rows = &[
    ("attrs.*", "attributes attrs dataclass define frozen mutable s", &[Marker, Record, KeepsClass]),
    ("attrs.*", "Factory attrib field ib", &[Constant, MakesObject]),
    ("attrs.validators", "*", &[Constant, MakesObject]),
    ("attrs.*", "asdict", &[ListsFields]),
    ("attrs.*", "evolve", &[ReplacesFields]),
    ("attrs.*", "make_class", &[MakesMembers]),
];
