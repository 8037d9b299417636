//! Keeping imports in alphabetical order, in a file that has them so.

use std::ops::Range;

use super::header::Header;
use crate::semantic::modules::links::{LinkVerb, ModuleLink};
use regraft_plan::{Draft, lines};

/// Fewer statements are too often in order by chance.
const FEWEST: usize = 3;

impl Header {
    /// Gives links, by their index, new specifiers, and the places that those call for.
    pub fn respell(&self, mut changes: Vec<(usize, String)>, draft: &mut Draft) {
        changes.sort_by_key(|(_, specifier)| specifier.to_lowercase());
        let changed = |index: usize| changes.iter().find(|(own, _)| *own == index).map(|(_, new)| new.as_str());
        let key = |index: usize| changed(index).or(self.links[index].specifier()).map(str::to_lowercase);
        for (index, specifier) in &changes {
            let link = &self.links[*index];
            let Some((_, written)) = &link.specifier else { continue };
            let run = self.sorted_run(*index, specifier).filter(|run| !run.clone().map(key).is_sorted());
            let place = run.and_then(|run| self.place_in(run, specifier, |index| changed(index).is_none()));
            match place.zip(self.plain_lines(link)) {
                Some((offset, own)) => {
                    let (head, tail) = (&self.text[own.start..written.start], &self.text[written.end..own.end]);
                    draft.insert(&self.path, offset, format!("{head}{specifier}{tail}"));
                    draft.remove(&self.path, own);
                }
                None => draft.rewrite(&self.path, written.clone(), specifier),
            }
        }
    }

    /// Where a statement for `specifier` goes, if it comes from the link at `index` and that stands among sorted ones.
    pub fn sorted_place(&self, index: usize, specifier: &str) -> Option<usize> {
        self.place_in(self.sorted_run(index, specifier)?, specifier, |_| true)
    }

    fn place_in(&self, run: Range<usize>, specifier: &str, stays: impl Fn(usize) -> bool) -> Option<usize> {
        let is_later = |link: &ModuleLink| link.specifier().map(str::to_lowercase) > Some(specifier.to_lowercase());
        match run.clone().find(|index| stays(*index) && is_later(&self.links[*index])) {
            Some(next) => Some(self.plain_lines(&self.links[next])?.start),
            None => Some(self.plain_lines(&self.links[run.end - 1])?.end),
        }
    }

    /// The links of one kind on the lines around that at `index`, if they are sorted and `specifier` is of their kind.
    fn sorted_run(&self, index: usize, specifier: &str) -> Option<Range<usize>> {
        let own = &self.links[index];
        let rank = self.rank(own.verb, Some(specifier), own.is_type);
        let lines = |index: usize| {
            let link = &self.links[index];
            self.plain_lines(link).filter(|_| self.rank(link.verb, link.specifier(), link.is_type) == rank)
        };
        let adjoins = |index: &usize| lines(index - 1).zip(lines(*index)).is_some_and(|(a, b)| a.end == b.start);
        let start = index - (1..=index).rev().take_while(adjoins).count();
        let end = index + 1 + (index + 1..self.links.len()).take_while(adjoins).count();
        let keys = self.links[start..end].iter().map(|link| link.specifier().map(str::to_lowercase));
        (end - start >= FEWEST && keys.is_sorted()).then_some(start..end)
    }

    /// The lines of a link that may trade places: it takes names, and has no comment above it.
    fn plain_lines(&self, link: &ModuleLink) -> Option<Range<usize>> {
        let takes_names = matches!(link.verb, LinkVerb::Import | LinkVerb::Export) && !link.entries.is_empty();
        let own = lines::whole(&self.text, &link.range).filter(|_| takes_names && link.specifier.is_some())?;
        let is_bare = lines::extent(&self.text, link.range.clone(), &self.comments) == own;
        (is_bare && self.text[own.clone()].ends_with('\n')).then_some(own)
    }
}
