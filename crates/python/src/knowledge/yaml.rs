//! PyYAML.

use super::fact::{Fact::*, KnowledgeRows};

pub(super) const ROWS: KnowledgeRows = &[("yaml", "dump load safe_dump safe_load", &[Sends])];
