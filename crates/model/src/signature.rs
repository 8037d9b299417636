//! Definitions, calls and their lists, as every language describes them.

use std::ops::Range;

use regraft_plan::{RelPath, Result, Snapshot, Span};

use crate::{Census, Definition, Language, Site, relocate::LastComma};

/// The syntax that a language supplies for signatures, calls and deletions.
pub trait Signatures: Language {
    fn gaps(&self) -> Gaps;

    /// The name of the method that a call of a class runs.
    fn constructor(&self) -> Option<&'static str> {
        None
    }

    fn is_used_implicitly(&self, _symbol: &Definition) -> bool {
        false
    }

    /// What the sites of a function or class in one file do with it. Those that only name it give nothing.
    fn usages(&self, snapshot: &Snapshot, path: &RelPath, sites: &[&Site]) -> Result<Vec<Usage>>;

    /// Other names for the symbol that are given without spelling its own, as a default import's is.
    fn unspelled_aliases(&self, _snapshot: &Snapshot, _census: &Census) -> Result<Vec<Definition>> {
        Ok(Vec::new())
    }

    /// What is done with the symbol where no name of it is spelled, as in `module.default(..)`.
    fn unspelled_usages(&self, _snapshot: &Snapshot, _census: &Census) -> Result<Vec<Usage>> {
        Ok(Vec::new())
    }

    /// The places that need the member to exist although they neither spell nor call it, as one that unpacks a tuple does.
    fn unspelled_needs(&self, _snapshot: &Snapshot, _symbol: &Definition) -> Result<Vec<Span>> {
        Ok(Vec::new())
    }

    /// Whether all that can happen to the function, which `site` hands on as a value, is to be called as it was.
    /// It is not if a library may read its list of parameters, or a caller may pass more arguments than it takes.
    fn is_called_as_before(&self, _snapshot: &Snapshot, _site: &Span) -> Result<bool> {
        Ok(false)
    }

    /// Whether passing the expression `argument` may give the parameter its default, as passing `undefined` does.
    fn may_mean_default(&self, _argument: &str) -> bool {
        false
    }

    /// `text` as `signature` must write it, or `None` if it is not one plain parameter, or one after `*`.
    fn new_parameter(&self, text: &str, signature: &Signature) -> Option<NewParameter>;

    /// For each site that defines, imports, exports or implements its name, what must go with it, innermost first.
    /// Any other site has none.
    fn holders(&self, snapshot: &Snapshot, path: &RelPath, sites: &[Span]) -> Result<Vec<Vec<Holder>>>;
}

pub enum Usage {
    Definition(Signature),
    Call(Call),
    /// Something else gets the function, and may call it.
    Value(Span),
    /// A call or a definition whose list cannot be read, as in some macros.
    Unreadable(Span),
    /// A class that inherits the constructor.
    Heir(Definition),
}

impl Usage {
    pub fn site(&self) -> &Span {
        match self {
            Self::Definition(signature) => &signature.name,
            Self::Call(call) => &call.site,
            Self::Value(site) | Self::Unreadable(site) => site,
            Self::Heir(class) => &class.span,
        }
    }
}

/// How a call passes a value after a parameter that it leaves out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gaps {
    /// By keyword.
    Keyword,
    /// By passing this for the one left out.
    Filler(&'static str),
    /// No parameter can be left out.
    Impossible,
}

pub struct Signature {
    pub name: Span,
    /// The whole definition.
    pub extent: Range<usize>,
    /// Between the parentheses. For a lone parameter that has none, the parameter.
    pub inside: Range<usize>,
    pub parameters: Vec<Parameter>,
    pub form: SignatureForm,
    /// Each token in it that is a plain name, and no member or label.
    pub names: Vec<Range<usize>>,
    /// Where it reads its arguments all at once, as `arguments`, `locals()` and the `args` of an exception do.
    pub reflects: Option<Range<usize>>,
    /// A decorator that may call it with arguments of its own.
    pub wrapper: Option<Range<usize>>,
    /// A decorator that keeps its results by their arguments, read or not.
    pub cache: Option<Range<usize>>,
    pub docs: Option<Range<usize>>,
}

impl Signature {
    /// Its parameters that an argument can be meant for, each with its index in the list.
    pub fn named(&self) -> impl Iterator<Item = (usize, &Parameter)> {
        self.parameters.iter().enumerate().filter(|(_, parameter)| parameter.slot.is_named())
    }

    pub fn has(&self, slots: &[Slot]) -> bool {
        self.parameters.iter().any(|parameter| slots.contains(&parameter.slot))
    }

    pub fn span(&self, range: &Range<usize>) -> Span {
        Span::new(&self.name.path, range.clone())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SignatureForm {
    WithBody,
    /// An overload, or a member of an interface or a trait.
    Declaration,
    /// One parameter with no parentheses, as in `x => x`.
    Bare,
}

#[derive(Clone)]
pub struct Parameter {
    /// For a pattern, its text.
    pub name: String,
    pub range: Range<usize>,
    /// The tokens of the names that it binds.
    pub binds: Vec<Range<usize>>,
    pub slot: Slot,
    pub optional: bool,
    /// Its declared type, without the colon.
    pub annotation: Option<Range<usize>>,
    pub default: Option<Range<usize>>,
}

impl Parameter {
    /// A required one that binds no name.
    pub fn new(name: impl Into<String>, range: Range<usize>, slot: Slot) -> Self {
        Self { name: name.into(), range, binds: Vec::new(), slot, optional: false, annotation: None, default: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// `self`, which a call through the type passes first.
    Instance,
    /// `cls` or `this`, which no list of arguments holds.
    Implied,
    PositionalOnly,
    Positional,
    KeywordOnly,
    /// It also defines a field, so it is always used.
    Field,
    Rest,
    KeywordRest,
    /// Python's `/`.
    EndOfPositional,
    /// Python's bare `*`.
    StartOfKeywords,
}

impl Slot {
    /// Those after which only a keyword reaches a parameter.
    pub const STARS: &[Self] = &[Self::Rest, Self::StartOfKeywords];

    pub fn has_position(self) -> bool {
        matches!(self, Self::PositionalOnly | Self::Positional | Self::Field)
    }

    pub fn is_named(self) -> bool {
        self.has_position() || self == Self::KeywordOnly
    }
}

#[derive(Clone)]
pub struct NewParameter {
    pub name: String,
    pub text: String,
    pub optional: bool,
    pub is_keyword_only: bool,
}

pub struct Call {
    /// The callee's name, by which the user decides the call.
    pub site: Span,
    pub inside: Range<usize>,
    pub arguments: Vec<Argument>,
    pub receiver: Receiver,
}

/// Whether a call's first argument is the receiver.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receiver {
    Implied,
    /// If the function has a [`Slot::Instance`].
    ThroughType,
    /// Always, as in `f.call(this)`.
    First,
}

pub struct Argument {
    pub range: Range<usize>,
    pub passing: Passing,
    /// It needs parentheses of its own unless it is the only argument.
    pub must_be_alone: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Passing {
    Position,
    Keyword(String),
    Spread,
    KeywordSpread,
}

/// An entry of a list, or a statement, that can be removed.
#[derive(Clone, Debug, PartialEq)]
pub struct Holder {
    /// For a statement, its lines with its comments.
    pub range: Range<usize>,
    /// All entries of its list, or all statements of a block that cannot be empty.
    pub siblings: Vec<Range<usize>>,
    /// For an entry, what its list demands at its end.
    pub list: Option<LastComma>,
    pub when_empty: WhenEmpty,
    /// Whether running it may do more than define the name. A variant does if the next one is numbered after it.
    pub acts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WhenEmpty {
    Stay,

    /// The next holder goes instead.
    Go,
    Fill(&'static str),
}

impl Holder {
    pub fn entry(range: Range<usize>, siblings: Vec<Range<usize>>, when_empty: WhenEmpty) -> Self {
        Self { range, siblings, list: Some(LastComma::Optional), when_empty, acts: false }
    }

    pub fn statement(range: Range<usize>) -> Self {
        Self { range, siblings: Vec::new(), list: None, when_empty: WhenEmpty::Stay, acts: false }
    }
}
