//! Adding, removing and reordering parameters, and handing an added one down through callers.

use regraft_model::{
    Definition,
    placing::{Fragment, FragmentKind, Home},
    signature::{Call, Gaps, NewParameter, Signature, SignatureForm},
};
use regraft_plan::{Draft, Error, PathSet, Plan, Result, Span};

use super::{
    ChangeSignature, body,
    calls::{AddedValue, Convention},
    change::{checked, write},
    defaults::split_setting,
    docs,
    family::SignatureFamily,
    initializers,
    lists::{ListPiece, ListRewrite},
    shape::SignatureShape,
    through::Chain,
};
use crate::{Planner, rebind::Claim};

pub(super) fn plan(change: &ChangeSignature, planner: &Planner, symbol: &Definition, mut draft: Draft) -> Result<Plan> {
    let family = SignatureFamily::gather(planner, symbol, &mut draft)?;
    let target = family.target(symbol)?;
    let added = added(change, &family, target)?;
    let chain = Chain::gather(&change.through, &family, added.as_ref().map_or("", |it| &it.name), &mut draft)?;
    let (home, paths) = (Home::Beside(target.name.clone()), PathSet::new(&change.paths)?);

    let reshaping = Reshaping { change, home, paths, chain: &chain };
    let mut rewrites = reshaping.rewrite(&family, target, &mut draft)?;
    let addition = ChangeSignature { remove: None, order: Vec::new(), ..change.clone() };
    let reshaping = Reshaping { change: &addition, ..reshaping };
    for (caller, family) in &chain.gainers {
        rewrites.extend(reshaping.rewrite(family, family.target(caller)?, &mut draft)?);
    }
    checked(planner, write(planner, rewrites, draft)?, &Claim::default())
}

/// The added parameter, as `signature` must write it.
fn added(change: &ChangeSignature, family: &SignatureFamily, signature: &Signature) -> Result<Option<NewParameter>> {
    let Some(text) = &change.add else { return Ok(None) };
    family.language.new_parameter(text.trim(), signature).map(Some).ok_or_else(|| {
        let message = format!("`{text}` is not one plain parameter in {}", family.language.name());
        Error::invalid("bad-parameter", message, "write it as a definition would")
    })
}

struct Reshaping<'a> {
    change: &'a ChangeSignature,
    /// Where the names in the added parameter and its value mean what the user meant.
    home: Home,
    /// The files whose calls get the value.
    paths: PathSet,
    chain: &'a Chain<'a>,
}

impl Reshaping<'_> {
    /// The new lists of one family.
    fn rewrite(&self, family: &SignatureFamily, target: &Signature, draft: &mut Draft) -> Result<Vec<ListRewrite>> {
        let added = added(self.change, family, target)?;
        let shape = SignatureShape::new(self.change, target, &family.definitions, added, family.language.gaps())?;
        let rewrites = self.rewrite_calls(family, &shape, target, draft);
        // A parameter that is still used is the first thing to say, even if a call is in the way too.
        let dropped: Vec<Span> = rewrites.iter().flatten().flat_map(ListRewrite::dropped).collect();
        let passes_added = family.calls.iter().any(|call| self.value_at(family, &shape, call).is_some());
        for signature in &family.definitions {
            body::check_removed(family, &shape, signature, &dropped, draft)?;
            body::check_added(family, &shape, signature)?;
            body::ask_of_observers(family, &shape, signature, passes_added, draft);
        }
        match &shape.added {
            Some(added) if added.optional && shape.only_appends() => {
                family.spare_plain_values(self.change.value.as_ref().map(|_| added.name.as_str()), draft)?
            }
            _ => family.ask_of_values(draft),
        }
        let mut rewrites = rewrites?;
        for signature in &family.definitions {
            rewrites.push(self.rewrite_definition(family, &shape, signature, passes_added, draft)?);
        }
        Ok(rewrites)
    }

    fn rewrite_definition(
        &self,
        family: &SignatureFamily,
        shape: &SignatureShape,
        signature: &Signature,
        passes_added: bool,
        draft: &mut Draft,
    ) -> Result<ListRewrite> {
        let (language, basis) = (family.language, family.basis(&signature.name));
        let mut added = added(self.change, family, signature)?;
        if let Some(added) = &mut added {
            let fragment =
                Fragment { text: added.text.clone(), kind: FragmentKind::Parameter, home: self.home.clone() };
            added.text = family.place(&fragment, &signature.name, &signature.inside, draft)?;
        }
        let mut rewrite = shape.rewrite(draft.snapshot(), signature, added.clone(), basis)?;
        initializers::check(family, signature, &rewrite.pieces, added.as_ref())?;
        if let (Gaps::Filler(filler), Some(added)) = (language.gaps(), added)
            && (passes_added || self.change.value.is_some())
        {
            let unused = |name: &str| language.new_parameter(&format!("{name} = {filler}"), signature);
            rewrite.pieces.extend(shape.padding(signature, added, unused));
        }
        // The list of a bare parameter is written anew as one piece.
        let bare = [ListPiece::kept(0), ListPiece::New(String::new())];
        let pieces = match signature.form == SignatureForm::Bare && shape.removed().next().is_none() {
            true => &bare[..1 + usize::from(shape.added.is_some())],
            false => &rewrite.pieces,
        };
        let added = shape.added.as_ref().filter(|_| pieces.iter().any(|piece| piece.old().is_none()));
        docs::follow(signature, pieces, added.map(|added| added.name.as_str()), draft)?;
        Ok(rewrite)
    }

    fn rewrite_calls(
        &self,
        family: &SignatureFamily,
        shape: &SignatureShape,
        target: &Signature,
        draft: &mut Draft,
    ) -> Result<Vec<ListRewrite>> {
        let convention = Convention::new(family, shape, target);
        let mut rewrites = Vec::new();
        for call in family.calls.iter().filter(|call| !convention.is_forwarding(call)) {
            let mut value = None;
            if let Some((fragment, by_keyword)) = self.value_at(family, shape, call) {
                let written = |text: String| AddedValue { pieces: vec![ListPiece::New(text)], by_keyword };
                // A call that is left to the user gets no import.
                value = Some(match convention.arguments(call, Some(&written(String::new()))) {
                    Ok(_) => written(family.place(&fragment, &call.site, &call.inside, draft)?),
                    Err(_) => written(fragment.text),
                });
            } else if let Some(added) = shape.added.as_ref().filter(|added| !added.optional) {
                let message = format!("`{}` has no default, so existing calls need a value", added.name);
                let hint = if self.change.value.is_some() { "leave out --path" } else { "give one with --value" };
                let place = draft.snapshot().disk_place(&call.site);
                return Err(Error::invalid("value-needed", message, hint).note(place, "this call would have none"));
            }
            rewrites.extend(convention.rewrite(call, value.as_ref(), draft)?);
        }
        Ok(rewrites)
    }

    /// What `call` passes for the added parameter, and whether it names the parameter although it need not.
    fn value_at(&self, family: &SignatureFamily, shape: &SignatureShape, call: &Call) -> Option<(Fragment, bool)> {
        let added = shape.added.as_ref()?;
        if self.chain.has_at_hand(&call.site) && !family.is_example(&call.site) {
            return Some((Fragment::expression(&added.name, Home::Anywhere), added.optional));
        }
        let value = self.change.value.as_deref().filter(|_| self.paths.admits(&call.site.path))?;
        let named = split_setting(value).filter(|(name, _)| *name == added.name);
        Some((Fragment::expression(named.map_or(value, |(_, value)| value), self.home.clone()), named.is_some()))
    }
}
