//! The kinds of rows. Several paths or names in one string are parted by spaces.

/// In each table the first row that fits counts.
pub(super) struct RustLibrary {
    /// The modules or types that define them, their names or `*`, and what they do.
    pub functions: &'static [(&'static str, &'static str, RustBehaviour)],
    pub macros: &'static [MacroRow],
    /// Types, or the modules that define them.
    pub types: &'static [(&'static str, TypeRole)],
    pub attributes: &'static [(&'static str, AttributeRole)],
    pub derives: &'static [(&'static str, DeriveRole)],
}

impl RustLibrary {
    pub const EMPTY: Self = Self { functions: &[], macros: &[], types: &[], attributes: &[], derives: &[] };
}

/// What a function does besides changing what it is given by `&mut`, and calling the closures that it is given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RustBehaviour {
    /// Nothing: it builds a value, or looks at one without looking at its elements.
    Builds,
    /// It may call these traits on its operands, its result and their parts.
    Calls(&'static str),
    /// It panics as a way of working.
    Panics,
    /// It reads what other code can change through a shared reference.
    ReadsShared,
}

pub(crate) struct MacroRow {
    pub owners: &'static str,
    pub names: &'static str,
    pub behaviour: MacroBehaviour,
    /// The index of its format string, after which it only borrows its arguments.
    pub format: Option<usize>,
    /// How many of its arguments it evaluates every time.
    pub evaluates: usize,
}

impl MacroRow {
    /// One that evaluates all its arguments once, as a function does.
    pub(super) const fn new(owners: &'static str, names: &'static str, behaviour: MacroBehaviour) -> Self {
        Self { owners, names, behaviour, format: None, evaluates: usize::MAX }
    }

    pub(super) const fn formatting(self, index: usize) -> Self {
        Self { format: Some(index), ..self }
    }

    pub(super) const fn evaluating(self, evaluates: usize) -> Self {
        Self { evaluates, ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MacroBehaviour {
    /// It gives a constant, and its arguments are no code that runs.
    Constant,
    Builds,
    /// Its second argument is a pattern.
    Matches,
    /// It writes to its first argument.
    Writes,
    Panics,
    /// Its arguments are ordinary expressions, and what it does with them is unknown.
    Acts,
    /// The same, and it may return from the function that calls it.
    Returns,
}

/// A listed type does nothing of its own when it is dereferenced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TypeRole {
    /// Data that is `Copy` if its arguments are.
    Copied,
    /// Data that only frees memory when it is dropped.
    Owned,
    /// Its content can change through a shared reference.
    Cell,
    /// Dropping it releases something.
    Guard,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum AttributeRole {
    /// It neither exports the item, nor registers it, nor changes what it does.
    Inert,
    /// It adds code to a function, and tells nothing else about it.
    Wraps,
    /// On a type or its members, it holds the settings of a derive.
    Helper,
    Test,
    /// Another language reaches the item and its members by their names, and with `takes_keywords` their parameters too.
    Binds {
        takes_keywords: bool,
    },
}

/// What a derive does with the names of fields and variants.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DeriveRole {
    /// Nothing that another program relies on.
    Private,
    /// It prints them, for programmers.
    Debug,
    /// Serde writes or reads them.
    Serde,
    /// Clap makes arguments of the fields and subcommands of the variants.
    Arguments,
    /// Clap makes an argument's values of the variants.
    Values,
}
