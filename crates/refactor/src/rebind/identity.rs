//! Telling whether a word, or the definition that it reaches, is the same one in the tree before and the tree after.

use std::collections::BTreeSet;

use regraft_model::{Language, Referent};
use regraft_plan::{Plan, RelPath, Result, Snapshot, Span};

use super::Keeps;

/// A definition, in terms that both trees share.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Identity {
    /// One that the plan leaves alone, by its name token in the old tree.
    Kept(Span),
    /// One that the plan moves, rewrites, adds or removes, by its name.
    Edited(String),
    /// A whole file, which has no name token.
    Module,
    Outside(String),
    Missing,
    Unknown,
}

impl Identity {
    /// Whether a name that meant this may come to mean `now`.
    pub fn allows(&self, now: &Self, keeps: Keeps) -> bool {
        match (self, now) {
            (Self::Unknown, _) | (_, Self::Unknown) => true,
            (Self::Outside(_), Self::Outside(_)) if keeps == Keeps::ProjectNames => true,
            _ => self == now,
        }
    }

    /// Whether one of `olds` allows this. A file can have thousands of namesakes, so they are not tried in turn.
    pub fn is_allowed_by(&self, olds: &BTreeSet<&Self>, keeps: Keeps) -> bool {
        let first_outside = Self::Outside(String::new());
        let likely = [olds.get(self), olds.last(), olds.range::<Self, _>(&first_outside..).next()];
        likely.into_iter().flatten().any(|old| old.allows(self, keeps))
    }
}

pub(super) struct Trees<'a> {
    pub before: &'a Snapshot,
    pub after: Snapshot,
    pub plan: &'a Plan,
}

impl<'a> Trees<'a> {
    pub fn new(before: &'a Snapshot, plan: &'a Plan) -> Self {
        Self { before, after: before.with(plan), plan }
    }

    /// Where a word of the old tree is afterwards, if the plan leaves it alone.
    pub fn image(&self, word: &Span) -> Option<Span> {
        let image = unbroken(word, |path, at| self.plan.forward(path, at))?;
        self.are_alike(word, &image).then_some(image)
    }

    /// Where a word of the changed tree was, if the plan did not write it.
    pub fn origin(&self, word: &Span) -> Option<Span> {
        let origin = unbroken(word, |path, at| self.plan.backward(path, at))?;
        self.are_alike(&origin, word).then_some(origin)
    }

    /// What an answer about the old tree stands for.
    pub fn old(&self, referent: &Referent) -> Identity {
        identity(self.before, referent, |span| self.image(span).map(|_| span.clone()))
    }

    /// What an answer about the changed tree stands for.
    pub fn new_identity(&self, referent: &Referent) -> Identity {
        identity(&self.after, referent, |span| self.origin(span))
    }

    /// The words that the plan writes into a file, other than its `reads`. Any of them may bind a name.
    pub fn words_added(&self, language: &dyn Language, path: &RelPath, reads: &[Span]) -> Result<BTreeSet<String>> {
        let is_new = |line: &Span| !self.origin(line).is_some_and(|origin| self.read_the_same(&origin, line));
        words(&self.after, language, path, is_new, |word| {
            self.origin(word).is_none() && reads.binary_search(word).is_err()
        })
    }

    pub fn words_removed(&self, language: &dyn Language, path: &RelPath, reads: &[Span]) -> Result<BTreeSet<String>> {
        let is_gone = |line: &Span| !self.image(line).is_some_and(|image| self.read_the_same(line, &image));
        words(self.before, language, path, is_gone, |word| {
            self.image(word).is_none() && reads.binary_search(word).is_err()
        })
    }

    fn read_the_same(&self, old: &Span, new: &Span) -> bool {
        spelling(self.before, old) == spelling(&self.after, new)
    }

    /// A word of one byte at the start of a replacement seems to have a counterpart, which then has other text.
    fn are_alike(&self, old: &Span, new: &Span) -> bool {
        old.range().len() > 1
            || self.read_the_same(old, new)
                && self.plan.forward(&old.path, old.end).map(|(_, end)| end) == Some(new.end)
    }
}

/// The counterpart of `word`, if its first and its last byte stay as far apart as they were.
fn unbroken(word: &Span, follow: impl Fn(&RelPath, usize) -> Option<(RelPath, usize)>) -> Option<Span> {
    let last = word.range().len().checked_sub(1)?;
    let (path, start) = follow(&word.path, word.start)?;
    (follow(&word.path, word.start + last)?.1 == start + last).then(|| Span::new(&path, start..start + last + 1))
}

fn identity(tree: &Snapshot, referent: &Referent, in_old_tree: impl Fn(&Span) -> Option<Span>) -> Identity {
    match referent {
        Referent::Project(span) if span.range().is_empty() => Identity::Module,
        Referent::Project(span) => {
            in_old_tree(span).map_or_else(|| Identity::Edited(spelling(tree, span)), Identity::Kept)
        }
        Referent::Outside(name) => Identity::Outside(name.clone()),
        Referent::Missing => Identity::Missing,
        Referent::Unknown => Identity::Unknown,
    }
}

pub(super) fn spelling(tree: &Snapshot, span: &Span) -> String {
    tree.text(&span.path).ok().and_then(|text| text.get(span.range()).map(String::from)).unwrap_or_default()
}

fn words(
    tree: &Snapshot,
    language: &dyn Language,
    path: &RelPath,
    is_changed_line: impl Fn(&Span) -> bool,
    is_wanted: impl Fn(&Span) -> bool,
) -> Result<BTreeSet<String>> {
    let text = tree.text(path)?;
    let span = |word: &str| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        Span::new(path, start..start + word.len())
    };
    let lines = text.split_inclusive('\n').filter(|line| is_changed_line(&span(line)));
    let all = lines.flat_map(|line| line.split(|c| !language.continues_name(c))).filter(|word| !word.is_empty());
    Ok(all.filter(|word| is_wanted(&span(word))).map(String::from).collect())
}
