//! attrs, also under its older name `attr`.

use super::fact::{Fact::*, KnowledgeRows};

pub(super) const ROWS: KnowledgeRows = &[
    ("attrs.*", "attributes attrs dataclass define frozen mutable s", &[Marker, Record, KeepsClass]),
    ("attrs.*", "Factory attrib field ib", &[Constant, MakesObject]),
    ("attrs.validators", "*", &[Constant, MakesObject]),
    ("attrs.*", "asdict", &[ListsFields]),
    ("attrs.*", "evolve", &[ReplacesFields]),
    ("attrs.*", "make_class", &[MakesMembers]),
];
