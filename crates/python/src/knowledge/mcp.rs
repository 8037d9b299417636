//! The SDK of the Model Context Protocol.

use super::fact::{Fact::*, KnowledgeRows, NameForm, OutsideNaming};

pub(super) const ROWS: KnowledgeRows =
    &[("mcp.*", "tool", &[Publishes(OutsideNaming::by_first("tool", NameForm::Same)), PublishesParameters])];
