//! A call, described so that a function's body can be written in its place. Ranges are in the call's file.

use std::ops::Range;

use regraft_plan::Span;

use super::Unpacked;
use crate::{effects::Region, transform::Outcome};

/// New text for a range of the callee's file.
pub type TextEdit = (Range<usize>, String);

pub struct CallSite {
    /// The expression that the body's result replaces: the call, with its `await` if that goes too.
    pub whole: Span,
    /// What stands before the dot.
    pub receiver: Option<Span>,
    pub purpose: Purpose,
    /// The statement before which the body's statements can go, or why they can go before none.
    pub anchor: Outcome<Anchor>,
    /// The code that would see a variable which is defined before that statement.
    pub scope: Range<usize>,
    /// The body's `return`s mean the same here, as they do in `return f()`.
    pub keeps_returns: bool,
    /// The result must be kept in a variable: it is a place that the caller would change, or holds a lock.
    pub binds_result: bool,
    /// The type to declare for a new variable that several branches give the result.
    pub result_annotation: Option<String>,
    /// The caller changes the result.
    pub changes_result: bool,
    /// What the body must say differently here, as for `Self`.
    pub edits: Vec<TextEdit>,
}

/// What is done with the call's value.
pub enum Purpose {
    /// Nothing: the call is a statement.
    Discarded,
    /// It is the whole value of a `return`. With `is_last`, the function would end after that anyway.
    Returned {
        is_last: bool,
    },
    /// It is the whole value of a statement that gives it to these variables.
    Assigned {
        variables: Vec<Unpacked>,
        manner: Assigning,
        /// Nothing can read them while the body runs, or after it has raised.
        are_unwatched: bool,
    },
    Operand,
}

impl Purpose {
    pub fn assigned(&self) -> &[Unpacked] {
        if let Self::Assigned { variables, .. } = self { variables } else { &[] }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Assigning {
    Declares,
    Overwrites,
    /// The language makes no difference.
    Either,
}

pub struct Anchor {
    pub range: Range<usize>,
    pub kind: AnchorKind,
    /// What runs between its start and the call.
    pub approach: Region,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AnchorKind {
    /// A statement among others.
    InBlock,
    /// The only statement of a block that cannot be empty.
    FillsBlock,
    /// A statement that needs braces before others can join it.
    Unbraced,
    /// The expression that is a function's whole body.
    FunctionResult,
}

/// What a call gives for one parameter.
pub struct GivenValue {
    pub text: String,
    /// The expression, unless it is a default or was put together.
    pub span: Option<Span>,
    /// It stands before the dot.
    pub is_receiver: bool,
    /// Written plainly it changed a type, so its type must be spelled out.
    pub needs_type: bool,
}

pub struct Passed {
    /// As the value of a variable.
    pub text: String,
    /// That variable must have the parameter's type.
    pub needs_annotation: bool,
    /// The edits that write it in the place of every use. `None` where the language needs a variable.
    pub substitutions: Option<Vec<TextEdit>>,
    /// The language sees to it that it gives the same value throughout the call, as Rust does for `&mut items`.
    pub is_steady: bool,
}

/// What a site in code does with the symbol that it names.
pub enum SiteUse {
    /// It reads it. The span has the qualifier too, and `receiver` is the part before the last dot.
    Read {
        whole: Span,
        receiver: Option<Span>,
        is_type: bool,
    },
    /// It puts something else in the symbol's place, as a mock does, or may.
    Replaces,
    Other,
}

/// What has another type after a call has been replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Retyped {
    Nothing,
    Result,
    /// A variable of the calling function.
    Variable,
}

/// A call that a plan has replaced.
pub struct Expanded {
    /// In the tree before.
    pub call: Span,
    /// The expression that stands for it in the tree after, if one does.
    pub result: Option<Span>,
}
