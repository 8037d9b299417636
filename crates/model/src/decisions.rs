//! What the user and the evidence say of single sites.

use std::collections::{BTreeMap, BTreeSet};

use regraft_plan::{Choices, Place, RelPath, Result, Snapshot};
use serde::{Deserialize, Serialize};

use crate::{Census, Site, SiteClass};

/// What evidence showed of one site.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Finding {
    /// It reaches the family. Holds what showed it.
    Family(String),
    Other,
    /// It reaches the family and these other definitions.
    Polymorphic(Vec<String>),
    /// It was watched, and no test ran it.
    NeverRan,
    /// No test needs it, but tests needed a string like it.
    LikeNeeded,
    /// A test expects this text, and fails when the name changes.
    Expected,
}

/// A site, asked about one symbol: what reaches one family is something else to the next step's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Question {
    pub place: Place,
    /// The symbol's target.
    pub symbol: String,
}

impl Question {
    pub fn new(snapshot: &Snapshot, census: &Census, site: &Site) -> Self {
        Self { place: snapshot.disk_place(&site.span), symbol: census.symbol().target() }
    }
}

/// Sites are keyed by their place in the tree as it is on disk.
#[derive(Clone, Debug, Default)]
pub struct Decisions {
    pub choices: Choices,
    pub findings: BTreeMap<Question, Finding>,
    /// Definitions that evidence showed must change with the family, by the place of their name.
    pub companions: BTreeSet<Place>,
    /// The new files that the project's framework wrote for the plan's errands, once it has been asked.
    pub fetched: Option<Vec<(RelPath, String)>>,
}

impl Decisions {
    /// Each entry is `path:line:column` or a path glob.
    pub fn new(include: &[String], exclude: &[String]) -> Result<Self> {
        Ok(Self { choices: Choices::new(include, exclude)?, ..Self::default() })
    }

    /// The other definitions that the site at `place` was seen to reach beside a family.
    pub fn rivals_at(&self, place: &Place) -> impl Iterator<Item = &String> {
        let from = Question { place: place.clone(), symbol: String::new() };
        let here = self.findings.range(from..).take_while(move |(question, _)| question.place == *place);
        here.filter_map(|(_, finding)| if let Finding::Polymorphic(others) = finding { Some(others) } else { None })
            .flatten()
    }

    pub fn is_empty(&self) -> bool {
        self.choices.is_empty() && self.findings.is_empty()
    }

    /// The class of a site: the user overrules evidence, and evidence overrules the language.
    /// A glob decides only what would be left undecided, or presumed.
    pub fn decide(&self, question: &Question, class: SiteClass) -> SiteClass {
        let place = &question.place;
        let class = match self.findings.get(question) {
            Some(finding) if class != SiteClass::Resolved => informed(class, finding),
            _ => class,
        };
        let by_glob = || {
            self.choices
                .choice_in(&place.path)
                .filter(|_| matches!(class, SiteClass::Undecided { .. } | SiteClass::Presumed(_)))
        };
        match self.choices.choice_at(place).or_else(by_glob) {
            Some(true) if matches!(class, SiteClass::Resolved | SiteClass::Rule(_) | SiteClass::Observed(_)) => class,
            Some(true) => SiteClass::Chosen,
            Some(false) => SiteClass::Other,
            None => class,
        }
    }
}

fn informed(class: SiteClass, finding: &Finding) -> SiteClass {
    match (finding, class) {
        (Finding::Family(evidence), _) => SiteClass::Observed(evidence.clone()),
        (Finding::Other, _) => SiteClass::Other,
        (Finding::Polymorphic(others), _) => {
            SiteClass::shared(format!("in the tests it also reaches {}", others.join(", ")))
        }
        (Finding::NeverRan, SiteClass::Undecided { cause, reason }) => {
            SiteClass::undecided(cause, format!("{reason}, and no test runs it"))
        }
        (Finding::NeverRan, class) => class,
        (Finding::LikeNeeded, _) => SiteClass::undecided(
            "a string that may be code",
            "the tests need a like string to change, but do not reach this one",
        ),
        (Finding::Expected, _) => SiteClass::expected_text(),
    }
}
