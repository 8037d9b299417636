//! Inlining a type alias. A type does nothing when it is read, so only its names and its parentheses need care.

use std::ops::Range;

use regraft_model::{
    Site,
    inline::{AliasUse, TextEdit, TypeAlias},
    placing::OuterName,
    transform::Obstacle,
};
use regraft_plan::{Basis, Draft, Plan, Result, Span, lines, spliced};

use super::{refusal, refusal_at, retiring, uses::InlinedUses};
use crate::{
    Planner,
    evaluation::OriginalFate,
    leftovers,
    rebind::{self, Claim},
    sequence::{Sequence, follow},
};

pub(super) fn inline(planner: &Planner, uses: &InlinedUses) -> Result<Plan> {
    let (mut steps, mut pending) = (Sequence::new(planner), uses.sites.clone());
    let language = planner.languages.require(&uses.symbol.span.path)?.inlining()?;
    let refuse = |obstacle| refusal(planner, &uses.symbol, obstacle);
    if let Some(own) = pending.iter().find(|site| uses.symbol.extent.contains(&site.span)) {
        return Err(refuse(Obstacle::at(own.span.clone(), "it is recursive")));
    }
    if let Some(foreign) = pending.iter().find(|site| !language.owns(&site.span.path)) {
        return Err(refusal_at(planner, &foreign.span, Obstacle::new("this file is not code")));
    }
    // A use among the arguments of another goes first, in a round of its own.
    while !pending.is_empty() {
        let alias =
            language.type_alias(steps.planner().snapshot, &steps.follow(&uses.symbol.span)?)?.map_err(refuse)?;
        let plan = round(&steps.planner(), &alias, &mut pending)?;
        for site in &mut pending {
            site.span = follow(&plan, &site.span)?;
        }
        steps.add(plan);
    }
    if uses.original == OriginalFate::Goes {
        retiring::retire_or_warn(planner, &mut steps, &uses.symbol, &uses.censuses)?;
    }
    Ok(steps.finish())
}

/// Rewrites the uses that hold no other, and takes them out of `pending`.
fn round(planner: &Planner, alias: &TypeAlias, pending: &mut Vec<Site>) -> Result<Plan> {
    let language = planner.languages.require(&alias.value.path)?.inlining()?;
    pending.sort_by(|a, b| a.span.cmp(&b.span));
    let spans: Vec<Span> = pending.iter().map(|site| site.span.clone()).collect();
    let (mut draft, mut gone, mut claim) = (planner.draft(""), Vec::new(), Claim::default());
    let found = language.alias_uses(planner.snapshot, &spans)?;
    for (index, (site, found)) in std::mem::take(pending).into_iter().zip(found).enumerate() {
        let found = found.map_err(|obstacle| refusal_at(planner, &site.span, obstacle))?;
        if spans.get(index + 1).is_some_and(|next| found.whole.contains(next)) {
            pending.push(site);
            continue;
        }
        let (basis, why) = site.class.basis().unwrap_or((Basis::Resolved, None));
        let text = written(planner, alias, &found, &site.span, &mut draft)?;
        draft.replace_because(&found.whole, text, basis, why);
        claim.copies.extend(alias.outer_names.iter().map(|name| (name.home.clone(), site.span.path.clone())));
        gone.push(found.whole);
    }
    let plan = leftovers::tidy(planner, draft.finish()?, &gone)?;
    rebind::check(planner, &plan, &claim)?;
    Ok(plan)
}

/// The alias's type, with the arguments of the use `at`, as it must be written there.
fn written(planner: &Planner, alias: &TypeAlias, at: &AliasUse, site: &Span, draft: &mut Draft) -> Result<String> {
    let (snapshot, language) = (planner.snapshot, planner.languages.require(&alias.value.path)?);
    let (source, text) = (snapshot.text(&alias.value.path)?, snapshot.text(&at.whole.path)?);
    let fit = |new: &str, spot: &Span| {
        language.inlining()?.fit_type(snapshot, new, spot)?.map_err(|obstacle| refusal_at(planner, site, obstacle))
    };
    let defaults = alias.parameters.iter().skip(at.arguments.len()).filter_map(|it| it.default.clone());
    let copied: Vec<Range<usize>> = defaults.chain([alias.value.range()]).collect();
    let names: Vec<&OuterName> =
        alias.outer_names.iter().filter(|name| copied.iter().any(|it| it.contains(&name.range.start))).collect();
    let spellings = language.placing()?.reach(&names, &at.whole, draft)?;
    let mut edits: Vec<TextEdit> = names.iter().map(|name| name.range.clone()).zip(spellings).collect();
    let edited = |range: &Range<usize>, edits: &mut Vec<TextEdit>| {
        edits.sort_by_key(|(at, _)| at.start);
        let inside = edits.iter().filter(|(at, _)| range.contains(&at.start));
        spliced(&source, range.clone(), inside.map(|(at, new)| (at, new.as_str())))
    };
    for (index, parameter) in alias.parameters.iter().enumerate() {
        let argument = match (at.arguments.get(index), &parameter.default) {
            (Some(given), _) => text[given.clone()].to_owned(),
            (None, _) if let Some(inferred) = at.inferred.filter(|_| at.arguments.is_empty()) => inferred.into(),
            (None, Some(default)) => edited(default, &mut edits),
            (None, None) => return Err(refusal_at(planner, site, Obstacle::new("it leaves out a type argument"))),
        };
        for spot in &parameter.uses {
            edits.push((spot.clone(), fit(&argument, &Span::new(&alias.value.path, spot.clone()))?));
        }
    }
    let (old, new) = (lines::indent(&source, alias.value.start), lines::indent(&text, at.whole.start));
    fit(&edited(&alias.value.range(), &mut edits).replace(&format!("\n{old}"), &format!("\n{new}")), &at.whole)
}
