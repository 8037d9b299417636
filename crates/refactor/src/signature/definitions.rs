//! The new parameters of each definition of the family.

use regraft_model::signature::{NewParameter, Parameter, Signature, SignatureForm, Slot};
use regraft_plan::{Basis, Error, Result, Snapshot};

use super::{
    lists::{ListPiece, ListRewrite},
    shape::{ParameterSource, SignatureShape},
};

impl SignatureShape {
    /// The new list of one definition. `added` is the added parameter as that one writes it.
    pub fn rewrite(
        &self,
        snapshot: &Snapshot,
        signature: &Signature,
        added: Option<NewParameter>,
        basis: (Basis, Option<String>),
    ) -> Result<ListRewrite> {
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

        let needs_star = added.as_ref().is_some_and(|added| added.is_keyword_only) && !signature.has(Slot::STARS);
        let text = added.map(|added| added.text).unwrap_or_default();
        let mut pieces: Vec<ListPiece> =
            new.iter().map(|entry| entry.map_or_else(|| ListPiece::New(text.clone()), ListPiece::kept)).collect();
        if let Some(at) = new.iter().position(Option::is_none).filter(|_| needs_star) {
            pieces.insert(at, ListPiece::New("*".into()));
        }
        if signature.form == SignatureForm::Bare && new != [Some(0)] {
            let old = snapshot.text(&signature.name.path)?[signature.inside.clone()].to_owned();
            let texts: Vec<&str> = new.iter().map(|entry| if entry.is_some() { old.as_str() } else { &text }).collect();
            pieces = vec![ListPiece::New(format!("({})", texts.join(", ")))];
        }
        Ok(ListRewrite::of_definition(signature, pieces, basis))
    }

    /// What an overload that lacks the last parameters gains, since its calls fill them to reach the added one.
    pub fn padding(
        &self,
        signature: &Signature,
        added: NewParameter,
        unused: impl Fn(&str) -> Option<NewParameter>,
    ) -> Vec<ListPiece> {
        let before = self.order.iter().take_while(|source| **source != ParameterSource::Added);
        let is_lacking = |source: &&ParameterSource| matches!(source, ParameterSource::Old(index) if self.counterpart(signature, *index).is_none());
        let lacking: Option<Vec<_>> = before.filter(is_lacking).map(|source| unused(self.name(*source))).collect();
        let is_overload = signature.form == SignatureForm::Declaration && !signature.has(&[Slot::Rest]);
        let lacking = lacking.filter(|lacking| is_overload && added.optional && !lacking.is_empty());
        lacking
            .map(|lacking| lacking.into_iter().chain([added]).map(|it| ListPiece::New(it.text)).collect())
            .unwrap_or_default()
    }

    /// The named parameters of `signature` in their new order, `None` being the added one.
    /// A definition may lack parameters only at the end, and has its further ones after the target's.
    fn own_order(&self, signature: &Signature, adds: bool) -> Option<Vec<Option<usize>>> {
        let mut own = Vec::new();
        let mut is_short = false;
        for source in &self.order {
            let entry = match *source {
                ParameterSource::Old(index) => self.counterpart(signature, index).map(Some),
                ParameterSource::Added => {
                    let is_reached = !is_short || self.added_by_keyword && !signature.has(&[Slot::KeywordRest]);
                    (adds && is_reached).then_some(None)
                }
            };
            match entry {
                Some(Some(_)) if is_short && self.slot(*source).has_position() => return None,
                Some(entry) => own.push(entry),
                None => is_short |= self.slot(*source).has_position(),
            }
        }
        let is_counterpart =
            |at: &usize| (0..self.old.len()).any(|index| self.counterpart(signature, index) == Some(*at));
        for at in signature.named().map(|(at, _)| at).filter(|at| !is_counterpart(at)) {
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
    let groups = [Slot::PositionalOnly, Slot::EndOfPositional, Slot::Positional, Slot::Rest, Slot::KeywordOnly];
    let group = |slot: Slot| groups.iter().position(|it| *it == slot);
    if !old.iter().filter_map(|parameter| group(parameter.slot)).is_sorted() {
        return Err("a parameter would cross `/` or `*`");
    }
    let is_marker =
        |entry: &&Option<usize>| entry.is_some_and(|at| Slot::STARS.contains(&signature.parameters[at].slot));
    let optional = |entry: &Option<usize>| match entry {
        Some(at) => Some(&signature.parameters[*at]).filter(|it| it.slot.has_position()).map(|it| it.optional),
        None => added.filter(|added| !added.is_keyword_only).map(|added| added.optional),
    };
    let was_sorted = signature.named().filter(|(_, it)| it.slot.has_position()).map(|(_, it)| it.optional).is_sorted();
    if was_sorted && !new.iter().take_while(|entry| !is_marker(entry)).filter_map(optional).is_sorted() {
        return Err("a required parameter would follow an optional one");
    }
    Ok(())
}
