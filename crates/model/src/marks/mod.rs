//! Which changed code the tests ran.
//!
//! A green suite says nothing of a line that it never reached. So the two sides of a plan are compared as syntax
//! trees, each changed *unit* gets a *mark* in the shadow, and the marks log themselves while gate 3 runs:
//!
//! ```text
//! if refund:                    if refund:
//!     return cents * 100   ->       __regraft__[0]; return cents * 100
//! ```
//!
//! A language only [sketches](Sketch) a file: its statements, its branches, and where a mark can stand. What counts
//! as changed, what is excused, and what a log shows is decided here, once.
//!
//! A unit "ran" when control reached its start. That is all that a mark can show, and it proves nothing.

mod align;
mod breaks;
mod changed;
mod compare;
mod files;
mod insert;
mod leftovers;
mod sketch;
mod tokens;
mod tree;
mod users;

pub use changed::{ChangedCode, ChangedUnit, Hits, UnitState};
use regraft_plan::RelPath;
pub use sketch::{Branch, BranchWay, MarkSpot, Piece, PieceKind, Removal, Sketch, Witness};
pub use tokens::Lexeme;

use crate::Language;

pub trait Marking: Language {
    /// `None` if the file does not parse.
    fn sketch<'t>(&self, path: &RelPath, text: &'t str) -> Option<Sketch<'t>>;

    /// The code that the marks of one file call, which goes where [`Sketch::logger`] says.
    /// In it, `{marks}` stands for how many marks there are.
    fn logger(&self, log: &MarkLog) -> String;
}

/// Where and how marks log. Each marked file carries its own logger, so it needs nothing of the process that runs it.
///
/// A logger appends a line at a mark's first hit: the mark's number, a tab, and the running test if it knows.
pub struct MarkLog {
    /// An absolute path.
    pub file: String,
    /// Whether a mark logs once for each test that reaches it. That is slower, and only mutants need it.
    pub names_tests: bool,
}
