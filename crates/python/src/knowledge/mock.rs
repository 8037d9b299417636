//! `unittest.mock`, also as the package `mock`.

use super::fact::{Fact::*, KnowledgeRows};

pub(super) const ROWS: KnowledgeRows = &[
    (
        "unittest.mock",
        "AsyncMock MagicMock Mock NonCallableMagicMock NonCallableMock",
        &[Constant, MakesObject, StandIn],
    ),
    ("unittest.mock", "PropertyMock", &[Constant, MakesObject, StandIn]),
    ("unittest.mock", "patch", &[Filler, Defers, KeepsClass, CalledByOthers, PatchesPath]),
    ("unittest.mock.patch", "dict", &[Wrapper, Defers, KeepsClass, CalledByOthers]),
    ("unittest.mock.patch", "multiple", &[Filler, Defers, KeepsClass, CalledByOthers, PatchesKeywords]),
    ("unittest.mock.patch", "object", &[Filler, Defers, KeepsClass, CalledByOthers, WritesMember]),
];
