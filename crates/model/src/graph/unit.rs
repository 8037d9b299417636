//! What a language says of one file: its definitions, what they use, and who may use them from outside.

use std::ops::Range;

use regraft_plan::{RelPath, Span};

use super::Relation;
use crate::Definition;

#[derive(Debug, Default)]
pub struct Unit {
    pub path: RelPath,
    /// Those with the same names are one node. Code in none of them is the top level, which is taken to run.
    pub items: Vec<GraphItem>,
    /// Code outside an item that lives and dies with it, as an `impl` block does with its type. The span is its name.
    pub annexes: Vec<(Range<usize>, Span)>,
    pub uses: Vec<Use>,
    /// What one who holds the whole module can take from it.
    pub exports: Vec<GraphReach>,
    /// What is used from outside the code: by a tool ([`Standing::Entry`]), by a library's users
    /// ([`Standing::Public`]), or by an example in the documentation ([`Standing::Test`]).
    pub roots: Vec<(GraphReach, Standing)>,
    /// What a host or a tool takes from it if it loads it, which is assumed when no code but tests imports it.
    pub if_unimported: Vec<GraphReach>,
    /// It starts itself, so a command line that names it asks for none of its definitions.
    pub is_program: bool,
    /// It has syntax errors, so its items and uses may be incomplete.
    pub is_broken: bool,
    pub warnings: Vec<String>,
}

impl Unit {
    pub fn new(path: &RelPath) -> Self {
        Self { path: path.clone(), ..Self::default() }
    }

    pub fn add_use(&mut self, at: Range<usize>, reach: GraphReach, relation: Relation) {
        self.uses.push(Use { at, reach, relation });
    }

    pub fn add_examples(&mut self, uses: impl IntoIterator<Item = Use>) {
        self.roots.extend(uses.into_iter().map(|found| (found.reach, Standing::Test)));
    }
}

#[derive(Debug)]
pub struct GraphItem {
    pub definition: Definition,
    /// The name of the type that it is a member of. A member is never alive without it.
    pub owner: Option<Span>,
    pub standing: Standing,
    /// A member that neither a library nor a subclass elsewhere would call.
    pub is_private: bool,
}

/// What keeps a definition alive besides its uses, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Ordinary,
    /// Nothing, though the users of a library could import it: it is not offered to them.
    Importable,
    /// Part of a library's API; for a member, as long as its owner is alive.
    Public,
    /// A member that the language or a library reaches as long as its owner is alive.
    Hook,
    /// It registers itself, has an effect, or is named by a convention.
    Entry,
    /// Code that exists only for the tests.
    TestSupport,
    Test,
}

#[derive(Clone, Debug)]
pub struct Use {
    pub at: Range<usize>,
    pub reach: GraphReach,
    /// An import keeps nothing alive: it goes with what it imports.
    pub relation: Relation,
}

/// What a site reaches. All but the first say what it might reach, among the definitions of its own language.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum GraphReach {
    /// The item that holds this token.
    Definition(Span),
    /// Any member of this name.
    Member(String),
    /// Any member of this name, through `super`: the one that it runs is no override of the one that it names.
    Overridden(String),
    /// The members of this name that the type with this name token has or inherits; if it has none, any.
    Inherited(Span, String),
    /// Any definition of this name, a member or not.
    Name(String),
    /// Any definition whose name starts and ends so.
    Pattern { prefix: String, suffix: String },
    /// Any member of the type with this name token, of its ancestors and of its descendants.
    Members(Span),
    /// Those of them that are not private.
    Interface(Span),
    /// Any member of any type that is not private.
    AnyMember,
    /// The exports of a file, with the interfaces of the types among them.
    Exports(RelPath),
    /// The exports of the files that only tests import, if any file does.
    Unimported,
}
