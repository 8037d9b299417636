//! What an operation plans with: a snapshot, the languages, the decisions, and the way to a census.

use std::{
    collections::{HashMap, HashSet},
    sync::{Mutex, MutexGuard, PoisonError},
};

use regraft_model::{Census, Decisions, Definition, Languages, Question, Site, SiteClass, whole_words};
use regraft_plan::{Draft, Error, Hash, Plan, Result, Snapshot, Span};

use crate::target;

/// Keeps what the languages said while one command plans again and again with more evidence.
#[derive(Default)]
pub struct CensusCache(Mutex<HashMap<(Hash, Vec<Span>), Census>>);

pub struct Planner<'a> {
    pub snapshot: &'a Snapshot,
    pub languages: &'a Languages,
    pub decisions: &'a Decisions,
    cache: &'a CensusCache,
    taken: Mutex<Vec<Census>>,
}

impl<'a> Planner<'a> {
    pub fn new(
        snapshot: &'a Snapshot,
        languages: &'a Languages,
        decisions: &'a Decisions,
        cache: &'a CensusCache,
    ) -> Self {
        Self { snapshot, languages, decisions, cache, taken: Mutex::default() }
    }

    /// An empty draft that follows what the user included and excluded.
    pub fn draft(&self, title: impl Into<String>) -> Draft<'a> {
        Draft::new(self.snapshot, title).choosing(&self.decisions.choices)
    }

    /// Whether the user named this very place with `--include`, to accept a change of behaviour that is refused there.
    pub(crate) fn is_accepted(&self, span: &Span) -> bool {
        self.decisions.choices.choice_at(&self.snapshot.disk_place(span)) == Some(true)
    }

    /// The definition that `target` names. Several that are one family count as one.
    pub fn definition(&self, target: &str) -> Result<Definition> {
        let mut candidates = target::candidates(self.snapshot, self.languages, target)?;
        if candidates.len() > 1 {
            let census = self.bind(candidates[..1].to_vec())?;
            let same = |found: &Definition| {
                let site =
                    census.sites.iter().find(|site| found.span.contains(&site.span) || site.span.contains(&found.span));
                let twin = found.target() == candidates[0].target();
                site.is_some_and(|site| site.class.reaches_family() || twin && site.class != SiteClass::Other)
            };
            if !candidates[1..].iter().all(same) {
                return Err(target::ambiguous(self.snapshot, target, &candidates));
            }
        }
        Ok(candidates.swap_remove(0))
    }

    /// The census of `target`, with the decisions applied.
    pub fn census(&self, target: &str) -> Result<Census> {
        self.census_of(vec![self.definition(target)?])
    }

    /// The census of definitions that share a name, with the decisions applied.
    /// It is recorded, so that the engine can seek evidence for its undecided sites and plan again.
    pub fn census_of(&self, symbols: Vec<Definition>) -> Result<Census> {
        let mut census = self.bind(symbols)?;
        let companions = self.companions(&census)?;
        if !companions.is_empty() {
            let alone = census;
            census = self.bind([alone.symbols, companions].concat())?;
            let reached: HashSet<&Span> =
                alone.sites.iter().filter(|it| it.class.reaches_family()).map(|it| &it.span).collect();
            for site in &mut census.sites {
                if site.class == SiteClass::Resolved && !reached.contains(&site.span) {
                    site.class = SiteClass::Observed("the tests need this definition to keep the family's name".into());
                }
            }
        }
        if !self.decisions.choices.changes_outside_names {
            census.set_outside_sites_aside();
        }
        let is_decided = |span: &Span| self.decisions.choices.choice(&self.snapshot.disk_place(span)).is_some();
        census.binding.unseen_users.retain(|user| !is_decided(&user.definition));
        let symbol = census.symbol().target();
        for site in &mut census.sites {
            site.class = self.decided(site, &symbol);
        }
        locked(&self.taken).push(census.clone());
        Ok(census)
    }

    /// The class of a site of `symbol`, once the configuration, the user and the evidence have had their say.
    pub(crate) fn decided(&self, site: &Site, symbol: &str) -> SiteClass {
        let class = match self.snapshot.is_excluded(&site.span.path) && site.class.reaches_family() {
            true => SiteClass::undecided(
                "in an excluded file",
                "it reaches the family, but `exclude` forbids editing the file",
            ),
            false => site.class.clone(),
        };
        if self.decisions.is_empty() {
            return class;
        }
        self.decisions.decide(&Question { place: self.snapshot.disk_place(&site.span), symbol: symbol.into() }, class)
    }

    /// `plan`, followed by what `step` plans on its result.
    pub(crate) fn extend(&self, plan: Plan, step: impl FnOnce(&Planner) -> Result<Plan>) -> Result<Plan> {
        let (snapshot, cache) = (self.snapshot.with(&plan), CensusCache::default());
        let later = Planner::new(&snapshot, self.languages, self.decisions, &cache);
        let next = step(if plan.is_empty() { self } else { &later })?;
        Ok(plan.then(next))
    }

    /// The censuses that planning took.
    pub fn into_censuses(self) -> Vec<Census> {
        self.taken.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// What the language says, before any decision.
    fn bind(&self, symbols: Vec<Definition>) -> Result<Census> {
        let key = (self.snapshot.overlay().fingerprint(), symbols.iter().map(|symbol| symbol.span.clone()).collect());
        if let Some(known) = locked(&self.cache.0).get(&key) {
            return Ok(known.clone());
        }
        let first = symbols.first().ok_or_else(|| Error::bug("a census needs a symbol"))?;
        let language = self.languages.require(&first.span.path)?.clone();
        self.snapshot.monitor().step(format!("Finding the sites of `{}`", first.name()));
        self.snapshot.look_ahead([first.name()])?;

        let mut sites: Vec<Site> =
            whole_words(self.snapshot, &*language, first.name(), |_| true)?.into_iter().map(Site::unclassed).collect();
        let binding = language.bind(self.snapshot, &symbols, &mut sites)?;
        let mut census = Census { language, symbols, binding, sites };
        census.merge_derived_sites();
        census.question_held_names(self.snapshot)?;
        locked(&self.cache.0).insert(key, census.clone());
        Ok(census)
    }

    fn companions(&self, census: &Census) -> Result<Vec<Definition>> {
        let mut found = Vec::new();
        if !self.decisions.companions.is_empty() {
            for site in census
                .sites
                .iter()
                .filter(|site| self.decisions.companions.contains(&self.snapshot.disk_place(&site.span)))
            {
                let all = census.language.definitions(self.snapshot, &site.span.path)?;
                found.extend(all.into_iter().find(|definition| definition.span == site.span));
            }
        }
        Ok(found)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
