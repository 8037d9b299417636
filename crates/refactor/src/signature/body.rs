//! Whether a function's body still means the same under its new signature.

use std::ops::Range;

use regraft_model::{
    Referent, Role,
    signature::{Gaps, Parameter, Signature, Slot},
};
use regraft_plan::{Draft, Error, Result, Span};

use super::{family::SignatureFamily, shape::SignatureShape};

/// `dropped` are the arguments that calls lose, in which a use of the removed parameter does not count.
pub(super) fn check_removed(
    family: &SignatureFamily,
    shape: &SignatureShape,
    signature: &Signature,
    dropped: &[Span],
    draft: &mut Draft,
) -> Result<()> {
    for parameter in shape.removed_from(signature) {
        let mut used = first_use(family, signature, parameter, dropped)?.map(|range| signature.span(range));
        if used.is_none() && parameter.slot == Slot::Field {
            used = first_use_of_field(family, signature, parameter, draft)?;
        }
        if let Some(used) = used {
            let message = format!("`{}` cannot be removed, since it is still used", parameter.name);
            let place = family.planner.snapshot.disk_place(&used);
            return Err(Error::refused("still-used", message, "remove its uses first").note(place, "used here"));
        }
    }
    Ok(())
}

pub(super) fn check_added(family: &SignatureFamily, shape: &SignatureShape, signature: &Signature) -> Result<()> {
    let (snapshot, removed) = (family.planner.snapshot, shape.removed_from(signature));
    let text = snapshot.text(&signature.name.path)?;
    let is_freed = |name: &Range<usize>| removed.iter().any(|parameter| parameter.range.contains(&name.start));
    if let Some(added) = &shape.added
        && let Some(taken) = signature.names.iter().find(|name| !is_freed(name) && text[(*name).clone()] == added.name)
    {
        let message = format!("a parameter `{}` would change what that name refers to", added.name);
        let error = Error::refused("name-conflict", message, "choose another name");
        return Err(error.note(snapshot.disk_place(&signature.span(taken)), "the function already has it here"));
    }
    Ok(())
}

/// Asks about the code that sees the arguments as a whole: the body itself, or a decorator.
pub(super) fn ask_of_observers(
    family: &SignatureFamily,
    shape: &SignatureShape,
    signature: &Signature,
    passes_added: bool,
    draft: &mut Draft,
) {
    if let Some(range) = &signature.reflects
        && (!shape.only_appends() || passes_added || family.language.gaps() != Gaps::Keyword)
    {
        family.ask(&signature.span(range), "reads all its arguments at once", "it will see them changed", draft);
    }
    if let Some(range) = signature.cache.as_ref().filter(|_| !shape.removed_from(signature).is_empty()) {
        let reason = "calls that differ only in the removed argument would share one result";
        draft.ask(&signature.span(range), "a cache of the function's results", reason);
    }
    // A decorator need not know of an optional last parameter that no call passes.
    let is_unnoticed =
        shape.only_appends() && shape.added.as_ref().is_some_and(|added| added.optional) && !passes_added;
    if let Some(range) = signature.wrapper.as_ref().filter(|_| !is_unnoticed) {
        let reason = "it may call the function with arguments of its own, or not pass all of them on";
        draft.ask(&signature.span(range), "a decorator that is not known", reason);
    }
}

/// A parameter that also defines a field can go only if that field could be deleted.
fn first_use_of_field(
    family: &SignatureFamily,
    signature: &Signature,
    parameter: &Parameter,
    draft: &mut Draft,
) -> Result<Option<Span>> {
    let (snapshot, own) = (family.planner.snapshot, signature.span(&parameter.range));
    let definitions = family.language.definitions(snapshot, &own.path)?;
    let Some(field) = definitions.into_iter().find(|it| it.kind.is_member() && own.contains(&it.span)) else {
        return Ok(Some(own));
    };
    let census = family.planner.census_of(vec![field])?;
    census.require_inside("removed")?;
    census.account(draft);
    census.give_up_outside_names(draft);
    if let Some(language) = census.language.capabilities().renaming {
        language.complete_deletion(&census, draft)?;
    }
    for usage in family.language.unspelled_usages(snapshot, &census)? {
        family.ask(usage.site(), "may read the field", "the field goes with its parameter", draft);
    }
    let mut uses = census.references().filter(|site| site.role != Role::Prose && !own.contains(&site.span));
    Ok(uses.next().map(|site| site.span.clone()))
}

fn first_use<'s>(
    family: &SignatureFamily,
    signature: &'s Signature,
    parameter: &'s Parameter,
    dropped: &[Span],
) -> Result<Option<&'s Range<usize>>> {
    let (snapshot, language, path) = (family.planner.snapshot, family.language, &signature.name.path);
    let text = snapshot.text(path)?;
    for bound in &parameter.binds {
        let is_alike = |name: &&Range<usize>| *name != bound && text[(*name).clone()] == text[bound.clone()];
        let stays = |name: &&Range<usize>| !dropped.iter().any(|argument| argument.contains(&signature.span(name)));
        let ranges: Vec<_> =
            std::iter::once(bound).chain(signature.names.iter().filter(is_alike).filter(stays)).collect();
        let spans: Vec<Span> = ranges.iter().map(|range| signature.span(range)).collect();
        let meanings =
            if spans.len() > 1 && language.owns(path) { language.resolve(snapshot, &spans)? } else { Vec::new() };
        let is_another = |at: usize| match (meanings.first(), meanings.get(at)) {
            (Some(Referent::Project(own)), Some(Referent::Project(other))) => own != other,
            _ => false,
        };
        if let Some(at) = (1..ranges.len()).find(|at| !is_another(*at)) {
            return Ok(Some(ranges[at]));
        }
    }
    Ok(None)
}
