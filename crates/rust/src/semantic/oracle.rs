//! The questions that an analysis asks while it walks a tree.

use std::{cell::RefCell, sync::Arc};

use regraft_plan::{Error, RelPath, Result, Span};

use super::{Analysis, Answer, Description, Rust, RustTarget, Type};
use crate::syntax::Source;

/// It answers "unknown" when the engine fails, and keeps the error for [`Oracle::vouch`], so that a walk need not pass
/// errors up from every node.
pub(crate) struct Oracle<'a> {
    pub rust: &'a Rust,
    pub analysis: &'a Analysis,
    failure: RefCell<Option<Error>>,
}

impl<'a> Oracle<'a> {
    pub fn new(rust: &'a Rust, analysis: &'a Analysis) -> Self {
        Self { rust, analysis, failure: RefCell::default() }
    }

    /// `result`, unless a question on the way to it failed.
    pub fn vouch<T>(&self, result: T) -> Result<T> {
        self.failure.borrow().clone().map_or(Ok(result), Err)
    }

    pub fn source(&self, path: &RelPath) -> Option<Arc<Source>> {
        self.attempt(|| self.analysis.source(path).map(Some))
    }

    /// Each of these remembers its answers, so asking for many first makes the single questions cheap.
    pub fn answers(&self, words: &[Span]) -> Vec<Answer> {
        self.attempt(|| self.rust.answers(self.analysis, words))
    }

    pub fn descriptions(&self, words: &[Span]) -> Vec<Option<Description>> {
        self.attempt(|| self.rust.descriptions(self.analysis, words))
    }

    pub fn types(&self, expressions: &[Span]) -> Vec<Option<Type>> {
        self.attempt(|| self.rust.types(self.analysis, expressions))
    }

    pub fn expansions(&self, macro_names: &[Span]) -> Vec<Option<String>> {
        self.attempt(|| self.rust.expansions(self.analysis, macro_names))
    }

    pub fn implementations(&self, name: &Span) -> Option<Vec<RustTarget>> {
        self.attempt(|| self.rust.implementations(self.analysis, std::slice::from_ref(name))).pop()?
    }

    pub fn target(&self, word: &Span) -> Option<RustTarget> {
        self.answers(std::slice::from_ref(word)).pop()?.targets.into_iter().next()
    }

    pub fn describe(&self, word: &Span) -> Option<Description> {
        self.descriptions(std::slice::from_ref(word)).pop()?
    }

    pub fn type_of(&self, expression: &Span) -> Option<Type> {
        self.types(std::slice::from_ref(expression)).pop()?
    }

    fn attempt<T: Default>(&self, ask: impl FnOnce() -> Result<T>) -> T {
        if self.failure.borrow().is_some() {
            return T::default();
        }
        ask().unwrap_or_else(|error| {
            self.failure.replace(Some(error));
            T::default()
        })
    }
}
