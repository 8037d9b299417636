//! The rows that a project adds in `regraft.toml`, for its own decorators, registries and serialisers.

use schemars::JsonSchema;
use serde::Deserialize;

use super::fact::{Fact, NameForm, OutsideNaming, Schema};

/// What a decorator, a base class or a function does with the names of what it is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Treatment {
    /// A decorator that passes each call on as it is, and tells nothing else of the function.
    Wrapper,
    /// A base class or a metaclass that keeps no record of its classes.
    PlainBase,
    /// A decorator that files a function under its name, unless it is given `name=`.
    RegistersByName,
    /// A decorator that files a function under its name, with no way to give another.
    RegistersByFixedName,
    /// A base class whose fields are stored or sent under their names.
    SerialisedBase,
    /// A function that stores or sends its arguments, with their keys and fields by name.
    Serialiser,
}

impl Treatment {
    pub(crate) fn facts(self) -> &'static [Fact] {
        const NAMED: OutsideNaming = OutsideNaming::by_keyword("registered name", NameForm::Same, "name");
        const FIXED: OutsideNaming = OutsideNaming::fixed("registered name", NameForm::Same);
        match self {
            Self::Wrapper => &[Fact::Wrapper, Fact::Defers, Fact::KeepsClass],
            Self::PlainBase => &[Fact::PlainBase],
            Self::RegistersByName => &[Fact::Publishes(NAMED), Fact::Registers],
            Self::RegistersByFixedName => &[Fact::Publishes(FIXED), Fact::Registers],
            Self::SerialisedBase => &[Fact::Serialises(Schema::Fixed)],
            Self::Serialiser => &[Fact::Sends],
        }
    }
}
