//! Globs that pick nodes by their file or their name.

use globset::{Glob, GlobMatcher};
use regraft_plan::{Error, PathSet, Result};

use super::nodes::Node;

pub(super) struct GraphSelector<'a> {
    pub text: &'a str,
    files: PathSet,
    names: GlobMatcher,
}

impl<'a> GraphSelector<'a> {
    /// `source` says where the user wrote them.
    pub fn all(texts: &'a [String], source: &str) -> Result<Vec<Self>> {
        texts.iter().map(|text| Self::new(text).map_err(|error| error.during(source))).collect()
    }

    fn new(text: &'a str) -> Result<Self> {
        let dotted = match text.trim_start_matches("./").split_once("::") {
            Some((path, name)) if path.contains(['.', '*']) => format!("{path}::{}", name.replace("::", ".")),
            _ => text.replace("::", "."),
        };
        let names =
            Glob::new(&dotted).map_err(|cause| Error::invalid("bad-glob", cause.to_string(), "correct the glob"))?;
        Ok(Self { text, files: PathSet::new([text])?, names: names.compile_matcher() })
    }

    /// Whether it names the node's file, or a folder above it.
    pub fn holds(&self, node: &Node) -> bool {
        self.files.contains(&node.path)
    }

    /// Whether it is the node's target, or its name with or without its owner's.
    pub fn names(&self, node: &Node) -> bool {
        let forms = node.definitions.first().map(|it| [it.target(), it.qualified_name(), it.name().into()]);
        forms.iter().flatten().any(|form| form == self.text || self.names.is_match(form))
    }
}
