//! The new list of parameters: worked out on the target, then carried over to each definition of the family.

use regraft_plan::{Basis, Error, Result, Snapshot, Span};

use super::{
    ChangeSignature, Gaps, NewParameter, Parameter, Signature, Slot,
    lists::{Piece, Rewrite},
};

/// A parameter of the new signature.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    /// By its index among the target's named parameters.
    Old(usize),
    Added,
}

/// The change, in terms of the target's named parameters.
pub(super) struct Shape {
    pub old: Vec<Parameter>,
    pub order: Vec<Source>,
    pub added: Option<NewParameter>,
    /// The added parameter ends each definition's list, wherever that is, so only a keyword reaches it.
    pub added_by_keyword: bool,
}

pub(super) fn named(signature: &Signature) -> impl Iterator<Item = (usize, &Parameter)> {
    signature.parameters.iter().enumerate().filter(|(_, parameter)| parameter.slot.is_named())
}

fn has(signature: &Signature, slots: &[Slot]) -> bool {
    signature.parameters.iter().any(|parameter| slots.contains(&parameter.slot))
}

impl Shape {
    pub fn new(
        change: &ChangeSignature,
        target: &Signature,
        family: &[Signature],
        added: Option<NewParameter>,
        gaps: Gaps,
    ) -> Result<Self> {
        let old: Vec<Parameter> = named(target).map(|(_, parameter)| parameter.clone()).collect();
        let mut shape = Self { order: (0..old.len()).map(Source::Old).collect(), old, added, added_by_keyword: false };
        if let Some(name) = &change.remove {
            let removed = shape.find(name)?;
            shape.order.retain(|source| *source != removed);
        }
        let keywords_only = has(target, &[Slot::Rest, Slot::StartOfKeywords]) && gaps == Gaps::Keyword;
        if let Some(added) = &shape.added {
            let is_optional = |source: &Source| matches!(source, Source::Old(index) if shape.old[*index].optional);
            let first_optional = shape.order.iter().position(is_optional).filter(|_| !added.optional && !keywords_only);
            shape.order.insert(first_optional.unwrap_or(shape.order.len()), Source::Added);
        }
        shape.reorder(&change.order)?;

        let before_added = shape.order.iter().take_while(|source| **source != Source::Added);
        let follows_keyword = before_added.clone().any(|source| shape.slot(*source) == Slot::KeywordOnly);
        let is_last = shape.order.last() == Some(&Source::Added);
        let is_uneven = |other: &Signature| {
            named(other).count() > shape.old.len()
                || has(other, &[Slot::Rest, Slot::StartOfKeywords]) && named(other).count() == shape.old.len()
        };
        shape.added_by_keyword = gaps == Gaps::Keyword
            && shape.added.is_some()
            && (follows_keyword || is_last && family.iter().any(is_uneven));
        Ok(shape)
    }

    pub fn name(&self, source: Source) -> &str {
        match source {
            Source::Old(index) => &self.old[index].name,
            Source::Added => self.added.as_ref().map_or("", |added| &added.name),
        }
    }

    pub fn slot(&self, source: Source) -> Slot {
        match source {
            Source::Old(index) => self.old[index].slot,
            Source::Added if self.added_by_keyword => Slot::KeywordOnly,
            Source::Added => Slot::Positional,
        }
    }

    pub fn removed(&self) -> Option<usize> {
        (0..self.old.len()).find(|index| !self.order.contains(&Source::Old(*index)))
    }

    pub fn positions(&self) -> usize {
        self.old.iter().filter(|parameter| parameter.slot.has_position()).count()
    }

    /// Whether the change leaves every old parameter where it was.
    pub fn only_appends(&self) -> bool {
        (0..self.old.len()).all(|index| self.order.get(index) == Some(&Source::Old(index)))
    }

    fn find(&self, name: &str) -> Result<Source> {
        self.order.iter().copied().find(|source| self.name(*source) == name).ok_or_else(|| {
            Error::invalid(
                "unknown-parameter",
                format!("there is no parameter `{name}`"),
                format!("the parameters are: {}", self.names()),
            )
        })
    }

    fn names(&self) -> String {
        self.order.iter().map(|source| self.name(*source)).collect::<Vec<_>>().join(",")
    }

    /// The named parameters trade places. Keyword-only ones, and the added one, may be left out.
    fn reorder(&mut self, names: &[String]) -> Result<()> {
        let listed = names.iter().map(|name| self.find(name)).collect::<Result<Vec<_>>>()?;
        let times = |source: &Source| listed.iter().filter(|other| *other == source).count();
        let is_needed = |source: &Source| *source != Source::Added && self.slot(*source).has_position();
        if !listed.is_empty()
            && self.order.iter().any(|source| times(source) > 1 || times(source) == 0 && is_needed(source))
        {
            let hint = format!("give each once, without the receiver; now they are {}", self.names());
            return Err(Error::invalid("bad-order", "the order must name every parameter once", hint));
        }
        let places = self.order.iter_mut().filter(|source| listed.contains(source));
        places.zip(&listed).for_each(|(place, source)| *place = *source);
        Ok(())
    }

    /// The index in `signature` of the target's parameter `index`: the one at its position, or for a keyword of its name.
    pub fn counterpart(&self, signature: &Signature, index: usize) -> Option<usize> {
        let by_name = || named(signature).find(|(_, own)| own.name == self.old[index].name);
        let by_position = named(signature).filter(|(_, own)| own.slot.has_position()).nth(index);
        by_position.filter(|_| self.old[index].slot.has_position()).or_else(by_name).map(|(at, _)| at)
    }

    /// Whether `signature` hands on what it is given without naming it, as `*args` does.
    pub fn is_forwarded_by(&self, signature: &Signature) -> bool {
        has(signature, &[Slot::Rest]) && (0..self.old.len()).any(|index| self.counterpart(signature, index).is_none())
    }

    /// The new list of one definition. `added` is the added parameter as that one writes it.
    pub fn rewrite(
        &self,
        snapshot: &Snapshot,
        signature: &Signature,
        added: Option<NewParameter>,
        basis: (Basis, Option<String>),
    ) -> Result<Rewrite> {
        let refuse = |problem: &str| {
            let hint = "change that definition by hand first, or choose another order or a default value";
            Error::refused("signature-conflict", format!("the new signature cannot be written: {problem}"), hint)
                .note(snapshot.disk_place(&signature.name), "in this definition")
        };
        let own = self
            .own_order(signature, added.is_some())
            .ok_or_else(|| refuse("a shorter definition in the family would get other arguments"))?;
        let mut new = place(signature, &own, self.added_by_keyword);
        drop_idle_markers(signature, &mut new);
        check(signature, &new, added.as_ref()).map_err(refuse)?;

        let text = added.map(|added| added.text).unwrap_or_default();
        let mut pieces: Vec<Piece> =
            new.iter().map(|entry| entry.map_or_else(|| Piece::New(text.clone()), Piece::kept)).collect();
        if signature.form == super::Form::Bare && new != [Some(0)] {
            let old = snapshot.text(&signature.name.path)?[signature.inside.clone()].to_owned();
            let texts: Vec<&str> = new.iter().map(|entry| if entry.is_some() { old.as_str() } else { &text }).collect();
            pieces = vec![Piece::New(format!("({})", texts.join(", ")))];
        }
        let entries = signature.parameters.iter().map(|parameter| parameter.range.clone()).collect();
        Ok(Rewrite { path: signature.name.path.clone(), inside: signature.inside.clone(), entries, pieces, basis })
    }

    /// What an overload that lacks the last parameters gains, since its calls fill them to reach the added one.
    pub fn padding(
        &self,
        signature: &Signature,
        added: NewParameter,
        unused: impl Fn(&str) -> Option<NewParameter>,
    ) -> Vec<Piece> {
        let before = self.order.iter().take_while(|source| **source != Source::Added);
        let is_lacking =
            |source: &&Source| matches!(source, Source::Old(index) if self.counterpart(signature, *index).is_none());
        let lacking: Option<Vec<_>> = before.filter(is_lacking).map(|source| unused(self.name(*source))).collect();
        let is_overload = signature.form == super::Form::Declaration && !has(signature, &[Slot::Rest]);
        let lacking = lacking.filter(|lacking| is_overload && added.optional && !lacking.is_empty());
        lacking
            .map(|lacking| lacking.into_iter().chain([added]).map(|it| Piece::New(it.text)).collect())
            .unwrap_or_default()
    }

    /// The named parameters of `signature` in their new order, `None` being the added one.
    /// A definition may lack parameters only at the end, and has its further ones after the target's.
    fn own_order(&self, signature: &Signature, adds: bool) -> Option<Vec<Option<usize>>> {
        let mut own = Vec::new();
        let mut is_short = false;
        for source in &self.order {
            let entry = match *source {
                Source::Old(index) => self.counterpart(signature, index).map(Some),
                Source::Added => (adds
                    && (!is_short || self.added_by_keyword && !has(signature, &[Slot::KeywordRest])))
                .then_some(None),
            };
            match entry {
                Some(Some(_)) if is_short && self.slot(*source).has_position() => return None,
                Some(entry) => own.push(entry),
                None => is_short |= self.slot(*source).has_position(),
            }
        }
        let is_counterpart =
            |at: &usize| (0..self.old.len()).any(|index| self.counterpart(signature, index) == Some(*at));
        for at in named(signature).map(|(at, _)| at).filter(|at| !is_counterpart(at)) {
            let is_keyword = |entry: &Option<usize>| {
                entry.map_or(self.added_by_keyword, |at| !signature.parameters[at].slot.has_position())
            };
            let end = if signature.parameters[at].slot.has_position() {
                own.iter().position(is_keyword)
            } else {
                own.iter().rposition(Option::is_none).filter(|at| at + 1 == own.len() && self.added_by_keyword)
            };
            own.insert(end.unwrap_or(own.len()), Some(at));
        }
        Some(own)
    }
}

/// All entries of the new list: the named ones in the order `own`, the others where they were.
fn place(signature: &Signature, own: &[Option<usize>], added_by_keyword: bool) -> Vec<Option<usize>> {
    let mut olds = own.iter().flatten().copied();
    let stays = |at: &usize| !signature.parameters[*at].slot.is_named() || own.contains(&Some(*at));
    let places = (0..signature.parameters.len()).filter(stays);
    let mut new: Vec<Option<usize>> =
        places.map(|at| if signature.parameters[at].slot.is_named() { olds.next() } else { Some(at) }).collect();
    if let Some(index) = own.iter().position(Option::is_none) {
        let is = |slots: &'static [Slot]| {
            move |entry: &Option<usize>| entry.is_some_and(|at| slots.contains(&signature.parameters[at].slot))
        };
        let ends: &[Slot] = if added_by_keyword {
            &[Slot::KeywordRest]
        } else {
            &[Slot::Rest, Slot::StartOfKeywords, Slot::KeywordRest]
        };
        let next = own.get(index + 1).and_then(|next| new.iter().position(|entry| entry == next));
        let at = next.into_iter().chain(new.iter().position(is(ends))).min();
        new.insert(at.unwrap_or(new.len()), None);
    }
    new
}

fn drop_idle_markers(signature: &Signature, new: &mut Vec<Option<usize>>) {
    let slot = |entry: Option<&Option<usize>>| {
        entry.map(|entry| entry.map_or(Slot::Positional, |at| signature.parameters[at].slot))
    };
    let is_idle = |at: &usize| match slot(new.get(*at)) {
        Some(Slot::EndOfPositional) => *at == 0,
        Some(Slot::StartOfKeywords) => !slot(new.get(at + 1)).is_some_and(Slot::is_named),
        _ => false,
    };
    if let Some(at) = (0..new.len()).find(is_idle) {
        new.remove(at);
    }
}

fn check(signature: &Signature, new: &[Option<usize>], added: Option<&NewParameter>) -> Result<(), &'static str> {
    let old: Vec<&Parameter> = new.iter().flatten().map(|at| &signature.parameters[*at]).collect();
    let group = |slot: Slot| {
        [Slot::PositionalOnly, Slot::EndOfPositional, Slot::Positional, Slot::Rest, Slot::KeywordOnly]
            .iter()
            .position(|it| *it == slot)
    };
    if !old.iter().filter_map(|parameter| group(parameter.slot)).is_sorted() {
        return Err("a parameter would cross `/` or `*`");
    }
    let is_marker = |entry: &&Option<usize>| {
        entry.is_some_and(|at| matches!(signature.parameters[at].slot, Slot::Rest | Slot::StartOfKeywords))
    };
    let optional = |entry: &Option<usize>| match entry {
        Some(at) => Some(&signature.parameters[*at]).filter(|it| it.slot.has_position()).map(|it| it.optional),
        None => added.map(|added| added.optional),
    };
    let was_sorted = named(signature).filter(|(_, it)| it.slot.has_position()).map(|(_, it)| it.optional).is_sorted();
    if was_sorted && !new.iter().take_while(|entry| !is_marker(entry)).filter_map(optional).is_sorted() {
        return Err("a required parameter would follow an optional one");
    }
    Ok(())
}

/// The span of a token of `signature`.
pub(super) fn token(signature: &Signature, range: &std::ops::Range<usize>) -> Span {
    Span::new(&signature.name.path, range.clone())
}
