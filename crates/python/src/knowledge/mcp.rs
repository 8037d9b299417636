//! The SDK of the Model Context Protocol.

use super::fact::{Fact::*, NameForm, Naming, Rows};

pub(super) const ROWS: Rows =
    &[("mcp.*", "tool", &[Publishes(Naming::by_first("tool", NameForm::Same)), PublishesParameters])];
