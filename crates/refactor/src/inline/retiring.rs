//! Removing a definition once its uses have been rewritten.

use regraft_model::{Census, Definition, Role, Site, SiteClass, signature::Usage};
use regraft_plan::{Plan, Result, Span};

use crate::{
    Planner, aliases,
    delete::SiteRemoval,
    leftovers,
    rebind::{self, Claim},
    sequence::Sequence,
};

/// Lists the sites that may need the definition although nothing shows it. They block the write.
pub(crate) fn account(planner: &Planner, censuses: &[Census]) -> Result<Plan> {
    let mut draft = planner.draft("");
    for census in censuses {
        census.account(&mut draft);
        census.sites.iter().filter(|site| site.class == SiteClass::Mention).for_each(|site| draft.mention(&site.span));
    }
    draft.finish()
}

/// Removes `symbol` from the tree as `steps` have left it, or says in a warning what still needs it.
pub(super) fn retire_or_warn(
    planner: &Planner,
    steps: &mut Sequence,
    symbol: &Definition,
    censuses: &[Census],
) -> Result<()> {
    let now = steps.follow_definition(symbol)?;
    let removal = removal(&steps.planner(), &now)?;
    match removal {
        Ok(plan) => {
            // The sites are those of the tree before, where the tests can still watch them.
            steps.add(account(planner, censuses)?);
            steps.add(plan);
        }
        Err(user) => {
            let place = steps.planner().snapshot.disk_place(&user);
            let mut plan = Plan::default();
            plan.warnings.push(format!("`{}` stays, because {place} still refers to it", symbol.name()));
            steps.add(plan);
        }
    }
    Ok(())
}

/// The plan that removes `symbol` with its imports and exports, or a site that still needs it.
fn removal(planner: &Planner, symbol: &Definition) -> Result<Result<Plan, Span>> {
    let (mut draft, mut removal) = (planner.draft(""), SiteRemoval::default());
    let censuses = aliases::censuses(planner, symbol.clone())?;
    let mut overrides = Vec::new();
    for census in &censuses {
        overrides.extend(removal.add(planner, symbol, census)?);
    }
    let removed = removal.write(&mut draft)?;
    for census in &censuses {
        let language = census.language.signatures()?;
        let stays = |span: &Span| !removed.holds(span) && !overrides.contains(span);
        let (prose, code): (Vec<&Site>, Vec<&Site>) =
            census.references().filter(|site| stays(&site.span)).partition(|site| site.role == Role::Prose);
        let mut users: Vec<Span> = code.iter().map(|site| site.span.clone()).collect();
        users.extend(language.unspelled_usages(planner.snapshot, census)?.iter().map(Usage::site).cloned());
        for site in prose {
            // An example runs, and a link that the language's own tools follow must lead somewhere.
            let is_checked = site.class == SiteClass::Resolved
                || !language.usages(planner.snapshot, &site.span.path, &[site])?.is_empty();
            if is_checked { users.push(site.span.clone()) } else { draft.mention(&site.span) }
        }
        if let Some(user) = users.into_iter().find(stays) {
            return Ok(Err(user));
        }
    }
    let plan = leftovers::tidy(planner, draft.finish()?, &removed.spans())?;
    rebind::check(planner, &plan, &Claim::default())?;
    Ok(Ok(plan))
}

/// The plan that removes `symbol` with its imports and exports, whatever else still has its name.
pub(crate) fn remove_definition(planner: &Planner, symbol: &Definition) -> Result<Plan> {
    let (mut draft, mut removal) = (planner.draft(""), SiteRemoval::default());
    for mut census in aliases::censuses(planner, symbol.clone())? {
        census.sites.retain(|site| site.role == Role::Import || site.span == symbol.span);
        removal.add(planner, symbol, &census)?;
    }
    let removed = removal.write(&mut draft)?;
    leftovers::tidy(planner, draft.finish()?, &removed.spans())
}
