//! What `inline` asks of a language, besides effects and placing.

mod alias;
mod call;
mod callee;
mod phrasing;

use regraft_plan::{Plan, RelPath, Result, Snapshot, Span};

pub use self::{
    alias::{AliasParameter, AliasUse, TypeAlias},
    call::{
        Anchor, AnchorKind, Assigning, CallSite, Expanded, GivenValue, Passed, Purpose, Retyped, SiteUse, TextEdit,
    },
    callee::{Body, BodyStep, Callee, Formal, LocalName, Manner, ParameterUse, Renamable, StepKind, Unpacked},
    phrasing::{DefinedVariable, Phrasing, indented},
};
use crate::{Definition, Language, signature::Call, transform::Outcome};

pub trait Inlining: Language {
    /// The statement that gives the variable its value. The obstacle says why there is no such statement: the variable
    /// is assigned again, is one name of a pattern, has a type that decides what its value is, and so on.
    fn assignment(&self, snapshot: &Snapshot, variable: &Definition) -> Result<Outcome<Assignment>>;

    /// For each site that reads the variable, the expression that its value replaces: the name, with its qualifier
    /// if it has one. The obstacle is a reason of the language's own for which the value cannot stand there: `this`
    /// would be another, a guard would be held longer, the site is a type or lies in a macro of unknown syntax.
    fn readings(&self, snapshot: &Snapshot, assignment: &Assignment, sites: &[Span]) -> Result<Vec<Outcome<Span>>>;

    /// The function with this name token. The obstacle says that it is no function with a body.
    fn callee(&self, snapshot: &Snapshot, name: &Span) -> Result<Outcome<Callee>>;

    /// Where each of `calls`, which are in one file, stands. The obstacle is a reason of the language's own for which
    /// the body cannot stand there: it reads a private member, say, or the call is not awaited.
    fn call_sites(&self, snapshot: &Snapshot, callee: &Callee, calls: &[Call]) -> Result<Vec<Outcome<CallSite>>>;

    /// How `value` is written for the parameter, in the place of each use and as a variable's value.
    fn pass(&self, snapshot: &Snapshot, callee: &Callee, to: &Formal, value: &GivenValue) -> Result<Outcome<Passed>>;

    /// What each site, which is in code, does with the symbol that it names.
    fn references(&self, snapshot: &Snapshot, sites: &[Span]) -> Result<Vec<SiteUse>>;

    /// How the file at `path` writes statements.
    fn phrasing(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Box<dyn Phrasing>>;

    /// For each call that `plan` expands, what has another type afterwards. Only a language whose behaviour rests on
    /// inferred types needs to say.
    fn retyped(&self, _: &Snapshot, _plan: &Plan, _: &Callee, calls: &[Expanded]) -> Result<Vec<Retyped>> {
        Ok(vec![Retyped::Nothing; calls.len()])
    }

    fn type_alias(&self, snapshot: &Snapshot, name: &Span) -> Result<Outcome<TypeAlias>>;

    fn alias_uses(&self, snapshot: &Snapshot, sites: &[Span]) -> Result<Vec<Outcome<AliasUse>>>;

    /// The type `text` as it must be written in the place of the type at `spot`.
    fn fit_type(&self, snapshot: &Snapshot, text: &str, spot: &Span) -> Result<Outcome<String>>;
}

pub struct Assignment {
    /// The variable's name token.
    pub name: Span,
    /// The statement, or the one declarator of a statement that has several.
    pub statement: Span,
    /// The expression that is assigned.
    pub value: Span,
    /// What to write for it, where that differs from its text: in Rust, `0` under `: u8` is written `0_u8`.
    pub spelling: Option<String>,
}
