//! Writing a piece of code in another place, so that it means there what it meant at home.
//!
//! Copying the text is not enough. `1 + 2` in the place of `a` in `a * 3` needs parentheses. `MARGIN`, written at a
//! call in another module, needs an import or a qualifier. A value of several lines needs the indentation of its new
//! place. Each language does all of that in one function, [`Placing::place`], and every operation that writes code
//! goes through it.
//!
//! Placing does not judge whether the code may be evaluated there; [`effects`](crate::effects) does. Nor is it
//! trusted: the rebind check resolves the written names again, and parses each written expression again.

use std::ops::Range;

use regraft_plan::{Draft, RelPath, Result, Snapshot, Span};

use crate::Language;

pub trait Placing: Language {
    /// The text of `fragment` as it must be written at `spot`. The imports that it needs are added to `draft`, each
    /// once however often it is placed; writing the text itself is the caller's job.
    ///
    /// A name that its home does not bind is left as it is. One that cannot be reached from the spot is refused.
    /// If the fragment or the spot is no expression, it gets no parentheses.
    fn place(&self, fragment: &Fragment, spot: &Spot, draft: &mut Draft) -> Result<String>;

    /// How each of `names` must be spelled at `spot` to mean what it means at its home. The imports that this takes
    /// are added to `draft`. It serves code that is no single fragment, such as a function's body.
    fn reach(&self, names: &[&OuterName], spot: &Span, draft: &mut Draft) -> Result<Vec<String>>;

    /// Whether each span is exactly one expression, with or without its parentheses, in the tree as it parses.
    fn are_expressions(&self, snapshot: &Snapshot, spans: &[Span]) -> Result<Vec<bool>>;
}

/// A name that some code takes from around it, with the qualifiers that lead to it, as in `os.path.join`.
#[derive(Clone, Debug)]
pub struct OuterName {
    /// It is empty for a name that the code needs in scope without spelling it, as Rust needs a method's trait.
    pub range: Range<usize>,
    /// Text that spells it, in a scope where it means what it should.
    pub home: Span,
    /// Only a type checker reads it.
    pub is_type: bool,
}

impl OuterName {
    /// One that is at home where it stands.
    pub fn at(home: Span, is_type: bool) -> Self {
        Self { range: home.range(), home, is_type }
    }
}

/// A piece of code on its way to a new place.
#[derive(Clone, Debug)]
pub struct Fragment {
    pub text: String,
    pub kind: FragmentKind,
    pub home: Home,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FragmentKind {
    Expression,
    /// A parameter with its type and default, as in `wait: Duration`.
    Parameter,
}

/// Where the names of a fragment mean what they should.
#[derive(Clone, Debug)]
pub enum Home {
    /// Wherever it is written. Its names are left alone.
    Anywhere,
    /// The text is a copy of this code.
    Code(Span),
    /// The user wrote it, thinking of the scope that holds the definition with this name token. A name that the
    /// new place already binds, such as a caller's own variable, keeps the meaning that it has there.
    Beside(Span),
}

/// Where a fragment is to be written.
#[derive(Clone, Debug)]
pub enum Spot {
    /// In the place of this expression. If that is a shorthand, as in `{ total }`, the text given back holds the key too.
    Replacing(Span),
    /// As a new entry of the list of arguments or parameters that is open at this offset.
    Entry(RelPath, usize),
}

impl Fragment {
    pub fn expression(text: impl Into<String>, home: Home) -> Self {
        Self { text: text.into(), kind: FragmentKind::Expression, home }
    }
}

impl Spot {
    pub fn span(&self) -> Span {
        match self {
            Self::Replacing(span) => span.clone(),
            Self::Entry(path, offset) => Span::new(path, *offset..*offset),
        }
    }
}
