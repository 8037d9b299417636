//! The part of `inline` that is TypeScript's and JavaScript's.

mod alias;
mod arguments;
mod callee;
mod calls;
mod steps;
mod variable;

use regraft_model::{
    Definition,
    inline::{
        AliasUse, Assignment, CallSite, Callee, Formal, GivenValue, Inlining, Passed, Phrasing, SiteUse, TypeAlias,
    },
    signature::Call,
    transform::Outcome,
};
use regraft_plan::{RelPath, Result, Snapshot, Span};

use crate::{
    edit::{header::Header, phrasing::ScriptPhrasing},
    semantic::TypeScript,
};

impl Inlining for TypeScript {
    fn assignment(&self, snapshot: &Snapshot, variable: &Definition) -> Result<Outcome<Assignment>> {
        self.project(snapshot).parse(&variable.span.path, |parsed| variable::assignment(parsed, &variable.span))
    }

    fn readings(&self, snapshot: &Snapshot, assignment: &Assignment, sites: &[Span]) -> Result<Vec<Outcome<Span>>> {
        variable::readings(&self.project(snapshot), assignment, sites)
    }

    fn callee(&self, snapshot: &Snapshot, name: &Span) -> Result<Outcome<Callee>> {
        let project = self.project(snapshot);
        project.parse(&name.path, |parsed| callee::read(&project, parsed, name))
    }

    fn call_sites(&self, snapshot: &Snapshot, callee: &Callee, calls: &[Call]) -> Result<Vec<Outcome<CallSite>>> {
        calls::sites(&self.project(snapshot), callee, calls)
    }

    fn pass(&self, snapshot: &Snapshot, callee: &Callee, to: &Formal, value: &GivenValue) -> Result<Outcome<Passed>> {
        arguments::pass(self, snapshot, callee, to, value)
    }

    fn references(&self, snapshot: &Snapshot, sites: &[Span]) -> Result<Vec<SiteUse>> {
        self.project(snapshot).each_span(sites, calls::reference)
    }

    fn phrasing(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Box<dyn Phrasing>> {
        let (project, text) = (self.project(snapshot), snapshot.text(path)?);
        Ok(Box::new(project.parse(path, |parsed| {
            let declarations = || parsed.nodes().iter().filter_map(|node| node.kind().as_variable_declaration());
            let has_only_var = declarations().next().is_some() && declarations().all(|it| it.kind.is_var());
            ScriptPhrasing { path: path.clone(), habits: Header::of(&project, parsed, text).habits, has_only_var }
        })?))
    }

    fn type_alias(&self, snapshot: &Snapshot, name: &Span) -> Result<Outcome<TypeAlias>> {
        self.project(snapshot).parse(&name.path, |parsed| alias::read(parsed, name))
    }

    fn alias_uses(&self, snapshot: &Snapshot, sites: &[Span]) -> Result<Vec<Outcome<AliasUse>>> {
        self.project(snapshot).each_span(sites, alias::used)
    }

    fn fit_type(&self, snapshot: &Snapshot, text: &str, spot: &Span) -> Result<Outcome<String>> {
        let path = RelPath::new("fragment.ts")?;
        self.project(snapshot).parse(&spot.path, |parsed| alias::fit(parsed, &path, text, spot))
    }
}
