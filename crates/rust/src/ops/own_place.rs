//! Paths that the program reads as text, and that are about to change.
//!
//! Filters of logs, keys of caches and other programs go by such text, so it is an outside name.

use regraft_model::{Definition, Kind};
use regraft_plan::{Draft, OutsideName, Result, Span};

use crate::{
    knowledge::OWN_PLACE_MACROS,
    semantic::{Oracle, type_name_reads},
    syntax::words,
};

/// For code that gets another module or file.
pub(crate) fn give_up(oracle: &Oracle, moved: &[Span], draft: &mut Draft) -> Result<()> {
    for code in moved {
        let text = draft.text(&code.path)?;
        for name in OWN_PLACE_MACROS {
            if let Some(start) = words(&text[code.range()], name).next().map(|at| code.start + at) {
                let call = Span::new(&code.path, start..start + name.len());
                draft.change_outside_name(OutsideName::new(&call, "value of", name));
            }
        }
    }
    give_up_type_names(oracle, moved, draft)
}

/// For code in which each type and function gets another path.
pub(crate) fn give_up_type_names(oracle: &Oracle, changed: &[Span], draft: &mut Draft) -> Result<()> {
    let is_type = |it: &Definition| matches!(it.kind, Kind::Class | Kind::Enum | Kind::Interface);
    let mut defined = Vec::new();
    for code in changed {
        let source = oracle.analysis.source(&code.path)?;
        let within = source.definitions().iter().filter(|it| code.contains(&it.span));
        defined.extend(within.filter(|it| is_type(it) || matches!(it.kind, Kind::Function | Kind::Method)).cloned());
    }
    if defined.is_empty() {
        return Ok(());
    }
    let reads = type_name_reads(oracle)?;
    for item in &defined {
        if let Some(read) =
            reads.iter().find(|it| it.named.contains(&item.span) || it.may_name_any_type && is_type(item))
        {
            let place = draft.snapshot().disk_place(&read.site);
            let kind = format!("path that the `{}` at {place} may give for", read.function);
            draft.change_outside_name(OutsideName::new(&item.span, kind, item.name()));
        }
    }
    Ok(())
}
