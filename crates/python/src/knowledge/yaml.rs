//! PyYAML.

use super::fact::{Fact::*, Rows};

pub(super) const ROWS: Rows = &[("yaml", "dump load safe_dump safe_load", &[Sends])];
