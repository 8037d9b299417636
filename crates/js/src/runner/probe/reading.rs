//! From the sets of sites that touched each object to what each watched site reaches.

use std::collections::{BTreeMap, BTreeSet};

use regraft_model::{Census, Observation, SiteClass, is_test_path};
use regraft_plan::Result;

use crate::{
    semantic::bind::{NameAnalysis, SiteGroup},
    syntax::definitions::definition_at,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum ProbeOrigin {
    /// A plain object that a watched literal made.
    Made,
    /// A plain object from elsewhere: a copy, parsed data, a library's.
    Seen,
    /// An instance or a prototype.
    Class,
    /// It lacked the member when it was first touched.
    Absent,
}

/// Objects that the same sites touched.
struct ProbeSighting<'l> {
    origin: ProbeOrigin,
    /// The fingerprint of the member's value, or the name of the class.
    detail: &'l str,
    sites: BTreeSet<usize>,
    /// The groups of its open sites: those that only a rule binds, or nothing.
    open: BTreeSet<SiteGroup>,
    has_family: bool,
    /// Its sites that are known to name something else.
    others: Vec<usize>,
}

impl ProbeSighting<'_> {
    fn is_neutral(&self) -> bool {
        !self.has_family && self.others.is_empty()
    }
}

#[derive(Default)]
struct Evidence {
    family: bool,
    others: BTreeSet<String>,
    /// It met the member on an object that nothing else is known of.
    met_member: bool,
}

/// Where each site stands while the log is read.
struct SiteStanding<'s> {
    analysis: &'s NameAnalysis<'s>,
    census: &'s Census,
    /// Groups that were taken for something else, until they touched the same objects as the family.
    adopted: BTreeSet<SiteGroup>,
}

impl SiteStanding<'_> {
    fn group(&self, site: usize) -> Option<SiteGroup> {
        let token = &self.analysis.tokens[site];
        self.analysis.groups.of(token.label.as_ref().or(token.value.as_ref())?)
    }

    fn is_adopted(&self, site: usize) -> bool {
        self.group(site).is_some_and(|group| self.adopted.contains(&group))
    }

    fn is_family(&self, site: usize) -> bool {
        let class = &self.census.sites[site].class;
        class.reaches_family() && !matches!(class, SiteClass::Presumed(_)) || self.is_adopted(site)
    }

    /// An object in a test may stand in for the family's, however little it is like them.
    fn is_open(&self, site: usize) -> bool {
        let is_double = || {
            is_test_path(&self.census.sites[site].span.path)
                && self.group(site).is_some_and(|group| self.analysis.lookalikes.contains(&group))
        };
        !self.is_family(site) && (self.census.sites[site].class != SiteClass::Other || is_double())
    }

    /// Two sites that touch one member of one object cannot have different names, whatever their types say.
    fn adopt(&mut self, log: &[String]) {
        let sites = 0..self.census.sites.len();
        let fixed: BTreeSet<SiteGroup> = sites
            .filter(|&site| self.analysis.tokens[site].outside.is_some())
            .filter_map(|site| self.group(site))
            .collect();
        loop {
            let shared = log.iter().filter_map(|line| self.sighting(line)).filter(|sighting| sighting.has_family);
            let others = shared.flat_map(|sighting| sighting.others).filter_map(|site| self.group(site));
            let found: Vec<SiteGroup> = others.filter(|group| !fixed.contains(group)).collect();
            if found.is_empty() {
                return;
            }
            self.adopted.extend(found);
        }
    }

    fn sighting<'l>(&self, line: &'l str) -> Option<ProbeSighting<'l>> {
        let ["js", origin, detail, sites] = line.split('\t').collect::<Vec<_>>()[..] else { return None };
        let origin = match origin {
            "made" => ProbeOrigin::Made,
            "seen" => ProbeOrigin::Seen,
            "class" => ProbeOrigin::Class,
            _ => ProbeOrigin::Absent,
        };
        let sites = sites.split(',').filter_map(|site| site.parse().ok());
        let sites: BTreeSet<usize> = sites.filter(|&site| site < self.census.sites.len()).collect();
        Some(ProbeSighting {
            origin,
            detail,
            open: sites.iter().filter(|&&site| self.is_open(site)).filter_map(|&site| self.group(site)).collect(),
            has_family: sites.iter().any(|&site| self.is_family(site)),
            others: sites.iter().copied().filter(|&site| !self.is_family(site) && !self.is_open(site)).collect(),
            sites,
        })
    }

    fn observation(&self, site: usize, evidence: &BTreeMap<SiteGroup, Evidence>) -> Option<Observation> {
        if self.is_adopted(site) {
            return Some(Observation::Family);
        }
        let found = evidence.get(&self.group(site)?).filter(|_| self.is_open(site))?;
        let class = &self.census.sites[site].class;
        match (found.family, found.others.is_empty()) {
            (true, true) => Some(Observation::Family),
            _ if matches!(class, SiteClass::Other | SiteClass::Mention) => None,
            (true, false) => Some(Observation::Both(found.others.iter().cloned().collect())),
            (false, false) => Some(Observation::Other),
            (false, true) => (found.met_member && class.is_undecided()).then_some(Observation::Other),
        }
    }
}

/// `analysis` is that of the census. Sites on one owner share their evidence, so that not each has to run.
pub(crate) fn read(analysis: &NameAnalysis, census: &Census, log: &[String]) -> Result<Vec<(usize, Observation)>> {
    let mut standing = SiteStanding { analysis, census, adopted: BTreeSet::new() };
    standing.adopt(log);
    let sightings: Vec<ProbeSighting> = log.iter().filter_map(|line| standing.sighting(line)).collect();
    let mut evidence = direct(analysis, &sightings)?;
    while spread(&sightings, &mut evidence) {}
    Ok((0..census.sites.len()).filter_map(|site| Some((site, standing.observation(site, &evidence)?))).collect())
}

fn direct(analysis: &NameAnalysis, sightings: &[ProbeSighting]) -> Result<BTreeMap<SiteGroup, Evidence>> {
    let mut evidence: BTreeMap<SiteGroup, Evidence> = BTreeMap::new();
    let mut names = BTreeMap::new();
    // An object is logged each time that its set grows, so a set with no known site may only be an early one.
    let grows_known = |early: &ProbeSighting| {
        sightings
            .iter()
            .any(|later| !later.is_neutral() && later.detail == early.detail && later.sites.is_superset(&early.sites))
    };
    for sighting in sightings.iter().filter(|sighting| !sighting.open.is_empty()) {
        let other = match sighting.others.first() {
            _ if sighting.has_family => None,
            Some(&site) => Some(match names.get(&site) {
                Some(name) => String::clone(name),
                None => names.entry(site).or_insert(describe(analysis, site)?).clone(),
            }),
            None if sighting.origin == ProbeOrigin::Class && !grows_known(sighting) => {
                Some(format!("{}.{}", sighting.detail, analysis.name))
            }
            None => None,
        };
        for group in &sighting.open {
            let found = evidence.entry(*group).or_default();
            found.family |= sighting.has_family;
            found.others.extend(other.clone());
            found.met_member |= sighting.origin != ProbeOrigin::Absent;
        }
    }
    Ok(evidence)
}

/// Passes the family on to groups with no evidence: through objects that they share with a group that has it,
/// and between a plain object and what seems to be a copy of it. Says whether any group gained it.
fn spread(sightings: &[ProbeSighting], evidence: &mut BTreeMap<SiteGroup, Evidence>) -> bool {
    let is_family =
        |group: &SiteGroup| evidence.get(group).is_some_and(|found| found.family && found.others.is_empty());
    let reaches =
        |sighting: &ProbeSighting| sighting.has_family || sighting.is_neutral() && sighting.open.iter().any(is_family);
    let values = |origins: &[ProbeOrigin]| -> BTreeSet<&str> {
        let known = sightings.iter().filter(|sighting| origins.contains(&sighting.origin) && reaches(sighting));
        known.map(|sighting| sighting.detail).collect()
    };
    let (copies, sources) = (values(&[ProbeOrigin::Seen]), values(&[ProbeOrigin::Seen, ProbeOrigin::Made]));
    let is_copied = |sighting: &ProbeSighting| match sighting.origin {
        ProbeOrigin::Made => copies.contains(sighting.detail),
        ProbeOrigin::Seen => sources.contains(sighting.detail),
        ProbeOrigin::Class | ProbeOrigin::Absent => false,
    };
    let linked =
        sightings.iter().filter(|sighting| sighting.is_neutral() && (reaches(sighting) || is_copied(sighting)));
    let groups: Vec<SiteGroup> = linked.flat_map(|sighting| sighting.open.iter().copied()).collect();
    let mut gained = false;
    for group in groups {
        let found = evidence.entry(group).or_default();
        if !found.family && found.others.is_empty() {
            (found.family, gained) = (true, true);
        }
    }
    gained
}

/// The definition that a site names, as a target.
fn describe(analysis: &NameAnalysis, site: usize) -> Result<String> {
    let key = analysis.tokens[site].member_key();
    let snapshot = &analysis.project.snapshot;
    for token in analysis.tokens.iter().filter(|token| analysis.groups.together(&token.member_key(), &key)) {
        if token.member.is_some()
            && let Some(definition) =
                analysis.project.parse(&token.span.path, |parsed| definition_at(parsed, &token.span))?
        {
            return Ok(if definition.names.len() > 1 {
                definition.target()
            } else {
                snapshot.disk_place(&token.span).to_string()
            });
        }
    }
    Ok(format!("the `{}` at {}", analysis.name, snapshot.disk_place(&analysis.tokens[site].span)))
}
