//! What the user and the evidence say of single sites.

use std::collections::{BTreeMap, BTreeSet};

use regraft_plan::{Error, PathSet, Place, RelPath, Result, Snapshot};
use serde::{Deserialize, Serialize};

use crate::{Census, Class, Site};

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
    choices: Vec<Choice>,
    pub findings: BTreeMap<Question, Finding>,
    /// Definitions that evidence showed must change with the family, by the place of their name.
    pub companions: BTreeSet<Place>,
}

#[derive(Clone, Debug)]
struct Choice {
    selector: Selector,
    include: bool,
}

#[derive(Clone, Debug)]
enum Selector {
    Site(Place),
    Files(PathSet),
}

impl Decisions {
    /// Each entry is `path:line:column` or a path glob.
    pub fn new(include: &[String], exclude: &[String]) -> Result<Self> {
        let given = exclude.iter().map(|text| (text, false)).chain(include.iter().map(|text| (text, true)));
        let choices = given.map(|(text, include)| Ok(Choice { selector: selector(text)?, include }));
        Ok(Self { choices: choices.collect::<Result<_>>()?, ..Self::default() })
    }

    /// Whether the user included or excluded `place`. A position wins over a glob, and an exclusion over an inclusion.
    pub fn choice(&self, place: &Place) -> Option<bool> {
        self.choice_at(place).or_else(|| self.choice_in(&place.path))
    }

    /// What the user said of the whole file, by a glob.
    pub fn choice_in(&self, path: &RelPath) -> Option<bool> {
        self.choices
            .iter()
            .find(|choice| matches!(&choice.selector, Selector::Files(files) if files.contains(path)))
            .map(|choice| choice.include)
    }

    /// The positions that the user named.
    pub fn named_sites(&self) -> impl Iterator<Item = &Place> {
        self.choices.iter().filter_map(|choice| match &choice.selector {
            Selector::Site(place) => Some(place),
            Selector::Files(_) => None,
        })
    }

    /// What the user said of exactly this position.
    pub fn choice_at(&self, place: &Place) -> Option<bool> {
        self.choices
            .iter()
            .find(|choice| matches!(&choice.selector, Selector::Site(site) if site == place))
            .map(|choice| choice.include)
    }

    /// The other definitions that the site at `place` was seen to reach beside a family.
    pub fn rivals_at(&self, place: &Place) -> impl Iterator<Item = &String> {
        let from = Question { place: place.clone(), symbol: String::new() };
        let here = self.findings.range(from..).take_while(move |(question, _)| question.place == *place);
        here.filter_map(|(_, finding)| if let Finding::Polymorphic(others) = finding { Some(others) } else { None })
            .flatten()
    }

    /// Whether the user included or excluded anything.
    pub fn has_choices(&self) -> bool {
        !self.choices.is_empty()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.choices.is_empty() && self.findings.is_empty()
    }

    /// The class of a site: the user overrules evidence, and evidence overrules the language.
    /// A glob decides only what would be left undecided, or presumed.
    pub(crate) fn decide(&self, question: &Question, class: Class) -> Class {
        let place = &question.place;
        let class = match self.findings.get(question) {
            Some(finding) if class != Class::Resolved => informed(class, finding),
            _ => class,
        };
        let by_glob =
            || self.choice_in(&place.path).filter(|_| matches!(class, Class::Undecided { .. } | Class::Presumed(_)));
        match self.choice_at(place).or_else(by_glob) {
            Some(true) if matches!(class, Class::Resolved | Class::Rule(_) | Class::Observed(_)) => class,
            Some(true) => Class::Chosen,
            Some(false) => Class::Other,
            None => class,
        }
    }
}

fn informed(class: Class, finding: &Finding) -> Class {
    match (finding, class) {
        (Finding::Family(evidence), _) => Class::Observed(evidence.clone()),
        (Finding::Other, _) => Class::Other,
        (Finding::Polymorphic(others), _) => Class::undecided(
            "reaches other definitions too",
            format!("in the tests it also reaches {}", others.join(", ")),
        ),
        (Finding::NeverRan, Class::Undecided { cause, reason }) => {
            Class::undecided(cause, format!("{reason}, and no test runs it"))
        }
        (Finding::NeverRan, class) => class,
        (Finding::LikeNeeded, _) => Class::undecided(
            "a string that may be code",
            "the tests need a like string to change, but do not reach this one",
        ),
        (Finding::Expected, _) => Class::undecided(
            "text that a test expects",
            "the program's output changes with the name, and a test expects the old one",
        ),
    }
}

fn selector(text: &str) -> Result<Selector> {
    if let Ok(place) = text.parse() {
        return Ok(Selector::Site(place));
    }
    let bad = |cause: String| {
        Error::invalid("bad-site", format!("`{text}` is not a site: {cause}"), "write path:line:column, or a path glob")
    };
    if text.rsplit_once(':').is_some_and(|(_, last)| last.parse::<usize>().is_ok()) {
        return Err(bad("it needs a path from the project root, a line and a column".into()));
    }
    PathSet::new([text]).map(Selector::Files).map_err(|error| bad(error.message))
}
