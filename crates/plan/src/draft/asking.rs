//! Edits that the user may decide, and the record of which sites are accounted for.

use super::Draft;
use crate::{Basis, Choices, Span, splices::Splice};

impl<'a> Draft<'a> {
    /// A draft that follows what the user included and excluded.
    pub fn choosing(self, choices: &'a Choices) -> Self {
        Self { choices: Some(choices), ..self }
    }

    pub fn choice(&self, span: &Span) -> Option<bool> {
        self.choices?.choice(&self.snapshot.disk_place(span))
    }

    pub fn may_change_outside_names(&self) -> bool {
        self.choices.is_some_and(|choices| choices.changes_outside_names)
    }

    /// An edit that a convention calls for. The user may exclude it, and in an excluded file it is only listed.
    pub fn by_rule(&mut self, span: &Span, text: impl Into<String>, rule: &str) {
        if self.choice(span) == Some(false) || self.snapshot.is_excluded(&span.path) {
            return self.mention(span);
        }
        let splice = Splice { basis: Basis::Rule, why: Some(rule.into()), ..Splice::rewriting(span.range(), text) };
        self.push(&span.path, splice);
    }

    /// Whether the user included a site that nothing else decides. If they said nothing, it blocks the write.
    pub fn ask(&mut self, span: &Span, cause: &str, reason: impl Into<String>) -> bool {
        self.claim(span);
        let choice = self.choice(span);
        if choice.is_none() {
            self.undecided(span, cause, reason);
        }
        choice == Some(true)
    }

    /// Says that `span` is accounted for although it does not change.
    pub fn claim(&mut self, span: &Span) {
        let claimed = self.claimed.entry(span.path.clone()).or_default();
        let mut range = span.range();
        while let Some((&start, &end)) = claimed.range(..range.end).next_back().filter(|(_, end)| range.start < **end) {
            claimed.remove(&start);
            range = range.start.min(start)..range.end.max(end);
        }
        if !range.is_empty() {
            claimed.insert(range.start, range.end);
        }
    }

    pub fn is_claimed(&self, span: &Span) -> bool {
        let last = self.claimed.get(&span.path).and_then(|claimed| claimed.range(..span.end).next_back());
        last.is_some_and(|(_, end)| span.start < *end)
    }
}
