//! XML documents.

mod dialect;
mod edit;
mod element;
mod projection;
mod writer;

pub(crate) use edit::{cut, paste, rename};
pub(crate) use projection::{outline, to_markdown};
pub(crate) use writer::document;
