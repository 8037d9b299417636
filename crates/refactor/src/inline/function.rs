//! Inlining a function or a method: which calls, and whether each is certain to run this very body.

use regraft_model::{
    Census, Definition, Role, Site,
    inline::SiteUse,
    signature::{SignatureForm, Usage},
    transform::{Obstacle, Outcome},
};
use regraft_plan::{Plan, RelPath, Result, Span};

use super::{
    refusal, retiring,
    rounds::{self, InlinedFunction},
    uses::{InlinedUses, is_use},
};
use crate::{Planner, aliases, evaluation::OriginalFate, loading::CycleCheck, sequence::Sequence};

pub(super) fn inline(planner: &Planner, uses: &InlinedUses) -> Result<Plan> {
    let InlinedUses { symbol, censuses, .. } = uses;
    let refuse = |obstacle| refusal(planner, symbol, obstacle);
    aliases::refuse_implicit(planner, symbol)?;
    let callee = censuses[0].language.inlining()?.callee(planner.snapshot, &symbol.span)?.map_err(refuse)?;
    callee.obstacle.map_or(Ok(()), Err).map_err(refuse)?;
    check_only_body(planner, symbol, censuses, "inlined")?.map_err(refuse)?;
    let mut references = censuses.iter().flat_map(Census::references);
    if let Some(own) = references.find(|site| is_use(site) && callee.extent.contains(&site.span)) {
        return Err(refuse(Obstacle::at(own.span.clone(), "it is recursive")));
    }
    let (calls, others) = rounds::calls_among(planner, uses.sites.clone())?;
    if let (true, Some(other)) = (calls.is_empty(), others.first()) {
        return Err(refuse(Obstacle::at(
            other.span.clone(),
            "this does not call it, and nothing else is to be inlined",
        )));
    }

    let mut steps = Sequence::new(planner);
    rounds::expand(&mut steps, InlinedFunction::function(symbol.span.clone()), calls)?;
    if uses.original == OriginalFate::Goes {
        retiring::retire_or_warn(planner, &mut steps, symbol, censuses)?;
    }
    let plan = steps.finish();
    check_loading(planner, &symbol.span.path, &plan, &format!("inlining `{}`", symbol.name()))?;
    Ok(plan)
}

/// Whether every call of `symbol` runs the body that is written there: nothing overrides it or takes its place.
pub(crate) fn check_only_body(
    planner: &Planner,
    symbol: &Definition,
    censuses: &[Census],
    verb: &str,
) -> Result<Outcome<()>> {
    let snapshot = planner.snapshot;
    for census in censuses {
        census.require_inside(verb)?;
        let language = census.language.signatures()?;
        for sites in aliases::by_file(census).iter().filter(|sites| language.owns(&sites[0].span.path)) {
            let code: Vec<&Site> = sites.iter().copied().filter(|site| site.role != Role::Prose).collect();
            for usage in language.usages(snapshot, &sites[0].span.path, &code)? {
                if let Usage::Definition(other) = usage
                    && !symbol.extent.contains(&other.name)
                    && !describes(planner, &other.name, other.form, symbol)?
                {
                    let reason = "a call may reach this definition instead, which overrides it or is overridden by it";
                    return Ok(Err(Obstacle::at(other.name, reason)));
                }
            }
            let is_other = |site: &&&Site| site.role != Role::Import && !symbol.extent.contains(&site.span);
            let spans: Vec<Span> = code.iter().filter(is_other).map(|site| site.span.clone()).collect();
            let mut references = census.language.inlining()?.references(snapshot, &spans)?.into_iter().zip(spans);
            if let Some((_, span)) = references.find(|(it, _)| matches!(it, SiteUse::Replaces)) {
                return Ok(Err(Obstacle::at(span, "this may put something else in its place, as a mock does")));
            }
        }
    }
    Ok(Ok(()))
}

/// Whether the definition at `other` only gives the types of `symbol`, as an overload, a stub or a declaration file does.
fn describes(planner: &Planner, other: &Span, form: SignatureForm, symbol: &Definition) -> Result<bool> {
    let stem = |span: &Span| span.path.file_name().split('.').next().map(String::from);
    // Declarations are often kept in a folder of their own.
    let is_beside = other.path != symbol.span.path && other.path.parent() == symbol.span.path.parent();
    let all = planner.languages.require(&other.path)?.definitions(planner.snapshot, &other.path)?;
    Ok(stem(other) == stem(&symbol.span)
        && (form == SignatureForm::Declaration || is_beside)
        && all.iter().any(|it| it.span == *other && it.names == symbol.names))
}

/// Refuses a plan whose new imports make a module fail to load. A new module is compared with `home`.
pub(crate) fn check_loading(planner: &Planner, home: &RelPath, plan: &Plan, what: &str) -> Result<()> {
    let language = planner.languages.require(home)?;
    let cycles = CycleCheck::of(&**language, planner.snapshot, plan, Some(home))?;
    match cycles.map(|cycles| cycles.new_failure()).transpose()?.flatten() {
        Some(failure) => Err(failure.error(what, "move what the code needs to a module that both can import".into())),
        None => Ok(()),
    }
}
