//! `refs`: the census of a symbol, for reading.

use regraft_model::{Decisions, Kind, Role, SiteClass};
use regraft_plan::{Basis, Mention, Note, Place, RelPath, Result, Undecided};
use regraft_refactor::{CensusCache, Planner};
use regraft_verify::count;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Project, Reply};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct References {
    /// The symbol, in a form that any command takes.
    pub target: String,
    pub kind: Kind,
    /// Every site that reaches the family, its definitions too.
    pub references: Vec<ReportedReference>,
    pub undecided: Vec<Undecided>,
    pub mentions: Vec<Mention>,
    /// Where the family reaches code outside the project.
    pub outside: Vec<Note>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ReportedReference {
    pub site: Place,
    pub path: RelPath,
    pub line: usize,
    pub column: usize,
    pub text: String,
    pub role: Role,
    pub basis: Basis,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
}

impl Project {
    /// Where `target` is defined.
    pub fn locate(&self, target: &str) -> Result<Place> {
        let (snapshot, decisions, cache) = (self.snapshot()?, Decisions::default(), CensusCache::default());
        Ok(snapshot.place(&Planner::new(&snapshot, &self.languages, &decisions, &cache).definition(target)?.span))
    }

    pub fn references(&self, target: &str) -> Result<Reply<References>> {
        let (snapshot, decisions, cache) = (self.snapshot()?, Decisions::default(), CensusCache::default());
        let census = Planner::new(&snapshot, &self.languages, &decisions, &cache).census(target)?;
        let mut found = References {
            target: census.symbol().target(),
            kind: census.symbol().kind,
            references: Vec::new(),
            undecided: Vec::new(),
            mentions: Vec::new(),
            outside: census.binding.outside.clone(),
        };
        for entry in &census.sites {
            let (site, text) = (snapshot.place(&entry.span), snapshot.excerpt(&entry.span));
            match (&entry.class, entry.class.basis()) {
                (_, Some((basis, why))) => {
                    let Place { path, line, column } = site.clone();
                    found.references.push(ReportedReference {
                        site,
                        path,
                        line,
                        column,
                        text,
                        role: entry.role,
                        basis,
                        why,
                    });
                }
                (SiteClass::Undecided { cause, reason }, _) => {
                    found.undecided.push(Undecided { site, text, reason: reason.clone(), cause: (*cause).into() })
                }
                (SiteClass::Mention, _) => found.mentions.push(Mention { site, text }),
                _ => {}
            }
        }
        let files = found.references.chunk_by(|a, b| a.path == b.path).count();
        let summary =
            format!("{}: {} in {}", found.target, count(found.references.len(), "reference"), count(files, "file"));
        Ok(Reply::ok(summary, found))
    }
}
