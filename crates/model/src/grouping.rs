//! What making one parameter of several asks of a language.

use std::ops::Range;

use regraft_plan::{Draft, Error, Result, Snapshot, Span};

use crate::{
    Language,
    signature::{Parameter, Signature},
};

/// The type is written by its plain name everywhere. The operation imports it afterwards, once it exists.
pub trait Grouping: Language {
    /// Defines the type above the item that holds the target, as visible as the target is.
    fn declare(&self, group: &Group, draft: &mut Draft) -> Result<()>;

    /// How one definition of the family takes the group. `own` are its parameters for the first members, in order.
    fn receive(
        &self,
        snapshot: &Snapshot,
        group: &Group,
        signature: &Signature,
        own: &[&Parameter],
    ) -> Result<Reception>;

    /// How the call at `site` builds the group from `given`. `None` in an example that cannot name the type.
    fn literal(&self, snapshot: &Snapshot, group: &Group, call: &GroupCall) -> Result<Option<Literal>>;
}

/// Parameters that become the fields of a new type.
pub struct Group<'a> {
    pub type_name: &'a str,
    /// A name for the new parameter that no definition of the family uses, in snake case.
    pub parameter: String,
    pub target: &'a Signature,
    /// The target's parameters that are grouped, in its order.
    pub members: Vec<&'a Parameter>,
    pub family: &'a [Signature],
}

impl Group<'_> {
    /// Whether a call may leave out the whole group.
    pub fn is_optional(&self) -> bool {
        self.members.iter().all(|member| member.optional)
    }

    /// The refusal of the parameter at `at`. `problem` completes "because ...".
    pub fn refusal(&self, snapshot: &Snapshot, at: &Span, problem: &str) -> Error {
        let message = format!("the parameters cannot become `{}`, because {problem}", self.type_name);
        Error::refused("signature-conflict", message, "leave that parameter out of the group, or change it first")
            .note(snapshot.disk_place(at), snapshot.excerpt(at))
    }
}

pub struct Reception {
    /// The new entry of the list of parameters.
    pub parameter: String,
    /// What makes the body read the fields.
    pub edits: Vec<(Range<usize>, String)>,
}

pub struct GroupCall<'a> {
    pub site: &'a Span,
    /// It stands in a doctest or another example, where no import is added.
    pub is_example: bool,
    /// Its arguments for the members, in the order in which they are written.
    pub given: Vec<GroupedValue<'a>>,
}

pub struct GroupedValue<'a> {
    /// The index of its member.
    pub member: usize,
    pub text: &'a str,
    /// Its text starts with the member's name, as a keyword argument's does.
    pub is_named: bool,
}

/// The text around the arguments that makes them a value of the type.
pub struct Literal {
    pub opening: String,
    /// What goes before each argument.
    pub labels: Vec<String>,
    pub closing: &'static str,
}
