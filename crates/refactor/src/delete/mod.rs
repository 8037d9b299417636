//! `delete`: removes definitions that nothing uses, with their imports and exports.
//!
//! ```fixture
//! $ delete shapes.py::area --skip-tests
//! ? applied
//! -- shapes.py --
//! import math
//!
//! SIDES = 4
//!
//!
//! def area(radius):
//!     return math.pi * radius**2
//! -- after shapes.py --
//! SIDES = 4
//! ```

mod removal;

use regraft_model::{Definition, Kind, Role, Site, SiteClass, signature::Usage};
use regraft_plan::{Draft, Error, Plan, Result, Span};
pub(crate) use removal::SiteRemoval;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Planner, aliases, leftovers,
    rebind::{self, Claim},
};

/// Removes definitions that nothing uses, with their imports and exports.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct DeleteSymbol {
    /// The definitions, as `dead-code` prints them.
    pub targets: Vec<String>,
}

impl DeleteSymbol {
    pub fn plan(&self, planner: &Planner) -> Result<Plan> {
        let symbols = self.targets.iter().map(|target| planner.definition(target)).collect::<Result<Vec<_>>>()?;
        let title = match &symbols[..] {
            [] => return Err(Error::invalid("usage", "there is nothing to delete", "name at least one target")),
            [symbol] => format!("Delete {}", symbol.qualified_name()),
            all => format!("Delete {} definitions", all.len()),
        };
        let mut draft = planner.draft(title);
        let (mut removal, mut censuses, mut overrides) = (SiteRemoval::default(), Vec::new(), Vec::new());
        for symbol in &symbols {
            if matches!(symbol.kind, Kind::Parameter | Kind::TypeParameter) {
                let message = format!("{} is a parameter", symbol.target());
                return Err(Error::invalid("bad-target", message, "use `change-signature --remove`"));
            }
            for census in aliases::censuses(planner, symbol.clone())? {
                overrides.extend(removal.add(planner, symbol, &census)?);
                censuses.push((symbol, census));
            }
            removal.add_completions(planner, symbol)?;
        }

        let removed = removal.write(&mut draft)?;
        if let Some(stuck) = symbols.iter().find(|symbol| !removed.holds(&symbol.span)) {
            let message =
                format!("{} cannot be removed by itself: its statement does more than define it", stuck.target());
            return Err(Error::refused("not-removable", message, "edit that statement by hand, or with `patch`"));
        }
        for (symbol, census) in &censuses {
            if !symbols.iter().any(|other| other != *symbol && other.extent.contains(&symbol.span)) {
                census.require_inside("deleted")?;
                census.list_unseen_users(&mut draft);
                census.give_up_outside_names(&mut draft);
                if let Some(language) = census.language.capabilities().renaming {
                    language.complete_deletion(census, &mut draft)?;
                }
                aliases::refuse_implicit(planner, symbol)?;
            }
            let unspelled = census.language.signatures()?.unspelled_usages(planner.snapshot, census)?;
            let needs = census.language.signatures()?.unspelled_needs(planner.snapshot, symbol)?;
            let stays = |site: &&Span| !removed.holds(site) && !planner.is_accepted(site);
            let uses = unspelled.iter().map(Usage::site).chain(&needs).filter(stays).collect();
            let remaining =
                census.sites.iter().filter(|site| !removed.holds(&site.span) && !overrides.contains(&site.span));
            account(symbol, uses, remaining, &mut draft)?;
        }
        refuse_lost_effects(planner, &symbols, &removed.acting)?;
        let plan = leftovers::tidy(planner, draft.finish()?, &removed.spans())?;
        rebind::check(planner, &plan, &Claim::default())?;
        Ok(plan)
    }
}

/// A statement that does more than define its name goes only if the user says so.
fn refuse_lost_effects(planner: &Planner, symbols: &[Definition], statements: &[Span]) -> Result<()> {
    let places: Vec<_> = statements
        .iter()
        .filter(|it| !planner.is_accepted(it))
        .map(|it| (planner.snapshot.disk_place(it), it))
        .collect();
    if places.is_empty() {
        return Ok(());
    }
    let flags: String = places.iter().map(|(place, _)| format!(" --include {place}")).collect();
    let is_variant = |span: &Span| symbols.iter().any(|it| it.kind == Kind::Variant && span.contains(&it.span));
    let (message, condition) = match places.iter().all(|(_, span)| is_variant(span)) {
        true => ("the deletion may give later variants other values", "nothing relies on those"),
        false => ("the deletion would lose code that runs, and may do more than define the name", "that should go too"),
    };
    let error = Error::refused("side-effects", message, format!("if {condition}, accept it with{flags}"));
    Err(places.into_iter().fold(error, |error, (place, span)| error.note(place, planner.snapshot.excerpt(span))))
}

/// Refuses while there are `uses` or one of the `remaining` sites uses the symbol, and lists those that might.
fn account<'s>(
    symbol: &Definition,
    mut uses: Vec<&'s Span>,
    remaining: impl Iterator<Item = &'s Site>,
    draft: &mut Draft,
) -> Result<()> {
    let unspelled = uses.len();
    for site in remaining {
        match &site.class {
            SiteClass::Undecided { cause, reason } => draft.undecided(&site.span, *cause, reason),
            SiteClass::Other => {}
            class if !class.reaches_family() || site.role == Role::Prose => draft.mention(&site.span),
            _ => uses.push(&site.span),
        }
    }
    if uses.is_empty() {
        return Ok(());
    }
    let (snapshot, message) = (draft.snapshot(), format!("{} is still used", symbol.target()));
    let hint = match uses.len() == unspelled {
        true => {
            let flags: String = uses.iter().map(|it| format!(" --include {}", snapshot.disk_place(it))).collect();
            format!("that code reaches it without its name; if it can do without, accept that with{flags}")
        }
        false => "delete its users with it, or change them first".into(),
    };
    let error = Error::refused("still-used", message, hint);
    let note = |error: Error, span: &Span| error.note(snapshot.disk_place(span), snapshot.excerpt(span));
    Err(uses.into_iter().take(20).fold(error, note))
}
