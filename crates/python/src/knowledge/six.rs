//! six.

use super::fact::{Fact::*, KnowledgeRows};

pub(super) const ROWS: KnowledgeRows = &[("six", "python_2_unicode_compatible", &[Marker, KeepsClass])];
