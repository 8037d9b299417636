//! Python's part of gates 1 and 2.

mod applications;
mod imports;
mod losses;
mod screen;
mod syntax;
mod types;

pub(crate) use imports::unresolved_imports;
use regraft_plan::{Fault, RelPath, Snapshot};
use ruff_text_size::TextRange;
pub(crate) use syntax::syntax_errors;
pub(crate) use types::type_errors;

use crate::syntax::span_of;

fn fault(snapshot: &Snapshot, path: &RelPath, range: TextRange, code: &str, message: impl ToString) -> Fault {
    Fault { place: snapshot.place(&span_of(path, range)), code: code.into(), message: message.to_string() }
}
