//! LibCST.

use super::fact::{Fact::*, KnowledgeRows};

pub(super) const ROWS: KnowledgeRows = &[("libcst.*", "CSTVisitor", &[Dispatches("visit_ leave_")])];
