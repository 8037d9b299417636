//! Recognising a fault or a test of the tree before in the tree after.

use std::collections::{HashMap, VecDeque};

use regex::Regex;
use regraft_plan::Plan;

/// Compiles a pattern that is a literal in this crate.
pub(crate) fn pattern(literal: &str) -> Regex {
    Regex::new(literal).expect("the pattern is valid")
}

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
pub(crate) struct Respelling {
    moves: Vec<(String, String)>,
    /// Each old and new name with one that stands for both, longest first.
    names: Vec<(String, String)>,
}

impl Respelling {
    pub fn of(plan: &Plan) -> Self {
        let moved = plan.written().filter_map(|new| Some((new, plan.old_path(new).filter(|old| old != new)?)));
        let moves = moved.map(|(new, old)| (new.to_string(), old.to_string())).collect();
        let mut names: Vec<(String, String)> = Vec::new();
        for (old, new) in plan.renames.iter().filter(|(old, new)| !old.is_empty() && !new.is_empty()) {
            let first = names.iter().find(|(name, _)| name == old).map_or(old, |(_, first)| first).clone();
            names.extend([(old.clone(), first.clone()), (new.clone(), first)]);
        }
        names.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
        Self { moves, names }
    }

    pub fn has_moves(&self) -> bool {
        !self.moves.is_empty()
    }

    pub fn apply(&self, text: &str) -> String {
        let text = self.moves.iter().fold(text.to_owned(), |text, (new, old)| text.replace(new, old));
        let (mut rest, mut spelled) = (text.as_str(), String::new());
        while let Some(next) = rest.chars().next() {
            let own = &rest[..next.len_utf8()];
            let name = self.names.iter().find(|(name, _)| rest.starts_with(name));
            let (read, written) = name.map_or((own, own), |(name, first)| (name, first));
            spelled.push_str(written);
            rest = &rest[read.len()..];
        }
        spelled
    }
}
