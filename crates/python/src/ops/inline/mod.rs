//! Python's part of `inline`.

mod alias;
mod annotations;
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
    edit::PythonPhrasing,
    semantic::{Python, census::variables_at},
};

impl Inlining for Python {
    fn assignment(&self, snapshot: &Snapshot, variable: &Definition) -> Result<Outcome<Assignment>> {
        self.visit(snapshot, |program| {
            Ok(variable::assignment(program, &variables_at(program, [&variable.span])?[0], &variable.span))
        })
    }

    fn readings(&self, snapshot: &Snapshot, assignment: &Assignment, sites: &[Span]) -> Result<Vec<Outcome<Span>>> {
        self.visit(snapshot, |program| variable::readings(program, assignment, sites))
    }

    fn callee(&self, snapshot: &Snapshot, name: &Span) -> Result<Outcome<Callee>> {
        self.visit(snapshot, |program| Ok(callee::read(program, program.module(&name.path)?, name)))
    }

    fn call_sites(&self, snapshot: &Snapshot, callee: &Callee, calls: &[Call]) -> Result<Vec<Outcome<CallSite>>> {
        self.visit(snapshot, |program| calls::sites(program, callee, calls))
    }

    fn pass(&self, snapshot: &Snapshot, callee: &Callee, to: &Formal, value: &GivenValue) -> Result<Outcome<Passed>> {
        self.visit(snapshot, |program| calls::pass(program, callee, to, value).map(Ok))
    }

    fn references(&self, snapshot: &Snapshot, sites: &[Span]) -> Result<Vec<SiteUse>> {
        self.visit(snapshot, |program| sites.iter().map(|site| calls::reference(program, site)).collect())
    }

    fn phrasing(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Box<dyn Phrasing>> {
        Ok(Box::new(self.visit(snapshot, |program| program.module(path).map(PythonPhrasing::of))?))
    }

    fn type_alias(&self, snapshot: &Snapshot, name: &Span) -> Result<Outcome<TypeAlias>> {
        self.visit(snapshot, |program| Ok(alias::read(program, program.module(&name.path)?, name)))
    }

    fn alias_uses(&self, snapshot: &Snapshot, sites: &[Span]) -> Result<Vec<Outcome<AliasUse>>> {
        self.visit(snapshot, |program| {
            sites.iter().map(|site| Ok(alias::used(program.module(&site.path)?, site))).collect()
        })
    }

    fn fit_type(&self, _: &Snapshot, text: &str, _: &Span) -> Result<Outcome<String>> {
        Ok(Ok(alias::fit(text)))
    }
}
