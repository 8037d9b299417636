//! The code that composes source text: imports, exports, specifiers, and code that is written in another place.

pub(crate) mod exports;
pub(crate) mod habits;
pub(crate) mod header;
pub(crate) mod imports;
mod order;
pub(crate) mod phrasing;
pub(crate) mod placing;
pub(crate) mod specifier;
mod wording;
