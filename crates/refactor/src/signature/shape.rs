//! The new order of the parameters, worked out on the target.

use std::collections::BTreeSet;

use regraft_model::signature::{Gaps, NewParameter, Parameter, Signature, Slot};
use regraft_plan::{Error, Result};

use super::ChangeSignature;

/// A parameter of the new signature.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ParameterSource {
    /// By its index among the target's named parameters.
    Old(usize),
    Added,
}

/// The change, in terms of the target's named parameters.
pub(super) struct SignatureShape {
    pub old: Vec<Parameter>,
    pub order: Vec<ParameterSource>,
    pub added: Option<NewParameter>,
    /// The added parameter ends each definition's list, wherever that is, so only a keyword reaches it.
    pub added_by_keyword: bool,
    /// The old parameters that lose their position.
    pub keyworded: Vec<usize>,
}

impl SignatureShape {
    /// The target as it is.
    pub fn of(target: &Signature) -> Self {
        let old: Vec<Parameter> = target.named().map(|(_, parameter)| parameter.clone()).collect();
        let order = (0..old.len()).map(ParameterSource::Old).collect();
        Self { old, order, added: None, added_by_keyword: false, keyworded: Vec::new() }
    }

    /// With the parameters `names` made keyword-only.
    pub fn with_keywords(target: &Signature, names: &[String]) -> Result<Self> {
        let shape = Self::of(target);
        let keyworded = shape.indices_of(names)?.into_iter().filter(|at| shape.old[*at].slot.has_position()).collect();
        Ok(Self { keyworded, ..shape })
    }

    /// With one parameter `name` for all of `members`, in the place of the first.
    pub fn with_group(target: &Signature, members: &[String], name: &str) -> Result<Self> {
        let mut shape = Self::of(target);
        let members = shape.indices_of(members)?;
        let first = members.first().copied().unwrap_or_default();
        let optional = members.iter().all(|at| shape.old[*at].optional);
        let is_keyword_only = !shape.old[first].slot.has_position();
        shape.order[first] = ParameterSource::Added;
        shape.order.retain(|source| !matches!(source, ParameterSource::Old(at) if members.contains(at)));
        shape.added = Some(NewParameter { name: name.into(), text: String::new(), optional, is_keyword_only });
        shape.added_by_keyword = is_keyword_only;
        Ok(shape)
    }

    /// With what `change` adds, removes and reorders.
    pub fn new(
        change: &ChangeSignature,
        target: &Signature,
        family: &[Signature],
        added: Option<NewParameter>,
        gaps: Gaps,
    ) -> Result<Self> {
        let mut shape = Self { added, ..Self::of(target) };
        if let Some(name) = &change.remove {
            let removed = shape.find(name)?;
            shape.order.retain(|source| *source != removed);
        }
        let is_keyword_only = shape.added.as_ref().is_some_and(|added| added.is_keyword_only);
        let keywords_only = is_keyword_only || target.has(Slot::STARS) && gaps == Gaps::Keyword;
        if let Some(added) = &shape.added {
            let is_optional =
                |source: &ParameterSource| matches!(source, ParameterSource::Old(index) if shape.old[*index].optional);
            let first_optional = shape.order.iter().position(is_optional).filter(|_| !added.optional && !keywords_only);
            shape.order.insert(first_optional.unwrap_or(shape.order.len()), ParameterSource::Added);
        }
        shape.reorder(&change.order)?;

        let mut after_added = shape.order.iter().skip_while(|source| **source != ParameterSource::Added).skip(1);
        if is_keyword_only && after_added.any(|source| shape.slot(*source).has_position()) {
            let message = "a keyword-only parameter cannot come before one that has a position";
            return Err(Error::invalid("bad-order", message, "leave it out of the order, or put it last"));
        }
        let mut before_added = shape.order.iter().take_while(|source| **source != ParameterSource::Added);
        let follows_keyword = before_added.any(|source| shape.slot(*source) == Slot::KeywordOnly);
        let is_last = shape.order.last() == Some(&ParameterSource::Added);
        let is_uneven = |other: &Signature| {
            other.named().count() > shape.old.len()
                || other.has(Slot::STARS) && other.named().count() == shape.old.len()
        };
        shape.added_by_keyword = gaps == Gaps::Keyword
            && shape.added.is_some()
            && (is_keyword_only || follows_keyword || is_last && family.iter().any(is_uneven));
        Ok(shape)
    }

    pub fn name(&self, source: ParameterSource) -> &str {
        match source {
            ParameterSource::Old(index) => &self.old[index].name,
            ParameterSource::Added => self.added.as_ref().map_or("", |added| &added.name),
        }
    }

    pub fn slot(&self, source: ParameterSource) -> Slot {
        match source {
            ParameterSource::Old(index) if self.keyworded.contains(&index) => Slot::KeywordOnly,
            ParameterSource::Old(index) => self.old[index].slot,
            ParameterSource::Added if self.added_by_keyword => Slot::KeywordOnly,
            ParameterSource::Added => Slot::Positional,
        }
    }

    pub fn removed(&self) -> impl Iterator<Item = usize> {
        (0..self.old.len()).filter(|index| !self.order.contains(&ParameterSource::Old(*index)))
    }

    /// The parameters that `signature` loses.
    pub fn removed_from<'s>(&self, signature: &'s Signature) -> Vec<&'s Parameter> {
        self.removed().filter_map(|index| signature.parameters.get(self.counterpart(signature, index)?)).collect()
    }

    pub fn positions(&self) -> usize {
        self.old.iter().filter(|parameter| parameter.slot.has_position()).count()
    }

    /// Whether the change leaves every old parameter where it was.
    pub fn only_appends(&self) -> bool {
        self.keyworded.is_empty()
            && (0..self.old.len()).all(|index| self.order.get(index) == Some(&ParameterSource::Old(index)))
    }

    pub fn index_of(&self, name: &str) -> Result<usize> {
        self.old.iter().position(|parameter| parameter.name == name).ok_or_else(|| self.unknown(name))
    }

    /// Sorted, and each once.
    fn indices_of(&self, names: &[String]) -> Result<Vec<usize>> {
        let indices = names.iter().map(|name| self.index_of(name)).collect::<Result<BTreeSet<_>>>()?;
        Ok(indices.into_iter().collect())
    }

    fn find(&self, name: &str) -> Result<ParameterSource> {
        self.order.iter().copied().find(|source| self.name(*source) == name).ok_or_else(|| self.unknown(name))
    }

    fn unknown(&self, name: &str) -> Error {
        let hint = format!("the parameters are: {}", self.names());
        Error::invalid("unknown-parameter", format!("there is no parameter `{name}`"), hint)
    }

    fn names(&self) -> String {
        self.order.iter().map(|source| self.name(*source)).collect::<Vec<_>>().join(",")
    }

    /// The named parameters trade places. Keyword-only ones, and the added one, may be left out.
    fn reorder(&mut self, names: &[String]) -> Result<()> {
        let listed = names.iter().map(|name| self.find(name)).collect::<Result<Vec<_>>>()?;
        let times = |source: &ParameterSource| listed.iter().filter(|other| *other == source).count();
        let is_needed =
            |source: &ParameterSource| *source != ParameterSource::Added && self.slot(*source).has_position();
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
        let by_name = || signature.named().find(|(_, own)| own.name == self.old[index].name);
        let by_position = signature.named().filter(|(_, own)| own.slot.has_position()).nth(index);
        by_position.filter(|_| self.old[index].slot.has_position()).or_else(by_name).map(|(at, _)| at)
    }

    /// Whether `signature` hands on what it is given without naming it, as `*args` does.
    pub fn is_forwarded_by(&self, signature: &Signature) -> bool {
        signature.has(&[Slot::Rest]) && (0..self.old.len()).any(|index| self.counterpart(signature, index).is_none())
    }
}
