//! What rust-analyzer says of words and expressions.

use std::{collections::HashMap, path::PathBuf, sync::Mutex};

use regraft_plan::Span;

/// What the engine has said of one snapshot.
#[derive(Default)]
pub(crate) struct Replies {
    pub(super) answers: Mutex<HashMap<Span, Answer>>,
    pub(super) descriptions: Mutex<HashMap<Span, Option<Description>>>,
    pub(super) expansions: Mutex<HashMap<Span, Option<String>>>,
    pub(super) types: Mutex<HashMap<Span, Option<Type>>>,
    pub(super) implementations: Mutex<HashMap<Span, Option<Vec<RustTarget>>>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RustTarget {
    /// The name of a definition: for a trait's item the trait's own, for a module its `mod` item's, for an alias the
    /// original's, and for a crate an empty span in its root. In a macro it is the token that the name comes from.
    Project(Span),
    Outside {
        path: PathBuf,
        line: usize,
    },
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Answer {
    /// Empty if nothing is known. There are several where a macro uses the word in several ways.
    pub targets: Vec<RustTarget>,
    /// Set for shorthand, as in `Timer { ms }`: the field, while `targets` has the value.
    pub field: Option<Vec<RustTarget>>,
    /// Whether it rests on reading a macro's tokens as plain code.
    pub presumed: bool,
}

impl Answer {
    pub fn in_project(&self) -> impl Iterator<Item = &Span> {
        self.targets.iter().filter_map(|target| if let RustTarget::Project(span) = target { Some(span) } else { None })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.targets.is_empty() && self.field.as_ref().is_none_or(Vec::is_empty)
    }

    pub(super) fn add(&mut self, other: Self) {
        let extend = |known: &mut Vec<RustTarget>, more: Vec<RustTarget>| {
            for target in more {
                if !known.contains(&target) {
                    known.push(target);
                }
            }
        };
        extend(&mut self.targets, other.targets);
        if let Some(field) = other.field {
            extend(self.field.get_or_insert_default(), field);
        }
    }
}

/// The item that a word means. For a call of a trait's method that is the implementation, where the types show it.
#[derive(Clone, Debug)]
pub(crate) struct Description {
    /// Where it is defined, whatever the code calls it: `alloc::vec::Vec::len`.
    pub path: String,
    /// The keyword that defines it, as `fn`, `struct` or `macro_rules!`. Empty for a variant or a field.
    pub keyword: String,
    /// Its declaration up to the body.
    pub header: String,
    pub definition: Option<RustTarget>,
}

#[derive(Clone, Debug)]
pub(crate) struct Type {
    /// As rust-analyzer prints it, with bare names.
    pub text: String,
    /// What it is coerced to where it stands.
    pub coerced: Option<String>,
    /// The qualified names of the types and traits in it, each with its definition if that is the project's.
    pub parts: Vec<(String, Option<Span>)>,
}

impl Description {
    pub fn name(&self) -> &str {
        self.path.rsplit("::").next().unwrap_or_default()
    }
}
