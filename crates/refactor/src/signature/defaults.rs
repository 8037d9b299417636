//! Passing an optional parameter at the calls that leave it out, and so changing its default behind their backs.

use std::ops::Range;

use regraft_model::{
    Definition, Language,
    placing::{Fragment, Home, Spot},
    signature::{Call, Gaps, Passing, Signature, Slot},
};
use regraft_plan::{Basis, Draft, Error, PathSet, Plan, Result, Span};

use super::{
    ChangeSignature, body,
    calls::{CallObstacle, Convention},
    change::{checked, write},
    family::SignatureFamily,
    lists::{ListPiece, ListRewrite},
    shape::SignatureShape,
};
use crate::{Planner, leftovers, rebind::Claim};

/// What a stub or an overload writes for a default that it does not tell.
const UNTOLD: &str = "...";

/// The two sides of `name=value`.
pub(super) fn split_setting(text: &str) -> Option<(&str, &str)> {
    let (name, value) = text.split_once('=').filter(|(_, value)| !value.starts_with(['=', '>']))?;
    let (name, value) = (name.trim(), value.trim());
    let is_name = !name.is_empty() && name.chars().all(|c| unicode_ident::is_xid_continue(c) || c == '$');
    (is_name && !value.is_empty()).then_some((name, value))
}

/// `--value name=value`, for a parameter that is there.
pub(super) fn pass_value(
    change: &ChangeSignature,
    planner: &Planner,
    symbol: &Definition,
    mut draft: Draft,
) -> Result<Plan> {
    let family = SignatureFamily::gather(planner, symbol, &mut draft)?;
    let (optional, value) = Optional::named_by(change.value.as_deref(), &family, symbol)?;
    let value = Fragment::expression(value, Home::Beside(optional.target.name.clone()));
    let rewrites = optional.supply(&value, &PathSet::new(&change.paths)?, &mut draft)?;
    family.spare_plain_values(Some(optional.name()), &mut draft)?;
    checked(planner, write(planner, rewrites, draft)?, &Claim::default())
}

/// `--default name=value`.
pub(super) fn change_default(
    change: &ChangeSignature,
    planner: &Planner,
    symbol: &Definition,
    mut draft: Draft,
) -> Result<Plan> {
    let family = SignatureFamily::gather(planner, symbol, &mut draft)?;
    let (optional, new) = Optional::named_by(change.default.as_deref(), &family, symbol)?;
    let (home, old) = optional.default()?;
    if old == new {
        return planner.draft("").finish();
    }
    optional.check_can_be_copied(&home, &old)?;
    family.ask_of_values(&mut draft);
    optional.ask_of_undefined(&mut draft)?;
    let rewrites =
        optional.supply(&Fragment::expression(&old, Home::Code(home.clone())), &PathSet::default(), &mut draft)?;
    let copies = rewrites.iter().map(|call| (home.clone(), call.path.clone())).collect();

    let (new, mut gone) = (Fragment::expression(new, Home::Beside(optional.target.name.clone())), Vec::new());
    for signature in &family.definitions {
        let Some(own) = optional.default_in(signature).map(|range| signature.span(range)) else { continue };
        match &planner.snapshot.text(&own.path)?[own.range()] {
            UNTOLD => continue,
            text if text == old => {}
            _ => return Err(optional.refusal(&own, "the definitions of the family have different defaults")),
        }
        let text = match family.language.capabilities().placing {
            Some(placing) => placing.place(&new, &Spot::Replacing(own.clone()), &mut draft)?,
            None => new.text.clone(),
        };
        draft.replace_expression(&own, text, Basis::Resolved, None);
        gone.push(own);
    }
    let plan = leftovers::tidy(planner, write(planner, rewrites, draft)?, &gone)?;
    checked(planner, plan, &Claim { copies, ..Claim::default() })
}

/// One optional parameter of a family.
struct Optional<'a> {
    family: &'a SignatureFamily<'a>,
    target: &'a Signature,
    shape: SignatureShape,
    /// Its index among the target's named parameters.
    index: usize,
}

impl<'a> Optional<'a> {
    /// The parameter that the `setting` names, and the setting's value.
    fn named_by<'s>(
        setting: Option<&'s str>,
        family: &'a SignatureFamily<'a>,
        symbol: &Definition,
    ) -> Result<(Self, &'s str)> {
        let Some((name, value)) = setting.and_then(split_setting) else {
            let message = format!("`{}` names no parameter", setting.unwrap_or_default());
            return Err(Error::invalid("usage", message, "write NAME=EXPR, or add a parameter with `add`"));
        };
        let target = family.target(symbol)?;
        let shape = SignatureShape::of(target);
        let index = shape.index_of(name)?;
        if !shape.old[index].optional {
            let message = format!("`{name}` has no default, so every call passes it already");
            return Err(Error::invalid("bad-parameter", message, "name an optional parameter"));
        }
        Ok((Self { family, target, shape, index }, value))
    }

    fn name(&self) -> &str {
        &self.shape.old[self.index].name
    }

    fn default_in<'s>(&self, signature: &'s Signature) -> Option<&'s Range<usize>> {
        signature.parameters[self.shape.counterpart(signature, self.index)?].default.as_ref()
    }

    /// The target's default, and its text.
    fn default(&self) -> Result<(Span, String)> {
        let text = self.family.planner.snapshot.text(&self.target.name.path)?;
        let is_value = |range: &&Range<usize>| match (&text[(*range).clone()], self.family.language.gaps()) {
            (UNTOLD, _) => false,
            (value, Gaps::Filler(filler)) => value != filler,
            _ => true,
        };
        match self.default_in(self.target).filter(is_value) {
            Some(range) => Ok((self.target.span(range), text[range.clone()].into())),
            None => Err(self.refusal(&self.target.name, "it has none that a call could pass")),
        }
    }

    /// A default means the same at a call only if it does nothing, and reads nothing of the function.
    fn check_can_be_copied(&self, home: &Span, text: &str) -> Result<()> {
        let SignatureFamily { planner, language, .. } = self.family;
        let mut words = text.split(|c| !language.continues_name(c));
        let is_own = |word: &str| matches!(word, "this" | "arguments") || self.shape.index_of(word).is_ok();
        let is_made_once = language.gaps() == Gaps::Keyword;
        if !is_made_once && !text.starts_with(['"', '\'']) && words.any(is_own) {
            return Err(self.refusal(home, "it reads the function's other parameters"));
        }
        let effects =
            (*language as &dyn Language).evaluating()?.effects(planner.snapshot, std::slice::from_ref(home))?;
        let is_name = text.chars().all(|c| language.continues_name(c) || c == '.');
        let may_differ = effects.iter().any(|it| {
            it.acts() || is_made_once && (it.makes_object || !it.reads.is_empty() || it.reads_shared && !is_name)
        });
        if may_differ && !planner.is_accepted(home) {
            let place = planner.snapshot.disk_place(home);
            let message = format!("the default of `{}` may give another value at each call", self.name());
            let hint = format!("put it in a constant first, or accept this with --include {place}");
            return Err(Error::refused("side-effects", message, hint).note(place, "this would be written at each call"));
        }
        Ok(())
    }

    /// An argument that is `undefined` gets the default too.
    fn ask_of_undefined(&self, draft: &mut Draft) -> Result<()> {
        let convention = Convention::new(self.family, &self.shape, self.target);
        for call in &self.family.calls {
            let Some(argument) = convention.argument_for(call, self.index) else { continue };
            let span = Span::new(&call.site.path, call.arguments[argument].range.clone());
            if self.family.language.may_mean_default(&draft.text(&span.path)?[span.range()]) {
                let reason = "where it is, the function would now take the new default";
                self.family.ask(&call.site, "an argument that may be undefined", reason, draft);
            }
        }
        Ok(())
    }

    /// The new lists of the calls in `paths` that leave the parameter out.
    fn supply(&self, value: &Fragment, paths: &PathSet, draft: &mut Draft) -> Result<Vec<ListRewrite>> {
        let (family, mut rewrites) = (self.family, Vec::new());
        let convention = Convention::new(family, &self.shape, self.target);
        let lacks_it = |call: &&Call| convention.argument_for(call, self.index).is_none();
        for call in family.calls.iter().filter(|call| paths.admits(&call.site.path)).filter(lacks_it) {
            if convention.is_forwarding(call) {
                continue;
            }
            let pieces = match self.with_value(&convention, call, "") {
                Ok(_) => self.with_value(&convention, call, &family.place(value, &call.site, &call.inside, draft)?),
                obstacle => obstacle,
            };
            rewrites.extend(convention.settle(call, pieces, draft)?);
        }
        for signature in family.definitions.iter().filter(|_| !rewrites.is_empty()) {
            body::ask_of_observers(family, &self.shape, signature, true, draft);
        }
        Ok(rewrites)
    }

    fn with_value(&self, convention: &Convention, call: &Call, value: &str) -> Result<Vec<ListPiece>, CallObstacle> {
        let slot = self.shape.old[self.index].slot;
        let has = |passing: Passing| call.arguments.iter().any(|it| it.passing == passing);
        if has(Passing::KeywordSpread) || has(Passing::Spread) && slot.has_position() {
            return Err(CallObstacle::Spread);
        }
        let mut pieces: Vec<ListPiece> = (0..call.arguments.len()).map(ListPiece::kept).collect();
        let left_out = self.index.saturating_sub(convention.by_position(call).len());
        match self.family.language.gaps() {
            Gaps::Keyword if slot != Slot::PositionalOnly => {
                pieces.push(ListPiece::New(format!("{}={value}", self.name())))
            }
            Gaps::Filler(filler) => {
                pieces.extend(std::iter::repeat_n(filler, left_out).chain([value]).map(|it| ListPiece::New(it.into())))
            }
            _ if left_out > 0 => return Err(CallObstacle::Gap),
            _ => {
                let at = call.arguments.iter().take_while(|it| it.passing == Passing::Position).count();
                pieces.insert(at, ListPiece::New(value.into()));
            }
        }
        Ok(pieces)
    }

    fn refusal(&self, at: &Span, problem: &str) -> Error {
        let (snapshot, name) = (self.family.planner.snapshot, self.name());
        let message = format!("existing calls cannot keep the default of `{name}`: {problem}");
        Error::refused(
            "signature-conflict",
            message,
            format!("pass `{name}` at each call with --value, and edit by hand"),
        )
        .note(snapshot.disk_place(at), snapshot.excerpt(at))
    }
}
