//! Ways to point into a file: by bytes for programs, by line and column for people.

use std::{borrow::Cow, fmt, ops::Range, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Error, RelPath, Result};

/// A byte range of a file's decoded [`Text`](crate::Text).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub path: RelPath,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(path: &RelPath, range: Range<usize>) -> Self {
        Self { path: path.clone(), start: range.start, end: range.end }
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.path == other.path && self.start <= other.start && other.end <= self.end
    }
}

/// `path:line:column`. Both count from 1, and the column counts characters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Place {
    pub path: RelPath,
    pub line: usize,
    pub column: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}:{}", self.path, self.line, self.column)
    }
}

impl FromStr for Place {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parts = text.rsplitn(3, ':');
        let mut number = || parts.next()?.parse().ok();
        match (number(), number(), parts.next()) {
            (Some(column), Some(line), Some(path)) => Ok(Self { path: RelPath::new(path)?, line, column }),
            _ => Err(Error::invalid("bad-position", format!("`{text}` is not a position"), "write path:line:column")),
        }
    }
}

impl From<Place> for String {
    fn from(place: Place) -> Self {
        place.to_string()
    }
}

impl TryFrom<String> for Place {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl schemars::JsonSchema for Place {
    fn schema_name() -> Cow<'static, str> {
        "Place".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "description": "path:line:column"})
    }
}

/// Something that a parser, a resolver or a compiler finds wrong in one state of the tree.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fault {
    pub place: Place,
    /// The checker's own name for the kind, such as `unresolved-import` or `E0425`.
    pub code: String,
    pub message: String,
}
