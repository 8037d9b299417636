//! Markdown documents. They are read by line, as the format asks, and not as CommonMark.

mod edit;
mod lines;
mod units;

pub(crate) use edit::{cut, paste};
pub(crate) use lines::{Line, LineRole, fact_marker, lines, list_marker, task_box, title_and_anchor};
pub(crate) use units::outline;
