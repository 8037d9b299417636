//! What moving a function into a class, out of one or to another asks of a language, besides replacing its calls.

use regraft_plan::{Draft, RelPath, Result, Snapshot, Span};

use crate::{
    Language,
    inline::{Callee, TextEdit},
    transform::Outcome,
};

pub trait MovingMembers: Language {
    /// The name tokens of the project's classes that this one inherits from.
    fn ancestors(&self, snapshot: &Snapshot, class: &Span) -> Result<Vec<Span>>;

    /// Those of the other bases that its subclasses have, whose members one of its own could come before.
    fn fellow_bases(&self, _snapshot: &Snapshot, _class: &Span) -> Result<Vec<Span>> {
        Ok(Vec::new())
    }

    /// Whether the methods of one type can be spread over several files.
    fn has_open_types(&self) -> bool {
        false
    }

    /// What must change in the function's header for its new place.
    fn redeclare(&self, snapshot: &Snapshot, function: &Callee, to: &Redeclaring) -> Result<Outcome<Redeclared>>;

    /// The text of a class with no members.
    fn empty_class(&self, snapshot: &Snapshot, path: &RelPath, name: &str) -> Result<String>;

    /// Adds a definition to the class of `to`, or to the top level of its file. `text` gives it under a margin.
    fn lodge(&self, text: &dyn Fn(&str) -> String, to: &Lodging, draft: &mut Draft) -> Result<()>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MemberForm {
    Function,
    /// A member that takes no object.
    Static,
    Method,
    /// It stays what it is, in a base, in a subclass or in another block of its own type.
    Unchanged,
}

pub struct Redeclaring<'a> {
    pub form: MemberForm,
    pub lodging: &'a Lodging,
    /// The name of the parameter that its old object becomes, and how the new place spells that one's class.
    pub former: Option<(&'a str, &'a str)>,
    /// The declaration of the parameter or the field that becomes its object.
    pub holder: &'a str,
}

pub struct Redeclared {
    /// Of all but the names in its list of parameters.
    pub edits: Vec<TextEdit>,
    /// The parameters that now open the list.
    pub leading: Vec<String>,
    /// How a method names its object.
    pub receiver: &'static str,
}

#[derive(Clone)]
pub struct Lodging {
    pub path: RelPath,
    /// The name token of the class.
    pub class: Option<Span>,
    /// The name token of the definition that is moved.
    pub original: Span,
}
