//! Code that reads the path of its own module or file, and is about to get another.

use std::ops::Range;

use regraft_plan::{Draft, OutsideName, RelPath, Result, Span};

use crate::{knowledge::OWN_PLACE_MACROS, syntax::words};

/// Filters of logs and other programs go by what these macros give, so it is an outside name.
pub(crate) fn give_up(path: &RelPath, code: Range<usize>, draft: &mut Draft) -> Result<()> {
    let text = draft.text(path)?;
    for name in OWN_PLACE_MACROS {
        if let Some(start) = words(&text[code.clone()], name).next().map(|at| code.start + at) {
            draft.change_outside_name(OutsideName::new(&Span::new(path, start..start + name.len()), "value of", name));
        }
    }
    Ok(())
}
