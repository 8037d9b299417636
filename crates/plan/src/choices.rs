//! What the user said of single sites and of whole files, with `--include` and `--exclude`, and of outside names.

use crate::{Error, PathSet, Place, RelPath, Result};

#[derive(Clone, Debug, Default)]
pub struct Choices {
    sites: Vec<Choice>,
    /// Whether a column, a JSON key or the like may change with the code.
    pub changes_outside_names: bool,
}

#[derive(Clone, Debug)]
struct Choice {
    selector: SiteSelector,
    include: bool,
}

#[derive(Clone, Debug)]
enum SiteSelector {
    Site(Place),
    Files(PathSet),
}

impl Choices {
    /// Each entry is `path:line:column` or a path glob.
    pub fn new(include: &[String], exclude: &[String]) -> Result<Self> {
        let given = exclude.iter().map(|text| (text, false)).chain(include.iter().map(|text| (text, true)));
        let choices = given.map(|(text, include)| Ok(Choice { selector: selector(text)?, include }));
        Ok(Self { sites: choices.collect::<Result<_>>()?, changes_outside_names: false })
    }

    /// Whether the user included or excluded `place`. A position wins over a glob, and an exclusion over an inclusion.
    pub fn choice(&self, place: &Place) -> Option<bool> {
        self.choice_at(place).or_else(|| self.choice_in(&place.path))
    }

    /// What the user said of the whole file, by a glob.
    pub fn choice_in(&self, path: &RelPath) -> Option<bool> {
        self.sites
            .iter()
            .find(|choice| matches!(&choice.selector, SiteSelector::Files(files) if files.contains(path)))
            .map(|choice| choice.include)
    }

    /// The positions that the user named.
    pub fn named_sites(&self) -> impl Iterator<Item = &Place> {
        self.sites.iter().filter_map(|choice| match &choice.selector {
            SiteSelector::Site(place) => Some(place),
            SiteSelector::Files(_) => None,
        })
    }

    /// What the user said of exactly this position.
    pub fn choice_at(&self, place: &Place) -> Option<bool> {
        self.sites
            .iter()
            .find(|choice| matches!(&choice.selector, SiteSelector::Site(site) if site == place))
            .map(|choice| choice.include)
    }

    pub fn is_empty(&self) -> bool {
        self.sites.is_empty()
    }
}

fn selector(text: &str) -> Result<SiteSelector> {
    if let Ok(place) = text.parse() {
        return Ok(SiteSelector::Site(place));
    }
    let bad = |cause: String| {
        Error::invalid("bad-site", format!("`{text}` is not a site: {cause}"), "write path:line:column, or a path glob")
    };
    if text.rsplit_once(':').is_some_and(|(_, last)| last.parse::<usize>().is_ok()) {
        return Err(bad("it needs a path from the project root, a line and a column".into()));
    }
    PathSet::new([text]).map(SiteSelector::Files).map_err(|error| bad(error.message))
}
