//! Inlining a variable or a constant.
//!
//! ```fixture
//! $ inline price.py::gross.rate --skip-tests
//! ? applied
//! -- price.py --
//! def gross(net, vat):
//!     rate = 100 + vat
//!     return net * rate // 100
//! -- after price.py --
//! def gross(net, vat):
//!     return net * (100 + vat) // 100
//! ```
//!
//! The census finds the uses, `evaluation` says whether the value may be evaluated at each, the language's `place()`
//! writes it there, and the definition goes as it does in `delete`.

use regraft_model::{
    Census, Definition, Kind, Role, Site, SiteClass,
    inline::Assignment,
    placing::{Fragment, Home, Spot},
    transform::Obstacle,
};
use regraft_plan::{Basis, Draft, Plan, Result, Span};

use super::{
    refusal,
    uses::{InlinedUses, is_use},
};
use crate::{
    Planner,
    delete::SiteRemoval,
    evaluation::{self, OriginalFate},
    leftovers,
    rebind::{self, Claim},
};

pub(super) fn inline(planner: &Planner, uses: &InlinedUses) -> Result<Plan> {
    let (snapshot, InlinedUses { symbol: variable, censuses, sites: uses, original }) = (planner.snapshot, uses);
    let language = planner.languages.require(&variable.span.path)?;
    let refuse = |obstacle| refusal(planner, variable, obstacle);
    let assignment = language.inlining()?.assignment(snapshot, variable)?.map_err(refuse)?;
    let readings = readings(planner, variable, &assignment, uses)?;
    evaluation::check_move(planner, variable, &assignment, &readings, *original)?.map_err(refuse)?;

    let mut draft = planner.draft("");
    let text = snapshot.text(&assignment.value.path)?;
    let value = assignment.spelling.as_deref().unwrap_or(&text[assignment.value.range()]);
    let fragment = Fragment::expression(value, Home::Code(assignment.value.clone()));
    for (site, reading) in uses.iter().zip(&readings) {
        let placed = language.placing()?.place(&fragment, &Spot::Replacing(reading.clone()), &mut draft)?;
        let (basis, why) = site.class.basis().unwrap_or((Basis::Resolved, None));
        // A shorthand gains its key, and is then more than an expression.
        match placed.starts_with(&format!("{}:", &snapshot.text(&site.span.path)?[site.span.range()])) {
            true => draft.replace_because(reading, placed, basis, why),
            false => draft.replace_expression(reading, placed, basis, why),
        }
    }
    let mut gone = readings.clone();
    if *original == OriginalFate::Goes {
        gone.extend(remove(planner, variable, &assignment, censuses, &mut draft)?);
    }
    let plan = leftovers::tidy(planner, draft.finish()?, &gone)?;
    let copies = readings.iter().map(|reading| (assignment.value.clone(), reading.path.clone())).collect();
    rebind::check(planner, &plan, &Claim { copies, ..Claim::default() })?;
    Ok(plan)
}

/// The expression that the value replaces at each use.
fn readings(planner: &Planner, variable: &Definition, assignment: &Assignment, uses: &[Site]) -> Result<Vec<Span>> {
    let language = planner.languages.require(&variable.span.path)?.inlining()?;
    let sites: Vec<Span> = uses.iter().map(|site| site.span.clone()).collect();
    if let Some(foreign) = sites.iter().find(|site| !language.owns(&site.path)) {
        return Err(refusal(planner, variable, Obstacle::at(foreign.clone(), "this file is not code, and names it")));
    }
    let found = language.readings(planner.snapshot, assignment, &sites)?.into_iter().zip(sites);
    let at_site = |obstacle: Obstacle, site| Obstacle { place: obstacle.place.or(Some(site)), ..obstacle };
    found.map(|(reading, site)| reading.map_err(|it| refusal(planner, variable, at_site(it, site)))).collect()
}

/// Removes the definition with its imports and exports, and gives the text that goes.
fn remove(
    planner: &Planner,
    variable: &Definition,
    assignment: &Assignment,
    censuses: &[Census],
    draft: &mut Draft,
) -> Result<Vec<Span>> {
    let mut removal = SiteRemoval::default();
    for census in censuses {
        census.require_inside("inlined")?;
        census.account(draft);
        removal.add(planner, variable, census)?;
        let is_prose =
            |site: &&Site| site.class == SiteClass::Mention || site.class.reaches_family() && site.role == Role::Prose;
        census
            .sites
            .iter()
            .filter(is_prose)
            .filter(|_| variable.kind != Kind::Local)
            .for_each(|site| draft.mention(&site.span));
    }
    if variable.kind == Kind::Local {
        removal.spare_comments(&planner.snapshot.text(&variable.span.path)?, &assignment.statement);
    }
    let removed = removal.write(draft)?;
    let is_left = |site: &&Site| !is_use(site) && site.role != Role::Prose && !removed.holds(&site.span);
    match censuses.iter().flat_map(Census::references).find(is_left) {
        Some(site) => {
            Err(refusal(planner, variable, Obstacle::at(site.span.clone(), "this cannot be removed by itself")))
        }
        None => Ok(removed.spans()),
    }
}
