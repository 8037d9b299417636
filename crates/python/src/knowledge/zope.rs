//! zope.interface.

use super::fact::{Fact::*, KnowledgeRows};

pub(super) const ROWS: KnowledgeRows = &[("zope.*", "implementer", &[KeepsClass])];
