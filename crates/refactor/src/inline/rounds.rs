//! Expanding many calls of one function.
//!
//! Calls nest, and share statements. So each round expands those that are independent of all that are left, and the next
//! round reads the result. Most changes take one round.

use std::collections::{BTreeMap, BTreeSet};

use regraft_model::{
    Language, Referent, Site,
    inline::{Callee, Expanded, Manner, Retyped},
    replace::STAND_IN,
    signature::{Call, Usage},
    transform::Obstacle,
};
use regraft_plan::{Error, Plan, Result, Span};

use super::{
    expansion::{Expander, SpelledTypes},
    naming::NamesAround,
    refusal_at,
    writing::Expansion,
};
use crate::{
    Planner, leftovers,
    rebind::{self, Claim},
    sequence::{Sequence, follow},
};

/// The function whose body replaces the calls.
pub(crate) struct InlinedFunction {
    pub name: Span,
    pub is_stand_in: bool,
    /// For a stand-in, the definitions that its names mean although its own file does not bind them.
    pub homes: BTreeMap<String, Span>,
    /// For a stand-in, what a variable that holds the original's object is called.
    pub object_name: Option<String>,
}

impl InlinedFunction {
    pub fn function(name: Span) -> Self {
        Self { name, is_stand_in: false, homes: BTreeMap::new(), object_name: None }
    }

    pub fn read(&self, planner: &Planner) -> Result<Callee> {
        let language = planner.languages.require(&self.name.path)?.inlining()?;
        let read = language.callee(planner.snapshot, &self.name)?;
        let mut callee = read.map_err(|it| Error::bug(format!("a function can no longer be read: {}", it.reason)))?;
        let text = planner.snapshot.text(&self.name.path)?;
        for name in &mut callee.outer_names {
            let first = text[name.range.clone()].split([':', '.']).next().unwrap_or_default();
            if let Some(home) = self.homes.get(first).filter(|home| home.path != self.name.path) {
                (name.home, name.range.end) = (home.clone(), name.range.start + first.len());
            }
        }
        if callee.receiver().is_some() {
            let (receiver, others) = callee.parameters.split_at_mut(1);
            if let Some(name) = &self.object_name {
                receiver[0].name.clone_from(name);
            }
            let others = || others.iter().map(|it| &it.name).chain(callee.locals.iter().map(|it| &it.name));
            while others().any(|name| *name == receiver[0].name) {
                receiver[0].name.push('_');
            }
        }
        if !self.is_stand_in {
            return Ok(callee);
        }
        // In a file of its own, the types in its header lack their parameters.
        if self.name.path.stem() == STAND_IN {
            callee.parameters.iter_mut().for_each(|formal| formal.annotation = None);
        }
        // An `await` in the user's expression is meant for the caller.
        Ok(Callee { is_stand_in: true, manner: Manner::Called, ..callee })
    }

    fn follow(&mut self, plan: &Plan) {
        for span in std::iter::once(&mut self.name).chain(self.homes.values_mut()) {
            // An import that was a name's home may have gone with its last reader. No later round needs it then.
            *span = follow(plan, span).unwrap_or_else(|_| span.clone());
        }
    }
}

/// Parts `sites` into those that are calls and the rest.
pub(crate) fn calls_among(planner: &Planner, sites: Vec<Site>) -> Result<(Vec<Site>, Vec<Site>)> {
    let called: BTreeSet<Span> = calls_at(planner, &sites)?.into_iter().flatten().map(|call| call.site).collect();
    Ok(sites.into_iter().partition(|site| called.contains(&site.span)))
}

/// The calls that `sites` make, file by file.
pub(crate) fn calls_at(planner: &Planner, sites: &[Site]) -> Result<Vec<Vec<Call>>> {
    let mut sites: Vec<&Site> = sites.iter().collect();
    sites.sort_by_key(|site| &site.span);
    let mut found = Vec::new();
    for file in sites.chunk_by(|a, b| a.span.path == b.span.path) {
        let Some(language) = planner.languages.of(&file[0].span.path) else { continue };
        let usages = language.signatures()?.usages(planner.snapshot, &file[0].span.path, file)?;
        let is_asked = |call: &Call| file.binary_search_by_key(&&call.site, |site| &site.span).is_ok();
        let calls = usages.into_iter().filter_map(|it| if let Usage::Call(call) = it { Some(call) } else { None });
        found.push(calls.filter(is_asked).collect::<Vec<_>>());
    }
    found.retain(|calls| !calls.is_empty());
    Ok(found)
}

/// Adds to `steps` the expansion of the calls at `pending`. All spans are in the tree as the steps have left it.
pub(crate) fn expand(steps: &mut Sequence, mut template: InlinedFunction, mut pending: Vec<Site>) -> Result<()> {
    while !pending.is_empty() {
        let (plan, done) = checked_round(&steps.planner(), &template, &pending)?;
        if done.is_empty() {
            return Err(refusal_at(&steps.planner(), &pending[0].span, Obstacle::new("its arguments cannot be read")));
        }
        pending.retain(|site| !done.contains(&site.span));
        for site in &mut pending {
            site.span = follow(&plan, &site.span)?;
        }
        template.follow(&plan);
        steps.add(plan);
    }
    Ok(())
}

/// One round, and the sites that it expands. A call whose plain expansion changes a type gets its types spelled out.
fn checked_round(planner: &Planner, template: &InlinedFunction, pending: &[Site]) -> Result<(Plan, BTreeSet<Span>)> {
    let callee = template.read(planner)?;
    let language = planner.languages.require(&callee.name.path)?;
    let mut typed: BTreeMap<Span, SpelledTypes> = BTreeMap::new();
    loop {
        let (plan, expansions) = round(planner, &callee, pending, &typed)?;
        let written = expansions.iter().map(|it| it.written(planner.snapshot, &plan));
        let written = written.collect::<Result<Vec<Expanded>>>()?;
        // The user's expression may well have another type than the call.
        let written = if callee.is_stand_in { &[] } else { &written[..] };
        let retyped = language.inlining()?.retyped(planner.snapshot, &plan, &callee, written)?;
        let sites = expansions.iter().map(|it| &it.site);
        let changed: Vec<(&Span, Retyped)> = sites.zip(retyped).filter(|(_, what)| *what != Retyped::Nothing).collect();
        let Some((first, _)) = changed.first() else {
            let gone: Vec<Span> = expansions.iter().map(|it| it.whole.clone()).collect();
            let plan = leftovers::tidy(planner, plan, &gone)?;
            rebind::check(planner, &plan, &claim(planner, &**language, &callee, &expansions)?)?;
            return Ok((plan, expansions.into_iter().map(|it| it.site).collect()));
        };
        if !spell_more(&mut typed, &changed) {
            return Err(refusal_at(planner, first, Obstacle::new("a value would get another type without this call")));
        }
    }
}

/// Spells out the fewest further types that may mend what has `changed`. Tells whether there were any.
fn spell_more(typed: &mut BTreeMap<Span, SpelledTypes>, changed: &[(&Span, Retyped)]) -> bool {
    let mut mark = |only: Option<Retyped>, flag: fn(&mut SpelledTypes) -> &mut bool| {
        let sites = changed.iter().filter(|(_, what)| only.is_none_or(|only| only == *what));
        sites.filter(|(site, _)| !std::mem::replace(flag(typed.entry((*site).clone()).or_default()), true)).count() > 0
    };
    mark(Some(Retyped::Result), |it| &mut it.result)
        || mark(None, |it| &mut it.arguments)
        || mark(None, |it| &mut it.result)
}

fn round(
    planner: &Planner,
    callee: &Callee,
    pending: &[Site],
    typed: &BTreeMap<Span, SpelledTypes>,
) -> Result<(Plan, Vec<Expansion>)> {
    let (mut draft, mut expansions) = (planner.draft(""), Vec::new());
    let bases: BTreeMap<&Span, _> = pending.iter().filter_map(|it| Some((&it.span, it.class.basis()?))).collect();
    for mut calls in calls_at(planner, pending)? {
        calls.sort_by_key(|call| call.inside.end);
        let mut expander = Expander::new(planner, callee, &calls)?;
        let sites = expander.language.call_sites(planner.snapshot, callee, &calls)?;
        let sites =
            sites.into_iter().zip(&calls).map(|(site, call)| site.map_err(|it| refusal_at(planner, &call.site, it)));
        let sites = sites.collect::<Result<Vec<_>>>()?;
        expander.ask_effects(&sites)?;
        let mut around = NamesAround::new(planner, callee, &calls[0].site.path);
        for (call, site) in calls.iter().zip(&sites) {
            planner.snapshot.monitor().check()?;
            if let Some(expansion) = expander.expand(
                (call, site),
                typed.get(&call.site).copied().unwrap_or_default(),
                &mut around,
                &mut draft,
            )? {
                expansion.write(bases.get(&call.site).cloned(), &mut draft);
                expansions.push(expansion);
            }
        }
    }
    Ok((draft.finish()?, expansions))
}

/// The names that the body takes from around it must mean what they meant. Its own variables are new by construction.
fn claim(planner: &Planner, language: &dyn Language, callee: &Callee, expansions: &[Expansion]) -> Result<Claim> {
    let homes: BTreeSet<(&Span, _)> =
        expansions.iter().flat_map(|it| it.homes.iter().map(move |home| (home, &it.site.path))).collect();
    let mut copies: Vec<_> = homes.into_iter().map(|(home, path)| (home.clone(), path.clone())).collect();
    if callee.is_stand_in {
        // What the user's expression leaves unbound is meant to be each caller's own.
        let spans: Vec<Span> = copies.iter().map(|(home, _)| home.clone()).collect();
        let mut meanings = language.resolve(planner.snapshot, &spans)?.into_iter();
        copies.retain(|_| meanings.next() != Some(Referent::Missing));
    }
    let interchangeable = expansions.iter().flat_map(|it| it.variables.iter().cloned()).collect();
    Ok(Claim { copies, interchangeable, ..Claim::default() })
}
