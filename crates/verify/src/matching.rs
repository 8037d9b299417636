//! Recognising a fault or a test of the tree before in the tree after.

use std::{
    cmp::Reverse,
    collections::{HashMap, VecDeque},
};

use regex::{Captures, Regex, RegexBuilder};
use regraft_plan::Plan;

/// Pairs the items of two lists, in rounds of ever looser keys. Each item is paired at most once.
pub(crate) struct Pairing<'a, T> {
    /// The old items that have no partner yet.
    pub old: Vec<&'a T>,
    /// The new items that have no partner yet.
    pub new: Vec<&'a T>,
    pub pairs: Vec<(&'a T, &'a T)>,
}

impl<'a, T> Pairing<'a, T> {
    pub fn of(old: &'a [T], new: &'a [T]) -> Self {
        Self { old: old.iter().collect(), new: new.iter().collect(), pairs: Vec::new() }
    }

    /// Pairs the remaining items whose keys are equal, in order.
    pub fn round<K: Eq + std::hash::Hash>(&mut self, old_key: impl Fn(&T) -> K, new_key: impl Fn(&T) -> K) {
        if self.old.is_empty() || self.new.is_empty() {
            return;
        }
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (index, item) in self.old.iter().enumerate() {
            waiting.entry(old_key(item)).or_default().push_back(index);
        }
        let mut old: Vec<Option<&T>> = self.old.drain(..).map(Some).collect();
        self.new.retain(|&new| {
            let partner = waiting.get_mut(&new_key(new)).and_then(VecDeque::pop_front).and_then(|at| old[at].take());
            self.pairs.extend(partner.map(|old| (old, new)));
            partner.is_none()
        });
        self.old = old.into_iter().flatten().collect();
    }
}

/// Spells a text from either side of a plan in one way, whatever the plan renames or moves.
pub(crate) struct CommonSpelling {
    /// Each old and new path or name, with one that stands for both.
    spellings: HashMap<String, String>,
    /// Finds the longest of them, since a file's new path can be a part of its old one.
    finder: Option<Regex>,
    pub has_moves: bool,
}

impl CommonSpelling {
    pub fn of(plan: &Plan) -> Self {
        let moved = plan.written().filter_map(|new| Some((plan.old_path(new).filter(|old| old != new)?, new)));
        let moves: Vec<(String, String)> = moved.map(|(old, new)| (old.to_string(), new.to_string())).collect();
        let mut spellings: HashMap<String, String> = HashMap::new();
        for (old, new) in moves.iter().chain(&plan.renames).filter(|(old, new)| !old.is_empty() && !new.is_empty()) {
            let first = spellings.entry(old.clone()).or_insert_with(|| old.clone()).clone();
            spellings.entry(new.clone()).or_insert(first);
        }
        let mut known: Vec<&String> = spellings.keys().collect();
        known.sort_by_key(|spelling| Reverse(spelling.len()));
        let choice = known.into_iter().map(|spelling| regex::escape(spelling)).collect::<Vec<_>>().join("|");
        let finder = RegexBuilder::new(&choice).size_limit(usize::MAX).build().ok().filter(|_| !choice.is_empty());
        Self { spellings, finder, has_moves: !moves.is_empty() }
    }

    pub fn apply(&self, text: &str) -> String {
        let Some(finder) = &self.finder else { return text.into() };
        finder.replace_all(text, |found: &Captures| &self.spellings[&found[0]]).into_owned()
    }
}
