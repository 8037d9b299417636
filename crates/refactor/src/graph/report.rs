//! What the graph's commands answer.

use regraft_model::{Kind, Radius, graph::Relation};
use regraft_plan::RelPath;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A definition, or the code at the top level of a file, as a reply names it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Symbol {
    /// In a form that any command takes. For a file's top-level code it is the path alone.
    pub target: String,
    /// The name within its file, such as `Cart.total`.
    pub name: String,
    pub kind: Kind,
    pub path: RelPath,
    /// Where the name is.
    pub line: usize,
    pub column: usize,
    /// The first and last line of the whole item, with its decorators or attributes.
    pub start_line: usize,
    pub end_line: usize,
    pub language: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Impact {
    #[serde(flatten)]
    pub symbol: Symbol,
    /// Whether code outside the project can use it.
    pub public: bool,
    pub radius: Radius,
    /// The definitions that hold one of its sites.
    pub direct: Vec<User>,
    /// Their users, and theirs, nearest first.
    pub transitive: Vec<User>,
    /// Its own file and those of all its users, tests too.
    pub files: Vec<RelPath>,
    /// The targets of the tests that reach it.
    pub tests: Vec<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct User {
    #[serde(flatten)]
    pub symbol: Symbol,
    /// 1 for a direct user.
    pub depth: usize,
    /// The target of what it uses, one step nearer.
    pub uses: String,
    pub relation: Relation,
    /// Whether the way from here to the target passes a site that only might reach what it names.
    pub undecided: bool,
    pub test: bool,
}

/// Which findings are reported.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DeadCodeFilter {
    /// Only these kinds; all if empty.
    pub kinds: Vec<Kind>,
    /// Only in these files, folders or globs; everywhere if empty.
    pub paths: Vec<String>,
    /// Also public API that the project itself does not use: for code that has no users outside.
    pub include_public: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct DeadCode {
    /// What no entry point and no test reaches, by path and line.
    pub dead: Vec<Unused>,
    /// What only tests reach.
    pub test_only: Vec<Unused>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Unused {
    #[serde(flatten)]
    pub symbol: Symbol,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Suggestions {
    /// Best first.
    pub suggestions: Vec<Suggestion>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Advice {
    Remove,
    Move,
    Extract,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Suggestion {
    #[serde(rename = "type")]
    pub advice: Advice,
    pub description: String,
    pub reason: String,
    /// What is removed, moved or extracted from. Several must go together; the first is the one described.
    pub symbols: Vec<Symbol>,
    /// The file that a move goes to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<RelPath>,
    /// What the ranking goes by.
    pub score: usize,
    /// The shell command that carries it out.
    pub command: String,
}
