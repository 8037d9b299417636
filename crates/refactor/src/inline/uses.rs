//! Which uses a request to inline is about, and whether the definition is to go.

use regraft_model::{Census, Definition, Role, Site, SiteClass, transform::Obstacle};
use regraft_plan::{Error, Result};

use super::{Inline, refusal};
use crate::{Planner, aliases, evaluation::OriginalFate, target};

pub(super) struct InlinedUses {
    pub symbol: Definition,
    /// That of the symbol, then those of its aliases.
    pub censuses: Vec<Census>,
    /// The sites to rewrite. Never empty.
    pub sites: Vec<Site>,
    pub original: OriginalFate,
}

impl InlinedUses {
    pub fn find(planner: &Planner, symbol: Definition, request: &Inline) -> Result<Self> {
        let censuses = aliases::censuses(planner, symbol.clone())?;
        let pointed = target::pointed_at(planner.snapshot, planner.languages, &request.target)?;
        let all = || censuses.iter().flat_map(|census| &census.sites);
        let only = all().find(|site| is_use(site) && Some(&site.span) == pointed.as_ref());
        if let Some(Site { span, class: SiteClass::Undecided { reason, .. }, .. }) = only {
            return Err(refusal(planner, &symbol, Obstacle::at(span.clone(), reason)));
        }
        let is_wanted = |site: &&Site| is_use(site) && site.class.reaches_family();
        let sites: Vec<Site> = only.map_or_else(|| all().filter(is_wanted).cloned().collect(), |it| vec![it.clone()]);
        if sites.is_empty() {
            let message = format!("nothing uses {}", symbol.target());
            return Err(Error::refused("unused", message, "remove it with `regraft delete`"));
        }
        let mut stays = request.keep || only.is_some();
        for site in all().filter(|site| is_use(site) && site.class == SiteClass::Other) {
            stays = stays || is_spared(planner, &symbol, site)?;
        }
        let original = if stays { OriginalFate::Stays } else { OriginalFate::Goes };
        Ok(Self { symbol, censuses, sites, original })
    }
}

pub(crate) fn is_use(site: &Site) -> bool {
    !matches!(site.role, Role::Definition | Role::Import | Role::Prose)
}

/// Whether the user excluded a site that does reach `symbol`, which therefore still needs its definition.
fn is_spared(planner: &Planner, symbol: &Definition, site: &Site) -> Result<bool> {
    let is_excluded = planner.decisions.choices.choice_at(&planner.snapshot.disk_place(&site.span)) == Some(false);
    let Some(language) = planner.languages.of(&site.span.path).filter(|_| is_excluded) else { return Ok(false) };
    let found = language.definition_of(planner.snapshot, &site.span)?;
    Ok(found
        .is_some_and(|found| found.span == symbol.span || found.name() != symbol.name() || found.kind != symbol.kind))
}
