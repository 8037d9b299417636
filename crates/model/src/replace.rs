//! What `replace` and `inline --deprecated` ask of a language, besides inlining.

use std::ops::Range;

use regraft_plan::{Draft, RelPath, Result, Snapshot, Span};

use crate::{Language, Site, signature::Slot};

/// The name of a [`StandIn`], and the stem of its file where it has one.
pub const STAND_IN: &str = "regraft_stand_in";

pub trait Replacing: Language {
    /// The sites in code that use a library's `name`, under any alias, and those that might. They are sorted.
    fn library_uses(&self, snapshot: &Snapshot, name: &str) -> Result<Vec<Site>>;

    /// The parameters of the library's function that is called at `site`, if anything shows them.
    fn library_header(&self, snapshot: &Snapshot, site: &Span) -> Result<Option<FunctionHeader>>;

    /// Drafts the function, in a file of its own or beside its original, with imports for the libraries that it names.
    fn write_stand_in(&self, stand_in: &StandIn, draft: &mut Draft) -> Result<WrittenStandIn>;

    /// The deprecated names that the project may use and that only forward to another, its own and its libraries'.
    fn forwarders(&self, snapshot: &Snapshot) -> Result<Vec<Forwarder>>;

    /// Points the imports of such names that no use took along at their successors, where an import alone would warn.
    fn leave_deprecated_imports(&self, _draft: &mut Draft) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone, Default)]
pub struct FunctionHeader {
    /// The text between the parentheses.
    pub parameters: String,
    pub receiver: Option<Slot>,
}

/// A function that exists only while a change is planned. It lets the user's expression be read like any body.
pub struct StandIn<'a> {
    pub header: &'a FunctionHeader,
    pub body: &'a StandInBody,
    /// The name token of the project's definition that it stands in for, or else a use of the library's.
    pub beside: &'a Span,
    pub is_beside_original: bool,
    /// The names that mean something of the project's, and need no import.
    pub known: &'a [String],
}

pub enum StandInBody {
    Expression(String),
    /// A library's name as the user gave it, to be spelled through its module or by its last part.
    Name {
        name: String,
        is_qualified: bool,
    },
}

pub struct WrittenStandIn {
    pub path: RelPath,
    /// The text that was added, in the file as it then is.
    pub range: Range<usize>,
    /// The names of its expression that are no built-in, no module and not among the known ones.
    pub unbound: Vec<String>,
}

/// A definition of the project by its name token, or a name as a library's users spell it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Named {
    Project(Span),
    Library(String),
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Forwarder {
    pub old: Named,
    pub new: Successor,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Successor {
    /// It takes the same arguments.
    Name(Named),
    /// It is written in terms of the old parameters.
    Expression(String),
}
