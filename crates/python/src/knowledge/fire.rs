//! Python Fire.

use super::fact::{Fact::*, KnowledgeRows};

pub(super) const ROWS: KnowledgeRows = &[("fire", "Fire", &[MakesCommands])];
