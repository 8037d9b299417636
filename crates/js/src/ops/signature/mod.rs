//! The syntax of TypeScript and JavaScript for signatures, calls and deletions.

mod constructions;
mod definitions;

pub(super) mod group;
mod holders;
mod routes;
mod usages;

use crate::semantic::{TypeScript, lookups, routing};
use regraft_model::{
    Census, Definition, Kind, Lookup, Role, Site,
    signature::{Gaps, Holder, NewParameter, Signature, Signatures, Usage},
};
use regraft_plan::{RelPath, Result, Snapshot, Span};

impl Signatures for TypeScript {
    fn gaps(&self) -> Gaps {
        Gaps::Filler("undefined")
    }

    fn constructor(&self) -> Option<&'static str> {
        Some("constructor")
    }

    fn usages(&self, snapshot: &Snapshot, path: &RelPath, sites: &[&Site]) -> Result<Vec<Usage>> {
        let project = self.project(snapshot);
        if !project.holds_code(path)? {
            let evaluated = sites.iter().filter(|site| site.role != Role::Prose);
            return Ok(evaluated.map(|site| Usage::Value(site.span.clone())).collect());
        }
        project.parse_with_templates(path, |parsed| {
            sites.iter().flat_map(|site| usages::of(&project, parsed, site)).collect()
        })
    }

    fn unspelled_aliases(&self, snapshot: &Snapshot, census: &Census) -> Result<Vec<Definition>> {
        routes::aliases(&self.project(snapshot), census)
    }

    fn unspelled_usages(&self, snapshot: &Snapshot, census: &Census) -> Result<Vec<Usage>> {
        let project = self.project(snapshot);
        let mut usages = routes::expressions(&project, census)?;
        usages.extend(routing::framework_using_default(&project, census)?.map(Usage::Value));
        if !census.symbol().kind.is_local() {
            // A field is read by computed keys all the time, and a string that spells it is undecided already.
            let is_field = census.symbol().kind == Kind::Field;
            let sites = lookups::reaching(&project, census.name(), &census.sites)?.into_iter();
            let sites = sites.filter(|it| it.takes != lookups::LookupTaking::Name);
            let sites =
                sites.filter(|it| !is_field || it.lookup != Lookup::Any || it.takes == lookups::LookupTaking::Value);
            usages.extend(sites.map(|it| Usage::Value(it.at)));
        }
        Ok(usages)
    }

    fn may_mean_default(&self, argument: &str) -> bool {
        definitions::may_be_undefined(argument)
    }

    fn new_parameter(&self, text: &str, signature: &Signature) -> Option<NewParameter> {
        definitions::new_parameter(text, signature)
    }

    fn holders(&self, snapshot: &Snapshot, path: &RelPath, sites: &[Span]) -> Result<Vec<Vec<Holder>>> {
        let project = self.project(snapshot);
        project.parse(path, |parsed| {
            sites.iter().map(|site| holders::of(&project, parsed, site).unwrap_or_default()).collect()
        })
    }
}
