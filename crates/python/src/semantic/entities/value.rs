//! What an expression can be, and how firmly that is known.

use super::{Class, Function, Namespace};
use crate::syntax::{Module, ScopeId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Value<'a> {
    Module(Namespace<'a>),
    Class(Class<'a>),
    Instance(Class<'a>),
    /// `super()` in a method of the class.
    Super(Class<'a>),
    Function(Function<'a>),
    /// A named tuple that a call makes, or one of its instances, by the scope of its fields.
    Tuple(&'a Module, ScopeId),
    /// Known, and with no member that a statement of the project defines.
    Foreign,
    /// Untyped, and made by a library: parsed data, for one.
    FromLibrary,
    Unknown,
}

/// What a conclusion rests on, the firmest first. A rule is named by a short phrase.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Certainty {
    #[default]
    Engine,
    Rule(&'static str),
    Presumed(&'static str),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Values<'a> {
    /// `None` is left out: it has no member that matters.
    pub items: Vec<Value<'a>>,
    pub ground: Certainty,
}

impl<'a> Values<'a> {
    pub fn on(mut self, ground: Certainty) -> Self {
        self.ground = self.ground.max(ground);
        self
    }

    pub fn classes(&self) -> impl Iterator<Item = Class<'a>> {
        self.items.iter().filter_map(|value| if let Value::Class(class) = value { Some(*class) } else { None })
    }
}

impl<'a> From<Value<'a>> for Values<'a> {
    fn from(value: Value<'a>) -> Self {
        Self { items: vec![value], ground: Certainty::Engine }
    }
}

impl<'a> FromIterator<Self> for Values<'a> {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.ground = all.ground.max(part.ground);
            for value in part.items {
                if !all.items.contains(&value) {
                    all.items.push(value);
                }
            }
        }
        all
    }
}

/// Why a site may reach more than is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gap {
    /// The callee takes it among its `**kwargs` and does not use them.
    Absorbed,
    /// The receiver is untyped, and a library made it.
    Library,
    /// The receiver or the callee is untyped, or makes its members as it runs.
    Untyped,
}
