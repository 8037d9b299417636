//! The new arguments of one call.

use regraft_model::{
    Language,
    signature::{Call, Gaps, NewParameter, Passing, Receiver, Signature, Slot},
};
use regraft_plan::{Draft, Error, Result};

use super::{
    effects,
    family::SignatureFamily,
    lists::{ListPiece, ListRewrite},
    shape::{ParameterSource, SignatureShape},
};

/// What is the same for every call.
pub(super) struct Convention<'a> {
    family: &'a SignatureFamily<'a>,
    shape: &'a SignatureShape,
    gaps: Gaps,
    has_instance: bool,
}

/// What one call passes for the added parameter.
pub(super) struct AddedValue {
    /// New text, or for a group the arguments that it gathers.
    pub pieces: Vec<ListPiece>,
    /// It goes by keyword where the language allows, even if a position would reach it.
    pub by_keyword: bool,
}

/// Why a call cannot be rewritten.
pub(super) enum CallObstacle {
    /// It is unknown which parameters its spread fills.
    Spread,
    /// It leaves out a parameter that would come before one of its arguments.
    Gap,
}

impl<'a> Convention<'a> {
    pub fn new(family: &'a SignatureFamily<'a>, shape: &'a SignatureShape, target: &Signature) -> Self {
        Self { family, shape, gaps: family.language.gaps(), has_instance: target.has(&[Slot::Instance]) }
    }

    /// `None` for a call that is left to the user.
    pub fn rewrite(&self, call: &Call, value: Option<&AddedValue>, draft: &mut Draft) -> Result<Option<ListRewrite>> {
        if let Some(NewParameter { name, .. }) = &self.shape.added
            && !self.shape.removed().any(|index| self.is_named(index, name))
            && call.arguments.iter().any(|argument| argument.passing == Passing::Keyword(name.clone()))
        {
            let place = draft.snapshot().disk_place(&call.site);
            let message = format!("the call at {place} already passes `{name}`, which the new parameter would take");
            return Err(Error::refused("name-conflict", message, "choose another name"));
        }
        self.settle(call, self.arguments(call, value), draft)
    }

    /// The call's list with these `pieces`, if that changes nothing else. An obstacle is asked about or refused.
    pub fn settle(
        &self,
        call: &Call,
        pieces: Result<Vec<ListPiece>, CallObstacle>,
        draft: &mut Draft,
    ) -> Result<Option<ListRewrite>> {
        let family = self.family;
        let mut pieces = match pieces {
            Ok(pieces) => pieces,
            Err(CallObstacle::Spread) => {
                family.ask(&call.site, "arguments that are spread", "it is unknown which parameters they fill", draft);
                return Ok(None);
            }
            Err(CallObstacle::Gap) => {
                let place = draft.snapshot().disk_place(&call.site);
                let why = "it leaves out a parameter that would come before one of its arguments";
                let message = format!("the call at {place} cannot be rewritten: {why}");
                let hint = format!("pass that parameter there first, or leave the call with --exclude {place}");
                return Err(Error::refused("signature-conflict", message, hint));
            }
        };
        enclose_loners(call, &mut pieces);
        match effects::check(draft.snapshot(), (family.language as &dyn Language).evaluating()?, call, &pieces) {
            Err(error) if error.code == "side-effects" && family.planner.is_accepted(&call.site) => {
                draft.warn(format!("{error}, and is included"))
            }
            checked => checked?,
        }
        let entries = call.arguments.iter().map(|argument| argument.range.clone()).collect();
        let (path, inside) = (call.site.path.clone(), call.inside.clone());
        Ok(Some(ListRewrite { path, inside, entries, pieces, edits: Vec::new(), basis: family.basis(&call.site) }))
    }

    /// Whether `call` only hands on what an override such as `f(self, *args)` was given.
    pub fn is_forwarding(&self, call: &Call) -> bool {
        let holds = |signature: &Signature| {
            signature.span(&signature.extent).contains(&call.site) && self.shape.is_forwarded_by(signature)
        };
        let receiver = usize::from(call.receiver != Receiver::Implied);
        call.arguments.iter().position(|argument| argument.passing == Passing::Spread).is_some_and(|at| at <= receiver)
            && self.family.definitions.iter().any(holds)
    }

    /// The argument that is written for the target's parameter `index`.
    pub fn argument_for(&self, call: &Call, index: usize) -> Option<usize> {
        let by_keyword = || {
            let names_it = |passing: &Passing| matches!(passing, Passing::Keyword(name) if self.is_named(index, name));
            call.arguments.iter().position(|argument| names_it(&argument.passing))
        };
        self.by_position(call).get(index).copied().or_else(by_keyword)
    }

    /// The arguments that are known to fill the target's first parameters, in order.
    pub fn by_position(&self, call: &Call) -> Vec<usize> {
        let plain = (0..call.arguments.len()).take_while(|at| call.arguments[*at].passing == Passing::Position);
        plain.skip(self.receivers(call)).take(self.shape.positions()).collect()
    }

    fn receivers(&self, call: &Call) -> usize {
        usize::from(call.receiver == Receiver::First || call.receiver == Receiver::ThroughType && self.has_instance)
    }

    /// Whether some definition of the family gives the target's parameter `index` this name, as a keyword.
    fn is_named(&self, index: usize, name: &str) -> bool {
        let names_it = |signature: &Signature| {
            let own = self.shape.counterpart(signature, index).map(|at| &signature.parameters[at]);
            own.is_some_and(|own| own.name == name && own.slot != Slot::PositionalOnly)
        };
        self.family.definitions.iter().any(names_it)
    }

    /// The call's arguments in their new order. Those that are left out are dropped.
    pub fn arguments(&self, call: &Call, value: Option<&AddedValue>) -> Result<Vec<ListPiece>, CallObstacle> {
        let is_keyword =
            |index: &usize| matches!(call.arguments[*index].passing, Passing::Keyword(_) | Passing::KeywordSpread);
        let (keywords, positional): (Vec<usize>, Vec<usize>) = (0..call.arguments.len()).partition(is_keyword);
        let (receiver, positional) = positional.split_at(self.receivers(call).min(positional.len()));
        let is_spread = |index: &usize| call.arguments[*index].passing == Passing::Spread;
        if receiver.iter().any(is_spread) {
            return Err(CallObstacle::Spread);
        }
        let known = positional.iter().position(is_spread).unwrap_or(positional.len()).min(self.shape.positions());
        let (bound, tail) = positional.split_at(known);

        let pieces = receiver.iter().copied().map(ListPiece::kept).collect();
        let mut list =
            CallArguments { convention: self, call, value, pieces, converted: Vec::new(), added: Vec::new(), gap: 0 };
        let is_open = tail.iter().any(is_spread) && known < self.shape.positions();
        let order = self.shape.order.iter().copied().filter(|source| self.shape.slot(*source).has_position());
        // A spread fills the parameters from `known` on, so those must stay together and in order.
        let filled =
            |source: &ParameterSource| is_open && matches!(source, ParameterSource::Old(index) if *index >= known);
        let order: Vec<ParameterSource> = order.collect();
        let (first, rest) = order.split_at(order.iter().position(filled).unwrap_or(order.len()));
        let spread_over = rest.iter().copied().filter(|source| *source != ParameterSource::Added);
        if is_open && !spread_over.eq((known..self.shape.positions()).map(ParameterSource::Old)) {
            return Err(CallObstacle::Spread);
        }
        let is_keyword_free = tail.is_empty() && self.gaps == Gaps::Keyword;
        for source in first {
            let prefers_keyword =
                is_keyword_free && *source == ParameterSource::Added && value.is_some_and(|it| it.by_keyword);
            list.push(*source, bound, prefers_keyword)?;
        }
        if rest.contains(&ParameterSource::Added)
            && (rest.last() != Some(&ParameterSource::Added) || value.is_some() && self.gaps != Gaps::Keyword)
        {
            return Err(CallObstacle::Spread);
        }
        if !tail.is_empty() {
            list.close_gap()?;
            list.pieces.extend(tail.iter().copied().map(ListPiece::kept));
        }
        for source in self.shape.keyworded.iter().copied().map(ParameterSource::Old) {
            list.push_keyword(source, bound);
        }
        if self.shape.added_by_keyword || rest.contains(&ParameterSource::Added) {
            list.push_keyword(ParameterSource::Added, bound);
        }
        list.finish(&keywords)
    }
}

struct CallArguments<'a> {
    convention: &'a Convention<'a>,
    call: &'a Call,
    value: Option<&'a AddedValue>,
    pieces: Vec<ListPiece>,
    /// The arguments that went by position, and now go by keyword.
    converted: Vec<ListPiece>,
    /// The added parameter's value, if it goes by keyword.
    added: Vec<ListPiece>,
    /// How many parameters were left out since the last argument.
    gap: usize,
}

impl CallArguments<'_> {
    /// What is passed for `source`, unless a keyword passes it already.
    fn pieces_for(&self, source: ParameterSource, bound: &[usize]) -> Vec<ListPiece> {
        match source {
            ParameterSource::Old(index) => Vec::from_iter(bound.get(index).copied().map(ListPiece::kept)),
            ParameterSource::Added => self.value.map(|value| value.pieces.clone()).unwrap_or_default(),
        }
    }

    fn push(&mut self, source: ParameterSource, bound: &[usize], prefers_keyword: bool) -> Result<(), CallObstacle> {
        let Convention { shape, gaps, .. } = self.convention;
        let pieces = self.pieces_for(source, bound);
        let has_keyword = *gaps == Gaps::Keyword && shape.slot(source) != Slot::PositionalOnly;
        if pieces.is_empty() || has_keyword && (self.gap > 0 || prefers_keyword) {
            self.gap += 1;
            self.push_keyword(source, bound);
        } else {
            self.close_gap()?;
            self.pieces.extend(pieces);
        }
        Ok(())
    }

    fn push_keyword(&mut self, source: ParameterSource, bound: &[usize]) {
        let mut pieces = self.pieces_for(source, bound);
        if let Some(first) = pieces.first_mut() {
            first.prepend(&format!("{}=", self.convention.shape.name(source)));
        }
        if source == ParameterSource::Added { self.added.extend(pieces) } else { self.converted.extend(pieces) }
    }

    fn close_gap(&mut self) -> Result<(), CallObstacle> {
        match (std::mem::take(&mut self.gap), self.convention.gaps) {
            (0, _) => {}
            (gap, Gaps::Filler(filler)) => self.pieces.extend((0..gap).map(|_| ListPiece::New(filler.into()))),
            _ => return Err(CallObstacle::Gap),
        }
        Ok(())
    }

    fn finish(mut self, keywords: &[usize]) -> Result<Vec<ListPiece>, CallObstacle> {
        let (convention, call) = (self.convention, self.call);
        let is_spread = |index: usize| call.arguments[index].passing == Passing::KeywordSpread;
        let removed: Vec<Option<usize>> =
            convention.shape.removed().map(|index| convention.argument_for(call, index)).collect();
        if keywords.iter().any(|index| is_spread(*index)) && removed.contains(&None) {
            return Err(CallObstacle::Spread);
        }
        let kept = keywords.iter().copied().filter(|index| !removed.contains(&Some(*index))).map(ListPiece::kept);
        let mut named: Vec<ListPiece> = self.converted.into_iter().chain(kept).collect();
        // A group stays where its first argument was. A new value goes after the last named argument.
        let first_gathered = self.added.first().and_then(ListPiece::old);
        let precedes = |index: usize| first_gathered.map_or(!is_spread(index), |first| index < first);
        let at = named.iter().rposition(|piece| piece.old().is_some_and(precedes)).map_or(0, |last| last + 1);
        named.splice(at..at, self.added);
        self.pieces.extend(named);
        Ok(self.pieces)
    }
}

/// Gives parentheses to an argument that could do without them only while it was the whole list.
fn enclose_loners(call: &Call, pieces: &mut [ListPiece]) {
    let is_alone = matches!(pieces, [ListPiece::Old(_, before, _)] if before.is_empty());
    for piece in pieces.iter_mut().filter(|_| !is_alone) {
        if let ListPiece::Old(index, before, after) = piece
            && call.arguments[*index].must_be_alone
        {
            before.push('(');
            after.insert(0, ')');
        }
    }
}
